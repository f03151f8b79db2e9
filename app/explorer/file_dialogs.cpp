#include "app/explorer/file_dialogs.h"

#include "core/readers/input/readers.h"
#include "ui/text.h"

#include <QDropEvent>
#include <QFileDialog>
#include <QMimeData>
#include <QStackedWidget>

namespace pga::explorer {
namespace {

/// It starts in the folder where the last one ended.
QFileDialog* newDialog(DialogHome home, const QString& title, const PathHandler& handler)
{
    auto* dialog = new QFileDialog(&home.window, title, home.settings.value("folder").toString());
    QObject::connect(dialog, &QDialog::accepted, &home.window, [home, dialog, handler] {
        const QString path = dialog->selectedFiles().value(0);
        home.settings.setValue("folder", QFileInfo(path).path());
        handler(path);
    });
    return dialog;
}

} // namespace

QDialog* showDialog(QDialog* dialog)
{
    QObject::connect(dialog, &QDialog::finished, dialog, &QObject::deleteLater);
    dialog->open();
    return dialog;
}

void askToOpen(DialogHome home, const QString& title, const PathHandler& handler)
{
    QFileDialog* dialog = newDialog(home, title, handler);
    dialog->setFileMode(QFileDialog::ExistingFile);
    // The content tells the format, and dumps go by any name.
    QStringList filters{u"All files (*)"_s};
    for (const Reader& reader : readers())
        filters << u"%1 (%2)"_s.arg(toQString(reader.name), toQString(reader.filePatterns));
    dialog->setNameFilters(filters << u"Device traces (*.ntff *.ntff.gz)"_s << u"Records and targets (*.json)"_s);
    showDialog(dialog);
}

void askForFolder(DialogHome home, const QString& title, const PathHandler& handler)
{
    QFileDialog* dialog = newDialog(home, title, handler);
    dialog->setFileMode(QFileDialog::Directory);
    dialog->setOption(QFileDialog::ShowDirsOnly);
    showDialog(dialog);
}

void askToSave(DialogHome home, const QString& kind, const QString& suggestedName, const PathHandler& handler)
{
    const QString suffix = QFileInfo(suggestedName).suffix();
    QFileDialog* dialog = newDialog(home, u"Save "_s + kind, handler);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setNameFilters({u"%1 (*.%2)"_s.arg(kind, suffix), u"All files (*)"_s});
    dialog->setDefaultSuffix(suffix);
    dialog->selectFile(suggestedName);
    showDialog(dialog);
}

QStringList takeDroppedPaths(QDropEvent& event)
{
    QStringList paths;
    for (const QUrl& url : event.mimeData()->urls()) {
        if (url.isLocalFile())
            paths << url.toLocalFile();
    }
    // A file manager may propose a move, and would then delete the file.
    event.setDropAction(Qt::CopyAction);
    event.setAccepted(!paths.empty());
    return paths;
}

void bringToFront(QWidget& page)
{
    if (auto* pages = qobject_cast<QStackedWidget*>(page.parentWidget()))
        pages->setCurrentWidget(&page);
    QWidget& window = *page.window();
    window.show();
    window.raise();
    window.activateWindow();
}

} // namespace pga::explorer
