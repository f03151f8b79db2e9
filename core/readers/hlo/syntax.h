#pragma once

#include "core/base/ir/dtype.h"
#include "core/base/support/ids.h"

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// An HLO module as its file states it. The text reader, the binary reader and the StableHLO reader all give this.
namespace pga::hlo {

using Numbers = std::vector<std::int64_t>;
// The tag differs from the IR's, or this would be the IR's type wherever module.h is included first.
using InstructionId = Id<struct HloInstructionTag>;
using ComputationId = Id<struct ComputationTag>;

constexpr std::size_t maxInstructions = 500'000;
/// For tuples within tuples, and for calls within calls.
constexpr int maxNesting = 64;

struct ElementType {
    std::string_view name;
    int protoNumber = 0;
    DType modelledAs = DType::Float32;
    bool sameSize = true; ///< Whether `modelledAs` takes as many bits.

    bool hasFourBits() const { return name == "s4" || name == "u4"; }
};

/// These give null for a type that does not exist.
const ElementType* elementTypeNamed(std::string_view name);
const ElementType* elementTypeNumbered(int protoNumber);

/// A dimension whose size follows from the operands.
constexpr std::int64_t unstatedSize = -1;

/// An array, or else a tuple. A token is a tuple of nothing.
struct Type {
    const ElementType* element = nullptr;
    Numbers dims{};
    Numbers minorToMajor{}; ///< Empty where no layout is given.
    std::vector<Type> members{};
    bool isBounded = false; ///< Some of `dims` are only the most that a size can be.
    bool isStated = true; ///< Text may leave out the whole of a type that follows from the operands.

    bool isArray() const { return element != nullptr; }
};

/// The attributes that are whole numbers, or lists of them.
enum class Key : std::uint8_t {
    ParameterNumber,
    Index,
    Dimensions,
    FeatureIndex,
    FeatureGroupCount,
    BatchGroupCount,
    LhsBatch,
    RhsBatch,
    LhsContracting,
    RhsContracting,
    LhsRagged,
    RhsGroup,
    WindowAxes, ///< This and the next five are those of a gather or a scatter: see op::Indexing.
    CollapsedAxes,
    IndexedAxes,
    ArrayBatchAxes,
    IndexVectorAxis,
    SliceSizes,
    Slice, ///< Start, limit and stride for each dimension.
    Padding, ///< Low, high and interior for each dimension.
    WindowSize,
    WindowStride,
    WindowPadding, ///< As Padding.
    WindowBaseDilation,
    WindowDilation,
    InputLabels, ///< A convolution's batch, feature and spatial dimensions.
    KernelLabels, ///< Output feature, input feature, spatial.
    OutputLabels,
    IsReversed, ///< A scan runs from the end.
    Elements, ///< Those of a short constant of whole numbers, which may be sizes.
};

/// {1, 2}, {3, 4} and {5, 6} give 1, 3, 5, 2, 4, 6. It ends with the shortest.
Numbers interleaved(const std::vector<Numbers>& lists);
/// From low and high for each dimension.
Numbers paddingFromPairs(const Numbers& pairs);

/// A line of the program that was traced.
struct SourceLine {
    std::string file{};
    std::int64_t line = 0;
};

struct Instruction {
    std::string name;
    std::string opcode;
    Type type;
    std::vector<InstructionId> operands{}; ///< Each is earlier in the same computation.
    /// Each is earlier in the module. A loop has its body, then its condition; a two-way branch has true, then false.
    std::vector<ComputationId> callees{};
    std::map<Key, Numbers> numbers{};
    std::string modelOperator{}; ///< The framework's name for it.
    SourceLine source{};
    std::int64_t stackFrame = 0; ///< Newer files have this instead of `source`. Zero for none.
    std::string detail{}; ///< A comparison's direction, a custom call's target, or an einsum's equation.
    std::string backendConfig{};
    std::optional<double> uniformValue{}; ///< For a constant whose elements are all the same; a batch norm's epsilon.
    std::size_t line = 0; ///< Zero in a binary file.
    bool hasSideEffect = false;

    /// Empty if absent.
    const Numbers& list(Key key) const;
    std::int64_t number(Key key, std::int64_t absent) const;
    /// "line 7, instruction add.3"
    std::string place() const;
};

struct Computation {
    std::string name;
    IdVector<InstructionId, Instruction> instructions{};
    InstructionId root{};
};

/// An array of the entry computation's that the caller gives up: a parameter, and the way into its tuples.
struct Donation {
    std::int64_t parameter = 0;
    Numbers path{};
};

/// The tables that lead from a stack frame to its line. Each goes by the file's own numbers.
struct StackFrames {
    struct Location {
        std::int64_t file = 0;
        std::int64_t line = 0;
    };

    std::map<std::int64_t, std::string> files{};
    std::map<std::int64_t, Location> locations{};
    std::map<std::int64_t, std::int64_t> locationOfFrame{};

    /// "model.py:175". Empty if the file does not say: dumps often keep the frames' numbers and drop the tables.
    std::string sourceLineOf(const Instruction& instruction) const;
};

struct Program {
    std::string name;
    IdVector<ComputationId, Computation> computations{};
    ComputationId entry{};
    std::vector<Donation> donations{};
    StackFrames stackFrames{};
    bool entryIsAssumed = false; ///< Several computations, and none marked ENTRY.
    bool hasShardings = false; ///< Some array is marked as split over several devices.
};

} // namespace pga::hlo
