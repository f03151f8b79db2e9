// An NTFF is a header, a protobuf, and then blobs of records. A record says that the instruction at some address began
// or ended, or that a packet did. What is at that address is in the file too: each engine's code, as it was loaded.

#include "core/readers/neff/ntff.h"

#include "core/base/support/error.h"
#include "core/base/support/stop.h"
#include "core/readers/import/wire.h"

#include <fmt/format.h>
#include <neuron.pb.h>

#include <deque>
#include <map>

namespace pga::neff {
namespace {

using Head = neuron::Trace;

constexpr std::size_t headOffset = 128;
constexpr std::size_t largestHead = std::size_t{256} << 20;
constexpr unsigned instructionBlob = 0;
constexpr unsigned dmaBlob = 4;
constexpr std::uint32_t lowBits = (1U << 24U) - 1;

struct Record {
    std::uint32_t what = 0; ///< An address or a size in its low 24 bits, and an engine above them.
    std::uint32_t how = 0;
    std::uint64_t time = 0;
};

std::uint64_t headSizeOf(std::string_view start)
{
    std::uint64_t word = 0;
    std::memcpy(&word, start.data(), sizeof word);
    return word >> 8U;
}

[[noreturn]] void refuseTrace(std::size_t offset, std::string_view cause)
{
    throw Error(ErrorKind::Malformed, fmt::format("byte {}", offset), std::string(cause));
}

class CoreReader {
public:
    CoreReader(const Head& head, const Head::Subgraph& subgraph, std::string_view file, const std::stop_token& stop)
        : m_head(head)
        , m_subgraph(subgraph)
        , m_file(file)
        , m_stop(stop)
    {
        for (const Head::Code& code : subgraph.code()) {
            if (code.engine() < engines.size())
                m_streams[code.engine()] = {code.base() / Word::size,
                                            code.has_instructions() ? code.instructions()
                                                                    : partOf(code.offset(), code.size())};
        }
        for (const Head::Patches& patches : subgraph.patches()) {
            for (const Head::Patches::Patch& patch : patches.patches()) {
                if (patches.engine() < engines.size())
                    m_streams[patches.engine()].patches[patch.offset() / Word::size] = patch.instructions();
            }
        }
    }

    DeviceTrace read() &&
    {
        for (const Head::Blob& blob : m_subgraph.blobs())
            readBlob(blob);
        for (const Head::Blob& blob : m_head.blobs()) {
            if (blob.core() == m_subgraph.core())
                readBlob(blob);
        }
        m_trace.totalPicoseconds = std::max<std::int64_t>(static_cast<std::int64_t>(m_subgraph.picoseconds()), 0);
        return std::move(m_trace);
    }

private:
    struct Stream {
        std::uint64_t base = 0; ///< In instructions.
        std::string_view code{};
        std::map<std::uint64_t, std::uint64_t> patches{}; ///< Where the runtime put in instructions, and how many.
        std::map<std::uint64_t, Cycles> begun{};

        bool isTheRuntimes(std::uint64_t index) const
        {
            const auto next = patches.upper_bound(index);
            return next != patches.begin() && index - std::prev(next)->first < std::prev(next)->second;
        }
    };

    std::string_view partOf(std::uint64_t offset, std::uint64_t size) const
    {
        const std::string_view blobs = m_file.substr(headOffset + headSizeOf(m_file));
        if (offset > blobs.size() || size > blobs.size() - offset)
            refuseTrace(m_file.size(), "the trace ends before its records do; is the file truncated?");
        return blobs.substr(offset, size);
    }

    /// trn1 counts each block's own clock. Later chips count picoseconds, and state clocks of 1 to 1.
    static Cycles timeOf(std::uint64_t count, const Head::Clock& clock)
    {
        __extension__ using Wide = __int128;
        constexpr Wide longest = Wide{1} << 60;
        const Wide ticks = static_cast<std::int64_t>(count - clock.origin());
        const Wide picoseconds =
            clock.actual() == 0 ? ticks : ticks * static_cast<std::uint32_t>(clock.expected()) / clock.actual();
        return Cycles(static_cast<std::int64_t>(std::clamp(picoseconds / 1000, -longest, longest)));
    }

    void readBlob(const Head::Blob& blob)
    {
        if (blob.kind() != instructionBlob && blob.kind() != dmaBlob)
            return;
        const std::string_view records = partOf(blob.offset(), blob.size());
        // Blobs that overlap would be read over and over.
        m_bytesRead += records.size();
        if (m_bytesRead > m_file.size())
            refuseTrace(headOffset, "the trace lists more records than it holds");
        for (std::size_t offset = 0; offset + sizeof(Record) <= records.size(); offset += sizeof(Record)) {
            throwIfStopped(m_stop);
            Record record;
            std::memcpy(&record, records.data() + offset, sizeof record);
            if (blob.kind() == instructionBlob)
                readInstruction(record);
            else
                readPacket(record);
        }
    }

    void readInstruction(const Record& record)
    {
        const unsigned tag = record.what >> 24U & 0x1FU;
        const std::size_t engine = tag / 4 - 1;
        if (engine >= engines.size() || tag % 4 > 1)
            return;
        const Head::Clocks& clocks = m_subgraph.clocks();
        const std::array own{&clocks.tensor(), &clocks.scalar(), &clocks.gpsimd(), &clocks.vector(), &clocks.sync()};
        const Cycles time = timeOf(record.time, *own[engine]);
        Stream& stream = m_streams[engine];
        // The bits above these say how a long stream was fetched.
        constexpr std::uint64_t addressBits = (1U << 21U) - 1;
        const std::uint64_t index = (record.what - stream.base) & addressBits;
        // The runtime has routines of its own, outside of the engine's stream.
        if (index >= stream.code.size() / Word::size)
            return;
        if (tag % 4 == 0) {
            stream.begun[index] = time;
        } else if (const auto begun = stream.begun.extract(index)) {
            m_trace.instructions.push_back(
                {engines[engine].first, &opcodeAt(stream, index), begun.mapped(), std::max(time, begun.mapped())});
        }
    }

    /// The runtime loads a static trigger as a write to its queue.
    static const Opcode& opcodeAt(const Stream& stream, std::uint64_t index)
    {
        constexpr std::uint8_t write = 0xA5;
        constexpr std::uint8_t staticTrigger = 0xC1;
        const std::uint8_t code = Word(stream.code, index)[0];
        return opcodeOf(code == write && !stream.isTheRuntimes(index) ? staticTrigger : code);
    }

    void readPacket(const Record& record)
    {
        constexpr unsigned begins = 1;
        constexpr unsigned isRead = 5;
        constexpr unsigned firstQueueOfCode = 14;
        const unsigned engine = record.what >> 24U;
        const unsigned queue = record.how >> 4U & 0xFU;
        if (queue >= firstQueueOfCode)
            return;
        const auto& clocks = m_subgraph.clocks().dma();
        const Cycles time =
            timeOf(record.time,
                   clocks.empty() ? Head::Clock::default_instance() : clocks[static_cast<int>(engine) % clocks.size()]);
        std::deque<Cycles>& begun = m_packetsBegun[{engine, queue}];
        if (const unsigned stage = record.how & 0xFU; stage == begins) {
            begun.push_back(time);
        } else if (stage == isRead && !begun.empty()) {
            m_trace.packets.push_back({begun.front(), std::max(time, begun.front()), Bytes(record.what & lowBits)});
            begun.pop_front();
        }
    }

    const Head& m_head;
    const Head::Subgraph& m_subgraph;
    std::string_view m_file;
    const std::stop_token& m_stop;
    std::array<Stream, engines.size()> m_streams;
    std::map<std::pair<unsigned, unsigned>, std::deque<Cycles>> m_packetsBegun;
    std::size_t m_bytesRead = 0;
    DeviceTrace m_trace;
};

std::ptrdiff_t workIn(const DeviceTrace& trace)
{
    return std::ranges::count_if(trace.instructions, [](const DeviceTrace::Instruction& instruction) {
        return instruction.opcode->role < Role::Housekeeping && instruction.opcode->role != Role::Register;
    });
}

Head headOf(std::string_view bytes)
{
    if (!looksLikeTrace(bytes))
        refuseTrace(0,
                    bytes.size() <= headOffset ? "this is too short for a trace; is the file truncated?"
                                               : "this does not begin as a trace does");
    const std::uint64_t size = headSizeOf(bytes);
    if (size > bytes.size() - headOffset)
        refuseTrace(bytes.size(), "the trace ends within its description; is the file truncated?");
    Head head;
    if (!wire::hasAtMostFields(bytes.substr(headOffset, size), 100'000)
        || !head.ParseFromArray(bytes.data() + headOffset, static_cast<int>(size)))
        refuseTrace(headOffset, "the trace's description is damaged");
    return head;
}

} // namespace

bool looksLikeTrace(std::string_view start)
{
    // A version, the size of the protobuf, and then that, which opens with the NEFF's name or its UUID.
    constexpr char lastVersion = 15;
    return start.size() > headOffset && start[0] > 0 && start[0] <= lastVersion && headSizeOf(start) > 0
        && headSizeOf(start) <= largestHead && (start[headOffset] == '\x0A' || start[headOffset] == '\x12');
}

DeviceTrace readTrace(std::string_view bytes, const std::stop_token& stop)
{
    constexpr std::size_t mostCores = 64;
    const Head head = headOf(bytes);
    std::vector<std::pair<std::string, DeviceTrace>> cores;
    for (const Head::Node& node : head.nodes()) {
        for (const Head::Subgraph& subgraph : node.device().subgraphs()) {
            if (cores.size() == mostCores)
                throw Error(ErrorKind::TooLarge, {}, fmt::format("the trace has more than {} cores", mostCores));
            cores.emplace_back(subgraph.name().substr(0, 64), CoreReader(head, subgraph, bytes, stop).read());
        }
    }
    std::erase_if(cores, [](const auto& core) { return workIn(core.second) == 0; });
    if (cores.empty())
        throw Error(ErrorKind::Invalid, {}, "no engine does any work in this trace");
    const auto busiest = std::ranges::max_element(cores, {}, [](const auto& core) { return workIn(core.second); });
    DeviceTrace trace = std::move(busiest->second);
    for (const auto& core : cores) {
        if (&core != &*busiest)
            trace.otherCores.push_back(core.first);
    }
    trace.uuid = head.uuid().substr(0, 16);
    trace.instanceType = head.instance_type().substr(0, 64);
    return trace;
}

} // namespace pga::neff
