#include "core/frontend/lower/emitter.h"

#include "core/base/support/stop.h"

#include <utility>

namespace pga::lowering {

Access accessOf(const Tile& tile, const LoopBox& box, const LoopList& loops)
{
    const std::int64_t row = tile.isReplicated ? 0 : box.first[box.partition] - tile.firstRow;
    Access access{tile.tensor,
                  tile.dtype,
                  row % partitionCount * tile.pitch + row / partitionCount * tile.bandStep + tile.column.at(box.first),
                  {{tile.pitch, box.rows()}}};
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

Emitter::Emitter(const Graph& graph, Mode mode, std::size_t limit, std::stop_token stop)
    : m_mode(mode)
    , m_limit(limit)
    , m_stop(std::move(stop))
{
    for (const SourceOperator& source : graph.sources)
        m_builder.beginModelOperator(mode == Mode::Build ? ModelOperator{source.name, source.type} : ModelOperator());
}

void Emitter::setSource(SourceId source)
{
    m_source = source;
    m_builder.resumeModelOperator(ModelOperatorId(source.value));
}

void Emitter::markApproximated()
{
    tables().modelOperators[ModelOperatorId(m_source.value)].approximated = true;
}

void Emitter::expect(std::int64_t instructions) const
{
    if (std::cmp_greater(instructions, m_limit))
        throw LimitPassed(m_source, instructions);
}

TensorId Emitter::addTensor(const TensorSpec& spec)
{
    return m_mode == Mode::Build ? m_builder.addTensor(spec) : TensorId(0);
}

Tile Emitter::allocate(const LoopBox& box, DType dtype, Memory memory, const LoopList& loops)
{
    Tile tile{.dtype = dtype, .memory = memory, .firstRow = box.first[box.partition], .bandStep = 1};
    for (std::size_t index = loops.size(); index-- > 0;) {
        tile.column.step[loops[index]] = tile.bandStep;
        tile.bandStep *= box.count[loops[index]];
    }
    tile.column.offset = -tile.column.at(box.first);
    tile.pitch = tile.bandStep * box.bands();
    tile.tensor = addTensor({.memory = memory, .dtype = dtype, .rows = box.rows(), .columns = tile.pitch});
    return tile;
}

Operand Emitter::operand(const Access& access)
{
    return m_mode == Mode::Build ? m_builder.access(access.tensor, access.offset, access.pattern) : Operand();
}

Operand Emitter::operand(const Tile& tile, const LoopBox& box)
{
    if (m_mode == Mode::Count)
        return {};
    Access access = accessOf(tile, box, freeLoops(box));
    joinPairs({&access.pattern});
    return operand(access);
}

void Emitter::add(OperationId operation, std::span<const Operand> inputs, std::span<const Operand> outputs,
                  Engine engine)
{
    if (++m_count > m_limit)
        throw LimitPassed(m_source);
    throwIfStopped(m_stop);
    if (m_mode == Mode::Build)
        m_builder.add(operation, inputs, outputs, engine);
}

void Emitter::add(OperationId operation, const std::vector<Operand>& inputs, const Tile& result, const LoopBox& box,
                  Engine engine)
{
    add(operation, inputs, std::array{operand(result, box)}, engine);
}

void Emitter::move(OperationId operation, Access from, Access to)
{
    joinPairs({&from.pattern, &to.pattern});
    const std::array inputs{operand(from)};
    add(operation, inputs, std::array{operand(to)});
}

void Emitter::copy(const Tile& from, const Tile& to, const LoopBox& box)
{
    const LoopList loops = freeLoops(box);
    move(ModuleTables::engineCopy, accessOf(from, box, loops), accessOf(to, box, loops));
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
