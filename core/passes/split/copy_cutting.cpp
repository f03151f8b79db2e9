// On chip only an access's first pair may walk the partitions. So a copy that walks a tensor's rows in two ways, or
// over the end of a band, has to be cut. It is cut along one dimension at a time, either into stretches or into combs.
//
// Say that a load reads 32 rows at a time from 4096, in 128 steps. Each step lands on other partitions than the one
// before, so stretches would be 128 copies. But every fourth step lands on the same partitions, one band further. So
// four combs will do, each a single strided copy.

#include "core/passes/split/copy_cutting.h"

#include "core/base/analysis/copy_shape.h"

namespace pga {
namespace {

/// Some repeats of one dimension.
struct Section {
    std::int64_t first = 0;
    std::int64_t count = 1;
    std::int64_t stride = 1;
};

CopyPart sectionOf(CopyPart part, std::size_t dimension, Section section)
{
    for (Address* address : {&part.from, &part.to}) {
        Pair& pair = address->pattern[dimension];
        address->offset += pair.step * section.first;
        pair = {pair.step * section.stride, section.count};
    }
    return part;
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

bool canLocate(const std::optional<PieceLayout>& layout, const Address& address)
{
    return !layout || layout->locate(squeezed(address));
}

struct CopyCutter {
    const std::optional<PieceLayout>& from;
    const std::optional<PieceLayout>& to;
    const std::function<void(const CopyPart&)>& visit;

    bool fits(const CopyPart& part) const { return canLocate(from, part.from) && canLocate(to, part.to); }

    /// Along the dimension with the largest step on a side that does not fit.
    void cut(const CopyPart& part) const
    {
        if (fits(part)) {
            visit({squeezed(part.from), squeezed(part.to)});
            return;
        }
        const Pattern& misfit = canLocate(from, part.from) ? part.to.pattern : part.from.pattern;
        const Pair* widest =
            std::ranges::max_element(misfit, {}, [](Pair pair) { return pair.count > 1 ? std::abs(pair.step) : -1; });
        const auto dimension = static_cast<std::size_t>(widest - misfit.begin());
        const std::vector<Section> stretches = stretchesOf(part, dimension);
        for (const Section& section : combsOf(part, dimension, std::ssize(stretches)).value_or(stretches))
            cut(sectionOf(part, dimension, section));
    }

    /// Each as long as fits.
    std::vector<Section> stretchesOf(const CopyPart& part, std::size_t dimension) const
    {
        const std::int64_t count = part.from.pattern[dimension].count;
        std::vector<Section> stretches;
        for (std::int64_t first = 0; first < count; first += stretches.back().count) {
            std::int64_t longest = 1;
            for (std::int64_t tooLong = count - first + 1; longest + 1 < tooLong;) {
                const std::int64_t middle = std::min(2 * longest, (longest + tooLong) / 2);
                (fits(sectionOf(part, dimension, {first, middle})) ? longest : tooLong) = middle;
            }
            stretches.push_back({first, longest});
        }
        return stretches;
    }

    /// Fewer than `limit`, if there are such. Partitions come round after a power of two of any step.
    std::optional<std::vector<Section>> combsOf(const CopyPart& part, std::size_t dimension, std::int64_t limit) const
    {
        const std::int64_t count = part.from.pattern[dimension].count;
        for (std::int64_t stride = 2; stride < limit && stride <= partitionCount; stride *= 2) {
            if (!fits(sectionOf(part, dimension, {0, ceilDiv(count, stride), stride})))
                continue;
            std::vector<Section> combs;
            combs.reserve(static_cast<std::size_t>(stride));
            for (std::int64_t first = 0; first < stride; ++first)
                combs.push_back({first, ceilDiv(count - first, stride), stride});
            return combs;
        }
        return std::nullopt;
    }
};

} // namespace

void cutCopy(const CopyPart& whole, const std::optional<PieceLayout>& from, const std::optional<PieceLayout>& to,
             const std::function<void(const CopyPart&)>& visit)
{
    const CopyShape shape = copyShapeOf(whole.from.pattern, whole.to.pattern).value();
    CopyCutter{from, to, visit}.cut({{whole.from.offset, shape.from}, {whole.to.offset, shape.to}});
}

std::int64_t transfersAfterCutting(const Module& module, const Instruction& copy, OperandId inHbm,
                                   const PieceLayout& layout)
{
    const Operand& moving = module.operands[inHbm];
    const Address address{moving.offset, module.patternOf(moving)};
    if (layout.locate(address))
        return 0;
    const Operand& other = module.operands[inHbm == copy.firstOperand ? copy.firstOutput() : copy.firstOperand];
    const std::int64_t piecePitch = layout.rowBytes().value / sizeOf(moving.dtype);
    std::int64_t transfers = 0;
    cutCopy({address, {other.offset, module.patternOf(other)}}, layout, std::nullopt, [&](const CopyPart& part) {
        const Address inPiece = layout.locate(part.from).value();
        const bool needsNoDma = module.tensors[other.tensor].onChip()
            && staysInPartitions({inPiece.offset, inPiece.pattern, piecePitch},
                                 {part.to.offset, part.to.pattern, pitchOf(module, other)});
        transfers += needsNoDma ? 0 : 1;
    });
    return transfers;
}

} // namespace pga
