#include "core/explore/inspect/neighbourhood.h"

#include <map>

namespace pga {
namespace {

/// An operator with thousands of neighbours on one side must leave room for the other.
constexpr std::size_t mostNeighboursEach = 5;

Passage passageOf(const Inspection& inspection, const OperatorOutline::Input& input)
{
    if (!input.tensor.valid())
        return input.producer.valid() ? Passage::Merged : Passage::External;
    const Module& module = inspection.study.module();
    const TensorRow& row = inspection.tensors[module.storageOf(input.tensor)];
    if (module.tensors[input.tensor].kind != TensorKind::Internal)
        return Passage::External;
    if (row.costs.spillBytes > Bytes())
        return Passage::Spilled;
    return row.costs.hbmBytes > Bytes() ? Passage::ThroughHbm : Passage::OnChip;
}

class NeighbourFinder {
public:
    using Place = Neighbourhood::NodeId;

    NeighbourFinder(const Inspection& inspection, std::size_t mostNodes)
        : m_inspection(inspection)
        , m_operators(inspection.operators)
        , m_mostNodes(mostNodes)
    {
    }

    Neighbourhood around(ModelOperatorId centre, int reach) &&
    {
        std::vector<ModelOperatorId> before;
        add(centre, before);
        std::vector<ModelOperatorId> after = before;
        for (int step = 0; step < reach; ++step) {
            before = producersOf(before);
            after = usersOf(after);
        }
        for (const Place place : m_result.nodes.ids())
            link(place);
        return std::move(m_result);
    }

private:
    bool isFull() const { return m_result.nodes.size() >= m_mostNodes; }

    std::string shapeOf(const OperatorOutline::Input& input) const
    {
        return std::string(m_inspection.module->tables->texts[input.shape]);
    }

    void add(ModelOperatorId id, std::vector<ModelOperatorId>& added)
    {
        if (isFull() || m_places.contains(id))
            return;
        m_places[id] = m_result.nodes.add({.modelOperator = id, .shape = std::string(m_inspection.resultShapeOf(id))});
        added.push_back(id);
    }

    std::vector<ModelOperatorId> producersOf(const std::vector<ModelOperatorId>& users)
    {
        std::vector<ModelOperatorId> added;
        for (const ModelOperatorId user : users) {
            const auto inputs = m_operators.inputsOf[user];
            for (const OperatorOutline::Input& input : inputs.first(std::min(inputs.size(), mostNeighboursEach))) {
                if (input.producer.valid())
                    add(input.producer, added);
                else if (input.tensor.valid() && !isFull() && !m_externals.contains(input.tensor))
                    m_externals[input.tensor] = m_result.nodes.add({.tensor = input.tensor, .shape = shapeOf(input)});
            }
        }
        return added;
    }

    std::vector<ModelOperatorId> usersOf(const std::vector<ModelOperatorId>& producers)
    {
        std::vector<ModelOperatorId> added;
        for (const ModelOperatorId producer : producers) {
            const auto users = m_operators.usersOf[producer];
            for (const ModelOperatorId user : users.first(std::min(users.size(), mostNeighboursEach)))
                add(user, added);
        }
        return added;
    }

    Place placeOf(const OperatorOutline::Input& input) const
    {
        const auto lookUp = [](const auto& places, auto key) {
            const auto found = places.find(key);
            return found == places.end() ? Place() : found->second;
        };
        return input.producer.valid() ? lookUp(m_places, input.producer) : lookUp(m_externals, input.tensor);
    }

    void link(Place place)
    {
        Neighbourhood::Node& node = m_result.nodes[place];
        if (!node.modelOperator.valid())
            return;
        std::map<Place, std::size_t> edgesFrom;
        for (const OperatorOutline::Input& input : m_operators.inputsOf[node.modelOperator]) {
            const Place from = placeOf(input);
            if (!from.valid())
                ++node.hiddenNeighbours;
            else if (++edgesFrom[from] <= mostNeighboursEach)
                m_result.edges.push_back({from, place, passageOf(m_inspection, input), input.tensor, shapeOf(input)});
        }
        for (const ModelOperatorId user : m_operators.usersOf[node.modelOperator])
            node.hiddenNeighbours += m_places.contains(user) ? 0 : 1;
    }

    const Inspection& m_inspection;
    const OperatorTable& m_operators;
    std::size_t m_mostNodes;
    Neighbourhood m_result;
    std::map<ModelOperatorId, Place> m_places;
    std::map<TensorId, Place> m_externals;
};

} // namespace

std::string_view nameOf(Passage passage)
{
    return enumNames<Passage>("merged", "on chip", "spilled", "through HBM", "input or output")[passage];
}

Neighbourhood neighbourhoodOf(const Inspection& inspection, ModelOperatorId centre, int reach, std::size_t mostNodes)
{
    return NeighbourFinder(inspection, mostNodes).around(centre, reach);
}

} // namespace pga
