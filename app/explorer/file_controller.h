#pragma once

#include "app/explorer/workbench.h"

namespace pga::explorer {

/// Opens files, asks for what loading needs to know, and reloads a file that has changed.
class FileController : public QObject {
public:
    explicit FileController(Workbench& bench);

    void open(const Source& source);
    /// With the command line's settings, and with leave to run it.
    void openNamed(const Source& source);
    /// Puts it first among the recent files.
    void remember(const Source& source);

private:
    using Opener = std::function<void(const Request&)>;

    void openExample(const Example& example);
    void compareWith(const Request& request);
    void handleRefusal(const Refusal& refusal, const Opener& retry);
    QDialog* askForLeave(const Request& request, const Opener& retry);
    QDialog* askForChoices(const Request& request, const LoadChoices& choices, const QString& message,
                           const Opener& retry);
    void handleOpened();
    void showRequest();
    void fillRecentMenu();

    Request requestFor(const Source& source, SweepSettings settings) const;
    void reloadIfChanged();

    Workbench& m_bench;
    /// It looks at the file now and then. A watch would end with the folder, which builds delete and make again.
    QTimer m_lookTimer;
    Source m_lastKernel;
    std::optional<FileStamp> m_lastSeen;
    std::optional<FileStamp> m_lastTried;
};

} // namespace pga::explorer
