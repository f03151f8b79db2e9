#include "app/explorer/document.h"

#include "core/output/record/record_file.h"
#include "ui/text.h"

#include <QDir>
#include <QFile>

namespace pga::explorer {
namespace {

Input readSource(const Source& source, const std::stop_token& stop)
{
    if (!source.isExample())
        return readInput(toPath(source.path), stop);
    QFile resource(source.path);
    resource.open(QIODevice::ReadOnly);
    return {source.name().toStdString(), resource.readAll().toStdString()};
}

Document documentOf(const std::optional<FileStamp>& stamp, Subject opened)
{
    const auto subject = std::make_shared<const Subject>(std::move(opened));
    return {.stamp = stamp, .files = subject->files(), .subject = subject, .study = {subject, &subject->study}};
}

Document read(const Request& request, const std::stop_token& stop)
{
    const std::optional<FileStamp> stamp = FileStamp::of(request.source);
    if (const std::filesystem::path path = toPath(request.source.path); stamp && isRecordFile(path))
        return {.stamp = stamp, .files = {path}, .record = std::make_shared<Record>(readRecord(path))};
    return documentOf(stamp, openSubject(readSource(request.source, stop), request.settings, stop));
}

} // namespace

Source Source::file(const QString& path)
{
    return {path == u'-' ? path : QDir::current().filePath(path.startsWith(u':') ? u"./"_s + path : path)};
}

QString Source::name() const
{
    return path == u'-' ? u"standard input"_s : path.section(u'/', -1, -1, QString::SectionSkipEmpty);
}

std::optional<FileStamp> FileStamp::of(const Source& source)
{
    const std::filesystem::path path = toPath(source.path);
    std::error_code error;
    if (!source.isOnDisk() || !std::filesystem::is_regular_file(path, error))
        return std::nullopt;
    return FileStamp{std::filesystem::last_write_time(path, error), std::filesystem::file_size(path, error)};
}

std::vector<Example> bundledExamples()
{
    return {{u"&Convolution Stack"_s, {u":/examples/conv_stack.hlo"_s}},
            {u"&MLP"_s, {u":/examples/mlp.hlo"_s}},
            {u"&Attention Block"_s, {u":/examples/attention.hlo"_s}}};
}

std::variant<DocumentPointer, Refusal> openDocument(const Request& request, const DocumentPointer& loadedBefore,
                                                    const std::stop_token& stop)
{
    try {
        if (!loadedBefore)
            return std::make_shared<const Document>(read(request, stop));
        if (!loadedBefore->subject)
            return loadedBefore;
        return std::make_shared<const Document>(
            documentOf(loadedBefore->stamp, reopenSubject(*loadedBefore->subject, request.settings, stop)));
    } catch (const LoadError& error) {
        return Refusal{request, error};
    } catch (const Error& error) {
        return Refusal{request, LoadError(error)};
    }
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
