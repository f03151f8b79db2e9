#include "core/readers/hlo/syntax.h"

#include <algorithm>
#include <array>

namespace pga::hlo {
namespace {

// The numbers are those of PrimitiveType in XLA's xla_data.proto.
constexpr auto elementTypes = std::to_array<ElementType>({
    {"f32", 11, DType::Float32},
    {"bf16", 16, DType::BFloat16},
    {"f16", 10, DType::Float16},
    {"pred", 1, DType::Bool},
    {"s8", 2, DType::Int8},
    {"s16", 3, DType::Int16},
    {"s32", 4, DType::Int32},
    {"s64", 5, DType::Int64},
    {"u8", 6, DType::UInt8},
    {"u16", 7, DType::UInt16},
    {"u32", 8, DType::UInt32},
    {"u64", 9, DType::UInt64},
    {"f8e5m2", 19, DType::Float8E5},
    {"f8e5m2fnuz", 24, DType::Float8E5},
    {"f8e4m3", 28, DType::Float8E4},
    {"f8e4m3fn", 20, DType::Float8E4M3Fn},
    {"f8e4m3fnuz", 25, DType::Float8E4},
    {"f8e4m3b11fnuz", 23, DType::Float8E4},
    {"f8e3m4", 29, DType::Float8E3},
    {"f8e8m0fnu", 33, DType::Float8E8M0Fnu},
    {"f64", 12, DType::Float32, false},
    {"c64", 15, DType::Float32, false},
    {"c128", 18, DType::Float32, false},
    {"f4e2m1fn", 32, DType::Float8E4, false},
    {"f6e3m2fn", 35, DType::Float8E4, false},
    {"f6e2m3fn", 36, DType::Float8E4, false},
    {"s1", 30, DType::Int8, false},
    {"s2", 26, DType::Int8, false},
    {"s4", 21, DType::Int8, false},
    {"u1", 31, DType::UInt8, false},
    {"u2", 27, DType::UInt8, false},
    {"u4", 22, DType::UInt8, false},
});

} // namespace

const ElementType* elementTypeNamed(std::string_view name)
{
    const auto* found = std::ranges::find(elementTypes, name, &ElementType::name);
    return found == elementTypes.end() ? nullptr : found;
}

const ElementType* elementTypeNumbered(int protoNumber)
{
    const auto* found = std::ranges::find(elementTypes, protoNumber, &ElementType::protoNumber);
    return found == elementTypes.end() ? nullptr : found;
}

Numbers interleaved(const std::vector<Numbers>& lists)
{
    Numbers numbers;
    const std::size_t count = std::ranges::min_element(lists, {}, &Numbers::size)->size();
    for (std::size_t index = 0; index < count; ++index) {
        for (const Numbers& list : lists)
            numbers.push_back(list[index]);
    }
    return numbers;
}

Numbers paddingFromPairs(const Numbers& pairs)
{
    Numbers triples;
    for (std::size_t index = 0; index + 1 < pairs.size(); index += 2)
        triples.insert(triples.end(), {pairs[index], pairs[index + 1], 0});
    return triples;
}

const Numbers& Instruction::list(Key key) const
{
    static const Numbers none;
    const auto found = numbers.find(key);
    return found == numbers.end() ? none : found->second;
}

std::int64_t Instruction::number(Key key, std::int64_t absent) const
{
    const Numbers& values = list(key);
    return values.empty() ? absent : values.front();
}

std::string Instruction::place() const
{
    return (line == 0 ? "" : "line " + std::to_string(line) + ", ") + "instruction " + name;
}

std::string StackFrames::sourceLineOf(const Instruction& instruction) const
{
    const auto textOf = [](const std::string& file, std::int64_t line) { return file + ":" + std::to_string(line); };
    if (!instruction.source.file.empty())
        return textOf(instruction.source.file, instruction.source.line);
    const auto frame = locationOfFrame.find(instruction.stackFrame);
    const auto location = frame == locationOfFrame.end() ? locations.end() : locations.find(frame->second);
    const auto file = location == locations.end() ? files.end() : files.find(location->second.file);
    return file == files.end() ? std::string() : textOf(file->second, location->second.line);
}

} // namespace pga::hlo
