#include "core/explore/inspect/operator_table.h"

#include "core/base/support/stop.h"
#include "core/explore/inspect/exposure.h"
#include "core/explore/inspect/inspection.h"
#include "core/graph/ir/shape.h"
#include "core/machine/cost/peak_rates.h"

namespace pga {
namespace {

using OperatorInput = OperatorOutline::Input;

/// An input that is loaded three times is needed a third of the time, and a tensor between two layers not at all.
double neededTrafficOf(const Inspection& inspection, const Event& event)
{
    const TensorId id = event.hbmBytes > Bytes() ? inspection.subjectOf(event) : TensorId();
    if (!id.valid() || inspection.study.module().tensors[id].kind == TensorKind::Internal)
        return 0;
    const Bytes size = inspection.study.module().tensors[id].bytes();
    return ratio(size, std::max({inspection.tensors[id].costs.hbmBytes, size, Bytes(1)}));
}

CyclesByCause causesBy(const OperatorTable& table, const Inspection& inspection, const Event& event, Cycles cycles)
{
    const OperatorRow& row = table[table.rowOf(inspection.module->instructions[event.instruction].modelOperator)];
    const Purpose purpose{row.neededMacs, neededTrafficOf(inspection, event),
                          table.transposeCopies.contains(event.instruction)};
    return causesOf(event, cycles, purpose, *inspection.module, inspection.study.target());
}

IdSet<InstructionId> transposeCopiesIn(const Module& module)
{
    IdSet<InstructionId> copies(module.instructions.size());
    IdVector<TensorId, bool> holdsTranspose(module.tensors.size());
    for (const InstructionId id : module.instructions.ids()) {
        const Instruction& instruction = module.instructions[id];
        if (isPlainCopy(module, instruction) && holdsTranspose[module.inputsOf(instruction)[0].tensor])
            copies.insert(id);
        for (const Operand& output : module.outputsOf(instruction)) {
            if (output.isAccess() && module.tensors[output.tensor].memory == Memory::Psum)
                holdsTranspose[output.tensor] = module.operationOf(instruction).isTranspose;
        }
    }
    return copies;
}

/// What an operator needs, before it is known how much of that its instructions do.
struct Need {
    Cycles macTime;
    Bytes traffic;
};

using Needs = IdVector<ModelOperatorId, Need>;

Needs addNeedsOfGraph(OperatorTable& table, const Study& study)
{
    Needs needs(table.rows.size());
    const auto& outlines = study.module().tables->outlines;
    for (const ModelOperatorId id : outlines.ids()) {
        table.rows[id].costs.macs = outlines[id].macs;
        needs[id] = {outlines[id].peakMacTime, outlines[id].bytes};
    }
    return needs;
}

/// BIR does not say what its operators were, so they need what their instructions do before any split.
Needs addNeedsOfInstructions(OperatorTable& table, const Study& study)
{
    Needs needs(table.rows.size());
    const Module& module = study.module();
    for (const ModelOperatorId id : table.rows.ids()) {
        OperatorCosts& costs = table.rows[id].costs;
        std::int64_t weightedMacs = 0;
        Bytes traffic;
        for (const InstructionId own : table.untouchedInstructionsOf[id]) {
            const Instruction& instruction = module.instructions[own];
            if (const std::int64_t macs = matmulMacsOf(module, instruction); macs > 0) {
                costs.macs += macs;
                weightedMacs += macs * macWeightOf(matmulTypeOf(module, instruction), study.target());
            }
            for (const Operand& operand : module.operandsOf(instruction))
                traffic += hbmTrafficOf(module, instruction, operand);
        }
        needs[id] = {timeToMultiply(weightedMacs, study.target()), traffic};
    }
    return needs;
}

void addWork(OperatorTable& table, const Module& module)
{
    struct Done {
        double macs = 0;
        double computed = 0; ///< Elements, as is the next.
        double moved = 0;
    };
    IdVector<ModelOperatorId, Done> done(table.rows.size());
    for (const Instruction& instruction : module.instructions) {
        const ModelOperatorId id = table.rowOf(instruction.modelOperator);
        ++table.rows[id].costs.instructions;
        done[id].macs += static_cast<double>(matmulMacsOf(module, instruction));
        const Operation& operation = module.operationOf(instruction);
        (operation.opClass == OpClass::Dma || operation.isTranspose ? done[id].moved : done[id].computed) +=
            static_cast<double>(breadthOf(module, instruction).elements);
    }
    for (const ModelOperatorId id : table.rows.ids()) {
        OperatorRow& row = table.rows[id];
        const auto macs = static_cast<double>(row.costs.macs);
        const double elements = done[id].computed > 0 ? done[id].computed : done[id].moved;
        row.costs.operations = macs > 0 ? 2 * macs : elements;
        row.neededMacs = macs / std::max({done[id].macs, macs, 1.0});
    }
}

/// Values that stay on chip need no bandwidth, and a product that was rewritten may need fewer matmuls or none.
Cycles rooflineOf(const Need& need, const OperatorCosts& costs, const Target& target)
{
    // What is left of an elementwise operator's traffic, such as a scale, says nothing of how long it must take.
    if (need.macTime == Cycles() && costs.hbmBytes * 4 < need.traffic)
        return {};
    return std::max(std::min(need.macTime, costs.busyOn[indexOf(Lane::Tensor)]),
                    timeToMove(std::min(need.traffic, costs.hbmBytes), target));
}

void addEvents(OperatorTable& table, ModelOperatorId owner, const Inspection& inspection, const Exposures& exposures)
{
    OperatorRow& row = table.rows[owner];
    OperatorCosts& costs = row.costs;
    std::array<Cycles, laneCount> busyUntil{}; // Narrow transfers overlap.
    for (const EventId id : table.eventsOf[owner]) {
        const Event& event = inspection.timeline.events[id];
        Cycles& until = busyUntil[indexOf(event.lane)];
        costs.busyOn[indexOf(event.lane)] += std::max(event.end - std::max(event.start, until), Cycles());
        until = std::max(until, event.end);
        costs.hbmBytes += event.hbmBytes;
        costs.critical += event.critical;
        costs.busyBy += causesBy(table, inspection, event, event.end - event.start);
        if (event.critical > Cycles())
            costs.criticalBy += causesBy(table, inspection, event, event.critical);
        const auto [working, waiting] = exposures[id];
        costs.exposed += working + waiting;
        costs.exposedOn[indexOf(event.lane)] += working + waiting;
        costs.exposedBy[Cause::Overheads] += waiting;
        if (working > Cycles())
            costs.exposedBy += causesBy(table, inspection, event, working);
        row.isApproximated = row.isApproximated || event.approximated;
    }
}

/// Works out an operator's inputs from the tensors that its instructions read.
class InputTracer {
public:
    InputTracer(const OperatorTable& table, const Module& module)
        : m_table(table)
        , m_module(module)
        , m_lastReader(module.tensors.size())
        , m_lastUserOnChip(table.rows.size())
    {
    }

    void append(ModelOperatorId reader, Lists<ModelOperatorId, OperatorInput>& inputs)
    {
        for (const InstructionId id : m_table.untouchedInstructionsOf[reader]) {
            for (const Operand& operand : m_module.inputsOf(m_module.instructions[id])) {
                if (const auto input =
                        operand.isAccess() ? newInput(reader, m_module.storageOf(operand.tensor)) : std::nullopt)
                    inputs.append(*input);
            }
        }
    }

private:
    std::optional<OperatorInput> newInput(ModelOperatorId reader, TensorId id)
    {
        const Tensor& tensor = m_module.tensors[id];
        const ModelOperatorId producer =
            tensor.kind == TensorKind::Internal ? m_table.rowOf(tensor.modelOperator) : ModelOperatorId();
        // The many tiles between two operators are one edge.
        const bool isTile = tensor.onChip() && producer.valid();
        if (producer == reader
            || std::exchange(isTile ? m_lastUserOnChip[producer] : m_lastReader[id], reader) == reader)
            return std::nullopt;
        return OperatorInput{producer, isTile ? TensorId() : id};
    }

    const OperatorTable& m_table;
    const Module& m_module;
    IdVector<TensorId, ModelOperatorId> m_lastReader;
    IdVector<ModelOperatorId, ModelOperatorId> m_lastUserOnChip;
};

Lists<ModelOperatorId, OperatorInput> inputsIn(const OperatorTable& table, const Module& module)
{
    Lists<ModelOperatorId, OperatorInput> inputs;
    const auto& outlines = module.tables->outlines;
    InputTracer tracer(table, module);
    for (const ModelOperatorId id : table.rows.ids()) {
        if (id.value < outlines.size()) {
            for (const OperatorInput& input : outlines[id].inputs)
                inputs.append(input);
        } else {
            tracer.append(id, inputs);
        }
        inputs.closeList();
    }
    return inputs;
}

void linkOperators(OperatorTable& table, const Module& module)
{
    table.inputsOf = inputsIn(table, module);
    table.usersOf = {table.rows.size(), [&](const auto& add) {
                         for (const ModelOperatorId id : table.rows.ids()) {
                             for (const OperatorInput& input : table.inputsOf[id]) {
                                 if (input.producer.valid())
                                     add(input.producer, id);
                             }
                         }
                     }};
    for (const TensorId id : module.tensors.ids()) {
        const Tensor& tensor = module.tensors[id];
        if (!tensor.onChip() && tensor.modelOperator.valid()
            && (tensor.kind == TensorKind::Internal || tensor.kind == TensorKind::Output))
            table.rows[tensor.modelOperator].result = module.storageOf(id);
    }
}

} // namespace

OperatorCosts& OperatorCosts::operator+=(const OperatorCosts& other)
{
    instructions += other.instructions;
    macs = saturatingSum(macs, other.macs);
    operations += other.operations;
    hbmBytes += other.hbmBytes;
    std::ranges::transform(busyOn, other.busyOn, busyOn.begin(), std::plus());
    critical += other.critical;
    exposed += other.exposed;
    std::ranges::transform(exposedOn, other.exposedOn, exposedOn.begin(), std::plus());
    exposedBy += other.exposedBy;
    roofline += other.roofline;
    criticalBy += other.criticalBy;
    busyBy += other.busyBy;
    return *this;
}

OperatorTable::OperatorTable(const Inspection& inspection, const std::stop_token& stop)
    : rows(inspection.module->tables->modelOperators.size() + 1)
    , transposeCopies(transposeCopiesIn(*inspection.module))
{
    const Module& untouched = inspection.study.module();
    const Module& module = *inspection.module;
    const auto& events = inspection.timeline.events;
    untouchedInstructionsOf = {rows.size(), [&](const auto& add) {
                                   for (const InstructionId id : untouched.instructions.ids())
                                       add(rowOf(untouched.instructions[id].modelOperator), id);
                               }};
    eventsOf = {rows.size(), [&](const auto& add) {
                    for (const EventId id : events.ids())
                        add(rowOf(module.instructions[events[id].instruction].modelOperator), id);
                }};
    const Study& study = inspection.study;
    const Needs needs = (untouched.tables->outlines.empty() ? addNeedsOfInstructions : addNeedsOfGraph)(*this, study);
    const Exposures exposures = exposuresOf(inspection.timeline);
    addWork(*this, module);
    for (const ModelOperatorId id : rows.ids()) {
        throwIfStopped(stop);
        addEvents(*this, id, inspection, exposures);
        rows[id].costs.roofline = rooflineOf(needs[id], rows[id].costs, study.target());
        if (rows[id].costs.instructions > 0 || rows[id].costs.macs > 0)
            costliest.push_back(id);
    }
    std::ranges::stable_sort(costliest, std::greater(), [&](ModelOperatorId id) {
        return std::pair(rows[id].costs.exposed, rows[id].costs.busy());
    });
    linkOperators(*this, untouched);
}

CyclesByCause causesIn(const Inspection& inspection, const Event& event, Cycles cycles)
{
    return causesBy(inspection.operators, inspection, event, cycles);
}

} // namespace pga
