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

} // namespace pga::test
