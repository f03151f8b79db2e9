#include "app/explorer/known_kernels.h"

#include "ui/text.h"

#include <QCryptographicHash>
#include <QFileInfo>

#include <fmt/format.h>

namespace pga::explorer {

/// By the file that a link leads to, so that leave for one does not pass to another.
QString KnownKernels::keyOf(const Source& source)
{
    const QString path = source.isOnDisk() ? QFileInfo(source.path).canonicalFilePath() : source.path;
    return u"kernels/"_s
        + QString::fromLatin1(QCryptographicHash::hash(path.toUtf8(), QCryptographicHash::Sha256).toHex());
}

bool KnownKernels::mayRun(const Source& source) const
{
    const QString key = keyOf(source);
    return source.isExample() || m_named.contains(key) || m_settings.value(key + u"/mayRun"_s).toBool();
}

void KnownKernels::allow(const Source& source)
{
    allowForNow(source);
    if (QFileInfo(source.path).isFile())
        m_settings.setValue(keyOf(source) + u"/mayRun"_s, true);
}

LoadOptions KnownKernels::withAnswers(const Source& source, LoadOptions options) const
{
    const QVariantMap answers = m_settings.value(keyOf(source) + u"/answers"_s).toMap();
    if (answers.empty() || options.isKernel || !options.function.empty())
        return options;
    const auto addAll = [&](const QString& key, const auto& add) {
        const QVariantMap values = answers[key].toMap();
        for (auto entry = values.begin(); entry != values.end(); ++entry)
            add(entry.key().toStdString(), entry.value());
    };
    options.function = answers[u"function"_s].toString().toStdString();
    if (options.launchGrid.empty())
        options.launchGrid = answers[u"launchGrid"_s].toString().toStdString();
    options.disablesDge = options.disablesDge || answers[u"disablesDge"_s].toBool();
    addAll(u"arguments"_s, [&](const std::string& name, const QVariant& text) {
        options.arguments.emplace(name, text.toString().toStdString());
    });
    addAll(u"dimensions"_s,
           [&](const std::string& name, const QVariant& size) { options.dimensions.emplace(name, size.toLongLong()); });
    addAll(u"followers"_s, [&](const std::string& name, const QVariant& formula) {
        options.followers.emplace(name, formula.toString().toStdString());
    });
    return options;
}

void KnownKernels::keepAnswers(const Source& source, const LoadOptions& options)
{
    const auto textsIn = [](const auto& map) {
        QVariantMap texts;
        for (const auto& [name, value] : map)
            texts[exactQString(name)] = exactQString(fmt::to_string(value));
        return texts;
    };
    if (source.isOnDisk()) {
        m_settings.setValue(keyOf(source) + u"/answers"_s,
                            QVariantMap{{u"function"_s, exactQString(options.function)},
                                        {u"launchGrid"_s, exactQString(options.launchGrid)},
                                        {u"disablesDge"_s, options.disablesDge},
                                        {u"arguments"_s, textsIn(options.arguments)},
                                        {u"dimensions"_s, textsIn(options.dimensions)},
                                        {u"followers"_s, textsIn(options.followers)}});
    }
}

} // namespace pga::explorer
