#include "ui/theme.h"

#include <QApplication>
#include <QPainter>
#include <QPalette>
#include <QProxyStyle>
#include <QStyleOption>
#include <QToolTip>

namespace pga {
namespace {

struct Colors {
    QRgb window;
    QRgb base;
    QRgb alternateBase;
    QRgb text;
    QRgb faintText;
    QRgb link;
};

QPalette paletteOf(const Colors& colors)
{
    QPalette palette(QColor(colors.window), QColor(colors.window));
    // Roles that were never set would be filled in from the system's palette.
    for (const auto role : {QPalette::Window, QPalette::Button, QPalette::ToolTipBase})
        palette.setColor(role, colors.window);
    for (const auto role : {QPalette::Light, QPalette::Midlight, QPalette::Mid, QPalette::Dark, QPalette::Shadow})
        palette.setColor(role, palette.color(role));
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, colors.text);
        palette.setColor(QPalette::Disabled, role, colors.faintText);
    }
    palette.setColor(QPalette::Base, colors.base);
    palette.setColor(QPalette::AlternateBase, colors.alternateBase);
    palette.setColor(QPalette::PlaceholderText, colors.faintText);
    palette.setColor(QPalette::Link, colors.link);
    palette.setColor(QPalette::Highlight, 0x2a6fb0);
    palette.setColor(QPalette::HighlightedText, Qt::white);
    return palette;
}

/// Qt's styles outline things in a darker shade of the window, which cannot be seen if that is dark already.
class OutliningStyle final : public QProxyStyle {
public:
    int pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const override
    {
        const int usual = QProxyStyle::pixelMetric(metric, option, widget);
        // With no width, a menu's entries would be painted over its outline.
        return metric == PM_MenuPanelWidth ? std::max(usual, 1) : usual;
    }

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override
    {
        QProxyStyle::drawPrimitive(element, option, painter, widget);
        const bool needsOutline = element == PE_IndicatorCheckBox || element == PE_IndicatorItemViewItemCheck
            || element == PE_FrameMenu || element == PE_PanelTipLabel;
        if (!needsOutline || option->palette.color(QPalette::Window).lightness() > 110)
            return;
        painter->save();
        painter->setPen(option->palette.color(QPalette::Disabled, QPalette::Text));
        painter->setBrush(Qt::NoBrush);
        painter->drawRect(option->rect.adjusted(0, 0, -1, -1));
        painter->restore();
    }
};

} // namespace

void applyTheme(Theme theme)
{
    if (!dynamic_cast<OutliningStyle*>(QApplication::style()))
        QApplication::setStyle(new OutliningStyle);
    constexpr Colors light{0xf0f0f1, 0xffffff, 0xf6f7f8, 0x1b1d20, 0x83878d, 0x1a5fb4};
    constexpr Colors dark{0x303338, 0x1e2024, 0x26292d, 0xe6e8ea, 0x8a8f96, 0x78aeed};
    // An empty palette overrides no role of the system's.
    QApplication::setPalette(theme == Theme::System ? QPalette() : paletteOf(theme == Theme::Dark ? dark : light));
    QToolTip::setPalette(QApplication::palette());
}

} // namespace pga
