#include "core/passes/verify/byte_history.h"

#include "core/base/analysis/accesses.h"
#include "core/passes/verify/elements.h"

#include <algorithm>

namespace pga {
namespace {

using ReadingId = Id<struct ReadingTag>;

class ByteFollower {
public:
    ByteFollower(const Module& module, ByteHistory& history)
        : m_module(module)
        , m_history(history)
        , m_tensors(module.tensors.size())
    {
    }

    /// Operands come with their reads first, which is the order in which they take effect.
    void follow(InstructionId id)
    {
        const Instruction& instruction = m_module.instructions[id];
        for (const OperandId access : instruction.operandIds()) {
            const Operand& operand = m_module.operands[access];
            if (!operand.isAccess())
                continue;
            const bool isWrite = access >= instruction.firstOutput();
            if (!isWrite || operand.isDynamic || readsItsOutput(m_module, instruction))
                forEachByte(operand, [&](Byte& byte) { read(byte, id, access); });
            if (isWrite)
                forEachByte(operand, [&](Byte& byte) { write(byte, id); });
        }
        if (hasHiddenEffects(m_module, instruction)) {
            require(m_lastWithEffects, id);
            m_lastWithEffects = id;
        }
        std::vector<InstructionId>& earlier = m_history.predecessors[id];
        std::ranges::sort(earlier);
        earlier.erase(std::ranges::unique(earlier).begin(), earlier.end());
    }

private:
    struct Byte {
        InstructionId writer;
        ReadingId lastReading; ///< Since that write.
    };

    struct Reading {
        InstructionId reader;
        ReadingId before;
    };

    /// An address that is known only at run time may be any in the tensor.
    template <typename Visit>
    void forEachByte(const Operand& access, const Visit& visit)
    {
        const TensorId storage = m_module.storageOf(access.tensor);
        std::vector<Byte>& bytes = m_tensors[storage];
        const Bytes extent = std::max(m_module.tensors[storage].bytes(), m_module.tensors[access.tensor].bytes());
        bytes.resize(std::max(bytes.size(), static_cast<std::size_t>(extent.value)));
        if (access.isDynamic) {
            std::ranges::for_each(bytes, visit);
            return;
        }
        const auto size = static_cast<std::size_t>(sizeOf(access.dtype));
        forEachElement(m_module.patternOf(access), access.offset, [&](std::size_t element) {
            std::ranges::for_each(std::span(bytes).subspan(element * size, size), visit);
        });
    }

    void read(Byte& byte, InstructionId reader, OperandId access)
    {
        require(byte.writer, reader);
        // The id that refers to nothing is the largest.
        m_history.oldestSources[access] = std::min(m_history.oldestSources[access], byte.writer);
        // Neighbouring bytes mostly have the same readers, and then share their list.
        const Reading reading{reader, byte.lastReading};
        if (!m_newest.valid() || m_readings[m_newest].reader != reader || m_readings[m_newest].before != reading.before)
            m_newest = m_readings.add(reading);
        byte.lastReading = m_newest;
    }

    void write(Byte& byte, InstructionId writer)
    {
        require(byte.writer, writer);
        for (ReadingId id = byte.lastReading; id.valid(); id = m_readings[id].before)
            require(m_readings[id].reader, writer);
        byte = {writer, {}};
    }

    void require(InstructionId earlier, InstructionId later)
    {
        std::vector<InstructionId>& list = m_history.predecessors[later];
        if (earlier.valid() && earlier != later && (list.empty() || list.back() != earlier))
            list.push_back(earlier);
    }

    const Module& m_module;
    ByteHistory& m_history;
    IdVector<TensorId, std::vector<Byte>> m_tensors;
    IdVector<ReadingId, Reading> m_readings;
    ReadingId m_newest;
    InstructionId m_lastWithEffects;
};

} // namespace

ByteHistory::ByteHistory(const Module& module)
    : predecessors(module.instructions.size())
    , oldestSources(module.operands.size())
{
    ByteFollower follower(module, *this);
    for (const InstructionId id : module.instructions.ids())
        follower.follow(id);
}

} // namespace pga
