#pragma once

#include <QJsonObject>
#include <QStringList>
#include <QTemporaryDir>

#include <filesystem>
#include <optional>

namespace pga::test {

struct Run {
    int status = -1; ///< -1 if the program crashed or did not start.
    std::string out;
    std::string err;

    QJsonObject json() const;
};

/// `environment` has NAME=VALUE entries, which are added to the test's own.
Run runProgram(const QString& program, const QStringList& arguments, const std::string& input = {},
               const QStringList& environment = {});

/// Runs a script of /bin/sh, with `zeroth` as its $0 and `command` as its "$@".
Run runInShell(const QString& script, const QString& zeroth, const QStringList& command, const std::string& input = {});

/// The `pga` of this build.
QString pgaPath();
Run runPga(const QStringList& arguments, const std::string& input = {}, const QStringList& environment = {});

QString toQString(const std::filesystem::path& path);

/// A temporary folder for a test's files.
class Workspace : public QTemporaryDir {
public:
    /// Gives the file's path.
    QString write(const QString& name, std::string_view content) const;
    std::string read(const QString& name) const;
    /// Writes the NEFFs and NTFFs of compiled_samples.py, or else only long.neff, of that many instructions.
    void writeCompiledSamples(std::optional<int> instructions = {}) const;
};

} // namespace pga::test
