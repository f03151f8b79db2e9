#pragma once

#include "core/explore/evaluate/evaluator.h"
#include "core/explore/record/record.h"
#include "core/explore/settings/axes.h"
#include "core/explore/settings/settings_text.h"

#include <QString>

#include <variant>

namespace pga::explorer {

/// More would leave a cell too small to point at.
constexpr std::size_t maxGridCells = 4096;

/// As validate(), but also refuses a grid that is too large to show.
void validateForWindow(const SweepSettings& settings);

/// A file, a folder, "-" for standard input, or the resource path of a bundled example.
struct Source {
    QString path;

    /// Makes a relative path absolute, so that it means the same in the list of recent files.
    static Source file(const QString& path);

    bool isExample() const { return path.startsWith(u':'); }
    bool isOnDisk() const { return !isExample() && path != u'-'; }
    QString name() const;
    bool operator==(const Source&) const = default;
};

struct Example {
    QString title;
    QString line; ///< What it shows. Those that have one are offered to a newcomer.
    Source source;
    std::map<std::string, std::string> arguments{}; ///< Of a kernel.
    GridFlags axes{}; ///< Those that it is there to show, unless they are the knobs.
};

/// The first one opens when no file is given.
std::vector<Example> bundledExamples();

/// What to open, and how to sweep it.
struct Request {
    Source source;
    SweepSettings settings;
    /// The record whose module this is to be. It is checked when the source is read, and not on a reload.
    std::shared_ptr<const Record> record{};
};

/// Tells whether a file has changed.
struct FileStamp {
    std::filesystem::file_time_type modified{};
    std::uintmax_t size = 0;

    /// Absent unless the source is a regular file.
    static std::optional<FileStamp> of(const Source& source);
    /// It also tells whether one of the files that a kernel imports has changed.
    FileStamp withImportsOf(const Subject& subject) const;
    bool operator==(const FileStamp&) const = default;
};

/// A module, or the parts of a graph, analysed for one target and one set of limits, or else the record of a sweep.
/// It is shared with workers, and never changes.
struct Document {
    using Parts = IdVector<PartId, std::shared_ptr<const Document>>;

    struct Opened {
        std::shared_ptr<const Subject> subject;
        Parts parts{}; ///< If it is by parts, each as if it had been opened alone.
    };
    struct Recorded {
        std::shared_ptr<const Record> record;
        QString file{}; ///< One beside the record that it was made from; empty if there is none.
    };

    std::optional<FileStamp> stamp{}; ///< From before it was read.
    std::vector<std::filesystem::path> files{}; ///< Those that it was read from.
    std::variant<Opened, Recorded> content;

    // Each of these gives nothing for the other kind of content.
    std::shared_ptr<const Subject> subject() const;
    /// Nor if it is by parts.
    std::shared_ptr<const Study> study() const;
    Parts parts() const;
    std::shared_ptr<const Record> record() const;
    QString recordedFile() const;

    const Overview& overview() const;
};

using DocumentPointer = std::shared_ptr<const Document>;

/// Why a request could not be opened, and what the user could choose instead.
struct Refusal {
    Request request;
    LoadError error;
    bool isDeviceTrace = false; ///< It opens in another way.
};

/// Runs on a worker. The module of `loadedBefore`, if there is one, is used rather than read again. A kernel is
/// refused unless it `mayRun`. Throws Stopped.
std::variant<DocumentPointer, Refusal> openDocument(const Request& request, const DocumentPointer& loadedBefore,
                                                    bool mayRun, const std::stop_token& stop);

/// That of one cell of an opened document. It runs on a worker too, and throws Error or Stopped.
DocumentPointer documentAt(const Document& document, const Point& point, const std::stop_token& stop);

std::filesystem::path toPath(const QString& path);
QString fromPath(const std::filesystem::path& path);

} // namespace pga::explorer
