#include "tests/core/oracles/lowered.h"

#include "core/base/ir/verify_module.h"
#include "core/explore/evaluate/study.h"
#include "core/graph/simplify/decompose.h"
#include "core/graph/simplify/simplify.h"
#include "core/lower/emit/emit_layer.h"
#include "core/lower/tile/emit_plan.h"
#include "core/lower/tile/forms.h"
#include "core/lower/tile/row_choices.h"
#include "core/lower/tile/tiler.h"
#include "core/passes/verify/verify_rules.h"
#include "tests/core/oracles/machine.h"
#include "tests/core/oracles/random_graph.h"

#include <cmath>
#include <random>

namespace pga::test {
namespace {

using namespace lowering;

Graph withAnyValues(Graph graph)
{
    for (Node& node : graph.nodes) {
        if (auto* weights = std::get_if<op::Weights>(&node.primitive); weights && !weights->elements) {
            Elements elements(static_cast<std::size_t>(node.shape.elements()));
            std::ranges::generate(elements, [count = 0]() mutable { return count++ * 7 % 11 % 2; });
            weights->elements = std::make_shared<const Elements>(std::move(elements));
        }
    }
    return graph;
}

/// Gives a layer any one of its candidates, unless that is too large for SBUF or for a quick test.
void pickAnyCandidate(TiledLayer& tiled, const EmitContext& pricing, std::mt19937& random)
{
    const auto anyOf = [&](const auto& list) { return list[random() % list.size()]; };
    const Form form = anyOf(formsOf(tiled.layer));
    const Layer layer = inForm(tiled.layer, form);
    const std::vector<Tiling> tilings = sizedTilings(layer, anyOf(rowChoicesOf(layer)), loadTarget("trn1"));
    if (tilings.empty() || remainderOf(tiled.layer, form))
        return;
    Tiling tiling = anyOf(tilings);
    const Estimate estimate = priceLayer(pricing, layer, tiling);
    if (estimate.price.instructions() < 20'000 && estimate.time < Cycles(std::int64_t{1} << 40))
        tiled = {layer, tiling};
}

std::vector<NodeId> anyCuts(const LayerPlan& plan, std::mt19937& random)
{
    std::vector<NodeId> cuts;
    for (const NodeId id : plan.graph.nodes.ids()) {
        if (plan.buffers[id].isUsed() && !plan.isExternal(id) && random() % 2 == 0)
            cuts.push_back(id);
    }
    return cuts;
}

Values laidOut(const Values& values, const Layout& layout)
{
    Values stored = values;
    for (std::size_t position = 0; layout.pitch != 0 && position < values.size(); ++position) {
        auto rest = static_cast<std::int64_t>(position);
        std::int64_t address = 0;
        for (std::size_t digit = layout.digits.size(); digit-- > 0; rest /= layout.digits[digit])
            address += rest % layout.digits[digit] * layout.steps[digit];
        stored[static_cast<std::size_t>(address)] = values[position];
    }
    return stored;
}

/// The module declares its constants in the order of their nodes.
NamedValues withConstantsLaidOut(const NamedValues& given, const TiledPlan& tiled, const Module& module)
{
    NamedValues inputs = given;
    TensorId tensor(0);
    for (const NodeId id : tiled.plan.graph.nodes.ids()) {
        const auto* weights = tiled.plan.graph[id].as<op::Weights>();
        if (!weights || !tiled.plan.buffers[id].isUsed())
            continue;
        while (module.tensors[tensor].kind != TensorKind::Constant)
            ++tensor.value;
        inputs[module.nameOf(tensor)] =
            laidOut(weights->elements ? *weights->elements : given.at(weights->name), tiled.layouts[id]);
        ++tensor.value;
    }
    return inputs;
}

} // namespace

const Target& trn1()
{
    static const Target target = loadTarget("trn1");
    return target;
}

Module lowered(const Graph& graph, const LowerOptions& options, const std::stop_token& stop)
{
    return lower(simplify(graph), trn1(), options, stop);
}

std::string faultOf(const Graph& graph, const Target& target, std::uint32_t seed)
try {
    const NamedValues given = randomInputs(graph);
    const Graph plain = simplify(withValuesOfWeights(graph, given));
    std::mt19937 random(seed);
    const auto anyPrice = [&](const Graph& /*trial*/) { return Cycles(static_cast<std::int64_t>(random() % 1000)); };
    const Graph decomposed = seed == 0 ? decomposedFor(plain, target) : decomposeOperators(plain, anyPrice);
    // Some constants are folded without being worked out, so any values will do for them.
    if (!canInterpret(decomposed, given))
        return faultOfLowering(withAnyValues(decomposed), given, target, seed);
    const std::string difference = differenceOf(interpret(decomposed, given), interpret(graph, given));
    return difference.empty() ? faultOfLowering(decomposed, given, target, seed) : "after the rewrites, " + difference;
} catch (const std::exception& error) {
    return error.what();
}

// It takes the steps of lower() one by one, to get at the candidates and at the layouts of the constants.
std::string faultOfLowering(const Graph& simplified, const NamedValues& given, const Target& target, std::uint32_t seed)
try {
    std::mt19937 random(seed);
    Router router(target);
    TiledPlan tiled = tilePlan(planLayers(simplified, {}), target, router, {});
    Emitter pricer(target);
    Transfers transfers(pricer, router);
    for (std::vector<TiledLayer>& parts : tiled.layers) {
        for (TiledLayer& part : seed == 0 ? std::span<TiledLayer>() : parts)
            pickAnyCandidate(part, {pricer, transfers}, random);
    }
    Emitter emitter(simplified, target, Emitter::Mode::Build, maxModuleInstructions, {});
    emitPlan(tiled, sectionsFrom(seed % 2 == 0 ? std::vector<NodeId>() : anyCuts(tiled.plan, random), tiled, target),
             emitter, router);
    const auto module = std::make_shared<const Module>(std::move(emitter).finish());

    verifyModule(*module);
    if (std::string flaw = flawOf(*module, target); !flaw.empty())
        return flaw;
    const NamedValues expected = interpret(simplified, given);
    constexpr double roundingOfSums = 1e-10;
    const NamedValues inputs = withConstantsLaidOut(given, tiled, *module);
    if (std::string difference = differenceOf(execute(*module, inputs), expected, roundingOfSums); !difference.empty())
        return difference;
    const Module fused = Study(module, target).apply(Knobs{Bytes(2560), Threshold{280}});
    const std::string rule = brokenRuleOfOurs(fused, target);
    const std::string difference = rule.empty() ? differenceOf(execute(fused, inputs), expected, roundingOfSums) : rule;
    return difference.empty() ? "" : "after fusion, " + difference;
} catch (const std::exception& error) {
    return error.what();
}

std::int64_t countTensors(const Module& module, Memory memory, TensorKind kind)
{
    return std::ranges::count_if(module.tensors, [&](const Tensor& t) { return t.memory == memory && t.kind == kind; });
}

std::int64_t countInstructions(const Module& module, const std::function<bool(const Operation&)>& isCounted)
{
    return std::ranges::count_if(module.instructions, [&](const Instruction& instruction) {
        return isCounted(module.operationOf(instruction));
    });
}

std::int64_t countOpcode(const Module& module, std::string_view opcode)
{
    return countInstructions(module, [&](const Operation& operation) { return operation.opcode == opcode; });
}

std::int64_t countTransposes(const Module& module)
{
    return countInstructions(module, &Operation::isTranspose);
}

} // namespace pga::test
