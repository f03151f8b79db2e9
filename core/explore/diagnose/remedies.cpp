#include "core/explore/diagnose/remedies.h"

#include "core/base/support/figures.h"
#include "core/explore/diagnose/flags.h"
#include "core/explore/settings/setting_table.h"
#include "core/explore/settings/values.h"
#include "core/explore/sweep/questions.h"
#include "core/explore/sweep/summary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace pga {
namespace {

constexpr std::int64_t batchGrowth = 4;
/// Narrower weights are tried where moving the model's own bytes takes at least this share of the run.
constexpr double leastTrafficShare = 0.25;
constexpr std::size_t mostCountsTried = 4;
constexpr int mostDoublings = 3;

bool isClearlyBetter(const Score& score, const Score& than, Goal goal = Objective::Throughput)
{
    return beats(score, than, goal) && !standingOf(than, goal).keepsUpWith(standingOf(score, goal));
}

bool hasFloat32(const Graph& graph, bool onlyInProducts)
{
    return std::ranges::any_of(graph.nodes, [&](const Node& node) {
        if (!onlyInProducts)
            return node.shape.dtype == DType::Float32;
        return macsOf(graph, node) > 0 && graph.operandShape(node, 0).dtype == DType::Float32;
    });
}

std::string settingAction(const Point& point)
{
    std::vector<std::string> texts;
    for (const auto& [name, value] : point)
        texts.push_back(fmt::format("{}={}", name, value));
    return fmt::format("Set {}", fmt::join(texts, ", "));
}

std::string priceOfSettings(const Point& point)
{
    const bool rounds = std::ranges::any_of(point, [](const Assignment& each) {
        return (each.name == "auto-cast" || each.name == "dtype" || each.name == "weights") && each.value != "none";
    });
    return rounds ? "narrower types change the model's results" : "";
}

/// Tries changes on top of what is advised, and keeps those that clearly beat it.
class Trials {
public:
    /// `advised` has a point and a splitting, and an action unless it changes nothing. Gains are over `given`.
    Trials(const Subject& subject, const Grid& swept, const Query& given, Remedy advised, Executor& executor,
           const std::stop_token& stop)
        : m_subject(subject)
        , m_swept(swept)
        , m_executor(executor)
        , m_stop(stop)
        , m_advised(std::move(advised))
    {
        m_advised.skip = subject.settings.limits.skip;
        m_remedies.advised = m_advised.queryFor(subject);
        const std::vector<Cell> cells = cellsOf(*subject.evaluator, {given, m_remedies.advised}, executor, stop);
        m_advised.before = cells[0].score;
        m_remedies.score = m_advised.after = cells[1].score;
        m_overview = cells[1].overview;
        if (!m_advised.action.empty())
            keep(m_advised);
    }

    Remedies run(const Diagnosis& diagnosis) &&
    {
        if (!m_overview || m_subject.overview.compiledBy)
            return std::move(m_remedies);
        // With other types or sizes a graph may have other parts.
        if (m_subject.isGraph() && m_subject.settings.load.part.empty()) {
            tryCasts();
            tryBatch();
        }
        if (m_subject.isKernel() && m_swept.changesOnlyKnobs())
            tryCounts();
        if (!isBaseline(m_advised.splitting))
            trySkips(diagnosis.suspects);
        return std::move(m_remedies);
    }

private:
    bool isFree(std::string_view setting) const { return m_swept.axisNamed(setting) == nullptr; }

    /// It has no skips, since its module has other tensors.
    Remedy changing(const Point& point, std::string action, std::string price, std::vector<Cause> eased) const
    {
        Remedy remedy{std::move(action), std::move(price), m_advised.point};
        remedy.point.insert(remedy.point.end(), point.begin(), point.end());
        remedy.splitting = m_advised.splitting;
        remedy.before = m_advised.before;
        remedy.eased = std::move(eased);
        return remedy;
    }

    /// Gives each its score, and returns their cells.
    std::vector<Cell> score(std::span<Remedy> remedies) const
    {
        std::vector<Query> queries;
        for (const Remedy& remedy : remedies)
            queries.push_back(remedy.queryFor(m_subject));
        std::vector<Cell> cells = cellsOf(*m_subject.evaluator, queries, m_executor, m_stop);
        for (std::size_t index = 0; index < cells.size(); ++index)
            remedies[index].after = cells[index].score;
        return cells;
    }

    void keep(Remedy remedy)
    {
        std::vector<std::string> flags;
        for (const auto& [name, value] : remedy.point)
            flags.push_back(settingNamed(name, m_subject.settings.load).flagFor(value));
        if (const auto* knobs = std::get_if<Knobs>(&remedy.splitting); knobs && !m_advised.flags.empty())
            flags.push_back(m_advised.flags);
        for (const std::string& name : remedy.skip) {
            if (std::ranges::count(m_advised.skip, name) == 0)
                flags.push_back("--skip=" + shellWord(name));
        }
        if (!m_advised.action.empty() && remedy.action != m_advised.action) {
            std::string also = m_advised.action;
            also.front() = static_cast<char>(also.front() - 'A' + 'a');
            remedy.action += ", and " + also;
        }
        remedy.flags = fmt::to_string(fmt::join(flags, " "));
        m_remedies.add(std::move(remedy));
    }

    /// The mildest comes first, and each must clearly beat those before it.
    void tryCasts()
    {
        using enum Cause;
        const LoadOptions& load = m_remedies.advised.settings.load;
        const Graph& graph = *m_subject.model->graph;
        const bool keepsFloat32 = load.floatType.value_or(DType::Float32) == DType::Float32;
        std::vector<Remedy> casts;
        if (keepsFloat32 && isFree("auto-cast") && load.autoCast == AutoCast::None && hasFloat32(graph, true)) {
            casts.push_back(changing({{"auto-cast", "matmult"}}, "Cast the matmuls to bfloat16",
                                     "matmuls round their inputs to 8 bits of precision", {Float32Matmuls}));
        }
        Point narrowest;
        if (keepsFloat32 && isFree("dtype") && hasFloat32(graph, false)) {
            narrowest = {{"dtype", "bf16"}};
            casts.push_back(changing(narrowest, "Make the whole model bfloat16",
                                     "all values keep only 8 bits of precision, so check the results",
                                     {Float32Matmuls, Traffic, ExtraTraffic, Spills}));
        }
        if (!casts.empty())
            m_remedies.tried.emplace_back("casts");
        const Cycles traffic = m_overview->roofline.value_or(Roofline()).traffic;
        if (isFree("weights") && load.weights == WeightType::AsTheyAre && m_overview->stats.macs > 0
            && (!m_advised.after.fitsHbm() || ratio(traffic, m_advised.after.cycles) >= leastTrafficShare)) {
            const std::string action =
                narrowest.empty() ? "Store the weights as int8" : "Store the weights as int8, and the rest as bfloat16";
            narrowest.push_back({"weights", "int8"});
            casts.push_back(
                changing(narrowest, action, "the weights must be quantised, which can cost accuracy", {Traffic}));
            m_remedies.tried.emplace_back("int8 weights");
        }
        score(casts);
        Score toBeat = m_advised.after;
        for (const Remedy& cast : casts) {
            if (!isClearlyBetter(cast.after, toBeat))
                continue;
            toBeat = cast.after;
            keep(cast);
        }
    }

    void tryBatch()
    {
        const AxisOffer offer = axisOfferOf(m_subject);
        const std::string batch = batchOf(offer);
        const std::string name = batch.empty() ? batch : dimensionSetting(batch).name;
        if (!offer.sizes.contains(batch) || !isFree(name) || !m_advised.after.feasible())
            return;
        const std::string size = std::to_string(offer.sizes.at(batch) * batchGrowth);
        std::array larger{
            changing({{name, size}}, "Raise the batch to " + size, {}, {Cause::Traffic, Cause::IdlePartitions})};
        score(larger);
        m_remedies.tried.emplace_back("a larger batch");
        Remedy& remedy = larger.front();
        if (!isClearlyBetter(remedy.after, m_advised.after))
            return;
        remedy.price = remedy.after.latency() <= remedy.before.latency()
            ? "each run must wait for more items"
            : fmt::format("a run takes {} in place of {}", figure::duration(remedy.after.latency()),
                          figure::duration(remedy.before.latency()));
        keep(remedy);
    }

    /// Each count is doubled and halved. All the steps that help are then taken together, again and again while that
    /// pays. A count that changes the work is the problem's size, and no choice.
    void tryCounts()
    {
        struct Count {
            std::string name;
            std::int64_t value;
            bool grows;

            Assignment stepped()
            {
                value = grows ? value * 2 : std::max<std::int64_t>(value / 2, 1);
                return {name, std::to_string(value)};
            }
        };
        std::vector<Count> counts;
        std::size_t taken = 0;
        for (const auto& [name, value] : axisOfferOf(m_subject).parameters) {
            if (!isCount(value) || ++taken > mostCountsTried)
                break;
            counts.push_back({parameterSetting(name).name, std::stoll(value), true});
            if (counts.back().value % 2 == 0)
                counts.push_back({counts.back().name, counts.back().value, false});
        }
        if (counts.empty())
            return;
        m_remedies.tried.emplace_back("the kernel's own counts");
        const auto setting = [&](const Point& point) {
            return changing(point, settingAction(point), {}, {Cause::ExtraTraffic, Cause::Overheads, Cause::Spills});
        };
        Remedy best = m_advised;
        const auto helps = [&](const Cell& cell, const Score& than) {
            return cell.overview && cell.overview->stats.macs == m_overview->stats.macs
                && cell.overview->stats.ioBytes == m_overview->stats.ioBytes && isClearlyBetter(cell.score, than);
        };
        std::vector<Remedy> steps;
        steps.reserve(counts.size());
        for (Count count : counts)
            steps.push_back(setting({count.stepped()}));
        const std::vector<Cell> cells = score(steps);
        std::vector<Count> helpful;
        for (std::size_t index = 0; index < counts.size(); ++index) {
            if (!helps(cells[index], m_advised.after)
                || (!helpful.empty() && helpful.back().name == counts[index].name))
                continue;
            helpful.push_back(counts[index]);
            if (beats(steps[index].after, best.after, Objective::Throughput))
                best = steps[index];
        }
        for (int doublings = 0; doublings < mostDoublings && !helpful.empty(); ++doublings) {
            Point point;
            std::ranges::transform(helpful, std::back_inserter(point), &Count::stepped);
            std::array together{setting(point)};
            const Cell cell = score(together).front();
            if (helps(cell, best.after))
                best = together.front();
            else if (doublings > 0)
                break;
        }
        if (!helpful.empty())
            keep(best);
    }

    /// Each alone, and then those that help together.
    void trySkips(const std::vector<std::string>& suspects)
    {
        const auto skipping = [&](const std::vector<std::string>& names) {
            Remedy remedy = changing({}, fmt::format("Leave {} whole", fmt::join(names, ", ")), {}, {Cause::Spills});
            remedy.skip = m_advised.skip;
            remedy.skip.insert(remedy.skip.end(), names.begin(), names.end());
            return remedy;
        };
        if (suspects.empty())
            return;
        m_remedies.tried.emplace_back("skips");
        std::vector<Remedy> skips;
        skips.reserve(suspects.size() + 1);
        for (const std::string& name : suspects)
            skips.push_back(skipping({name}));
        score(skips);
        std::vector<std::string> helpful;
        for (const Remedy& skip : skips) {
            if (beats(skip.after, m_advised.after, Objective::Time))
                helpful.push_back(skip.skip.back());
        }
        if (helpful.size() > 1)
            score(std::span(&skips.emplace_back(skipping(helpful)), 1));
        const Remedy& best = *std::ranges::max_element(skips, {}, &Remedy::speedUp);
        if (isClearlyBetter(best.after, m_advised.after))
            keep(best);
    }

    const Subject& m_subject;
    const Grid& m_swept;
    Executor& m_executor;
    const std::stop_token& m_stop;
    Remedy m_advised;
    std::shared_ptr<const Overview> m_overview; // Of what is advised. Null if that has no module.
    Remedies m_remedies;
};

Remedy remedyOfMap(const SweepResult& result)
{
    const Advice advice = adviceOf(result).value_or(Advice::Stock);
    Remedy remedy{.point = pointFor(advice, result), .splitting = splittingFor(advice, result)};
    if (advice == Advice::Baseline)
        remedy.action = "Split nothing";
    if (advice != Advice::Winner)
        return remedy;
    const bool isOfKnobs = result.grid.changesOnlyKnobs();
    remedy.action = isOfKnobs ? "Use the winner " + result.labelOf(winnerOf(result)) : settingAction(remedy.point);
    remedy.price = priceOfSettings(remedy.point);
    const auto isKnob = [](const Assignment& each) { return each.name == "level" || each.name == "threshold"; };
    if (std::erase_if(remedy.point, isKnob) > 0)
        remedy.flags = cellOptionsOf(std::get<Knobs>(remedy.splitting), {});
    return remedy;
}

} // namespace

bool asksForSpeed(const Overview& overview, const SweepResult& result)
{
    return !overview.compiledBy && !result.grid.isScenario() && !result.goal.isStated();
}

Remedies findRemedies(const Subject& subject, const SweepResult& result, const Diagnosis& diagnosis, Executor& executor,
                      const std::stop_token& stop)
{
    const Query stock{queryAt(subject, {}).settings, splittingOf(result.stock->knobs)};
    Remedies remedies = Trials(subject, result.grid, stock, remedyOfMap(result), executor, stop).run(diagnosis);
    remedies.tried.insert(remedies.tried.begin(),
                          result.grid.changesOnlyKnobs() ? "the splitter's knobs" : "the map's cells");
    return remedies;
}

Remedies findRemedies(const Subject& subject, const Splitting& splitting, const Diagnosis& diagnosis,
                      Executor& executor, const std::stop_token& stop)
{
    const Grid knobs = Grid::standard();
    const Query given{queryAt(subject, {}).settings, splitting};
    return Trials(subject, knobs, given, {.splitting = splitting}, executor, stop).run(diagnosis);
}

std::optional<Remedy> remedyOfKnobs(Knobs knobs, const SplitLimits& limits, const Score& before, const Score& after)
{
    if (!isClearlyBetter(after, before, Objective::Time))
        return std::nullopt;
    const std::size_t skips = limits.skip.size();
    return Remedy{.action = "Use the tuned knobs " + pairText(knobs)
                      + (skips == 0 ? "" : fmt::format(", and leave {} tensor{} whole", skips, skips == 1 ? "" : "s")),
                  .skip = limits.skip,
                  .splitting = knobs,
                  .flags = cellOptionsOf(knobs, limits),
                  .before = before,
                  .after = after};
}

} // namespace pga
