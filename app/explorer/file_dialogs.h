#pragma once

#include <QDialog>
#include <QSettings>

#include <functional>

class QDropEvent;

namespace pga::explorer {

// No dialog has an event loop of its own, so results keep arriving in the usual order while one is open.

using PathHandler = std::function<void(const QString&)>;

/// The window that a dialog opens over, and where the last folder is remembered.
struct DialogHome {
    QWidget& window;
    QSettings& settings;
};

/// Opens it over its parent, and deletes it once it is closed.
QDialog* showDialog(QDialog* dialog);

void askToOpen(DialogHome home, const QString& title, const PathHandler& handler);
void askForFolder(DialogHome home, const QString& title, const PathHandler& handler);
/// `kind` names the type of file, whose suffix is that of `suggestedName`.
void askToSave(DialogHome home, const QString& kind, const QString& suggestedName, const PathHandler& handler);

/// The local files and folders that a drag offers. It is accepted, as a copy, if there are any.
QStringList takeDroppedPaths(QDropEvent& event);

/// A window, or one of its pages.
void bringToFront(QWidget& page);

} // namespace pga::explorer
