#include "core/base/analysis/module_stats.h"

#include "core/base/analysis/owner_map.h"

#include <tuple>

namespace pga {
namespace {

/// Measures the union of the accesses to one tensor.
class UnionMeter {
public:
    UnionMeter(const Module& module, const Accesses& accesses)
        : m_module(module)
        , m_accesses(accesses)
    {
    }

    Bytes measure(TensorId tensor, Bytes pitch)
    {
        m_pitch = pitch;
        m_distinct.clear();
        // Where addresses are unknown, each transfer is taken to touch new bytes.
        Bytes total;
        for (const OperandId id : m_accesses.of(tensor)) {
            const Instruction& instruction = m_module.instructions[m_accesses.instructionOf(id)];
            const Operand& access = m_module.operands[id];
            const Bytes traffic = hbmTrafficOf(m_module, instruction, access);
            if (access.isDynamic || traffic < Bytes(m_module.patternOf(access).elements() * sizeOf(access.dtype)))
                total += traffic;
            else
                m_distinct.push_back(&access);
        }
        const auto place = [](const Operand* access) {
            return std::tuple(access->offset, access->pattern, access->dtype);
        };
        std::ranges::sort(m_distinct, {}, place);
        m_distinct.erase(std::ranges::unique(m_distinct, {}, place).begin(), m_distinct.end());

        constexpr std::int64_t exactRuns = 1 << 18;
        const std::optional<Bytes> exact = distinctBytes(exactRuns);
        return std::min(total + (exact ? *exact : *distinctBytes(OwnerMap::coarseRuns)),
                        m_module.tensors[tensor].bytes());
    }

private:
    /// Accesses too ragged to trace in `maxRuns` count with their sizes. Nothing if the others are still too fine.
    std::optional<Bytes> distinctBytes(std::int64_t maxRuns)
    {
        Bytes total;
        const auto givesUp = [&] { return maxRuns > OwnerMap::coarseRuns && m_cells.isTooFineFor(m_distinct.size()); };
        const auto forEachExact = [&](bool countsOthers, const auto& visit) {
            for (auto access = m_distinct.begin(); access != m_distinct.end() && !givesUp(); ++access) {
                m_footprint.assign(m_module, **access, m_pitch, maxRuns);
                if (!m_footprint.isBlurred())
                    visit();
                else if (countsOthers)
                    total += Bytes(m_module.patternOf(**access).elements() * sizeOf((*access)->dtype));
            }
            return !givesUp();
        };
        const auto countCell = [&](OperandId& owner, const auto& area) {
            if (!owner.valid())
                total += area();
            owner = OperandId(0); // Any owner marks the cell as counted.
        };
        m_cells.reset(m_pitch);
        if (!forEachExact(false, [&] { m_cells.cutRows(m_footprint); }))
            return std::nullopt;
        m_cells.finishRows();
        if (!forEachExact(false, [&] { m_cells.cutColumns(m_footprint); }))
            return std::nullopt;
        m_cells.finishColumns();
        return forEachExact(true, [&] { m_cells.forEachCell(m_footprint, countCell); }) ? std::optional(total)
                                                                                        : std::nullopt;
    }

    const Module& m_module;
    const Accesses& m_accesses;
    Bytes m_pitch;
    std::vector<const Operand*> m_distinct;
    Footprint m_footprint;
    OwnerMap m_cells;
};

std::vector<ApproximatedOperator> approximatedOperatorsOf(const Module& module)
{
    std::vector<ApproximatedOperator> operators;
    IdSet<ModelOperatorId> listed(module.tables->modelOperators.size());
    for (const InstructionId id : module.instructions.ids()) {
        const Instruction& instruction = module.instructions[id];
        if (!isApproximated(module, instruction))
            continue;
        const ModelOperatorId source = instruction.modelOperator;
        const std::string& opcode = module.operationOf(instruction).opcode;
        if (module.nameOf(source).empty()) {
            operators.push_back({module.nameOf(id), opcode});
        } else if (!listed.contains(source)) {
            listed.insert(source);
            const ModelOperator& named = module.tables->modelOperators[source];
            operators.push_back({named.name, named.type.empty() ? opcode : named.type});
        }
    }
    return operators;
}

} // namespace

ModuleStats statsOf(const Analysis& analysis)
{
    const Module& module = analysis.module;
    std::map<DType, double> macsByType;
    for (const Instruction& instruction : module.instructions) {
        if (const std::int64_t macs = matmulMacsOf(module, instruction); macs > 0)
            macsByType[matmulTypeOf(module, instruction)] += static_cast<double>(macs);
    }
    return {.instructions = module.instructions.size(),
            .tensors = module.tensors.size(),
            .macs = module.tables->modelMacs ? *module.tables->modelMacs : matmulMacsOf(module),
            .ioBytes = ioBytesOf(analysis),
            .approximated = approximatedOperatorsOf(module),
            .items = module.tables->items,
            .matmulMacs = std::move(macsByType)};
}

DType matmulTypeOf(const Module& module, const Instruction& matmul)
{
    return module.operationOf(matmul).isMicroscaled ? microscaledType : module.inputsOf(matmul)[0].dtype;
}

std::int64_t matmulMacsOf(const Module& module)
{
    std::int64_t macs = 0;
    for (const Instruction& instruction : module.instructions)
        macs += matmulMacsOf(module, instruction);
    return macs;
}

std::int64_t matmulMacsOf(const Module& module, const Instruction& instruction)
{
    const Operation& operation = module.operationOf(instruction);
    if (operation.opClass != OpClass::Matmul || operation.isTranspose || instruction.inputCount < 1
        || instruction.outputCount < 1)
        return 0;
    const Operand& moving = module.inputsOf(instruction)[0];
    const Operand& result = module.outputsOf(instruction)[0];
    if (!moving.isAccess() || !result.isAccess())
        return 0;
    std::int64_t rowsEach = operation.word("perf_mode") == "DoubleRow" ? 2 : 1;
    // Its rows lie in containers of four values, or else side by side.
    if (operation.isMicroscaled) {
        const auto widthOf = [&](const Operand& access) {
            return module.patternOf(access).elements() / partitionsOf(module, access);
        };
        rowsEach = sizeOf(moving.dtype) > 1 ? 4 : std::clamp<std::int64_t>(widthOf(moving) / widthOf(result), 1, 4);
    }
    return std::min(partitionsOf(module, moving), partitionCount) * rowsEach * module.patternOf(result).elements();
}

Bytes hbmTrafficOf(const Module& module, const Instruction& instruction, const Operand& operand)
{
    if (!operand.isAccess() || module.tensors[operand.tensor].onChip())
        return {};
    return Bytes(elementsMovedBy(module, instruction, operand) * sizeOf(operand.dtype));
}

Bytes ioBytesOf(const Analysis& analysis)
{
    const auto& [module, accesses, dataflow] = analysis;
    IdSet<TensorId> external(module.tensors.size());
    for (const TensorId id : module.tensors.ids()) {
        if (module.tensors[id].kind != TensorKind::Internal && !module.tensors[id].onChip())
            external.insert(module.storageOf(id));
    }
    UnionMeter meter(module, accesses);
    Bytes total;
    for (const TensorId id : module.tensors.ids()) {
        if (external.contains(id))
            total += meter.measure(id, dataflow.pitchOf(id));
    }
    return total;
}

std::int64_t partitionsOf(const Module& module, const Operand& access)
{
    const std::int64_t pitch = module.tensors[access.tensor].rowBytes.value / sizeOf(access.dtype);
    const Pattern& pattern = module.patternOf(access);
    // A first pair of step 0 gives one partition's data to several.
    std::int64_t partitions = pattern[0].step == 0 ? pattern[0].count : 1;
    for (const Pair& pair : pattern) {
        if (std::abs(pair.step) >= pitch && pair.step != 0)
            partitions *= pair.count;
    }
    return partitions;
}

} // namespace pga
