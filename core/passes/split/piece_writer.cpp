#include "core/passes/split/piece_writer.h"

#include "core/base/support/invariant.h"
#include "core/passes/split/copy_cutting.h"

namespace pga {
namespace {

/// Equal runs at equal distances.
struct Comb {
    Interval first;
    Pair repeat;
};

std::vector<Comb> combsOf(const Lattice& set, Interval clip)
{
    std::vector<Comb> combs;
    set.forEachRun([&](Interval whole) {
        const Interval run = whole.intersection(clip);
        if (run.empty())
            return;
        Comb* last = combs.empty() || combs.back().first.length() != run.length() ? nullptr : &combs.back();
        if (last && last->repeat.count == 1)
            last->repeat = {run.begin - last->first.begin, 2};
        else if (last && run.begin == last->first.begin + last->repeat.step * last->repeat.count)
            ++last->repeat.count;
        else
            combs.push_back({run, {}});
    });
    return combs;
}

} // namespace

void PieceWriter::add(const Instruction& model, std::span<const Operand> operands)
{
    Instruction instruction = model;
    instruction.firstOperand = m_output.operands.nextId();
    for (const Operand& operand : operands)
        m_output.operands.add(operand);
    m_output.instructions.add(instruction);
}

Operand PieceWriter::moved(const Redirect& redirect)
{
    if (redirect.layout)
        return tryMove(redirect, {redirect.access.offset, m_output.patternOf(redirect.access)}).value();
    Operand operand = redirect.access;
    operand.tensor = redirect.tensor;
    return operand;
}

std::optional<Operand> PieceWriter::tryMove(const Redirect& redirect, const Address& address)
{
    const std::optional<Address> located =
        redirect.layout ? redirect.layout->locate(address) : withPartitionPair(redirect, address);
    if (!located)
        return std::nullopt;
    Operand operand = redirect.access;
    operand.tensor = redirect.tensor;
    operand.offset = located->offset;
    operand.pattern = m_output.patterns.intern(located->pattern);
    return operand;
}

/// Cutting a copy may leave an on-chip access in one partition, with a free pair in front.
Address PieceWriter::withPartitionPair(const Redirect& redirect, const Address& address) const
{
    const Tensor& tensor = m_output.tensors[redirect.tensor];
    const std::int64_t pitch = tensor.rowBytes.value / sizeOf(redirect.access.dtype);
    if (!tensor.onChip() || address.pattern[0].count == 1 || address.pattern[0].step % pitch == 0
        || address.pattern.size() == Pattern::maxPairs)
        return address;
    Address result{address.offset, {{pitch, 1}}};
    for (const Pair& pair : address.pattern)
        result.pattern.append(pair);
    return result;
}

void PieceWriter::addCopy(const Instruction& model, const Redirect& from, const Redirect& to)
{
    const CopyPart whole{{from.access.offset, m_output.patternOf(from.access)},
                         {to.access.offset, m_output.patternOf(to.access)}};
    const auto tryAdd = [&](const CopyPart& part) {
        const std::optional<Operand> source = tryMove(from, part.from);
        const std::optional<Operand> destination = tryMove(to, part.to);
        if (source && destination)
            addMovedCopy(model, *source, *destination);
        return source && destination;
    };
    if (tryAdd(whole))
        return;
    cutCopy(whole, from.layout, to.layout,
            [&](const CopyPart& part) { ensure(tryAdd(part), "each part of a copy lies in its pieces"); });
}

void PieceWriter::addMovedCopy(Instruction copy, const Operand& from, const Operand& to)
{
    if (m_output.tensors[from.tensor].onChip() && m_output.tensors[to.tensor].onChip()) {
        copy.operation = staysInPartitions(m_output, from, to) ? ModuleTables::engineCopy : ModuleTables::dmaCopy;
        copy.engine = Engine::Unassigned;
    }
    add(copy, std::array{from, to});
}

void PieceWriter::addFill(const Instruction& model, const Redirect& to, Bytes pitch, const Box& clip,
                          const Footprint& footprint)
{
    const std::int64_t size = sizeOf(to.access.dtype);
    const auto fill = [&](Interval rows, const Comb& comb) {
        Address address{(rows.begin * pitch.value + comb.first.begin) / size, {{pitch.value / size, rows.length()}}};
        if (comb.repeat.count > 1)
            address.pattern.append({comb.repeat.step / size, comb.repeat.count});
        address.pattern.append({1, comb.first.length() / size});
        add(model, std::array{tryMove(to, address).value()});
    };
    for (const Patch& patch : footprint.patches()) {
        const std::vector<Comb> combs = combsOf(patch.columns, clip.columns);
        patch.rows.forEachRun([&](Interval whole) {
            for (Interval rows = whole.intersection(clip.rows); !rows.empty();
                 rows.begin = to.layout->endOfBand(rows.begin)) {
                // Between bands that are far apart there are rows that the piece does not have.
                const Interval inBand = rows.intersection(to.layout->bandOf(rows.begin));
                for (const Comb& comb : combs) {
                    if (!inBand.empty())
                        fill(inBand, comb);
                }
            }
        });
    }
}

} // namespace pga
