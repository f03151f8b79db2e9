#include "app/explorer/file_controller.h"

#include "app/explorer/file_dialogs.h"
#include "core/explore/sweep/sweep.h"
#include "ui/inspector/descriptions.h"
#include "ui/inspector/source_panel.h"
#include "ui/kernel_dialog.h"
#include "ui/load_dialogs.h"
#include "ui/message_bar.h"
#include "ui/start_panel.h"
#include "ui/text.h"

#include <QDir>
#include <QMenu>

namespace pga::explorer {
namespace {

constexpr qsizetype maxRecentFiles = 9;
constexpr int lookIntervalMs = 400;

bool canBeAnswered(const Refusal& refusal)
{
    const LoadChoices& choices = refusal.error.choices();
    // What came through a pipe cannot be read again.
    if (refusal.request.source.path == u'-')
        return false;
    if (choices.needsLeave || (choices.kernel && refusal.error.kind() == ErrorKind::BadSetting))
        return true;
    return refusal.error.kind() == ErrorKind::UnboundDimension || choices.functions.size() > 1;
}

/// A record has no date inside, so its file's decides. What is swept now is later than any.
bool isLaterRecord(const Document& one, const Document& other)
{
    return one.record() && other.record() && one.stamp && other.stamp && one.stamp->modified >= other.stamp->modified;
}

/// That of the settings, unless their function lacks one of its axes.
Grid gridThatSuits(const SweepSettings& settings, const nki::Kernel& kernel)
{
    try {
        return settingsForKernel(settings, kernel).grid;
    } catch (const Error&) {
        return Grid::standard();
    }
}

/// For a kernel's dialog, which has fields in place of flags. That nothing has been chosen yet needs no words.
QString reasonToAsk(const Refusal& refusal)
{
    if (!refusal.error.choices().kernel)
        return toQString(refusal.error.what());
    return refusal.request.settings.load.arguments.empty() ? QString()
                                                           : sentenceOf(refusal.error.cause()).section(u"; "_s, 0, 0);
}

} // namespace

FileController::FileController(Workbench& bench)
    : m_bench(bench)
{
    const Actions& actions = bench.actions;
    Session& session = bench.session;
    const Opener reopen = [&session](const Request& request) { session.open(request); };
    const auto openPath = [this](const QString& path) { open(Source::file(path)); };
    connect(actions.open, &QAction::triggered, this,
            [=, this] { askToOpen(m_bench.dialogHome(), u"Open"_s, openPath); });
    connect(actions.openFolder, &QAction::triggered, this,
            [=, this] { askForFolder(m_bench.dialogHome(), u"Open Folder"_s, openPath); });
    connect(actions.compareWith, &QAction::triggered, this, [this] {
        askToOpen(m_bench.dialogHome(), u"Compare With"_s,
                  [this](const QString& path) { compareWith(requestFor(Source::file(path), m_bench.nextSettings())); });
    });
    connect(actions.reload, &QAction::triggered, this, [&session] { session.open(session.request()); });
    connect(actions.loadOptions, &QAction::triggered, this, [this, &session, reopen] {
        askForChoices(session.request(), session.document()->subject()->model->choices, {}, reopen);
    });
    for (const Example& example : bundledExamples()) {
        QAction* entry = actions.examples->addAction(example.title, this, [this, example] { openExample(example); });
        entry->setStatusTip(example.line);
        if (!example.line.isEmpty())
            bench.panels.start->addExample(*entry);
    }
    fillRecentMenu();

    connect(&session, &Session::opened, this, &FileController::handleOpened);
    session.onChange(Session::RequestChange, this, &FileController::showRequest);
    connect(&session, &Session::refused, this, [=, this](const Refusal& refusal) {
        if (!refusal.error.choices().isFolder && !refusal.isDeviceTrace)
            handleRefusal(refusal, reopen);
    });

    connect(&m_lookTimer, &QTimer::timeout, this, &FileController::reloadIfChanged);
    m_lookTimer.start(lookIntervalMs);
    actions.reloadOnChange->setChecked(bench.settings.value("reloadOnChange", true).toBool());
    connect(actions.reloadOnChange, &QAction::toggled, this,
            [this](bool reloads) { m_bench.settings.setValue("reloadOnChange", reloads); });
}

Request FileController::requestFor(const Source& source, SweepSettings settings) const
{
    settings.load = m_bench.kernels.withAnswers(source, settings.load);
    return {source, std::move(settings)};
}

void FileController::open(const Source& source)
{
    bringToFront(m_bench.window);
    m_bench.session.open(requestFor(source, m_bench.nextSettings()));
}

void FileController::openNamed(const Source& source)
{
    m_bench.kernels.allowForNow(source);
    m_bench.session.open(requestFor(source, m_bench.defaults));
}

void FileController::openExample(const Example& example)
{
    SweepSettings settings = m_bench.nextSettings();
    settings.load.arguments = example.arguments;
    if (!example.axes.rows.empty())
        settings.grid = gridOf(example.axes, {.isKernel = !example.arguments.empty()});
    bringToFront(m_bench.window);
    m_bench.session.open({example.source, settings});
}

void FileController::compareWith(const Request& request)
{
    Request sameTarget = request;
    if (const auto subject = m_bench.session.subject(); subject && request.settings.target.empty())
        sameTarget.settings.target = subject->target().name;
    const auto work = [sameTarget, mayRun = m_bench.kernels.mayRun(request.source)](
                          const Job& job) -> std::variant<Reference, Refusal> {
        const auto outcome = openDocument(sameTarget, nullptr, mayRun, job.stop);
        if (const auto* refusal = std::get_if<Refusal>(&outcome))
            return *refusal;
        const auto& other = std::get<DocumentPointer>(outcome);
        const Score score = other->subject() ? baselineOf(*other->subject(), job.executor, job.stop)
                                             : *other->record()->result.baseline;
        return Reference{.document = other, .cell = {.score = score}, .otherFile = sameTarget.source.name()};
    };
    m_bench.jobs.start(JobKind::OpenOther, u"Opening %1…"_s.arg(request.source.name()), work,
                       [this](std::variant<Reference, Refusal> outcome) {
                           if (const auto* refusal = std::get_if<Refusal>(&outcome)) {
                               handleRefusal(*refusal, [this](const Request& again) { compareWith(again); });
                               return;
                           }
                           auto& other = std::get<Reference>(outcome);
                           other.isLater = isLaterRecord(*other.document, *m_bench.session.document());
                           m_bench.session.setReference(std::move(other));
                       });
}

void FileController::handleRefusal(const Refusal& refusal, const Opener& retry)
{
    MessageBar& messages = *m_bench.panels.messages;
    const LoadChoices& choices = refusal.error.choices();
    if (!canBeAnswered(refusal)) {
        messages.showMessage(MessageBar::Tone::Failure, toQString(refusal.error.what()));
        // A wrong shape often shows as an error in the kernel.
        if (choices.kernel && refusal.request.source.path != u'-')
            messages.offer(u"Arguments…"_s, [=, this] { askForChoices(refusal.request, choices, {}, retry); });
        return;
    }
    messages.dismiss();
    const QDialog* dialog = choices.needsLeave ? askForLeave(refusal.request, retry)
                                               : askForChoices(refusal.request, choices, reasonToAsk(refusal), retry);
    connect(dialog, &QDialog::rejected, this, [=, this, &messages] {
        messages.showMessage(MessageBar::Tone::Notice, u"%1 was not opened."_s.arg(refusal.request.source.name()));
        messages.offer(u"Try Again…"_s, [=, this] { handleRefusal(refusal, retry); });
    });
}

QDialog* FileController::askForLeave(const Request& request, const Opener& retry)
{
    QDialog* question = newLeaveDialog(toQString(request.source.path.toStdString()), &m_bench.window);
    connect(question, &QDialog::accepted, this, [=, this] {
        m_bench.kernels.allow(request.source);
        retry(request);
    });
    return showDialog(question);
}

QDialog* FileController::askForChoices(const Request& request, const LoadChoices& choices, const QString& message,
                                       const Opener& retry)
{
    const auto ask = [&](auto* form) {
        connect(form, &QDialog::accepted, this, [=] {
            Request answered = request;
            answered.settings.load = form->options();
            // Other options may give other tensors, and another function other parameters.
            answered.settings.limits.skip.clear();
            if (choices.kernel)
                answered.settings.grid = gridThatSuits(answered.settings, *choices.kernel);
            retry(answered);
        });
        return showDialog(form);
    };
    const QString name = request.source.name();
    if (choices.kernel)
        return ask(new KernelDialog(name, message, request.settings.load, choices.kernel, &m_bench.window));
    return ask(new LoadOptionsDialog(name, message, request.settings.load, choices, &m_bench.window));
}

void FileController::handleOpened()
{
    m_bench.panels.messages->dismiss();
    m_lastTried = m_bench.session.document()->stamp;
    const Source& source = m_bench.session.request().source;
    remember(source);
    if (!source.isExample() && m_bench.panels.start->isVisible())
        m_bench.panels.leaveStart();
}

void FileController::remember(const Source& source)
{
    if (!source.isOnDisk())
        return;
    QStringList recent = m_bench.settings.value("recentFiles").toStringList();
    recent.removeAll(source.path);
    recent.prepend(source.path);
    m_bench.settings.setValue("recentFiles", recent.mid(0, maxRecentFiles));
    fillRecentMenu();
}

void FileController::showRequest()
{
    const Source& source = m_bench.session.request().source;
    const DocumentPointer& document = m_bench.session.document();
    const bool canReload = document && source.path != u'-';
    const Actions& actions = m_bench.actions;
    if (const auto subject = m_bench.session.subject(); subject && subject->isKernel()) {
        m_bench.kernels.keepAnswers(source, subject->settings.load);
        if (std::exchange(m_lastKernel, source) != source && !(source.isExample() && m_bench.panels.start->isVisible()))
            m_bench.panels.reveal(*m_bench.panels.source);
    }
    actions.compareWith->setEnabled(document != nullptr);
    actions.reload->setEnabled(canReload);
    actions.loadOptions->setEnabled(canReload && document->subject()
                                    && LoadOptionsDialog::offersAnything(document->subject()->model->choices));
    if (document)
        m_bench.window.setWindowTitle(plainWindowTitle(source.name()) + u" — PGA Explorer"_s);
}

void FileController::fillRecentMenu()
{
    QMenu& menu = *m_bench.actions.recentFiles;
    // One of the entries may be the caller.
    for (QAction* entry : menu.actions()) {
        menu.removeAction(entry);
        entry->deleteLater();
    }
    const QStringList recent = m_bench.settings.value("recentFiles").toStringList();
    int number = 0;
    for (const QString& path : recent) {
        const QString shown = menu.fontMetrics().elidedText(path, Qt::ElideMiddle, 600);
        menu.addAction(u"&%1  %2"_s.arg(QString::number(++number), plainMenuText(shown)), this,
                       [this, path] { open({path}); });
    }
    menu.addSeparator();
    menu.addAction(u"&Clear List"_s, this, [this] {
        m_bench.settings.remove("recentFiles");
        fillRecentMenu();
    });
    menu.setEnabled(!recent.empty());
}

void FileController::reloadIfChanged()
{
    Session& session = m_bench.session;
    if (!session.document() || !session.document()->stamp || !m_bench.actions.reloadOnChange->isChecked())
        return;
    std::optional<FileStamp> stamp = FileStamp::of(session.request().source);
    if (stamp && session.subject())
        stamp = stamp->withImportsOf(*session.subject());
    // A file that is being written changes many times.
    const bool hasSettled = std::exchange(m_lastSeen, stamp) == stamp;
    if (!stamp || !hasSettled || stamp == m_lastTried || m_bench.jobs.isBusy(JobKind::Open))
        return;
    m_lastTried = stamp;
    session.open(session.request());
}

} // namespace pga::explorer
