#include "core/explore/tune/moves.h"

#include <algorithm>

namespace pga {
namespace {

constexpr Threshold anyDuplication{std::numeric_limits<std::int64_t>::max()};

using Identity = std::optional<std::uint64_t>;

Identity identityOf(const Grouping* grouping)
{
    return grouping ? Identity(grouping->fingerprint) : std::nullopt;
}

} // namespace

void Move::applyTo(Choices& choices) const
{
    for (const TensorId id : tensors)
        choices[id] = level;
}

Catalogue::Catalogue(const Study& study, std::stop_token stop)
    : m_study(study)
    , m_stop(std::move(stop))
{
}

const Grouping* Catalogue::groupingOf(TensorId tensor, std::optional<Bytes> level)
{
    if (!level)
        return nullptr;
    auto entry = m_plans.find(*level);
    if (entry == m_plans.end())
        entry = m_plans.emplace(*level, m_study.splitter().plan({*level, anyDuplication}, m_stop)).first;
    return entry->second.groupings[tensor];
}

Choices Catalogue::choicesOf(Knobs knobs) const
{
    const Plan plan = m_study.splitter().plan(knobs, m_stop);
    Choices choices(plan.groupings.size());
    for (const TensorId id : choices.ids()) {
        if (plan.groupings[id])
            choices[id] = knobs.level;
    }
    return choices;
}

Plan Catalogue::planOf(const Choices& choices)
{
    Plan plan;
    plan.groupings.reserve(choices.size());
    for (const TensorId id : choices.ids())
        plan.groupings.add(groupingOf(id, choices[id]));
    return plan;
}

bool Catalogue::changesOnlyName(TensorId tensor, const Grouping* grouping) const
{
    return grouping == nullptr || (m_study.module().tensors[tensor].onChip() && grouping->figures.pieces == 1);
}

std::vector<Move> Catalogue::movesFrom(const Choices& choices, const std::vector<std::optional<Bytes>>& options,
                                       bool singly)
{
    const Module& module = m_study.module();
    // What tensors must share to move together: size, memory, the pieces now and after, and the option.
    std::map<std::tuple<TensorId, Bytes, Memory, Identity, Identity, std::size_t>, std::size_t> indexOf;
    std::vector<std::pair<std::int64_t, Move>> weighed;
    std::vector<Identity> seen;
    for (const TensorId id : choices.ids()) {
        const Tensor& tensor = module.tensors[id];
        const Grouping* now = groupingOf(id, choices[id]);
        seen = {identityOf(now)};
        for (std::size_t option = 0; option < options.size(); ++option) {
            const Grouping* then = groupingOf(id, options[option]);
            if ((options[option] && then == nullptr) || (changesOnlyName(id, now) && changesOnlyName(id, then))
                || std::ranges::count(seen, identityOf(then)) > 0)
                continue;
            seen.push_back(identityOf(then));
            const auto [entry, isNew] = indexOf.try_emplace(
                {singly ? id : TensorId(), tensor.bytes(), tensor.memory, seen.front(), seen.back(), option},
                weighed.size());
            if (isNew)
                weighed.emplace_back(0, Move{.level = options[option]});
            auto& [weight, move] = weighed[entry->second];
            // A tensor's later options wait for the first ones of somewhat smaller tensors.
            weight += tensor.bytes().value / (std::ssize(seen) - 1);
            move.tensors.push_back(id);
        }
    }
    std::ranges::stable_sort(weighed, std::greater(), &std::pair<std::int64_t, Move>::first);
    std::vector<Move> moves;
    moves.reserve(weighed.size());
    for (auto& entry : weighed)
        moves.push_back(std::move(entry.second));
    return moves;
}

} // namespace pga
