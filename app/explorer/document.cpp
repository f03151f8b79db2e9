#include "app/explorer/document.h"

#include "core/explore/measured/device_profile.h"
#include "core/explore/record/record_file.h"
#include "core/explore/record/reopen.h"
#include "ui/text.h"

#include <QDir>
#include <QFile>

#include <fmt/format.h>

namespace pga::explorer {
namespace {

Input readSource(const Source& source, bool mayRun, const std::stop_token& stop)
{
    if (!source.isExample())
        return (mayRun ? readNamedInput : readInput)(toPath(source.path), stop);
    QFile resource(source.path);
    if (!resource.open(QIODevice::ReadOnly))
        throw Error(ErrorKind::Unreadable, {}, "no example has this name", source.path.toStdString());
    Input input(source.name().toStdString(), resource.readAll().toStdString());
    input.mayRun = true;
    return input;
}

Document documentOf(const std::optional<FileStamp>& stamp, Subject opened)
{
    Document::Opened content{std::make_shared<const Subject>(std::move(opened))};
    const Subject& subject = *content.subject;
    for (const PartId id : subject.overview.parts.ids()) {
        if (subject.overview.isByParts())
            content.parts.add(std::make_shared<const Document>(documentOf(stamp, subject.partOf(id))));
    }
    return {stamp, subject.files(), std::move(content)};
}

Document recordAt(const QString& path, const FileStamp& stamp, const std::stop_token& stop)
{
    const auto record = std::make_shared<const Record>(readRecord(toPath(path)));
    try {
        validateForWindow(record->settings());
    } catch (const Error& error) {
        throw error.inFile(path.toStdString());
    }
    Document document{.stamp = stamp, .files = {toPath(path)}, .content = Document::Recorded{record}};
    if (const auto file = findInputOf(*record, toPath(path).parent_path(), stop)) {
        document.content = Document::Recorded{record, fromPath(*file)};
        std::ranges::copy(readInput(*file, stop).files, std::back_inserter(document.files));
    }
    return document;
}

Document read(const Request& request, bool mayRun, const std::stop_token& stop)
{
    const std::optional<FileStamp> stamp = FileStamp::of(request.source);
    if (stamp && isRecordFile(toPath(request.source.path)))
        return recordAt(request.source.path, *stamp, stop);
    const auto stamped = [&](const Subject& subject) {
        return documentOf(stamp ? std::optional(stamp->withImportsOf(subject)) : stamp, subject);
    };
    if (const std::shared_ptr<const Record>& record = request.record) {
        std::vector<std::string> targets;
        if (request.settings.target != record->settings().target)
            targets.push_back(request.settings.target);
        return stamped(reopen(*record, readSource(request.source, mayRun, stop), targets, stop).subject);
    }
    return stamped(openSubject(readSource(request.source, mayRun, stop), request.settings, stop));
}

} // namespace

void validateForWindow(const SweepSettings& settings)
{
    validate(settings);
    if (settings.grid.size() > maxGridCells) {
        throw Error(ErrorKind::BadSetting, settings.grid.isOfKnobs() ? "levels and thresholds" : "rows and columns",
                    fmt::format("they make {} cells, and the window shows at most {}; `pga` takes larger grids",
                                settings.grid.size(), maxGridCells));
    }
}

Source Source::file(const QString& path)
{
    return {path == u'-' ? path : QDir::current().filePath(path.startsWith(u':') ? u"./"_s + path : path)};
}

QString Source::name() const
{
    return path == u'-' ? u"standard input"_s
                        : toQString(path.section(u'/', -1, -1, QString::SectionSkipEmpty).toStdString());
}

std::optional<FileStamp> FileStamp::of(const Source& source)
{
    const std::filesystem::path path = toPath(source.path);
    std::error_code error;
    if (!source.isOnDisk() || !std::filesystem::is_regular_file(path, error))
        return std::nullopt;
    return FileStamp{std::filesystem::last_write_time(path, error), std::filesystem::file_size(path, error)};
}

FileStamp FileStamp::withImportsOf(const Subject& subject) const
{
    FileStamp all = *this;
    if (!subject.isKernel())
        return all;
    for (const nki::SourceFile& file : subject.model->kernel->imports()) {
        const FileStamp own = of({fromPath(file.path)}).value_or(FileStamp{modified});
        all = {std::max(all.modified, own.modified), all.size + own.size};
    }
    return all;
}

std::shared_ptr<const Subject> Document::subject() const
{
    return std::holds_alternative<Opened>(content) ? std::get<Opened>(content).subject : nullptr;
}

std::shared_ptr<const Study> Document::study() const
{
    const std::shared_ptr<const Subject> owner = subject();
    return owner && !owner->overview.isByParts() ? std::shared_ptr<const Study>(owner, &owner->study()) : nullptr;
}

Document::Parts Document::parts() const
{
    return std::holds_alternative<Opened>(content) ? std::get<Opened>(content).parts : Parts();
}

std::shared_ptr<const Record> Document::record() const
{
    return std::holds_alternative<Recorded>(content) ? std::get<Recorded>(content).record : nullptr;
}

QString Document::recordedFile() const
{
    return std::holds_alternative<Recorded>(content) ? std::get<Recorded>(content).file : QString();
}

const Overview& Document::overview() const
{
    return std::holds_alternative<Opened>(content) ? std::get<Opened>(content).subject->overview
                                                   : std::get<Recorded>(content).record->overview;
}

std::vector<Example> bundledExamples()
{
    return {{u"A &Model Whose Knobs Matter"_s,
             u"An audio denoiser: what the splitter and a cast gain."_s,
             {u":/examples/denoiser.hlo"_s}},
            {u"A &Kernel's Tile Sizes"_s,
             u"An NKI matmul: which block of tiles is fastest?"_s,
             {u":/examples/matmul.py"_s},
             {{"lhsT", "bf16[2048,2048]"}, {"rhs", "bf16[2048,4096]"}},
             {"TILES_M=1,2,4,8,16", "TILES_N=1,2,4,8"}},
            {u"A What-If on the &Hardware"_s,
             u"An MLP: would more bandwidth help, or faster matmuls?"_s,
             {u":/examples/mlp.hlo"_s},
             {},
             {"hbm_bandwidth", "peak_rate"}},
            {u"&Convolution Stack"_s, {}, {u":/examples/conv_stack.hlo"_s}},
            {u"&Attention Block"_s, {}, {u":/examples/attention.hlo"_s}}};
}

std::variant<DocumentPointer, Refusal> openDocument(const Request& request, const DocumentPointer& loadedBefore,
                                                    bool mayRun, const std::stop_token& stop)
{
    try {
        if (!loadedBefore)
            return std::make_shared<const Document>(read(request, mayRun, stop));
        if (!loadedBefore->subject())
            return loadedBefore;
        return std::make_shared<const Document>(
            documentOf(loadedBefore->stamp, loadedBefore->subject()->evaluator->open(request.settings, stop)));
    } catch (const LoadError& error) {
        return Refusal{request, error, isDeviceTrace({toPath(request.source.path)})};
    } catch (const Error& error) {
        return Refusal{request, LoadError(error)};
    }
}

DocumentPointer documentAt(const Document& document, const Point& point, const std::stop_token& stop)
{
    return std::make_shared<const Document>(documentOf(document.stamp, subjectAt(*document.subject(), point, stop)));
}

std::filesystem::path toPath(const QString& path)
{
    return QFile::encodeName(path).toStdString();
}

QString fromPath(const std::filesystem::path& path)
{
    return QFile::decodeName(path.c_str());
}

} // namespace pga::explorer
