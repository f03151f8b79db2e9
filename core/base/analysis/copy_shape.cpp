#include "core/base/analysis/copy_shape.h"

namespace pga {
namespace {

/// Without counts of 1, and with free pairs joined where one continues another. Innermost first.
Pattern simplified(const Pattern& pattern)
{
    Pattern result;
    for (std::size_t index = pattern.size(); index-- > 0;) {
        const Pair& pair = pattern[index];
        Pair* inner = result.empty() ? nullptr : &result[result.size() - 1];
        if (index > 0 && inner && pair.step == inner->step * inner->count)
            inner->count *= pair.count;
        else if (pair.count > 1)
            result.append(pair);
    }
    return result;
}

Pattern reversed(const Pattern& pattern)
{
    Pattern result;
    for (std::size_t index = pattern.size(); index-- > 0;)
        result.append(pattern[index]);
    return result;
}

/// Takes `count` off the innermost remaining pair, and steps on when that is used up.
Pair take(Pattern& pattern, std::size_t& index, std::int64_t count)
{
    const Pair taken{pattern[index].step, count};
    pattern[index] = {taken.step * count, pattern[index].count / count};
    index += pattern[index].count == 1 ? 1 : 0;
    return taken;
}

bool freePairsStayInRow(const Pattern& pattern, std::int64_t pitch)
{
    return std::ranges::all_of(pattern.freePairs(),
                               [&](Pair pair) { return pair.count == 1 || std::abs(pair.step) < pitch; });
}

} // namespace

std::optional<CopyShape> copyShapeOf(const Pattern& from, const Pattern& to)
{
    Pattern left = simplified(from);
    Pattern right = simplified(to);
    std::size_t leftIndex = 0;
    std::size_t rightIndex = 0;
    CopyShape shape;
    while (leftIndex < left.size() && rightIndex < right.size()) {
        const auto [smaller, larger] = std::minmax({left[leftIndex].count, right[rightIndex].count});
        // One pair is held back for the partition pair that an on-chip side may need in front.
        if (larger % smaller != 0 || shape.from.size() + 1 == Pattern::maxPairs)
            return std::nullopt;
        shape.from.append(take(left, leftIndex, smaller));
        shape.to.append(take(right, rightIndex, smaller));
    }
    return CopyShape{reversed(shape.from), reversed(shape.to)};
}

bool staysInPartitions(const PitchedAccess& from, const PitchedAccess& to)
{
    const Pair source = from.pattern[0];
    const Pair destination = to.pattern[0];
    return source.count == destination.count && from.offset / from.pitch == to.offset / to.pitch
        && (source.count == 1 || (source.step == from.pitch && destination.step == to.pitch))
        && freePairsStayInRow(from.pattern, from.pitch) && freePairsStayInRow(to.pattern, to.pitch);
}

bool staysInPartitions(const Module& module, const Operand& from, const Operand& to)
{
    return staysInPartitions({from.offset, module.patternOf(from), pitchOf(module, from)},
                             {to.offset, module.patternOf(to), pitchOf(module, to)});
}

} // namespace pga
