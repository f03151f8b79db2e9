#include "tests/support/program.h"

#include "core/base/support/files.h"
#include "tests/support/paths.h"

#include <QJsonDocument>
#include <QProcess>

namespace pga::test {

QJsonObject Run::json() const
{
    return QJsonDocument::fromJson(QByteArray::fromStdString(out)).object();
}

Run runProgram(const QString& program, const QStringList& arguments, const std::string& input,
               const QStringList& environment)
{
    QProcess process;
    process.setEnvironment(QProcess::systemEnvironment() + environment);
    process.start(program, arguments);
    process.write(QByteArray::fromStdString(input));
    process.closeWriteChannel();
    const bool ended = process.waitForFinished(-1) && process.exitStatus() == QProcess::NormalExit;
    return {ended ? process.exitCode() : -1, process.readAllStandardOutput().toStdString(),
            process.readAllStandardError().toStdString()};
}

Run runInShell(const QString& script, const QString& zeroth, const QStringList& command, const std::string& input)
{
    return runProgram("/bin/sh", QStringList{"-c", script, zeroth} + command, input);
}

QString pgaPath()
{
    return PGA_PROGRAM;
}

Run runPga(const QStringList& arguments, const std::string& input, const QStringList& environment)
{
    return runProgram(pgaPath(), arguments, input, environment);
}

QString toQString(const std::filesystem::path& path)
{
    return QString::fromStdString(path.string());
}

QString Workspace::write(const QString& name, std::string_view content) const
{
    writeFile(filePath(name).toStdString(), content);
    return filePath(name);
}

std::string Workspace::read(const QString& name) const
{
    return readFile(filePath(name).toStdString());
}

void Workspace::writeCompiledSamples(std::optional<int> instructions) const
{
    QStringList arguments{toQString(sourcePath("tests/support/compiled_samples.py")), path()};
    if (instructions)
        arguments << QString::number(*instructions);
    if (const Run run = runProgram("python3", arguments); run.status != 0)
        throw std::runtime_error("the samples could not be written: " + run.err);
}

} // namespace pga::test
