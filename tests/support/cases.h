#pragma once

#include "tests/support/paths.h"
#include "tests/support/program.h"

namespace pga::test {

/// A file of tests/cases/numbers.
inline QString numbersCase(const QString& name)
{
    return toQString(sourcePath("tests/cases/numbers")) + QLatin1Char('/') + name;
}

/// Runs a command of `pga` on a grid that is the stock cell alone.
inline Run runOnStockCell(const QStringList& arguments)
{
    return runPga(arguments + QStringList{QStringLiteral("--levels=10240"), QStringLiteral("--thresholds=2.05")});
}

/// What an example needs beside its file. Only the kernel needs anything.
inline QStringList argumentsOfExample(const QString& file)
{
    if (!file.endsWith(QStringLiteral("matmul.py")))
        return {};
    return {QStringLiteral("--arg=lhsT=bf16[2048,256]"), QStringLiteral("--arg=rhs=bf16[2048,1024]")};
}

} // namespace pga::test
