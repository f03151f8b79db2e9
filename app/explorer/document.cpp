#include "app/explorer/document.h"

#include "core/base/support/sha256.h"
#include "core/output/record/record_file.h"
#include "ui/text.h"

#include <QDir>
#include <QFile>

namespace pga::explorer {
namespace {

HashedInput readSource(const Source& source, const std::stop_token& stop)
{
    if (!source.isExample())
        return readHashed(toPath(source.path), stop);
    QFile resource(source.path);
    resource.open(QIODevice::ReadOnly);
    const std::string content = resource.readAll().toStdString();
    return {source.name().toStdString(), content, sha256Of(content)};
}

Document read(const Request& request, const std::stop_token& stop)
{
    Document document{.stamp = FileStamp::of(request.source)};
    if (const std::filesystem::path path = toPath(request.source.path); document.stamp && isRecordFile(path)) {
        document.record = std::make_shared<Record>(readRecord(path));
        return document;
    }
    HashedInput input = readSource(request.source, stop);
    document.sha256 = input.sha256;
    document.loaded = loadContent(std::move(input.content), input.name, request.options.load, stop);
    return document;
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
        Document document = loadedBefore ? *loadedBefore : read(request, stop);
        if (const std::shared_ptr<const Module>& module = document.loaded.module) {
            const Options& options = request.options;
            document.study = std::make_shared<Study>(module, options.targetFor(*module), options.limits, stop);
        }
        return std::make_shared<const Document>(std::move(document));
    } catch (const LoadError& error) {
        return Refusal{request, error.kind(), toQString(error.what()), error.choices()};
    } catch (const Error& error) {
        const Error named = error.file().empty() ? error.inFile(request.source.path.toStdString()) : error;
        return Refusal{request, error.kind(), toQString(named.what()), {}};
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
