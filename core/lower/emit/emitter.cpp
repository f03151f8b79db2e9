#include "core/lower/emit/emitter.h"

#include "core/base/support/stop.h"

namespace pga::lowering {

Access accessOf(const Tile& tile, const LoopBox& box, const LoopList& loops)
{
    const std::int64_t step = tile.isReplicated ? 0 : box.first[box.rows.loop] - tile.firstStep;
    const std::int64_t partition = step % box.rows.height * box.count[box.rows.nested];
    Access access{tile.tensor,
                  tile.dtype,
                  partition * tile.pitch + step / box.rows.height * tile.bandStep + tile.column.at(box.first),
                  {{tile.pitch, box.partitions()}}};
    if (box.bands() > 1)
        access.pattern.append({tile.isReplicated ? 0 : tile.bandStep, box.bands()});
    for (const Loop loop : loops)
        access.pattern.append({tile.column.step[loop], box.count[loop]});
    return access;
}

void joinPairs(std::initializer_list<Pattern*> patterns, std::size_t from)
{
    std::array<bool, Pattern::maxPairs> continues{};
    for (std::size_t index = from + 1; index < (*patterns.begin())->size(); ++index) {
        continues[index] = std::ranges::all_of(patterns, [&](const Pattern* pattern) {
            return (*pattern)[index - 1].step == (*pattern)[index].step * (*pattern)[index].count;
        });
    }
    for (Pattern* pattern : patterns) {
        Pattern result;
        for (std::size_t index = 0; index < pattern->size(); ++index) {
            const Pair pair = (*pattern)[index];
            if (continues[index])
                result[result.size() - 1] = {pair.step, pair.count * result[result.size() - 1].count};
            else
                result.append(pair);
        }
        if (result.size() == from)
            result.append({1, 1});
        *pattern = result;
    }
}

Emitter::Emitter(const Target& target)
    : m_target(target)
    , m_mode(Mode::Price)
{
}

Emitter::Emitter(const Graph& graph, const Target& target, Mode mode, std::size_t limit, std::stop_token stop)
    : m_target(target)
    , m_mode(mode)
    , m_limit(limit)
    , m_stop(std::move(stop))
{
    for (const SourceOperator& source : graph.sources)
        m_builder.beginModelOperator(mode == Mode::Build ? ModelOperator{source.name, source.type} : ModelOperator());
}

void Emitter::setSource(SourceId source)
{
    m_source = source;
    if (!isPricing())
        m_builder.resumeModelOperator(ModelOperatorId(source.value));
}

void Emitter::markApproximated()
{
    if (!isPricing())
        m_builder.tables().modelOperators[ModelOperatorId(m_source.value)].approximated = true;
}

void Emitter::expect(std::int64_t instructions) const
{
    if (!isPricing() && std::cmp_greater(instructions, m_limit))
        throw LimitPassed(m_source, instructions);
}

void Emitter::awaitRoundTrip()
{
    m_price.wait(m_target.dmaLatency + m_target.dmaCompletion);
}

TensorId Emitter::addTensor(const TensorSpec& spec)
{
    if (!isPricing())
        return m_mode == Mode::Build ? m_builder.addTensor(spec) : TensorId(0);
    const Bytes rowBytes(saturatingProduct(spec.columns, sizeOf(spec.dtype)));
    m_price.noteTile(rowBytes);
    TensorId& standIn = m_standIns[{spec.memory, rowBytes}];
    if (!standIn.valid())
        standIn = m_builder.module().tensors.add({.memory = spec.memory, .rows = partitionCount, .rowBytes = rowBytes});
    return standIn;
}

Tile Emitter::allocate(const LoopBox& box, DType dtype, Memory memory, const LoopList& loops)
{
    Tile tile = allocateRows(box, dtype, box.count.product(LoopSet(loops)), memory);
    std::int64_t step = 1;
    for (std::size_t index = loops.size(); index-- > 0;)
        tile.column.step[loops[index]] = std::exchange(step, step * box.count[loops[index]]);
    tile.column.offset = -tile.column.at(box.first);
    return tile;
}

Tile Emitter::allocateRows(const LoopBox& box, DType dtype, std::int64_t width, Memory memory)
{
    const std::int64_t pitch = width * box.bands();
    return {.tensor = addTensor({.memory = memory, .dtype = dtype, .rows = box.partitions(), .columns = pitch}),
            .dtype = dtype,
            .memory = memory,
            .pitch = pitch,
            .firstStep = box.first[box.rows.loop],
            .bandStep = width};
}

Operand Emitter::operand(const Access& access)
{
    if (!makesOperands())
        return {};
    if (access.above.count > 1) {
        Access whole{access.tensor, access.dtype, access.offset, {access.above}};
        for (const Pair& pair : access.pattern)
            whole.pattern.append(pair);
        return operand(whole);
    }
    const TensorId tensor = access.tensor.valid() ? access.tensor : addTensor({.memory = Memory::Hbm});
    return {.tensor = tensor,
            .pattern = m_builder.module().patterns.intern(access.pattern),
            .offset = access.offset,
            .dtype = access.dtype};
}

Operand Emitter::operand(const Tile& tile, const LoopBox& box, const LoopList& loops)
{
    if (!makesOperands())
        return {};
    Access access = accessOf(tile, box, loops);
    joinPairs({&access.pattern});
    return operand(access);
}

void Emitter::add(OperationId operation, std::span<const Operand> inputs, std::span<const Operand> outputs,
                  Engine engine, Transfer transfer)
{
    if (isPricing()) {
        if (m_weight > 0)
            price({.operation = operation, .engine = engine}, inputs, outputs, transfer);
        return;
    }
    if (++m_count > m_limit)
        throw LimitPassed(m_source);
    throwIfStopped(m_stop);
    if (m_mode == Mode::Build)
        m_builder.add(operation, inputs, outputs, engine);
}

void Emitter::price(Instruction instruction, std::span<const Operand> inputs, std::span<const Operand> outputs,
                    Transfer transfer)
{
    Module& module = m_builder.module();
    module.operands.resize(0);
    for (const std::span<const Operand> operands : {inputs, outputs}) {
        for (const Operand& operand : operands)
            module.operands.add(operand);
    }
    instruction.firstOperand = OperandId(0);
    instruction.inputCount = static_cast<std::uint16_t>(inputs.size());
    instruction.outputCount = static_cast<std::uint16_t>(outputs.size());
    const Cost cost = costOf(module, instruction, m_target, Operands::AsGiven);
    const std::int64_t first = cost.preferred.lane == Lane::Dma ? firstPartitionOf(module, instruction) : 0;
    m_price.add(cost, first, transfer, m_weight, m_target);
}

void Emitter::add(OperationId operation, const std::vector<Operand>& inputs, const Tile& result, const LoopBox& box,
                  Engine engine)
{
    add(operation, inputs, std::array{operand(result, box)}, engine);
}

void Emitter::move(OperationId operation, Access from, Access to, Transfer transfer)
{
    joinPairs({&from.pattern, &to.pattern});
    const std::array inputs{operand(from)};
    add(operation, inputs, std::array{operand(to)}, Engine::Unassigned, transfer);
}

void Emitter::copy(const Tile& from, const Tile& to, const LoopBox& box)
{
    const LoopList loops = freeLoops(box);
    move(ModuleTables::engineCopy, accessOf(from, box, loops), accessOf(to, box, loops));
}

Tile Emitter::rearranged(const Tile& from, const LoopBox& box, const LoopList& loops)
{
    Tile tile = allocate(box, from.dtype, Memory::Sbuf, loops);
    move(ModuleTables::engineCopy, accessOf(from, box, loops), accessOf(tile, box, loops));
    return tile;
}

Tile Emitter::withAdjacent(const Rows& rows, const Tile& tile, const LoopBox& box)
{
    const PerLoop& step = tile.column.step;
    if (box.count[rows.nested] == 1 || box.count[rows.loop] == 1
        || step[rows.loop] == step[rows.nested] * box.count[rows.nested])
        return tile;
    LoopList loops = (box.freeLoops() - rows.loops()).filter(m_order);
    loops.append(LoopList{rows.loop, rows.nested});
    Tile adjacent = rearranged(tile, box, loops);
    adjacent.isReplicated = tile.isReplicated;
    return adjacent;
}

void Emitter::fill(const Access& target, double value)
{
    Access access = target;
    joinPairs({&access.pattern});
    const OperationId memset =
        operation("Memset", {Attribute::text("mode", "Const"), Attribute::number("constant", value)});
    add(memset, {}, std::array{operand(access)});
}

} // namespace pga::lowering
