#include "core/readers/stablehlo/instructions.h"

#include "core/readers/hlo/site.h"
#include "core/readers/hlo/text_values.h"
#include "core/readers/stablehlo/literals.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace pga::stablehlo {
namespace {

using hlo::Instruction;
using hlo::Key;

/// Where HLO's name is not the same with hyphens. The operators that take sizes as operands keep StableHLO's.
constexpr auto renamedOperators = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"broadcast_in_dim", "broadcast"},
    {"dot_general", "dot"},
    {"optimization_barrier", "opt-barrier"},
    {"create_token", "after-all"},
    {"recv", "recv-done"},
    {"top_k", "topk"},
    {"if", "conditional"},
    {"case", "conditional"},
    {"rng", "dynamic_rng"},
    {"_asin_acos_kernel", "asin"},
    {"sharding_constraint", "copy"},
    {"named_computation", "call"},
    {"async_start", "call"},
    {"async_done", "copy"},
    {"reshard", "copy"},
    {"unrealized_conversion_cast", "copy"},
    {"unary_einsum", "einsum"},
    {"propagation_barrier", "copy"},
    {"data_flow_edge", "copy"},
    {"dynamic_slice", "dynamic-slice"},
    {"dynamic_update_slice", "dynamic-update-slice"},
});

/// Under their generic names and their pretty ones.
constexpr auto numberAttributes = std::to_array<std::pair<std::string_view, Key>>({
    {"dims", Key::Dimensions},
    {"dim", Key::Dimensions},
    {"dimension", Key::Dimensions},
    {"dimensions", Key::Dimensions},
    {"broadcast_dimensions", Key::Dimensions},
    {"permutation", Key::Dimensions},
    {"iota_dimension", Key::Dimensions},
    {"index", Key::Index},
    {"feature_index", Key::FeatureIndex},
    {"feature_group_count", Key::FeatureGroupCount},
    {"batch_group_count", Key::BatchGroupCount},
    {"lhs_batching_dimensions", Key::LhsBatch},
    {"rhs_batching_dimensions", Key::RhsBatch},
    {"lhs_contracting_dimensions", Key::LhsContracting},
    {"rhs_contracting_dimensions", Key::RhsContracting},
    {"lhs_ragged_dimensions", Key::LhsRagged},
    {"rhs_group_dimensions", Key::RhsGroup},
    {"window_dimensions", Key::WindowSize},
    {"window_strides", Key::WindowStride},
    {"stride", Key::WindowStride},
    {"base_dilations", Key::WindowBaseDilation},
    {"lhs_dilation", Key::WindowBaseDilation},
    {"lhs_dilate", Key::WindowBaseDilation},
    {"window_dilations", Key::WindowDilation},
    {"rhs_dilation", Key::WindowDilation},
    {"rhs_dilate", Key::WindowDilation},
    {"sizes", Key::SliceSizes},
    {"is_reverse", Key::IsReversed},
});

Numbers numbersUnder(const Operation& operation, std::initializer_list<std::string_view> names)
{
    const Attribute* attribute = operation.attributes.find(names);
    return attribute != nullptr ? numbersOf(*attribute) : Numbers();
}

/// `[0, 1] x [2, 3]`
void readAxisPairs(const Operation& operation, std::string_view name, Key left, Key right, Instruction& instruction)
{
    if (const Attribute* pairs = operation.attributes.find({name})) {
        const std::size_t cross = std::min(pairs->text.find('x'), pairs->text.size());
        instruction.numbers[left] = numbersOf({{}, pairs->text.substr(0, cross)});
        instruction.numbers[right] = numbersOf({{}, pairs->text.substr(cross)});
    }
}

/// `[0:4, 2:8:2]`
Numbers sliceRanges(std::string_view text)
{
    Numbers triples;
    while (!text.empty()) {
        const std::string_view range = text.substr(0, text.find(','));
        Numbers numbers = numbersOf({{}, range});
        numbers.resize(3, 1);
        triples.insert(triples.end(), numbers.begin(), numbers.end());
        text.remove_prefix(std::min(range.size() + 1, text.size()));
    }
    return triples;
}

/// `[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]`. The window's size is the kernel's.
void readLabels(const Operation& operation, Instruction& instruction)
{
    const Attribute* attribute = operation.attributes.find({"dim_numbers", "dimension_numbers"});
    std::string_view text = attribute != nullptr ? attribute->text : std::string_view();
    for (const auto& [key, letters] :
         {std::pair(Key::InputLabels, "bf"), std::pair(Key::KernelLabels, "oi"), std::pair(Key::OutputLabels, "bf")}) {
        text.remove_prefix(std::min(text.find('['), text.size()));
        std::string labels(text.substr(0, text.find(']')));
        text.remove_prefix(labels.size());
        std::erase_if(labels, [](char c) { return c == '[' || c == ',' || c <= ' '; });
        instruction.numbers[key] = hlo::positionsOfLabels(labels, letters);
    }
    const std::size_t rank = std::max<std::size_t>(instruction.list(Key::KernelLabels).size(), 2);
    instruction.numbers[Key::WindowSize] = Numbers(rank - 2, hlo::unstatedSize);
}

/// `GE` in the pretty form, and `#stablehlo<comparison_direction GE>` in the generic one.
std::string directionOf(const Operation& operation)
{
    std::string_view text = operation.attributes.word({"comparison_direction", ""});
    text = text.substr(0, text.find('>'));
    return std::string(text.substr(text.rfind(' ') + 1));
}

/// Those of the old `dot` and `broadcast`, which follow from the ranks.
void implyAxes(const Operation& operation, std::size_t operandRank, Instruction& instruction)
{
    if (operation.name == "dot") {
        instruction.numbers[Key::LhsContracting] = {static_cast<std::int64_t>(operandRank) - 1};
        instruction.numbers[Key::RhsContracting] = {0};
    } else if (operation.name == "broadcast") {
        Numbers& axes = instruction.numbers[Key::Dimensions] = Numbers(operandRank);
        std::iota(axes.begin(), axes.end(), std::ssize(instruction.type.dims) - std::ssize(axes));
    }
}

} // namespace

std::string opcodeOf(std::string_view name)
{
    if (const std::optional<std::string_view> renamed = hlo::lookUp(renamedOperators, name))
        return std::string(*renamed);
    std::string opcode(name);
    if (name.find("dynamic_") == std::string_view::npos)
        std::ranges::replace(opcode, '_', '-');
    return opcode;
}

void readAttributes(const Operation& operation, std::size_t firstOperandRank, Instruction& instruction)
{
    for (const Attribute& attribute : operation.attributes.list) {
        const std::optional<Key> key = hlo::lookUp(numberAttributes, attribute.name);
        if (const std::optional<Key> either = key ? key : hlo::keyOfAttribute(attribute.name))
            instruction.numbers[*either] = numbersOf(attribute);
    }
    if (const Attribute* padding = operation.attributes.find({"padding", "pad"}))
        instruction.numbers[Key::WindowPadding] = hlo::paddingFromPairs(numbersOf(*padding));
    readAxisPairs(operation, "batching_dims", Key::LhsBatch, Key::RhsBatch, instruction);
    readAxisPairs(operation, "contracting_dims", Key::LhsContracting, Key::RhsContracting, instruction);
    implyAxes(operation, firstOperandRank, instruction);
    instruction.hasSideEffect = operation.attributes.word({"has_side_effect"}) == "true";
    instruction.uniformValue = hlo::numberIn(operation.attributes.word({"epsilon"}));

    const std::string& opcode = instruction.opcode;
    const Attribute* positional = operation.attributes.find({""});
    if (opcode == "constant") {
        const Attribute* value = operation.attributes.find({"value", ""});
        readLiteral(value != nullptr ? value->text : std::string_view(), instruction);
    } else if (opcode == "compare") {
        instruction.detail = directionOf(operation);
    } else if (opcode == "einsum") {
        instruction.detail = operation.attributes.word({"einsum_config", "config"});
    } else if (opcode == "custom-call") {
        instruction.backendConfig = operation.attributes.word({"backend_config"});
    } else if (opcode == "convolution" || opcode == "dynamic_conv") {
        readLabels(operation, instruction);
    } else if (opcode == "pad") {
        instruction.numbers[Key::Padding] =
            hlo::interleaved({numbersUnder(operation, {"low", "edge_padding_low"}),
                              numbersUnder(operation, {"high", "edge_padding_high"}),
                              numbersUnder(operation, {"interior", "interior_padding"})});
    } else if (opcode == "slice" && positional != nullptr) {
        instruction.numbers[Key::Slice] = numbersOf(*positional).empty() ? Numbers() : sliceRanges(positional->text);
    } else if (opcode == "slice") {
        instruction.numbers[Key::Slice] =
            hlo::interleaved({numbersUnder(operation, {"start_indices"}), numbersUnder(operation, {"limit_indices"}),
                              numbersUnder(operation, {"strides"})});
    } else if (opcode == "get-tuple-element" && positional != nullptr) {
        instruction.numbers[Key::Index] = numbersOf(*positional);
    }
}

} // namespace pga::stablehlo
