#include "core/explore/evaluate/evaluate.h"

#include <deque>

namespace pga {
namespace {

/// The queries that have the same settings, and so one subject.
struct Batch {
    const SweepSettings* settings;
    std::string identity;
    std::vector<std::size_t> queries{};
};

std::vector<Batch> batchesOf(Evaluator& evaluator, const std::vector<Query>& queries)
{
    std::vector<Batch> batches;
    std::map<std::string, std::size_t> places;
    std::size_t place = 0;
    for (std::size_t index = 0; index < queries.size(); ++index) {
        const SweepSettings& settings = queries[index].settings;
        if (index == 0 || settings != queries[index - 1].settings) {
            const auto [entry, isNew] =
                places.try_emplace(evaluator.identityOf(settings, Stage::Schedule), batches.size());
            if (isNew)
                batches.push_back({&settings, entry->first});
            place = entry->second;
        }
        batches[place].queries.push_back(index);
    }
    return batches;
}

/// One call of evaluate().
class Evaluation {
public:
    Evaluation(Evaluator& evaluator, const std::vector<Query>& queries, Executor& executor,
               const QueryListener& listener)
        : m_evaluator(evaluator)
        , m_queries(queries)
        , m_executor(executor)
        , m_listener(listener)
    {
    }

    void run(const std::stop_token& stop)
    {
        std::vector<std::vector<Batch>> groups;
        std::map<std::string, std::size_t> places;
        for (Batch& batch : batchesOf(m_evaluator, m_queries)) {
            std::erase_if(batch.queries, [&](std::size_t query) { return reportIfKnown(batch, query, stop); });
            if (batch.queries.empty())
                continue;
            const auto [entry, isNew] =
                places.try_emplace(m_evaluator.identityOf(*batch.settings, Stage::Lower), groups.size());
            groups.resize(places.size());
            groups[entry->second].push_back(std::move(batch));
        }
        m_executor.forEach(
            groups.size(), [&](std::size_t index, const std::stop_token& halt) { scoreGroup(groups[index], halt); },
            stop);
    }

private:
    /// A query whose parts are being scored.
    struct Pending {
        std::size_t query;
        const Batch* batch;
        const Subject* subject;
        std::shared_ptr<const Overview> overview;
        IdVector<PartId, Cell> parts{};
        std::size_t scoredParts = 0;
    };

    /// The queries that wait for a plan, by its schedule, its part and its key.
    using Waiting = std::map<std::tuple<std::uint64_t, PartId, PlanKey>, std::vector<std::pair<Pending*, Cell>>>;

    bool reportIfKnown(const Batch& batch, std::size_t query, const std::stop_token& stop)
    {
        throwIfStopped(stop);
        const std::optional<Cell> known = m_evaluator.knownCell(batch.identity, m_queries[query].splitting);
        if (known && m_listener.scored)
            m_listener.scored(query, *known);
        return known.has_value();
    }

    /// The batches have the same modules.
    void scoreGroup(const std::vector<Batch>& batches, const std::stop_token& stop)
    {
        std::deque<Subject> subjects;
        std::vector<Pending> pending;
        reportStart(batches.front().queries.front());
        for (const Batch& batch : batches) {
            try {
                const Subject& subject = subjects.emplace_back(m_evaluator.openCell(*batch.settings, stop));
                const auto overview = std::make_shared<const Overview>(subject.overview);
                for (const std::size_t query : batch.queries)
                    pending.push_back({query, &batch, &subject, overview});
            } catch (const Error& error) {
                const std::scoped_lock lock(m_mutex);
                for (const std::size_t query : batch.queries)
                    publish(batch, query, failedCell(m_queries[query].splitting, error));
            }
        }
        const std::size_t parts = subjects.empty() ? 0 : subjects.front().studies.size();
        Waiting waiting;
        const auto task = [&](std::size_t index, const std::stop_token& halt) {
            if (index > 0 && index % parts == 0)
                reportStart(pending[index / parts].query);
            scorePart(pending[index / parts], PartId(index % parts), waiting, halt);
        };
        m_executor.forEach(pending.size() * parts, task, stop);
    }

    /// A task whose plan is under way does not wait for it, but leaves its cell to the task that has it.
    void scorePart(Pending& pending, PartId part, Waiting& waiting, const std::stop_token& stop)
    {
        const Study& study = pending.subject->studies[part];
        const auto* knobs = std::get_if<Knobs>(&m_queries[pending.query].splitting);
        if (knobs == nullptr) {
            const Cell baseline{.score = study.baseline(stop)};
            const std::scoped_lock lock(m_mutex);
            settle(pending, part, baseline);
            return;
        }
        const Plan plan = study.splitter().plan(*knobs, stop);
        const Cell unscored = unscoredCell(study.module(), *knobs, plan);
        std::unique_lock lock(m_mutex);
        const auto [entry, isNew] = waiting.try_emplace({study.target().scheduleSeed, part, unscored.plan});
        entry->second.emplace_back(&pending, unscored);
        if (!isNew)
            return;
        lock.unlock();
        const Score score = study.score(plan, stop);
        lock.lock();
        auto waiters = waiting.extract(entry);
        for (auto& [waiter, cell] : waiters.mapped()) {
            cell.score = score;
            settle(*waiter, part, cell);
        }
    }

    void settle(Pending& pending, PartId part, const Cell& cell)
    {
        pending.parts.resize(pending.subject->studies.size());
        pending.parts[part] = cell;
        if (++pending.scoredParts < pending.parts.size())
            return;
        Cell whole = pending.subject->combine(std::exchange(pending.parts, {}));
        whole.overview = pending.overview;
        publish(*pending.batch, pending.query, whole);
    }

    void publish(const Batch& batch, std::size_t query, const Cell& cell)
    {
        m_evaluator.keepCell(batch.identity, m_queries[query].splitting, cell);
        if (m_listener.scored)
            m_listener.scored(query, cell);
    }

    void reportStart(std::size_t query)
    {
        const std::scoped_lock lock(m_mutex);
        if (m_listener.started)
            m_listener.started(query);
    }

    Evaluator& m_evaluator;
    const std::vector<Query>& m_queries;
    Executor& m_executor;
    const QueryListener& m_listener;
    std::mutex m_mutex; // Guards the listener, and each group's pending queries and waiting lists.
};

} // namespace

Query queryAt(const Subject& subject, const Point& point)
{
    SweepSettings settings = settingsAt(subject.settings, point);
    const Knobs knobs = settings.knobs();
    settings.level.reset();
    settings.threshold.reset();
    return {std::move(settings), splittingOf(knobs)};
}

void evaluate(Evaluator& evaluator, const std::vector<Query>& queries, Executor& executor,
              const QueryListener& listener, const std::stop_token& stop)
{
    Evaluation(evaluator, queries, executor, listener).run(stop);
}

std::vector<Cell> cellsOf(Evaluator& evaluator, const std::vector<Query>& queries, Executor& executor,
                          const std::stop_token& stop)
{
    std::vector<Cell> cells(queries.size());
    evaluate(evaluator, queries, executor,
             {.scored = [&](std::size_t index, const Cell& cell) { cells[index] = cell; }}, stop);
    return cells;
}

std::vector<std::optional<Cell>> knownCellsOf(Evaluator& evaluator, const std::vector<Query>& queries)
{
    std::vector<std::optional<Cell>> cells(queries.size());
    for (const Batch& batch : batchesOf(evaluator, queries)) {
        for (const std::size_t query : batch.queries)
            cells[query] = evaluator.knownCell(batch.identity, queries[query].splitting);
    }
    return cells;
}

std::vector<Score> scoresOf(const Study& study, const std::vector<Plan>& plans, Executor& executor,
                            const std::stop_token& stop)
{
    std::vector<Score> scores(plans.size());
    const auto score = [&](std::size_t index, const std::stop_token& halt) {
        scores[index] = study.score(plans[index], halt);
    };
    executor.forEach(plans.size(), score, stop);
    return scores;
}

Cell failedCell(const Splitting& splitting, const Error& error)
{
    return {.knobs = isBaseline(splitting) ? Knobs() : std::get<Knobs>(splitting),
            .score = {.reason = error.inFile({}).lines().front()}};
}

} // namespace pga
