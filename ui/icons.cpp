#include "ui/icons.h"

#include "ui/text.h"

#include <QFile>
#include <QGuiApplication>
#include <QIconEngine>
#include <QPainter>
#include <QPalette>
#include <QSvgRenderer>
#include <QToolBar>

namespace pga {
namespace {

class TintedEngine final : public QIconEngine {
public:
    explicit TintedEngine(const QString& name)
    {
        QFile file(u":/icons/%1.svg"_s.arg(name));
        file.open(QIODevice::ReadOnly);
        m_svg = file.readAll();
    }

    QIconEngine* clone() const override { return new TintedEngine(*this); }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State /*state*/) override
    {
        const QColor color = QGuiApplication::palette().color(
            mode == QIcon::Disabled ? QPalette::Disabled : QPalette::Active, QPalette::ButtonText);
        QSvgRenderer(QByteArray(m_svg).replace("currentColor", color.name().toLatin1())).render(painter, rect);
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override
    {
        QPixmap result(size);
        result.fill(Qt::transparent);
        QPainter painter(&result);
        paint(&painter, result.rect(), mode, state);
        return result;
    }

private:
    QByteArray m_svg;
};

} // namespace

QIcon themedIcon(const QString& name)
{
    return QIcon(new TintedEngine(name));
}

QIcon applicationIcon()
{
    // Window managers ask for the sizes that an icon has, so these are drawn beforehand.
    TintedEngine engine(u"pga-explorer"_s);
    QIcon icon;
    for (const int size : {16, 32, 48, 64, 128})
        icon.addPixmap(engine.pixmap({size, size}, QIcon::Normal, QIcon::Off));
    return icon;
}

void styleToolBar(QToolBar& bar)
{
    bar.setObjectName(u"tools"_s);
    bar.setMovable(false);
    bar.toggleViewAction()->setVisible(false);
    bar.setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    bar.setIconSize({18, 18});
}

} // namespace pga
