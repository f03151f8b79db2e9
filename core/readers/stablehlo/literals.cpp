#include "core/readers/stablehlo/literals.h"

#include "core/graph/ir/shape.h"
#include "core/readers/hlo/text_values.h"
#include "core/readers/import/raw_elements.h"
#include "core/readers/stablehlo/syntax.h"

#include <charconv>

namespace pga::stablehlo {
namespace {

/// Infinities and NaNs are written by their bits, as in 0xFF80.
std::optional<double> valueOfBits(std::string_view digits, const hlo::ElementType& element)
{
    std::uint64_t bits = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), bits, 16);
    std::string bytes;
    for (; bytes.size() < sizeof(bits); bits >>= 8)
        bytes += static_cast<char>(bits & 0xFF);
    return element.name == "f64" ? decodeDouble(bytes) : decodeElement(bytes, element.modelledAs);
}

std::optional<double> valueOfWord(std::string_view word, const hlo::ElementType& element)
{
    if (word.starts_with("0x"))
        return valueOfBits(word.substr(2), element).value_or(0);
    return hlo::numberIn(word);
}

} // namespace

void readLiteral(std::string_view literal, hlo::Instruction& constant)
{
    constexpr std::string_view opening = "dense<";
    constexpr std::int64_t mostSizes = 64;
    if (!literal.starts_with(opening) || !constant.type.isArray())
        return;
    const std::string_view body = literal.substr(opening.size(), literal.size() - opening.size() - 1);
    if (body.starts_with('"'))
        return; // Bytes in hexadecimal, which MLIR keeps for long arrays that are not uniform.
    const hlo::ElementType& element = *constant.type.element;
    constant.uniformValue = body.starts_with('[') ? hlo::uniformValueOf(body) : valueOfWord(body, element);
    if (!constant.uniformValue && !isFloat(element.modelledAs) && productOf(constant.type.dims) <= mostSizes)
        constant.numbers[hlo::Key::Elements] = numbersOf({{}, body});
}

} // namespace pga::stablehlo
