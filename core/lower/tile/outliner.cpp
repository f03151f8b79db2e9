#include "core/lower/tile/outliner.h"

#include <algorithm>
#include <map>
#include <set>

namespace pga::lowering {
namespace {

/// "bf16[2,3]"
std::string briefTextOf(const Shape& shape)
{
    std::string text = toString(shape);
    for (const auto& [word, letter] :
         {std::pair<std::string_view, const char*>("float", "f"), {"uint", "u"}, {"int", "s"}}) {
        if (const std::size_t place = text.find(word); place != std::string::npos)
            text.replace(place, word.size(), letter);
    }
    return text;
}

Bytes cappedBytesOf(const Shape& shape)
{
    // Kept low enough to add up over any number of operands.
    return std::min(bytesOf(shape), Bytes(maxTensorBytes));
}

/// Null unless the node is an input or a constant of the model.
const std::string* externalNameOf(const Node& node)
{
    if (const auto* parameter = node.as<op::Parameter>())
        return &parameter->name;
    return node.is<op::Weights>() ? &node.as<op::Weights>()->name : nullptr;
}

/// Finds the tensor that carries a value from one operator to another. Rewriting renumbers the nodes, but keeps their
/// operators and the names of inputs.
class Carriers {
public:
    Carriers(const Graph& lowered, IdVector<NodeId, TensorId> tensors)
    {
        for (const NodeId id : lowered.nodes.ids()) {
            const Node& node = lowered[id];
            if (!tensors[id].valid() && isView(node))
                tensors[id] = tensors[node.operands[0]];
            if (const std::string* name = externalNameOf(node); name && tensors[id].valid())
                m_external.try_emplace(*name, tensors[id]);
            for (const NodeId operand : node.operands) {
                if (lowered[operand].source != node.source && tensors[operand].valid())
                    m_between.try_emplace({lowered[operand].source, node.source}, tensors[operand]);
            }
        }
    }

    TensorId of(const Node& value, SourceId user) const
    {
        if (const std::string* name = externalNameOf(value)) {
            const auto found = m_external.find(*name);
            return found == m_external.end() ? TensorId() : found->second;
        }
        const auto found = m_between.find({value.source, user});
        return found == m_between.end() ? TensorId() : found->second;
    }

private:
    std::map<std::string_view, TensorId> m_external;
    std::map<std::pair<SourceId, SourceId>, TensorId> m_between;
};

/// The rest of a table that is indexed, or of an array that is updated in place, is never touched.
bool touchesOnlyPartOf(const Node& node, NodeId operand)
{
    return operand == node.operands[0]
        && (node.is<op::Gather>() || node.is<op::DynamicSlice>() || node.is<op::Scatter>()
            || node.is<op::DynamicUpdateSlice>());
}

class Outliner {
public:
    Outliner(const Graph& model, const Carriers& carriers, ModuleBuilder& builder)
        : m_model(model)
        , m_carriers(carriers)
        , m_builder(builder)
        , m_distinctBytes(model.nodes.size())
        , m_lastReader(model.nodes.size())
        , m_isCounted(model.nodes.size())
    {
    }

    void run()
    {
        for (const NodeId id : m_model.nodes.ids()) {
            const Node& node = m_model[id];
            OperatorOutline& outline = outlineOf(node);
            outline.macs = saturatingSum(outline.macs, macsOf(m_model, node));
            m_distinctBytes[id] = node.is<op::Splat>() || node.is<op::Iota>() ? Bytes() : cappedBytesOf(node.shape);
            if (isView(node))
                m_distinctBytes[id] = std::min(m_distinctBytes[id], m_distinctBytes[node.operands[0]]);
            for (const NodeId operand : node.operands)
                read(node, operand);
        }
        for (const GraphOutput& output : m_model.outputs)
            handOver(output.node);
    }

private:
    OperatorOutline& outlineOf(const Node& node)
    {
        return m_builder.tables().outlines[ModelOperatorId(node.source.value)];
    }
    TextId shapeOf(const Node& node) { return m_builder.internText(briefTextOf(node.shape)); }

    static void count(OperatorOutline& outline, Bytes bytes)
    {
        outline.bytes = std::min(outline.bytes + bytes, Bytes(maxTensorBytes));
    }

    void read(const Node& user, NodeId operand)
    {
        const Node& value = m_model[operand];
        const bool isExternal = externalNameOf(value) != nullptr;
        // Scalars that are built into the instructions, such as a broadcast zero, would only clutter the picture.
        if ((value.source == user.source && !isExternal) || m_distinctBytes[operand] == Bytes()
            || std::exchange(m_lastReader[operand], user.source) == user.source)
            return;
        OperatorOutline& outline = outlineOf(user);
        outline.inputs.push_back({isExternal ? ModelOperatorId() : ModelOperatorId(value.source.value),
                                  m_carriers.of(value, user.source), shapeOf(value)});
        if (!touchesOnlyPartOf(user, operand))
            count(outline, m_distinctBytes[operand]);
        else if (user.is<op::Gather>() || user.is<op::DynamicSlice>())
            count(outline, std::min(m_distinctBytes[operand], cappedBytesOf(user.shape)));
        handOver(operand);
    }

    /// The value leaves its operator, so it is one of that operator's results.
    void handOver(NodeId id)
    {
        const Node& node = m_model[id];
        if (externalNameOf(node) != nullptr || m_isCounted[id])
            return;
        m_isCounted[id] = true;
        OperatorOutline& outline = outlineOf(node);
        if (!outline.resultShape.valid())
            outline.resultShape = shapeOf(node);
        if (node.is<op::Scatter>() || node.is<op::DynamicUpdateSlice>())
            count(outline, cappedBytesOf(m_model.operandShape(node, node.is<op::Scatter>() ? 2 : 1)));
        else
            count(outline, m_distinctBytes[id]);
    }

    const Graph& m_model;
    const Carriers& m_carriers;
    ModuleBuilder& m_builder;
    IdVector<NodeId, Bytes> m_distinctBytes; // A broadcast has no more than its operand.
    IdVector<NodeId, SourceId> m_lastReader;
    IdVector<NodeId, bool> m_isCounted;
};

} // namespace

void outlineOperators(const Graph& model, const Graph& lowered, const IdVector<NodeId, TensorId>& tensors,
                      ModuleBuilder& builder)
{
    ModuleTables& tables = builder.tables();
    tables.outlines.resize(model.sources.size());
    for (const SourceId id : model.sources.ids()) {
        ModelOperator& described = tables.modelOperators[ModelOperatorId(id.value)];
        described.scope = model.sources[id].scope;
        described.sourceLine = model.sources[id].sourceLine;
        // The trips of a loop have the same names.
        std::set<std::string_view> seen{described.name};
        std::ranges::copy_if(lowered.sources[id].mergedNames, std::back_inserter(described.mergedNames),
                             [&](const std::string& name) { return seen.insert(name).second; });
    }
    Outliner(model, Carriers(lowered, tensors), builder).run();
}

} // namespace pga::lowering
