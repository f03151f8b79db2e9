#include "app/explorer/file_dialogs.h"

#include "ui/text.h"

#include <QFileDialog>

namespace pga::explorer {
namespace {

/// It starts in the folder where the last one ended.
QFileDialog* newDialog(Workbench& bench, const QString& title, const PathHandler& handler)
{
    auto* dialog = new QFileDialog(&bench.window, title, bench.settings.value("folder").toString());
    QObject::connect(dialog, &QDialog::accepted, &bench.session, [&bench, dialog, handler] {
        const QString path = dialog->selectedFiles().value(0);
        bench.settings.setValue("folder", QFileInfo(path).path());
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

void askToOpen(Workbench& bench, const QString& title, const PathHandler& handler)
{
    QFileDialog* dialog = newDialog(bench, title, handler);
    dialog->setFileMode(QFileDialog::ExistingFile);
    // The content tells the format, and dumps go by any name.
    QStringList filters{u"All files (*)"_s};
    for (const Reader& reader : readers())
        filters << u"%1 (%2)"_s.arg(toQString(reader.name), toQString(reader.filePatterns));
    dialog->setNameFilters(filters << u"Records and targets (*.json)"_s);
    showDialog(dialog);
}

void askForFolder(Workbench& bench, const PathHandler& handler)
{
    QFileDialog* dialog = newDialog(bench, u"Open Folder"_s, handler);
    dialog->setFileMode(QFileDialog::Directory);
    dialog->setOption(QFileDialog::ShowDirsOnly);
    showDialog(dialog);
}

void askToSave(Workbench& bench, const QString& kind, const QString& suggestedName, const PathHandler& handler)
{
    const QString suffix = QFileInfo(suggestedName).suffix();
    QFileDialog* dialog = newDialog(bench, u"Save "_s + kind, handler);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setNameFilters({u"%1 (*.%2)"_s.arg(kind, suffix), u"All files (*)"_s});
    dialog->setDefaultSuffix(suffix);
    dialog->selectFile(suggestedName);
    showDialog(dialog);
}

} // namespace pga::explorer
