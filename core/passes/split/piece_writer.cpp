#include "core/passes/split/piece_writer.h"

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

bool canLocate(const Redirect& redirect, const Address& address)
{
    return !redirect.layout || redirect.layout->locate(address);
}

/// The repeats from `first` on of one dimension.
Address slice(Address address, std::size_t dimension, std::int64_t first, std::int64_t count)
{
    address.offset += address.pattern[dimension].step * first;
    address.pattern[dimension].count = count;
    return address;
}

/// Without its counts of 1, so that what walks the partitions comes first.
Address squeezed(const Address& address)
{
    Address result{.offset = address.offset};
    for (const Pair& pair : address.pattern) {
        if (pair.count > 1)
            result.pattern.append(pair);
    }
    if (result.pattern.size() < 2)
        result.pattern.append({1, 1});
    return result;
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
    const Copy copy{model, from, to};
    const Part whole{{from.access.offset, m_output.patternOf(from.access)},
                     {to.access.offset, m_output.patternOf(to.access)}};
    if (tryAdd(copy, whole))
        return;
    // A tensor is eligible only if its copies have such a shape.
    const CopyShape shape = copyShapeOf(whole.from.pattern, whole.to.pattern).value();
    addInParts(copy, {{whole.from.offset, shape.from}, {whole.to.offset, shape.to}});
}

bool PieceWriter::tryAdd(const Copy& copy, const Part& part)
{
    const std::optional<Operand> from = tryMove(copy.from, part.from);
    const std::optional<Operand> to = tryMove(copy.to, part.to);
    if (!from || !to)
        return false;
    Instruction instruction = copy.model;
    if (m_output.tensors[from->tensor].onChip() && m_output.tensors[to->tensor].onChip()) {
        instruction.operation =
            staysInPartitions(m_output, *from, *to) ? ModuleTables::engineCopy : ModuleTables::dmaCopy;
        instruction.engine = Engine::Unassigned;
    }
    add(instruction, std::array{*from, *to});
    return true;
}

/// Cuts along the dimension with the largest step on a side that does not fit, into the longest parts that do.
void PieceWriter::addInParts(const Copy& copy, Part part)
{
    if (tryAdd(copy, {squeezed(part.from), squeezed(part.to)}))
        return;
    const Pattern& misfit = canLocate(copy.from, squeezed(part.from)) ? part.to.pattern : part.from.pattern;
    const Pair* widest =
        std::ranges::max_element(misfit, {}, [](Pair pair) { return pair.count > 1 ? std::abs(pair.step) : -1; });
    const auto dimension = static_cast<std::size_t>(widest - misfit.begin());
    const auto section = [&](std::int64_t first, std::int64_t count) {
        return Part{slice(part.from, dimension, first, count), slice(part.to, dimension, first, count)};
    };
    for (std::int64_t first = 0; first < widest->count;) {
        std::int64_t longest = 1;
        for (std::int64_t tooLong = widest->count - first + 1; longest + 1 < tooLong;) {
            const std::int64_t middle = (longest + tooLong) / 2;
            const Part trial = section(first, middle);
            const bool fits = canLocate(copy.from, squeezed(trial.from)) && canLocate(copy.to, squeezed(trial.to));
            (fits ? longest : tooLong) = middle;
        }
        addInParts(copy, section(first, longest));
        first += longest;
    }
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
