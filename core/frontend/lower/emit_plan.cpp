#include "core/frontend/lower/emit_plan.h"

#include "core/base/support/error.h"
#include "core/frontend/lower/evaluator.h"

#include <fmt/core.h>

#include <numeric>
#include <unordered_map>

namespace pga::lowering {
namespace {

/// Makes names unique, and keeps them clear of those that are made up for tiles and pieces.
class Namer {
public:
    std::string unique(std::string name)
    {
        constexpr auto reserved = std::to_array<std::string_view>({"sb_i", "psum_i", "hbm_i", identityPrefix});
        if (name.empty() || std::ranges::any_of(reserved, [&](auto prefix) { return name.starts_with(prefix); }))
            name.insert(0, "tensor_");
        if (name.find("_VN_") != std::string::npos)
            name += "_";
        std::string candidate = name;
        while (!m_repeats.try_emplace(candidate, 1).second)
            candidate = name + "_" + std::to_string(++m_repeats[name]);
        return candidate;
    }

private:
    std::unordered_map<std::string, int> m_repeats;
};

/// Each tile is saved. Unless it can share its value with another tile, something must make that value first.
std::int64_t fewestPerTile(const Layer& layer)
{
    const Term& value = layer.terms[layer.terms[Layer::store].operands.front()];
    const bool canShare =
        value.kind == TermKind::Constant || layer.core == Core::Window || !(layer.resultLoops() - value.loops).empty();
    return canShare ? 1 : 2;
}

class PlanEmitter {
public:
    PlanEmitter(const LayerPlan& plan, Emitter& emitter)
        : m_plan(plan)
        , m_graph(plan.graph)
        , m_emitter(emitter)
        , m_transfers(emitter)
        , m_tensors(plan.graph.nodes.size())
    {
    }

    void run()
    {
        for (const NodeId id : m_graph.nodes.ids()) {
            if (m_plan.isExternal(id) && m_plan.buffers[id].isUsed())
                declareExternal(id);
        }
        std::vector<std::pair<NodeId, TensorId>> copies;
        for (const GraphOutput& output : m_graph.outputs)
            declareOutput(output, copies);

        for (const NodeId id : m_graph.nodes.ids()) {
            const Buffer& buffer = m_plan.buffers[id];
            if (!buffer.isUsed() || m_plan.isExternal(id))
                continue;
            declareInternal(id);
            if (const auto* opaque = m_graph[id].as<op::Opaque>())
                emitOpaque(id, *opaque);
            for (const LayerId writer : buffer.writers)
                emitLayer(m_plan.layers[writer]);
        }
        for (const auto& [node, tensor] : copies) {
            m_emitter.setSource(m_graph[node].source);
            m_emitter.move(ModuleTables::dmaCopy, wholeOf(node, m_tensors[node]), wholeOf(node, tensor));
        }
    }

private:
    TensorId declare(NodeId id, const std::string& name, TensorKind kind, TensorId aliasOf = {})
    {
        const Shape& shape = m_graph[id].shape;
        if (const std::int64_t bytes = saturatingProduct(shape.elements(), sizeOf(shape.dtype));
            bytes > maxTensorBytes) {
            throw Error(ErrorKind::TooLarge, "operator " + m_graph.sources[m_graph[id].source].name,
                        fmt::format("its value has {} bytes, and the limit for a tensor is {} TiB", bytes,
                                    maxTensorBytes >> 40));
        }
        const std::int64_t pitch = m_plan.buffers[id].pitch;
        const std::int64_t lastSize = shape.dims.empty() ? 1 : std::max<std::int64_t>(shape.dims.back(), 1);
        const std::int64_t columns = pitch != 0 ? pitch : lastSize;
        m_emitter.setSource(m_graph[id].source);
        return m_emitter.addTensor(
            {m_namer.unique(name), Memory::Hbm, kind, shape.dtype, shape.elements() / columns, columns, aliasOf});
    }

    void declareExternal(NodeId id)
    {
        const auto* parameter = m_graph[id].as<op::Parameter>();
        m_tensors[id] = parameter ? declare(id, parameter->name, TensorKind::Input)
                                  : declare(id, m_graph[id].as<op::Weights>()->name, TensorKind::Constant);
    }

    /// A value is computed straight into the first output that it is. Any other is a copy, or an input's alias.
    void declareOutput(const GraphOutput& output, std::vector<std::pair<NodeId, TensorId>>& copies)
    {
        const NodeId id = m_plan.facts[output.node].base;
        if (m_graph[id].shape.elements() == 0)
            return;
        if (m_graph[id].is<op::Parameter>())
            declare(id, output.name, TensorKind::Output, m_tensors[id]);
        else if (m_tensors[id].valid())
            copies.emplace_back(id, declare(id, output.name, TensorKind::Output));
        else
            m_tensors[id] = declare(id, output.name, TensorKind::Output);
    }

    void declareInternal(NodeId id)
    {
        const NodeId owner = m_plan.buffers[id].sharedWith.valid() ? m_plan.buffers[id].sharedWith : id;
        if (!m_tensors[owner].valid())
            m_tensors[owner] = declare(owner, m_graph.sources[m_graph[owner].source].name, TensorKind::Internal);
        m_tensors[id] = m_tensors[owner];
    }

    /// All of a tensor, spread over as many partitions as divide it.
    Access wholeOf(NodeId id, TensorId tensor) const
    {
        const Shape& shape = m_graph[id].shape;
        const std::int64_t rows = std::gcd(shape.elements(), partitionCount);
        const std::int64_t columns = shape.elements() / rows;
        return {tensor, shape.dtype, 0, {{columns, rows}, {1, columns}}};
    }

    void emitOpaque(NodeId id, const op::Opaque& opaque)
    {
        std::vector<Operand> inputs;
        for (const NodeId operand : m_graph[id].operands) {
            if (m_graph[operand].shape.elements() > 0)
                inputs.push_back(m_emitter.operand(wholeOf(operand, m_tensors[m_plan.facts[operand].base])));
        }
        std::vector<Operand> outputs;
        for (const NodeId result : idRange<NodeId>(id.value, id.value + opaque.resultCount)) {
            if (m_graph[result].shape.elements() > 0) {
                declareInternal(result);
                outputs.push_back(m_emitter.operand(wholeOf(result, m_tensors[result])));
            }
        }
        m_emitter.setSource(m_graph[id].source);
        if (opaque.collective.empty())
            m_emitter.markApproximated();
        const OperationId operation = opaque.collective.empty()
            ? m_emitter.operation("CustomOp", {Attribute::text("func", m_graph.sources[m_graph[id].source].type)})
            : m_emitter.operation("CollectiveCompute", {Attribute::text("kind", opaque.collective)});
        m_emitter.add(operation, inputs, outputs);
    }

    void emitLayer(const Layer& layer)
    {
        const Tiling tiling = chooseTiling(m_plan, layer);
        const EmitContext context{m_plan, m_emitter, m_transfers, m_tensors};
        m_emitter.setOrder(layer.order());
        Evaluator evaluator(context, layer, tiling);
        if (layer.core == Core::Contraction) {
            emitContraction(evaluator, m_emitter, layer, tiling);
            return;
        }
        const LoopBox whole = layer.whole().pinned(LoopSet::all() - layer.resultLoops());
        const TileGrid tiles(whole, tiling.extent, tileOrderOf(layer));
        m_emitter.setSource(layer.terms[Layer::store].source);
        m_emitter.expect(saturatingProduct(tiles.size(), fewestPerTile(layer)));
        for (const LoopBox& box : tiles)
            evaluator.store(box);
    }

    /// Rows go outermost, and innermost go the loops along which a broadcast input stays the same, so that its tile
    /// is used again. A scan goes on from the tile before.
    LoopList tileOrderOf(const Layer& layer) const
    {
        LoopSet innermost;
        std::int64_t largest = wideTile;
        for (const Term& term : layer.terms) {
            const LoopSet unused = layer.resultLoops() - term.loops;
            const std::int64_t elements = layer.sizes().product(term.loops);
            if (term.kind == TermKind::Load && !unused.empty() && elements > largest && layer.core != Core::Window) {
                innermost = unused;
                largest = elements;
            }
        }
        if (layer.core == Core::Scan)
            innermost = layer.fixedLoops();
        LoopList order = layer.resultLoops().filter(layer.order());
        std::ranges::stable_sort(
            order, {}, [&](Loop loop) { return std::pair(innermost.contains(loop), loop != layer.partition); });
        return order;
    }

    const LayerPlan& m_plan;
    const Graph& m_graph;
    Emitter& m_emitter;
    Transfers m_transfers;
    Namer m_namer;
    IdVector<NodeId, TensorId> m_tensors;
};

} // namespace

void emitPlan(const LayerPlan& plan, Emitter& emitter)
{
    PlanEmitter(plan, emitter).run();
}

} // namespace pga::lowering
