#pragma once

#include "core/base/ir/module.h"

#include <array>
#include <cstring>

namespace pga::neff {

/// One of the device's instructions. All numbers in it are little-endian.
class Word {
public:
    static constexpr std::size_t size = 64;

    Word(std::string_view code, std::size_t index)
        : m_bytes(code.substr(index * size, size))
    {
    }

    template <typename Number>
    Number at(std::size_t offset) const
    {
        Number number{};
        std::memcpy(&number, m_bytes.data() + offset, sizeof number);
        return number;
    }
    std::uint8_t operator[](std::size_t offset) const { return at<std::uint8_t>(offset); }
    std::string_view text(std::size_t offset, std::size_t most) const
    {
        const std::string_view field = m_bytes.substr(offset, most);
        return field.substr(0, field.find('\0'));
    }

private:
    std::string_view m_bytes;
};

/// The engines in the order that a trace numbers them, with the key for each in `def.json`.
constexpr std::array<std::pair<Engine, std::string_view>, 5> engines{{{Engine::Tensor, "pe"},
                                                                      {Engine::Scalar, "act"},
                                                                      {Engine::GpSimd, "pool"},
                                                                      {Engine::Vector, "dve"},
                                                                      {Engine::Sync, "sp"}}};

/// Where an instruction keeps an access on chip: an address, and then a step and a count for each dimension.
struct AccessField {
    std::uint8_t offset = 0; ///< 0 if there is none.
    std::uint8_t dimensions = 0;
    std::uint8_t typeOffset = 0;
    bool typeIsHighHalf = false; ///< Of that byte.
};

struct Layout {
    std::array<AccessField, 2> inputs{};
    AccessField result{};
    std::uint8_t partitionsOffset = 0;
    std::uint8_t operatorOffset = 0; ///< Of its arithmetic; 0 if it has none.
};

enum class Role : std::uint8_t {
    Unknown, ///< Its name may be known, but not its cost.
    Work,
    LoadWeights,
    Matmul,
    Register, ///< Work on registers, which a trace counts as housekeeping.
    StaticTrigger,
    DynamicTrigger,
    IndirectTransfer,
    Housekeeping, ///< It only waits and signals.
    ControlFlow, ///< The same here, though on the device it branches, or resets semaphores.
};

struct Opcode {
    std::uint8_t code = 0;
    Role role = Role::Unknown;
    std::string_view name{}; ///< As AWS's profiler prints it; empty if that is not known.
    std::string_view birName{};
    Layout layout{};
    std::string_view birFlag{}; ///< An attribute that BIR sets for it.
};

const Opcode& opcodeOf(std::uint8_t code);
/// Its name, or "0x5A".
std::string nameOf(const Opcode& opcode);

/// A type's number in an instruction. One that is not known counts as a byte.
DType typeNumbered(unsigned number);
/// BIR's name for an arithmetic operator; empty if that is not known.
std::string_view operatorNumbered(unsigned number);

/// The attribute under which an operation has the name of its opcode on the device.
constexpr std::string_view deviceOpcodeKey = "device_opcode";

} // namespace pga::neff
