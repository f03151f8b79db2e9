#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pga {

/// What the passes and the cost model need to tell apart. Several BIR opcodes share each class.
enum class OpClass : std::uint8_t {
    Dma, ///< Load, Save, DMACopy and the indirect transfers.
    Copy, ///< GenericCopy, TensorCopy, AbstractCopy.
    Matmul,
    Activation,
    TensorScalar,
    ScalarTensorTensor,
    Scan,
    TensorTensor,
    Select,
    Reduce,
    Reciprocal,
    Memset,
    Stream, ///< One pass on the Vector engine: shuffles, transposes, batch-norm statistics and the like.
    Aggregate, ///< BNStatsAggregate.
    Indexed, ///< GpSimd's work: Iota, affine selects, Gather.
    Collective,
    Register, ///< Arithmetic on an engine's registers, which hold addresses.
    RegisterLoad, ///< Between a register and memory.
    Control, ///< Barriers and other instructions that move no data.
    Opaque, ///< Kernels, custom operators and every opcode that is not known here.
};

enum class Engine : std::uint8_t { Unassigned, Tensor, Scalar, Vector, GpSimd, Sync, Dma, All };

/// "Tensor", "GpSimd", "Sync".
std::string_view nameOf(Engine engine);
/// BIR's spelling: PE, Activation, DVE, Pool, SP and so on.
std::string_view birNameOf(Engine engine);
std::optional<Engine> engineWithBirName(std::string_view name);

/// One key of a BIR instruction, with its value as JSON text.
struct Attribute {
    std::string key;
    std::string json;

    static Attribute text(std::string name, std::string_view value);
    static Attribute number(std::string name, double value);
    static Attribute flag(std::string name, bool value);
};

/// An opcode with its attributes, shared by every instruction that has the same ones.
struct Operation {
    /// Derives the traits below, so that they are the same whether a module was lowered or read.
    Operation(std::string opcodeName, std::vector<Attribute> attributeList);

    /// The JSON text of an attribute; empty if it is absent.
    std::string_view attribute(std::string_view key) const;
    /// The same for a string attribute, without the quotes.
    std::string_view word(std::string_view key) const;

    std::string opcode;
    std::vector<Attribute> attributes;

    OpClass opClass = OpClass::Opaque;
    bool movesElements = false; ///< A copy, given one input and one output: at most the type changes.
    bool isTranspose = false;
    bool isMicroscaled = false; ///< A matmul whose third and fourth inputs are the scales of the first two.
    bool isRandom = false;
    bool isIndirect = false; ///< By its opcode. Index operands make an instruction indirect too.
    bool readsOutput = false; ///< It keeps, or adds to, what its output held.
    bool usesAccumulator = false; ///< It touches hidden engine state, so order matters beyond its operands.
    bool loadsTable = false; ///< For the Scalar engine's functions.
    bool hasStaticDescriptors = false; ///< A transfer that is known to need none worked out at run time.
    bool onlyScalesAndAdds = false; ///< At most a product and then a sum, which the Scalar engine can do too.
    bool endsSection = false; ///< A barrier that the lowering has put in. See Sections.
    bool needsGpSimd = false; ///< A power, or a reduction across the partitions.
};

} // namespace pga
