#include "core/passes/split/grouping.h"

#include "core/base/support/fingerprint.h"
#include "core/base/support/invariant.h"
#include "core/base/support/stop.h"
#include "core/passes/split/copy_cutting.h"

namespace pga {

Grouper::Grouper(const Analysis& analysis, Bytes budget, std::stop_token stop)
    : m_analysis(analysis)
    , m_budget(budget)
    , m_stop(std::move(stop))
{
}

Grouping Grouper::group(TensorId tensor, Bytes level)
{
    m_tensor = tensor;
    m_level = level;
    m_levels = Grouping().levels;
    m_operands = m_analysis.accesses.of(tensor);
    m_pieces.resize(0);
    m_newest.clear();
    measureAccesses();

    for (const AccessRank rank : m_accesses.ids()) {
        if (m_analysis.accesses.isWrite(m_operands[rank.value]))
            continue;
        throwIfStopped(m_stop);
        collectNeeds(rank);
        PieceId piece = pieceThatHoldsNeeds();
        if (!piece.valid())
            piece = pieceThatCanGrow();
        place(rank, piece.valid() ? piece : m_pieces.add({}));
    }
    return finish();
}

void Grouper::measureAccesses()
{
    const Module& module = m_analysis.module;
    const Bytes pitch = m_analysis.dataflow.pitchOf(m_tensor);
    m_accesses.resize(m_operands.size());
    m_hasOverwrites = false;
    for (const AccessRank rank : m_accesses.ids()) {
        const OperandId id = m_operands[rank.value];
        Access& access = m_accesses[rank];
        m_footprint.assign(module, module.operands[id], pitch);
        access.extent = Extent::of(module, module.operands[id], m_footprint, pitch);
        access.isFill = isConstantMemset(module, m_analysis.instructionOf(id));
        access.pieces.clear();
        m_hasOverwrites = m_hasOverwrites || (!access.isFill && !m_analysis.dataflow.overwritersOf(id).empty());
    }
}

void Grouper::collectNeeds(AccessRank read)
{
    m_neededWrites.clear();
    m_neededFills.clear();
    m_writesExtent = {};
    const auto order = [&](OperandId id) { return std::pair(m_analysis.accesses.instructionOf(id), id); };
    for (const OperandId source : m_analysis.dataflow.sourcesOf(m_operands[read.value])) {
        const auto found = std::ranges::lower_bound(m_operands, order(source), {}, order);
        ensure(found != m_operands.end() && *found == source, "a read sees only writes to its own tensor");
        const AccessRank rank(static_cast<std::size_t>(found - m_operands.begin()));
        (m_accesses[rank].isFill ? m_neededFills : m_neededWrites).push_back(rank);
        if (!m_accesses[rank].isFill)
            m_writesExtent = m_writesExtent.with(m_accesses[rank].extent);
    }
    std::ranges::sort(m_neededWrites);
    m_wholeExtent = m_neededFills.empty() ? m_writesExtent : m_writesExtent.with(m_accesses[read].extent);
}

/// Rule 1. Padding that the read needs may widen the piece, but not past the budget or onto other rows.
PieceId Grouper::pieceThatHoldsNeeds() const
{
    const auto fits = [&](PieceId id) {
        const Piece& piece = m_pieces[id];
        const auto holds = [&](AccessRank write) { return std::ranges::binary_search(piece.held, write); };
        return piece.all.box.rows.contains(m_wholeExtent.box.rows) && std::ranges::all_of(m_neededWrites, holds)
            && piece.all.with(m_wholeExtent).bytesPerPartition() <= std::max(m_budget, piece.all.bytesPerPartition());
    };
    if (m_neededWrites.empty()) {
        const PieceId newest(m_pieces.size() - 1);
        return !m_pieces.empty() && fits(newest) ? newest : PieceId();
    }
    const AccessRank rarest =
        std::ranges::min(m_neededWrites, {}, [&](AccessRank write) { return m_accesses[write].pieces.size(); });
    PieceId best;
    for (const PieceId id : m_accesses[rarest].pieces) {
        if ((!best.valid() || id > best) && fits(id))
            best = id;
    }
    return best;
}

/// Rule 2.
PieceId Grouper::pieceThatCanGrow()
{
    const PieceId id = newestTouching();
    if (!id.valid())
        return {};
    const Piece& piece = m_pieces[id];
    if (piece.all.with(m_wholeExtent).bytesPerPartition() > m_budget || wouldOverwrite(piece))
        return {};
    const Bytes size = piece.writes.bytesPerPartition();
    if (size >= m_level) {
        m_levels.end = std::min(m_levels.end, size.value + 1);
        return {};
    }
    m_levels.begin = std::max(m_levels.begin, size.value + 1);
    return id;
}

PieceId Grouper::newestTouching() const
{
    const auto& [rows, columns] = m_writesExtent.box;
    // A piece that has only padding so far has no rows of its own yet.
    if (!m_pieces.empty() && m_pieces[PieceId(m_pieces.size() - 1)].held.empty()) {
        const Box& padding = m_pieces[PieceId(m_pieces.size() - 1)].all.box;
        if (padding.rows == rows && padding.columns.overlaps({columns.begin - 1, columns.end + 1}))
            return PieceId(m_pieces.size() - 1);
    }
    auto entry = m_newest.upper_bound({rows, columns.begin - 1});
    if (entry != m_newest.begin())
        --entry;
    PieceId newest;
    for (; entry != m_newest.end() && entry->first <= std::pair(rows, columns.end); ++entry) {
        if (entry->first.first == rows && entry->second.valid() && (!newest.valid() || entry->second > newest))
            newest = entry->second;
    }
    return newest;
}

bool Grouper::wouldOverwrite(const Piece& piece)
{
    if (!m_hasOverwrites)
        return false;
    const auto trace = [&](Footprint& footprint, AccessRank rank) -> const Footprint& {
        const Module& module = m_analysis.module;
        footprint.assign(module, module.operands[m_operands[rank.value]], m_analysis.dataflow.pitchOf(m_tensor));
        return footprint;
    };
    return std::ranges::any_of(m_neededWrites, [&](AccessRank added) {
        const Box& box = m_accesses[added].extent.box;
        if (!box.overlaps(piece.writes.box) || std::ranges::binary_search(piece.held, added))
            return false;
        return std::ranges::any_of(piece.held, [&](AccessRank held) {
            return box.overlaps(m_accesses[held].extent.box)
                && trace(m_footprint, added).overlaps(trace(m_otherFootprint, held));
        });
    });
}

void Grouper::place(AccessRank read, PieceId id)
{
    Piece& piece = m_pieces[id];
    const Box before = piece.writes.box;
    piece.writes = piece.writes.with(m_writesExtent);
    piece.all = piece.all.with(m_wholeExtent);
    if (piece.writes.box != before)
        markColumns(id);
    m_accesses[read].pieces.push_back(id);
    for (const AccessRank write : m_neededWrites) {
        const auto at = std::ranges::lower_bound(piece.held, write);
        if (at == piece.held.end() || *at != write) {
            piece.held.insert(at, write);
            m_accesses[write].pieces.push_back(id);
        }
    }
    for (const AccessRank fill : m_neededFills) {
        auto at = std::ranges::lower_bound(piece.fills, fill, {}, &std::pair<AccessRank, Box>::first);
        if (at == piece.fills.end() || at->first != fill)
            at = piece.fills.insert(at, {fill, {}});
        at->second = at->second.hull(m_accesses[read].extent.box);
    }
}

void Grouper::markColumns(PieceId id)
{
    const Box& box = m_pieces[id].writes.box;
    const auto cutAt = [&](std::int64_t column) {
        const auto after = m_newest.upper_bound({box.rows, column});
        const bool inherits = after != m_newest.begin() && std::prev(after)->first.first == box.rows;
        return m_newest.try_emplace(after, {box.rows, column}, inherits ? std::prev(after)->second : PieceId());
    };
    const auto end = cutAt(box.columns.end);
    PieceId previous;
    for (auto entry = cutAt(box.columns.begin); entry != end;) {
        entry->second = entry->second.valid() ? std::max(entry->second, id) : id;
        const bool isRedundant = entry->second == previous;
        previous = entry->second;
        entry = isRedundant ? m_newest.erase(entry) : std::next(entry);
    }
}

Grouping Grouper::finish()
{
    const Module& module = m_analysis.module;
    Grouping result{.levels = m_levels};
    result.figures.pieces = m_pieces.size();
    result.pieces.reserve(m_pieces.size());
    for (const Piece& piece : m_pieces) {
        result.pieces.add(piece.all);
        for (const auto& [fill, clip] : piece.fills)
            result.clips.add(clip);
        result.figures.largestPiece = std::max(result.figures.largestPiece, piece.all.bytesPerPartition());
    }
    result.placements = {m_accesses.size(), [&](const auto& add) {
                             for (const AccessRank rank : m_accesses.ids()) {
                                 for (const PieceId piece : m_accesses[rank].pieces)
                                     add(rank, {piece, {}});
                             }
                             std::size_t clips = 0;
                             for (const PieceId piece : m_pieces.ids()) {
                                 for (const auto& [fill, clip] : m_pieces[piece].fills)
                                     add(fill, {piece, ClipId(clips++)});
                             }
                         }};

    bool dropsOrClips = false;
    for (const AccessRank rank : m_accesses.ids()) {
        const OperandId id = m_operands[rank.value];
        const auto placements = result.placements[rank];
        const Access& access = m_accesses[rank];
        dropsOrClips = dropsOrClips || placements.empty()
            || (access.isFill && !result.clips[placements[0].clip].contains(access.extent.box));
        if (!m_analysis.accesses.isWrite(id)) {
            ensure(placements.size() == 1, "a read lies in exactly one piece");
            result.fingerprint = mixInto(result.fingerprint, placements[0].piece.value);
        } else if (!access.isFill && !placements.empty()) {
            const std::int64_t elements = module.patternOf(module.operands[id]).elements();
            result.figures.duplication.distinct += elements;
            result.figures.duplication.held += elements * std::ssize(placements);
        }
    }

    const Tensor& tensor = module.tensors[m_tensor];
    result.onlyRenames = tensor.onChip() && m_pieces.size() == 1 && !dropsOrClips
        && result.pieces[PieceId(0)].box.columns == Interval{0, tensor.rowBytes.value};
    if (result.onlyRenames)
        result.placements = {};
    if (!tensor.onChip() && result.figures.largestPiece <= m_budget)
        countTransfers(result);
    return result;
}

void Grouper::countTransfers(Grouping& grouping) const
{
    const Module& module = m_analysis.module;
    for (const AccessRank rank : m_accesses.ids()) {
        const OperandId id = m_operands[rank.value];
        for (const PieceId piece : m_accesses[rank].pieces) {
            const PieceLayout layout(grouping.pieces[piece], module.tensors[m_tensor],
                                     m_analysis.dataflow.pitchOf(m_tensor));
            ++grouping.figures.transfers;
            grouping.figures.cutTransfers += transfersAfterCutting(module, m_analysis.instructionOf(id), id, layout);
        }
    }
}

} // namespace pga
