#include "core/base/analysis/dataflow.h"

#include "core/base/analysis/alike_tensors.h"
#include "core/base/analysis/owner_map.h"
#include "core/base/support/error.h"
#include "core/base/support/stop.h"

#include <fmt/format.h>

namespace pga {
namespace {

/// The rows in which an access is most compact. One that transposes has them in a later pair than the first.
Bytes naturalPitchOf(const Module& module, const Operand& access)
{
    const Pattern& pattern = module.patternOf(access);
    std::int64_t largest = 0;
    bool firstIsFinest = true;
    for (const Pair& pair : pattern.freePairs()) {
        if (pair.count > 1 && pair.step != 0) {
            largest = std::max(largest, std::abs(pair.step));
            firstIsFinest = firstIsFinest && std::abs(pair.step) > std::abs(pattern[0].step);
        }
    }
    return firstIsFinest && largest > 0 ? Bytes(largest * sizeOf(access.dtype)) : partitionStepOf(module, access);
}

/// Does not depend on the order of the accesses.
Bytes choosePitch(const Module& module, const Accesses& accesses, TensorId id)
{
    const Tensor& tensor = module.tensors[id];
    if (tensor.onChip())
        return std::max(tensor.rowBytes, Bytes(1));
    Bytes common;
    Bytes ofWrites;
    Bytes ofReads;
    bool stepsAgree = true;
    for (const OperandId access : accesses.of(id)) {
        const Bytes step = partitionStepOf(module, module.operands[access]);
        if (step == Bytes(0))
            continue;
        stepsAgree = stepsAgree && (common == Bytes(0) || common == step);
        common = step;
        Bytes& natural = accesses.isWrite(access) ? ofWrites : ofReads;
        natural = std::max(natural, naturalPitchOf(module, module.operands[access]));
    }
    if (common == Bytes(0))
        return std::max(tensor.bytes(), Bytes(1));
    if (stepsAgree && tensor.kind == TensorKind::Internal)
        return common;
    return ofWrites > Bytes(0) ? ofWrites : ofReads;
}

} // namespace

Bytes partitionStepOf(const Module& module, const Operand& access)
{
    const Pair first = module.patternOf(access)[0];
    return Bytes(first.count == 1 ? 0 : std::abs(first.step) * sizeOf(access.dtype));
}

/// Follows the accesses of one tensor after another, forwards for sources and backwards for overwriters.
class Dataflow::TensorWalk {
public:
    TensorWalk(const Module& module, const Accesses& accesses, Dataflow& result, const std::stop_token& stop,
               std::size_t maxLinks)
        : m_module(module)
        , m_accesses(accesses)
        , m_result(result)
        , m_stop(stop)
        , m_maxLinks(maxLinks)
        , m_alike(module, accesses)
    {
    }

    void walk(TensorId tensor)
    {
        throwIfStopped(m_stop);
        m_list = m_accesses.of(tensor);
        m_pitch = m_result.m_pitches[tensor];
        if (m_list.empty() || walkWithoutGeometry())
            return;
        if (const TensorId example = m_alike.firstLike(tensor, m_pitch); example != tensor) {
            copyFactsOf(m_accesses.of(example));
            return;
        }
        m_ranks.resize(m_module.operands.size());
        for (std::uint32_t rank = 0; rank < m_list.size(); ++rank)
            m_ranks[m_list[rank]] = rank;
        m_lastListed.assign(m_list.size(), 0);

        const std::size_t listed = m_result.m_lists.size();
        if (walkGeometry(Footprint::usualRuns))
            return;
        m_result.m_lists.resize(listed);
        for (const OperandId access : m_list) {
            facts(access) = {};
            sources(access) = {};
            if (!m_result.m_overwriters.empty())
                m_result.m_overwriters[access] = {};
        }
        walkGeometry(OwnerMap::coarseRuns);
    }

private:
    /// From the accesses of a tensor that is alike.
    void copyFactsOf(std::span<const OperandId> example)
    {
        const auto translated = [&](const Links& theirs) {
            m_found.clear();
            for (const OperandId write : m_result.listAt(theirs))
                m_found.push_back(m_list[m_ranks[write]]);
            return linksToFound();
        };
        const bool hasOverwriters = !m_result.m_overwriters.empty();
        for (std::size_t rank = 0; rank < m_list.size(); ++rank) {
            facts(m_list[rank]) = facts(example[rank]);
            sources(m_list[rank]) = translated(sources(example[rank]));
            if (hasOverwriters)
                m_result.m_overwriters[m_list[rank]] = translated(m_result.m_overwriters[example[rank]]);
        }
    }

    /// False if it gave up, as the footprints were too fine.
    bool walkGeometry(std::int64_t maxRuns)
    {
        m_maxRuns = maxRuns;
        traceAll();
        m_owners.reset(m_pitch);
        forEachWrite([&](const Footprint& write) { m_owners.cutRows(write); });
        if (givesUp())
            return false;
        m_owners.finishRows();
        forEachWrite([&](const Footprint& write) { m_owners.cutColumns(write); });
        if (givesUp())
            return false;
        m_owners.finishColumns();
        if (findSources())
            findOverwriters();
        return !givesUp();
    }

    bool givesUp() const { return m_maxRuns > OwnerMap::coarseRuns && m_owners.isTooFineFor(m_list.size()); }

    Facts& facts(OperandId access) { return m_result.m_facts[access]; }
    Links& sources(OperandId access) { return m_result.m_sources[access]; }

    bool keepsOldData(OperandId write) const
    {
        return readsItsOutput(m_module, m_module.instructions[m_accesses.instructionOf(write)]);
    }

    /// Most tensors are never written, or are tiles whose every write fills them.
    bool walkWithoutGeometry()
    {
        const bool isSimple = std::ranges::all_of(m_list, [&](OperandId access) {
            return !m_accesses.isWrite(access) || fillsTensor(m_module, m_module.operands[access]);
        });
        if (!isSimple)
            return false;
        OperandId latest;
        std::size_t firstExposed = 0;
        for (std::size_t index = 0; index < m_list.size(); ++index) {
            const OperandId access = m_list[index];
            const bool isWrite = m_accesses.isWrite(access);
            if (!isWrite || keepsOldData(access)) {
                sources(access) = {latest};
                facts(access).readsUnwritten = !latest.valid();
                if (latest.valid())
                    facts(latest).isRead = true;
            }
            if (!isWrite)
                continue;
            latest = access;
            for (; firstExposed < index; ++firstExposed)
                setOverwriters(m_list[firstExposed], {latest});
        }
        return true;
    }

    /// Coarsely, an indirect access may be anywhere in its tensor. Then a run of them is one chain.
    bool isAnywhere(std::size_t index) const
    {
        const Operand& access = m_module.operands[m_list[index]];
        const Instruction& instruction = m_module.instructions[m_accesses.instructionOf(m_list[index])];
        return m_maxRuns == OwnerMap::coarseRuns
            && (access.isDynamic
                || elementsMovedBy(m_module, instruction, access) < m_module.patternOf(access).elements());
    }

    void trace(std::size_t index, Footprint& footprint) const
    {
        Operand access = m_module.operands[m_list[index]];
        access.isDynamic = access.isDynamic || isAnywhere(index);
        footprint.assign(m_module, access, m_pitch, m_maxRuns);
    }

    /// Each pass needs the footprints. Those of the first accesses are kept, which for most tensors is all of them.
    void traceAll()
    {
        constexpr std::size_t mostPatches = 1 << 14;
        std::size_t patches = 0;
        for (m_keptCount = 0; m_keptCount < m_list.size() && patches < mostPatches; ++m_keptCount) {
            Footprint& kept = m_keptCount < m_kept.size() ? m_kept[m_keptCount] : m_kept.emplace_back();
            trace(m_keptCount, kept);
            patches += kept.patches().size();
        }
    }

    const Footprint& footprintAt(std::size_t index)
    {
        throwIfStopped(m_stop);
        if (index < m_keptCount)
            return m_kept[index];
        trace(index, m_footprint);
        return m_footprint;
    }

    template <typename Visit>
    void forEachWrite(const Visit& visit)
    {
        for (std::size_t index = 0; index < m_list.size() && !givesUp(); ++index) {
            if (m_accesses.isWrite(m_list[index]) && !repeatsWrite(index))
                visit(footprintAt(index));
        }
    }

    /// Whether this access and the one before it write the same bytes, as matmuls that add up do. Such a chain needs
    /// geometry only at its ends.
    bool repeatsWrite(std::size_t index) const
    {
        if (index == 0 || index >= m_list.size() || !m_accesses.isWrite(m_list[index])
            || !m_accesses.isWrite(m_list[index - 1]))
            return false;
        if (isAnywhere(index) && isAnywhere(index - 1))
            return true;
        if (index >= m_keptCount || m_kept[index].isBlurred())
            return false;
        const Operand& own = m_module.operands[m_list[index]];
        const Operand& before = m_module.operands[m_list[index - 1]];
        return own.offset == before.offset && own.pattern == before.pattern && own.dtype == before.dtype
            && !before.isDynamic;
    }

    /// Returns whether any write may have replaced what was read or written before.
    bool findSources()
    {
        bool mayOverwrite = false;
        for (std::size_t index = 0; index < m_list.size() && !givesUp(); ++index) {
            const OperandId access = m_list[index];
            const Footprint& footprint = footprintAt(index);
            const bool isWrite = m_accesses.isWrite(access);
            Facts& own = facts(access);
            own.isBlurred = footprint.isBlurred();
            if (!isWrite || own.isBlurred || keepsOldData(access)) {
                bool isPartlyUnwritten = false;
                sources(access) =
                    repeatsWrite(index) ? Links{m_list[index - 1]} : collectOwners(footprint, isPartlyUnwritten);
                own.readsUnwritten = isPartlyUnwritten;
                mayOverwrite = mayOverwrite || own.readsUnwritten;
                for (const OperandId source : m_result.listAt(sources(access)))
                    facts(source).isRead = true;
            }
            if (isWrite)
                mayOverwrite = repeatsWrite(index + 1) || paint(footprint, access) || mayOverwrite;
        }
        return mayOverwrite;
    }

    void findOverwriters()
    {
        m_owners.clearOwners();
        for (std::size_t index = m_list.size(); index-- > 0 && !givesUp();) {
            const OperandId access = m_list[index];
            const Footprint& footprint = footprintAt(index);
            bool isPartlyFinal = false;
            setOverwriters(
                access, repeatsWrite(index + 1) ? Links{m_list[index + 1]} : collectOwners(footprint, isPartlyFinal));
            if (m_accesses.isWrite(access) && !repeatsWrite(index))
                paint(footprint, access);
        }
    }

    bool paint(const Footprint& footprint, OperandId write)
    {
        bool replaced = false;
        m_owners.forEachCell(footprint, [&](OperandId& owner, const auto&) {
            replaced = replaced || owner.valid();
            owner = write;
        });
        return replaced;
    }

    Links collectOwners(const Footprint& footprint, bool& foundUnowned)
    {
        ++m_listNumber;
        m_found.clear();
        m_owners.forEachCell(footprint, [&](OperandId owner, const auto&) {
            if (!owner.valid()) {
                foundUnowned = true;
            } else if (std::exchange(m_lastListed[m_ranks[owner]], m_listNumber) != m_listNumber) {
                m_found.push_back(owner);
            }
        });
        return linksToFound();
    }

    void refuseTooManyLinks() const
    {
        if (m_result.m_lists.size() > m_maxLinks) {
            throw Error(ErrorKind::TooLarge, "tensor " + m_module.nameOf(m_module.operands[m_list.front()].tensor),
                        fmt::format("its accesses each overlap so many writes that the module passes its limit of {} "
                                    "links between accesses; write it in larger parts, or read less of it at a time",
                                    m_maxLinks));
        }
    }

    Links linksToFound()
    {
        if (m_found.size() < 2)
            return {m_found.empty() ? OperandId() : m_found.front()};
        std::vector<OperandId>& lists = m_result.m_lists;
        const Links links{OperandId(Links::elsewhere + lists.size())};
        lists.emplace_back(m_found.size());
        lists.insert(lists.end(), m_found.begin(), m_found.end());
        refuseTooManyLinks();
        return links;
    }

    void setOverwriters(OperandId access, Links writes)
    {
        if (m_result.m_overwriters.empty())
            m_result.m_overwriters.resize(m_module.operands.size());
        m_result.m_overwriters[access] = writes;
        for (const OperandId write : m_result.listAt(writes))
            facts(write).overwrites = true;
    }

    const Module& m_module;
    const Accesses& m_accesses;
    Dataflow& m_result;
    const std::stop_token& m_stop;
    std::size_t m_maxLinks;
    AlikeTensors m_alike;
    std::span<const OperandId> m_list;
    Bytes m_pitch;
    std::int64_t m_maxRuns = 0;
    std::vector<Footprint> m_kept;
    std::size_t m_keptCount = 0;
    Footprint m_footprint;
    OwnerMap m_owners;
    IdVector<OperandId, std::uint32_t> m_ranks; // Places among their tensor's accesses, where its geometry was walked.
    std::vector<std::uint32_t> m_lastListed; // By rank. Keeps a write from being listed twice.
    std::uint32_t m_listNumber = 0;
    std::vector<OperandId> m_found;
};

Dataflow::Dataflow(const Module& module, const Accesses& accesses, const std::stop_token& stop, std::size_t maxLinks)
    : m_facts(module.operands.size())
    , m_sources(module.operands.size())
    , m_pitches(module.tensors.size())
{
    TensorWalk walk(module, accesses, *this, stop, maxLinks);
    for (const TensorId tensor : module.tensors.ids()) {
        m_pitches[tensor] = choosePitch(module, accesses, tensor);
        walk.walk(tensor);
    }
}

} // namespace pga
