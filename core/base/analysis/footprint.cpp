#include "core/base/analysis/footprint.h"

namespace pga {
namespace {

bool intersect(const Lattice& a, const Lattice& b)
{
    std::int64_t candidate = a.hull().begin;
    while (candidate != Lattice::none) {
        const std::int64_t inB = b.next(candidate);
        if (inB == candidate)
            return true;
        candidate = a.next(inB);
    }
    return false;
}

} // namespace

void Footprint::assign(const Module& module, const Operand& access, Bytes pitch, std::int64_t maxRuns)
{
    m_patches.clear();
    m_pitch = pitch.value;
    m_runsLeft = maxRuns;
    m_blurred = false;
    if (access.isDynamic) {
        blur({0, module.tensors[access.tensor].bytes().value});
        return;
    }

    // In bytes, with ascending positive steps: neither order nor repeats change the set.
    const std::int64_t size = sizeOf(access.dtype);
    const Pattern& pattern = module.patternOf(access);
    Pattern pairs;
    for (const Pair& pair : pattern) {
        if (pair.step == 0 || pair.count == 1)
            continue;
        pairs.append({std::abs(pair.step) * size, pair.count});
        for (std::size_t at = pairs.size() - 1; at > 0 && pairs[at].step < pairs[at - 1].step; --at)
            std::swap(pairs[at], pairs[at - 1]);
    }
    const std::int64_t start = (access.offset + pattern.lowestReach()) * size;
    addParts(start, size, {pairs.begin(), pairs.end()});
    if (m_runsLeft < 0)
        blur({start, (access.offset + pattern.highestReach() + 1) * size});
}

/// What is no patch as a whole is taken apart along its largest step.
void Footprint::addParts(std::int64_t start, std::int64_t run, std::span<const Pair> pairs)
{
    if (addPatch(start, run, pairs))
        return;
    for (; !pairs.empty() && pairs.front().step <= run; pairs = pairs.subspan(1))
        run += pairs.front().step * (pairs.front().count - 1);
    if (pairs.empty()) {
        addRun({start, start + run});
        return;
    }
    for (std::int64_t index = 0; index < pairs.back().count && m_runsLeft >= 0; ++index)
        addParts(start + index * pairs.back().step, run, pairs.first(pairs.size() - 1));
}

bool Footprint::addPatch(std::int64_t start, std::int64_t run, std::span<const Pair> pairs)
{
    const std::int64_t row = start / m_pitch;
    const std::int64_t column = start - row * m_pitch;
    Patch patch{Lattice({row, row + 1}), Lattice({column, column + run})};
    for (const Pair& pair : pairs) {
        const bool fits = pair.step < m_pitch
            ? patch.columns.repeat(pair)
            : pair.step % m_pitch == 0 && patch.rows.repeat({pair.step / m_pitch, pair.count});
        if (!fits)
            return false;
    }
    if (patch.columns.hull().end > m_pitch)
        return false;
    m_runsLeft -= patch.rows.runCount() * patch.columns.runCount();
    m_patches.push_back(patch);
    return true;
}

/// The end of one row, whole rows, and the start of another.
void Footprint::addRun(Interval bytes)
{
    while (!bytes.empty()) {
        const std::int64_t row = bytes.begin / m_pitch;
        const std::int64_t column = bytes.begin % m_pitch;
        const std::int64_t rows = column == 0 ? std::max<std::int64_t>(bytes.length() / m_pitch, 1) : 1;
        const std::int64_t width = std::min(bytes.length(), m_pitch - column);
        m_patches.push_back({Lattice({row, row + rows}), Lattice({column, column + width})});
        bytes.begin += rows * width;
        --m_runsLeft;
    }
}

void Footprint::blur(Interval bytes)
{
    // Many footprints may be kept, and each would keep the room for its most patches.
    m_patches = std::vector<Patch>();
    addRun(bytes);
    m_blurred = true;
}

Box Footprint::hull() const
{
    Box box;
    for (const Patch& patch : m_patches)
        box = box.hull(patch.hull());
    return box;
}

bool Footprint::overlaps(const Footprint& other) const
{
    return std::ranges::any_of(m_patches, [&](const Patch& mine) {
        return std::ranges::any_of(other.m_patches, [&](const Patch& theirs) {
            return intersect(mine.rows, theirs.rows) && intersect(mine.columns, theirs.columns);
        });
    });
}

Box hullOf(const Module& module, const Operand& access, Bytes pitch)
{
    const std::int64_t size = sizeOf(access.dtype);
    const Pattern& pattern = module.patternOf(access);
    const std::int64_t start = (access.offset + pattern.lowestReach()) * size;
    const std::int64_t row = start / pitch.value;
    const std::int64_t column = start % pitch.value;
    Box box{{row, row + 1}, {column, column + size}};
    for (const auto& [step, count] : pattern) {
        const std::int64_t bytes = count == 1 ? 0 : std::abs(step) * size;
        if (bytes == pitch.value)
            box.rows.end += count - 1;
        else
            box.columns.end += bytes * (count - 1);
    }
    if (!access.isDynamic && box.columns.end <= pitch.value)
        return box;
    Footprint footprint;
    footprint.assign(module, access, pitch);
    return footprint.hull();
}

} // namespace pga
