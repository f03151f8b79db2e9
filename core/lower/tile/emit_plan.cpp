#include "core/lower/tile/emit_plan.h"

#include "core/lower/emit/emit_layer.h"

#include <numeric>
#include <unordered_map>

namespace pga::lowering {
namespace {

/// Makes names unique, and keeps them clear of those that are made up for tiles and pieces.
class Namer {
public:
    std::string unique(std::string name)
    {
        constexpr auto reserved = std::to_array<std::string_view>({"sb_i", "psum_i", "hbm_i"});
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

class PlanEmitter {
public:
    PlanEmitter(const TiledPlan& tiled, Emitter& emitter, Router& router)
        : m_tiled(tiled)
        , m_plan(tiled.plan)
        , m_graph(m_plan.graph)
        , m_emitter(emitter)
        , m_transfers(emitter, router)
        , m_tensors(m_graph.nodes.size())
        , m_donors(m_graph.nodes.size())
    {
    }

    IdVector<NodeId, TensorId> run(std::span<const SectionStart> sections) &&
    {
        for (const NodeId id : m_graph.nodes.ids()) {
            if (m_plan.isExternal(id) && m_plan.buffers[id].isUsed())
                declareExternal(id);
        }
        std::vector<std::pair<NodeId, TensorId>> copies;
        for (const GraphOutput& output : m_graph.outputs)
            declareOutput(output, copies);

        auto nextSection = sections.begin();
        for (const NodeId id : m_graph.nodes.ids()) {
            const Buffer& buffer = m_plan.buffers[id];
            if (!buffer.isUsed() || m_plan.isExternal(id))
                continue;
            if (nextSection != sections.end() && nextSection->node == id)
                beginSection(*nextSection++);
            declareInternal(id);
            if (const auto* opaque = m_graph[id].as<op::Opaque>())
                emitOpaque(id, *opaque);
            for (const LayerId writer : buffer.writers) {
                for (const TiledLayer& tiled : m_tiled.layers[writer])
                    emitLayer({m_emitter, m_transfers, &m_tensors}, tiled.layer, tiled.tiling);
            }
        }
        restoreOriginals();
        for (const auto& [node, tensor] : copies) {
            m_emitter.setSource(m_graph[node].source);
            m_emitter.move(ModuleTables::dmaCopy, wholeOf(node, m_tensors[node]), wholeOf(node, tensor));
        }
        return std::move(m_tensors);
    }

private:
    TensorId declare(NodeId id, const std::string& name, TensorKind kind, TensorId aliasOf = {})
    {
        const Shape& shape = m_graph[id].shape;
        requireTensorWithinLimit(m_graph, m_graph[id]);
        const std::int64_t pitch = m_tiled.layouts[id].pitch;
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
        if (const NodeId update = m_plan.buffers[id].sharedWith; update.valid())
            m_donors[update] = m_tensors[id];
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
            m_tensors[id] = declare(id, output.name, TensorKind::Output, m_donors[id]);
    }

    void declareInternal(NodeId id)
    {
        const NodeId owner = m_plan.buffers[id].sharedWith.valid() ? m_plan.buffers[id].sharedWith : id;
        if (!m_tensors[owner].valid())
            m_tensors[owner] = declare(owner, m_graph.sources[m_graph[owner].source].name, TensorKind::Internal);
        m_tensors[id] = m_tensors[owner];
    }

    void beginSection(const SectionStart& section)
    {
        const OperationId barrier = m_emitter.operation("AllEngineBarrier", {Attribute::flag("ends_section", true)});
        m_emitter.add(barrier, std::span<const Operand>(), std::span<const Operand>());
        m_transfers.masks().forget(); // They are all that a layer leaves on chip.
        restoreOriginals();
        for (const NodeId id : section.copied)
            m_originals.emplace_back(id, std::exchange(m_tensors[id], emitCopyOf(id)));
    }

    void restoreOriginals()
    {
        for (const auto& [node, tensor] : std::exchange(m_originals, {}))
            m_tensors[node] = tensor;
    }

    /// It goes through the chip in the tiles that layers write, so that the splitter can keep it there.
    TensorId emitCopyOf(NodeId id)
    {
        const TensorId copy = declare(id, m_graph.sources[m_graph[id].source].name + "_copy", TensorKind::Internal);
        const DType dtype = m_graph[id].shape.dtype;
        const std::int64_t pitch = m_tiled.layouts[id].pitch;
        const std::int64_t allRows = m_graph[id].shape.elements() / pitch;
        const OperationId load = m_emitter.operation("Load");
        const OperationId save = m_emitter.operation("Save");
        for (std::int64_t top = 0; top < allRows; top += partitionCount) {
            for (std::int64_t left = 0; left < pitch; left += narrowTile) {
                const std::int64_t rows = std::min(allRows - top, partitionCount);
                const std::int64_t columns = std::min(pitch - left, narrowTile);
                const TensorId tile = m_emitter.addTensor({.dtype = dtype, .rows = rows, .columns = columns});
                const Access onChip{tile, dtype, 0, {{columns, rows}, {1, columns}}};
                const Pattern inHbm{{pitch, rows}, {1, columns}};
                m_emitter.move(load, {m_tensors[id], dtype, top * pitch + left, inHbm}, onChip);
                m_emitter.move(save, onChip, {copy, dtype, top * pitch + left, inHbm});
            }
        }
        return copy;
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

    const TiledPlan& m_tiled;
    const LayerPlan& m_plan;
    const Graph& m_graph;
    Emitter& m_emitter;
    Transfers m_transfers;
    Namer m_namer;
    IdVector<NodeId, TensorId> m_tensors;
    IdVector<NodeId, TensorId> m_donors; // The input that an output updates in place.
    std::vector<std::pair<NodeId, TensorId>> m_originals; // Of the buffers that this section has copies of.
};

} // namespace

IdVector<NodeId, TensorId> emitPlan(const TiledPlan& tiled, std::span<const SectionStart> sections, Emitter& emitter,
                                    Router& router)
{
    return PlanEmitter(tiled, emitter, router).run(sections);
}

} // namespace pga::lowering
