#include "app/explorer/session.h"

#include "core/explore/sweep/sweep.h"
#include "ui/text.h"

#include <algorithm>

namespace pga::explorer {
namespace {

/// Redrawing for each of many quick cells would take the sweep's own time.
constexpr int changeIntervalMs = 40;

/// Whether one subject serves for both. It does not hold the goal, nor which knobs are swept.
bool haveOneSubject(SweepSettings a, const SweepSettings& b)
{
    a.goal = b.goal;
    if (a.grid.changesOnlyKnobs() && b.grid.changesOnlyKnobs())
        a.grid = b.grid;
    return a == b;
}

} // namespace

Session::Session(JobRunner& jobs, const KnownKernels& kernels, const SweepSettings& defaults)
    : m_jobs(jobs)
    , m_kernels(kernels)
    , m_request{{}, defaults}
    , m_result(defaults.grid, defaults.goal)
{
    m_changeTimer.setSingleShot(true);
    m_changeTimer.setInterval(changeIntervalMs);
    connect(&m_changeTimer, &QTimer::timeout, this, [this] { emit changed(ScoresChange); });
    onChange(ScoresChange | SelectionChange, this, &Session::openSelectedCell);
    connect(&m_jobs, &JobRunner::activityChanged, this, [this] {
        if (std::exchange(m_wasSweeping, isSweeping()) && !isSweeping()) {
            m_running.clear();
            m_changeTimer.stop();
            emit changed(ScoresChange);
        }
    });
}

void Session::open(const Request& request)
{
    analyse(request, nullptr);
}

void Session::change(const std::function<void(SweepSettings&)>& edit)
{
    const bool isOpening = m_jobs.isBusy(JobKind::Open);
    const Request before = isOpening ? m_wanted : m_request;
    Request after = before;
    edit(after.settings);
    if (isOpening && (before.source != m_request.source || before.settings.load != m_request.settings.load))
        after.settings.limits.skip = before.settings.limits.skip;
    try {
        validateForWindow(after.settings);
    } catch (const Error& error) {
        emit refused({after, LoadError(error)});
        return;
    }
    if (!isOpening && !m_document) {
        adopt(after, nullptr);
    } else if ((isOpening && m_isReading)
               || (m_document->subject() && !m_document->subject()->evaluator->servesFor(after.settings))) {
        analyse(after, nullptr);
    } else if (isOpening || !haveOneSubject(before.settings, after.settings)) {
        analyse(after, m_document);
    } else {
        adopt(after, m_document);
    }
}

void Session::analyse(const Request& request, const DocumentPointer& loadedBefore)
{
    m_wanted = request;
    m_isReading = !loadedBefore;
    m_jobs.start(
        JobKind::Open, (m_isReading ? u"Opening %1…"_s : u"Analysing %1…"_s).arg(request.source.name()),
        [request, loadedBefore, mayRun = m_kernels.mayRun(request.source)](const Job& job) {
            return openDocument(request, loadedBefore, mayRun, job.stop);
        },
        [this, request](std::variant<DocumentPointer, Refusal> outcome) {
            if (const auto* refusal = std::get_if<Refusal>(&outcome)) {
                emit refused(*refusal);
                return;
            }
            const bool wasRead = m_isReading;
            adopt(request, std::get<DocumentPointer>(std::move(outcome)));
            if (wasRead)
                emit opened();
        });
}

void Session::startResult(const DocumentPointer& document)
{
    SweepSettings& settings = m_request.settings;
    const bool keepsTuned = document == m_document && settings.goal == m_result.goal;
    m_findings = {.tuned = keepsTuned ? std::move(m_findings.tuned) : std::nullopt};
    if (!document) {
        m_result = SweepResult(settings.grid, settings.goal);
    } else if (const std::shared_ptr<const Record> record = document->record()) {
        m_result = record->result;
        m_findings.sensitivity = record->sensitivity;
        settings.grid = m_result.grid;
        settings.goal = m_result.goal;
        settings.limits = record->settings().limits;
    } else {
        // An axis may have given its dimension a size, which stays when the axis goes.
        settings.load = document->subject()->settings.load;
        // Only the kernel could tell its parameters from dimensions.
        if (settings.load.isKernel && !settings.grid.changesOnlyKnobs())
            settings.grid = document->subject()->settings.grid;
        m_result = knownResultOf(*document->subject(), settings.grid, settings.goal);
    }
}

void Session::goBackToAllParts()
{
    SweepSettings settings = m_request.settings;
    settings.load.part.clear();
    settings.load.parting = m_allParts ? m_allParts->request.settings.load.parting : Parting::Always;
    if (m_allParts) {
        const SweepSettings& before = m_allParts->request.settings;
        const bool skipsAsBefore = std::ranges::all_of(settings.limits.skip, [&](const std::string& name) {
            return std::ranges::count(before.limits.skip, name) > 0;
        });
        if (skipsAsBefore)
            settings.limits.skip = before.limits.skip;
        if (haveOneSubject(settings, before)) {
            m_jobs.abandon(JobKind::Open);
            const AllParts all = *std::exchange(m_allParts, {});
            adopt({m_request.source, settings}, all.document);
            return;
        }
    }
    change([&](SweepSettings& wanted) { wanted = settings; });
}

void Session::adopt(const Request& request, DocumentPointer document)
{
    const bool isPartOfSameGraph = subject() && document && document->subject() && !request.settings.load.part.empty()
        && document->subject()->model == subject()->model;
    if (!isPartOfSameGraph)
        m_allParts.reset();
    else if (!m_document->parts().empty())
        m_allParts = {m_request, m_document};
    for (const JobKind kind : {JobKind::Tune, JobKind::Schedules, JobKind::OpenCell})
        m_jobs.abandon(kind);
    std::optional<Reference> dropped;
    if (request.source != m_request.source) {
        m_jobs.abandon(JobKind::OpenOther);
        m_chosen.clear();
        m_chosenPart.clear();
        dropped = std::exchange(m_reference, {});
    }
    m_request = {request.source, request.settings};
    startResult(document);
    m_document.swap(document);
    m_jobs.discard(std::exchange(m_cell, {}).document);
    m_running.clear();
    m_wasSweeping = false;
    resume();
    emit changed(AnyChange);
    m_jobs.discard(std::move(document));
    if (dropped)
        m_jobs.discard(std::move(dropped->document));
}

void Session::resume()
{
    if (!subject() || isComplete()) {
        m_jobs.abandon(JobKind::Sweep);
        return;
    }
    // The worker uses `this` only in what it posts, which runs on the GUI thread.
    const auto work = [this, swept = subject(), start = m_result, scored = scoredCount()](const Job& job) {
        std::size_t done = scored;
        const auto record = [&](const auto& update) {
            job.post([this, update] {
                update();
                changeSoon();
            });
        };
        const SweepListener listener{
            .baselineScored = [&](const Score& score) { record([this, score] { m_result.baseline = score; }); },
            .stockScored = [&](const Cell& cell) { record([this, cell] { m_result.stock = cell; }); },
            .cellStarted = [&](CellId id) { record([this, id] { m_running.insert(id); }); },
            .cellScored =
                [&](CellId id, const Cell& cell) {
                    record([this, id, cell] { m_result.cells[id] = cell; });
                    job.reportProgress(++done, start.cells.size());
                },
        };
        SweepResult result = start;
        sweep(*swept, result, job.executor, listener, job.stop);
        return std::monostate();
    };
    m_jobs.start(JobKind::Sweep, u"Sweeping…"_s, work, [](std::monostate) { });
}

void Session::changeSoon()
{
    if (!m_changeTimer.isActive())
        m_changeTimer.start();
}

std::size_t Session::scoredCount() const
{
    return static_cast<std::size_t>(std::ranges::count_if(m_result.cells, &std::optional<Cell>::has_value));
}

bool Session::isComplete() const
{
    return m_result.isFinished();
}

CellId Session::chosenCell() const
{
    return m_result.grid.cellWith(m_chosen);
}

CellId Session::selected() const
{
    return followsWinner() ? leadingCellOf(m_result) : chosenCell();
}

std::optional<Cell> Session::selectedCell() const
{
    const CellId cell = selected();
    return cell.valid() ? m_result.cells[cell] : std::nullopt;
}

void Session::select(const Point& point)
{
    if (std::exchange(m_chosen, point) != point)
        emit changed(SelectionChange);
}

void Session::openSelectedCell()
{
    const std::optional<Cell> cell = selectedCell();
    const bool canOpen = !cellsShareDocument() && hasSettledSelection() && cell && cell->overview;
    const Point point = canOpen ? m_result.grid.pointOf(selected()) : Point();
    if (point == m_cell.point)
        return;
    m_jobs.discard(std::exchange(m_cell, {point}).document);
    if (!canOpen) {
        m_jobs.abandon(JobKind::OpenCell);
        return;
    }
    const auto work = [this, document = m_document, point](const Job& job) {
        const DocumentPointer opened = documentAt(*document, point, job.stop);
        job.post([this, opened] {
            m_cell.document = opened;
            emit changed(SelectionChange);
        });
        return baselineOf(*opened->subject(), job.executor, job.stop);
    };
    m_jobs.start(JobKind::OpenCell, {}, work, [this](const Score& baseline) {
        m_cell.baseline = baseline;
        emit changed(SelectionChange);
    });
}

DocumentPointer Session::cellDocument() const
{
    return cellsShareDocument() ? m_document : m_cell.document;
}

std::optional<Score> Session::cellBaseline() const
{
    return cellsShareDocument() ? m_result.baseline : m_cell.baseline;
}

PartId Session::part() const
{
    const DocumentPointer document = cellDocument();
    if (!document || document->parts().empty())
        return {};
    const Overview& overview = document->overview();
    if (const PartId chosen = findPart(overview, m_chosenPart); chosen.valid())
        return chosen;
    const std::optional<Cell> cell = selectedCell();
    return costliestParts(overview, cell ? cell->score : cellBaseline().value_or(Score())).front();
}

void Session::selectPart(PartId part)
{
    m_chosenPart = selectedOverview().parts[part].name;
    emit changed(SelectionChange);
}

const Overview& Session::selectedOverview() const
{
    const CellId id = selected();
    const bool hasOwn =
        m_result.grid.changesModule() && id.valid() && m_result.cells[id] && m_result.cells[id]->overview;
    return hasOwn ? *m_result.cells[id]->overview : m_document->overview();
}

DocumentPointer Session::inspected() const
{
    const DocumentPointer document = cellDocument();
    if (const PartId id = part(); id.valid())
        return document->parts()[id];
    return document && document->study() ? document : nullptr;
}

void Session::setReference(std::optional<Reference> reference)
{
    m_reference.swap(reference);
    emit changed(ReferenceChange);
    if (reference)
        m_jobs.discard(std::move(reference->document));
}

QString Session::referenceName() const
{
    QString name = m_reference->otherFile;
    const bool isPin = name.isEmpty();
    if (isPin)
        name = m_reference->label;
    if (isPin && m_result.grid.changesModule() && m_result.grid.cellWith(m_reference->point).valid())
        return name;
    if (const std::string& target = m_reference->document->overview().targetName();
        target != m_document->overview().targetName())
        return u"%1 on %2"_s.arg(name, toQString(target));
    return isPin && m_reference->document != m_document ? u"earlier "_s + name : name;
}

std::pair<QString, QString> Session::sideNames() const
{
    const QString own = m_request.source.name();
    const QString other = m_reference->otherFile == own ? u"the other "_s + own : m_reference->otherFile;
    return m_reference->isLater ? std::pair(own, other) : std::pair(other, own);
}

void Session::addFindings(const std::function<void(Findings&)>& edit)
{
    edit(m_findings);
    emit changed(FindingsChange);
}

} // namespace pga::explorer
