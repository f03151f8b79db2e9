#include "core/graph/simplify/decompose.h"

#include "core/graph/ir/roles.h"
#include "core/graph/simplify/common_subexpressions.h"
#include "core/graph/simplify/resampling.h"
#include "core/graph/simplify/rules.h"

#include <algorithm>

namespace pga {
namespace {

/// Prices are no finer than one part in this many, so a way has to be quicker than the plain one by that much.
constexpr std::int64_t clearlyQuicker = 32;

/// A gather wants its table's rows whole, and a matmul wants them on partitions. A constant can be stored both ways, so
/// its gathers get a copy of their own.
Graph withOwnTablesForGathers(const Graph& graph, const std::stop_token& stop)
{
    std::map<NodeId, NodeId> tables;
    const auto rule = [&](Rewriter& rewriter, Node node) {
        if (!node.is<op::Gather>() || !rewriter.graph()[node.operands[0]].is<op::Weights>())
            return NodeId();
        NodeId& table = tables[node.operands[0]];
        table = node.operands[0] = table.valid() ? table : rewriter.copy(rewriter.nodeOf(node.operands[0]));
        return rewriter.copy(std::move(node));
    };
    return Rewriter::apply(graph, rule, stop);
}

/// What leads to `result` from the nodes up to `lastInput`, as a graph of its own. Views and constants come along, so
/// it reads what the whole would.
Graph trialGraphOf(const Rewriter& whole, NodeId result, NodeId lastInput)
{
    const auto isInput = [&](NodeId id) {
        const Node& node = whole.graph()[id];
        return id <= lastInput && !isView(node) && !whole.isConstant(id)
            && !(node.is<op::Convert>() && whole.graph()[sourceOf(whole.graph(), id)].is<op::Parameter>());
    };
    std::map<NodeId, NodeId> numbers;
    for (std::vector stack{result}; !stack.empty();) {
        const NodeId id = stack.back();
        stack.pop_back();
        if (numbers.emplace(id, NodeId()).second && !isInput(id))
            stack.insert(stack.end(), whole.graph()[id].operands.begin(), whole.graph()[id].operands.end());
    }
    GraphBuilder trial;
    const SourceOperator& source = whole.graph().sources[whole.graph()[result].source];
    trial.beginOperator(source.name, source.type);
    for (auto& [id, number] : numbers) {
        Node node = isInput(id) ? Node{op::Parameter(), whole.shapeOf(id)} : whole.nodeOf(id);
        for (NodeId& operand : node.operands)
            operand = numbers.at(operand);
        number = trial.copy(std::move(node));
    }
    trial.addOutput({}, numbers.at(result));
    return std::move(trial).finish();
}

class Decomposer {
public:
    Decomposer(const Graph& graph, const PriceOf& priceOf)
        : m_resamplings(findResamplings(graph))
        , m_priceOf(priceOf)
    {
    }

    NodeId rewrite(Rewriter& graph, const Node& node)
    {
        const NodeId decomposed = m_plainRules(graph, node);
        const NodeId plain = decomposed.valid() ? decomposed : graph.copy(node);
        if (node.operands.empty() || node.shape.elements() == 0
            || std::ranges::any_of(node.operands, [&](NodeId id) { return graph.elementsOf(id) == 0; }))
            return plain;
        const auto resampling = m_resamplings.find(graph.current());
        const bool resamples = resampling != m_resamplings.end();
        const NodeId lastInput = resamples ? graph.standInFor(resampling->second.source) : lastInputOf(graph, node);
        const auto priceOfWay = [&](NodeId result) { return priceOf(trialGraphOf(graph, result, lastInput)); };

        std::vector<NodeId> others;
        for (const auto rule : {rules::phasesAsFeatures, rules::windowInTwoSteps, rules::interleavingAsChoice,
                                rules::gatherAsView, rules::gatherOfRuns, rules::sumOfProductsAsMatrixTimesVector})
            others.push_back(rule(graph, node));
        for (const rules::PositionBlocks& blocks : rules::positionBlocksFor(graph.graph(), node))
            others.push_back(rules::positionsAsFeatures(graph, node, blocks));
        for (const bool lastAxisFirst : {true, false}) {
            if (resamples)
                others.push_back(resamplingAsMatmuls(graph, resampling->second, node.shape.dims, lastAxisFirst));
        }
        std::erase(others, NodeId());

        NodeId best = plain;
        Cycles toBeat = others.empty() ? Cycles() : priceOfWay(plain);
        toBeat -= toBeat / clearlyQuicker;
        for (const NodeId other : others) {
            if (const Cycles time = priceOfWay(other); time < toBeat) {
                toBeat = time;
                best = other;
            }
        }
        return best;
    }

private:
    /// A sum is priced together with the product that it may take in.
    static NodeId lastInputOf(const Rewriter& graph, const Node& node)
    {
        const Node& first = graph.graph()[node.operands[0]];
        return std::ranges::max(node.is<op::Reduce>() && !first.operands.empty() ? first.operands : node.operands);
    }

    Cycles priceOf(const Graph& trial)
    {
        std::vector<std::int64_t> key;
        for (const Node& node : trial.nodes)
            std::ranges::copy(definitionOf(node), std::back_inserter(key));
        const auto [entry, isNew] = m_prices.try_emplace(std::move(key));
        if (isNew)
            entry->second = m_priceOf(trial);
        return entry->second;
    }

    Rewriter::Rule m_plainRules =
        Rewriter::firstOf({rules::convolutionByPhases, rules::paddingBeforeLargeWindow, rules::reductionInTwoParts,
                           rules::rowsInTwoParts, rules::epilogueInTwoParts});
    std::map<NodeId, Resampling> m_resamplings;
    const PriceOf& m_priceOf;
    std::map<std::vector<std::int64_t>, Cycles> m_prices; // Layers that are alike are priced once.
};

} // namespace

Graph decomposeOperators(const Graph& graph, const PriceOf& priceOf, const std::stop_token& stop)
{
    const Graph prepared = Rewriter::settle(
        withOwnTablesForGathers(graph, stop),
        Rewriter::firstOf({rules::castBeforeJoining, rules::givenMatrixTimesVector, rules::deferredDivision}), stop);
    Decomposer decomposer(prepared, priceOf);
    return Rewriter::apply(
        prepared, [&](Rewriter& rewriter, const Node& node) { return decomposer.rewrite(rewriter, node); }, stop);
}

} // namespace pga
