#include "core/explore/inspect/tensor_table.h"

#include "core/base/support/stop.h"
#include "core/explore/inspect/inspection.h"
#include "core/explore/inspect/search_words.h"

namespace pga {
namespace {

/// The ids below `count` by ascending key, and then by id.
template <typename IdType, typename KeyOf>
std::vector<IdType> orderBy(std::size_t count, const KeyOf& keyOf)
{
    std::vector<std::pair<decltype(keyOf(IdType())), IdType>> keyed;
    keyed.reserve(count);
    for (const IdType id : idRange<IdType>(0, count))
        keyed.emplace_back(keyOf(id), id);
    std::sort(keyed.begin(), keyed.end());
    std::vector<IdType> order;
    order.reserve(count);
    for (const auto& entry : keyed)
        order.push_back(entry.second);
    return order;
}

/// Operators are far fewer than tensors, so their names are compared once.
IdVector<ModelOperatorId, std::int64_t> operatorRanksOf(const Module& module)
{
    IdVector<ModelOperatorId, std::int64_t> ranks(module.tables->modelOperators.size());
    std::int64_t rank = 0;
    for (const ModelOperatorId id : orderBy<ModelOperatorId>(ranks.size(), [&](ModelOperatorId other) {
             return naturalKey(module.tables->modelOperators[other].type + module.tables->modelOperators[other].name);
         }))
        ranks[id] = rank++;
    return ranks;
}

std::int64_t numberIn(TensorColumn column, const TensorRow& row, const Tensor& tensor)
{
    const std::optional<GroupingFigures>& figures = row.decision.figures;
    switch (column) {
    case TensorColumn::Memory:
        return 2 * static_cast<std::int64_t>(tensor.memory) + (row.decision.split() ? 1 : 0);
    case TensorColumn::Size:
        return tensor.bytes().value;
    case TensorColumn::Pieces:
        return figures ? static_cast<std::int64_t>(figures->pieces) : -1;
    case TensorColumn::Duplication:
        return figures ? static_cast<std::int64_t>(figures->duplication.factor() * 1e6) : -1;
    case TensorColumn::Hbm:
        return row.costs.hbmBytes.value;
    case TensorColumn::Spill:
        return row.costs.spillBytes.value;
    case TensorColumn::Critical:
        return row.costs.criticalCycles.value;
    default:
        return static_cast<std::int64_t>(row.decision.verdict);
    }
}

} // namespace

bool passes(const TensorRow& row, const Tensor& tensor, TensorFilter filter)
{
    const Decision& decision = row.decision;
    const bool isCut = decision.split() && (!tensor.onChip() || decision.figures->pieces != 1);
    const bool isRefused = !decision.split() && decision.verdict != Verdict::NotConsidered;
    const bool isSpilled = row.costs.spillBytes > Bytes();
    switch (filter) {
    case TensorFilter::Notable:
        return isCut || isRefused || isSpilled || (!tensor.onChip() && tensor.kind == TensorKind::Internal)
            || row.costs.hbmBytes > tensor.bytes();
    case TensorFilter::Split:
        return isCut;
    case TensorFilter::Refused:
        return isRefused;
    case TensorFilter::Spilled:
        return isSpilled;
    case TensorFilter::All:
        break;
    }
    return true;
}

TensorIndex::TensorIndex(const Inspection& inspection, const std::stop_token& stop)
{
    const Module& module = inspection.study.module();
    const std::size_t count = module.tensors.size();
    const IdVector<ModelOperatorId, std::int64_t> operatorRanks = operatorRanksOf(module);
    m_orders.push_back(orderBy<TensorId>(count, [&](TensorId id) { return naturalKey(module.nameOf(id)); }));
    for (auto column = TensorColumn::Operator; m_orders.size() < tensorColumnCount;
         column = static_cast<TensorColumn>(m_orders.size())) {
        throwIfStopped(stop);
        m_orders.push_back(orderBy<TensorId>(count, [&](TensorId id) {
            const Tensor& tensor = module.tensors[id];
            const TensorRow& row = inspection.tensors[id];
            const std::int64_t rank = tensor.modelOperator.valid() ? operatorRanks[tensor.modelOperator] : -1;
            // Ties go by what matters: time, and then size.
            return std::tuple(column == TensorColumn::Operator ? rank : numberIn(column, row, tensor),
                              row.costs.criticalCycles, tensor.bytes());
        }));
    }
    for (const TensorId id : module.tensors.ids()) {
        throwIfStopped(stop);
        const TensorCosts& costs = inspection.tensors[id].costs;
        m_largestCosts = {std::max(m_largestCosts.hbmBytes, costs.hbmBytes),
                          std::max(m_largestCosts.spillBytes, costs.spillBytes),
                          std::max(m_largestCosts.criticalCycles, costs.criticalCycles)};
        m_searchTexts.add(module.nameOf(id) + " " + operatorLabelOf(module, module.tensors[id].modelOperator) + " "
                          + inspection.reasonFor(id));
    }
}

std::vector<TensorId> TensorIndex::find(const Inspection& inspection, const TensorQuery& query) const
{
    const Module& module = inspection.study.module();
    const SearchWords words(query.search);
    // Tested in the module's order, which is that of the memory.
    IdSet<TensorId> matches(module.tensors.size());
    for (const TensorId id : module.tensors.ids()) {
        const std::string_view text = m_searchTexts[TextId(id.value)];

        if (id == query.extra
            || (passes(inspection.tensors[id], module.tensors[id], query.filter) && words.occurIn({text})))
            matches.insert(id);
    }
    std::vector<TensorId> found;
    std::ranges::copy_if(m_orders[static_cast<std::size_t>(query.column)], std::back_inserter(found),
                         [&](TensorId id) { return matches.contains(id); });
    if (query.descending)
        std::ranges::reverse(found);
    return found;
}

} // namespace pga
