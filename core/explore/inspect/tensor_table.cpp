#include "core/explore/inspect/tensor_table.h"

#include "core/base/support/stop.h"
#include "core/explore/inspect/inspection.h"

namespace pga {
namespace {

bool isDigit(char c)
{
    return c >= '0' && c <= '9';
}

std::string lowerCase(std::string text)
{
    for (char& c : text)
        c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return text;
}

/// Sorts "t2" before "t10": each run of digits follows its length.
std::string naturalKey(std::string_view name)
{
    std::string key;
    for (std::size_t index = 0; index < name.size(); ++index) {
        if (isDigit(name[index]) && (index == 0 || !isDigit(name[index - 1]))) {
            const std::string_view rest = name.substr(index);
            const auto digits = std::ranges::find_if_not(rest, isDigit) - rest.begin();
            key += {'0', static_cast<char>(std::min<std::ptrdiff_t>(digits, 63))};
        }
        key += name[index];
    }
    return lowerCase(std::move(key));
}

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
    for (const ModelOperatorId id : orderBy<ModelOperatorId>(
             ranks.size(), [&](ModelOperatorId other) { return naturalKey(module.nameOf(other)); }))
        ranks[id] = rank++;
    return ranks;
}

std::int64_t numberIn(TensorColumn column, const TensorRow& row, const Tensor& tensor)
{
    const std::optional<GroupingFigures>& figures = row.decision.figures;
    switch (column) {
    case TensorColumn::Memory:
        return static_cast<std::int64_t>(tensor.memory);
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

std::vector<std::string> wordsOf(const std::string& text)
{
    std::vector<std::string> words(1);
    for (const char c : lowerCase(text)) {
        if (c == ' ')
            words.emplace_back();
        else
            words.back() += c;
    }
    std::erase(words, std::string());
    return words;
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
            if (column == TensorColumn::Operator)
                return tensor.modelOperator.valid() ? operatorRanks[tensor.modelOperator] : -1;
            return numberIn(column, inspection.tensors[id], tensor);
        }));
    }
    for (const TensorId id : module.tensors.ids()) {
        throwIfStopped(stop);
        const TensorCosts& costs = inspection.tensors[id].costs;
        m_largestCosts = {std::max(m_largestCosts.hbmBytes, costs.hbmBytes),
                          std::max(m_largestCosts.spillBytes, costs.spillBytes),
                          std::max(m_largestCosts.criticalCycles, costs.criticalCycles)};
        m_searchTexts.add(lowerCase(module.nameOf(id) + " " + operatorLabelOf(module, module.tensors[id].modelOperator)
                                    + " " + inspection.reasonFor(id)));
    }
}

std::vector<TensorId> TensorIndex::find(const Inspection& inspection, const TensorQuery& query) const
{
    const Module& module = inspection.study.module();
    const std::vector<std::string> words = wordsOf(query.search);
    // Tested in the module's order, which is that of the memory.
    IdSet<TensorId> matches(module.tensors.size());
    for (const TensorId id : module.tensors.ids()) {
        const std::string_view text = m_searchTexts[TextId(id.value)];
        const auto occurs = [&](const std::string& word) { return text.find(word) != std::string_view::npos; };
        if (id == query.extra
            || (passes(inspection.tensors[id], module.tensors[id], query.filter) && std::ranges::all_of(words, occurs)))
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
