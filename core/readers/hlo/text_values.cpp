#include "core/readers/hlo/text_values.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace pga::hlo {
namespace {

using NamedKey = std::pair<std::string_view, Key>;

constexpr auto listAttributes = std::to_array<NamedKey>({
    {"index", Key::Index},
    {"dimensions", Key::Dimensions},
    {"iota_dimension", Key::Dimensions},
    {"feature_index", Key::FeatureIndex},
    {"feature_group_count", Key::FeatureGroupCount},
    {"batch_group_count", Key::BatchGroupCount},
    {"lhs_batch_dims", Key::LhsBatch},
    {"rhs_batch_dims", Key::RhsBatch},
    {"lhs_contracting_dims", Key::LhsContracting},
    {"rhs_contracting_dims", Key::RhsContracting},
    {"lhs_ragged_dims", Key::LhsRagged},
    {"rhs_group_dims", Key::RhsGroup},
    {"offset_dims", Key::WindowAxes},
    {"collapsed_slice_dims", Key::CollapsedAxes},
    {"start_index_map", Key::IndexedAxes},
    {"operand_batching_dims", Key::ArrayBatchAxes},
    {"index_vector_dim", Key::IndexVectorAxis},
    {"slice_sizes", Key::SliceSizes},
    {"dynamic_slice_sizes", Key::SliceSizes},
    {"update_window_dims", Key::WindowAxes},
    {"inserted_window_dims", Key::CollapsedAxes},
    {"scatter_dims_to_operand_dims", Key::IndexedAxes},
    {"input_batching_dims", Key::ArrayBatchAxes},
});

constexpr auto windowFields = std::to_array<NamedKey>({
    {"size", Key::WindowSize},
    {"stride", Key::WindowStride},
    {"lhs_dilate", Key::WindowBaseDilation},
    {"rhs_dilate", Key::WindowDilation},
});

std::int64_t parseDimension(Scanner& scanner, Type& type)
{
    const std::size_t start = scanner.offset();
    if (scanner.peek() == '?')
        scanner.failAt(start, ErrorKind::Unsupported, "a dimension has no size and no bound; export with fixed shapes");
    type.isBounded = scanner.accept("<=") || type.isBounded;
    const std::int64_t size = scanner.integer();
    if (size < 0)
        scanner.failAt(start, ErrorKind::Invalid, fmt::format("a dimension has the negative size {}", size));
    return size;
}

/// In a signature, a brace after the shape may open the body instead.
bool atLayout(Scanner scanner)
{
    return scanner.accept("{") && (scanner.atInteger() || scanner.peek() == ':' || scanner.peek() == '}');
}

Numbers parseLayout(Scanner& scanner)
{
    Scanner inside = scanner;
    scanner.bracketed();
    inside.expect("{");
    Numbers minorToMajor;
    while (inside.atInteger()) {
        minorToMajor.push_back(inside.integer());
        inside.accept(",");
    }
    return minorToMajor;
}

Type parseNestedType(Scanner& scanner, int depth)
{
    Type type;
    const std::size_t start = scanner.offset();
    if (depth > maxNesting)
        scanner.failAt(start, ErrorKind::TooLarge, fmt::format("tuples nest more than {} deep", maxNesting));
    if (scanner.accept("(")) {
        scanner.itemsUntil(")", [&] { type.members.push_back(parseNestedType(scanner, depth + 1)); });
        return type;
    }

    const std::string_view name = scanner.name("a shape");
    if (name == "b" && scanner.accept("(")) { // A buffer, which holds an array.
        type = parseNestedType(scanner, depth + 1);
        scanner.expect(")");
        return type;
    }
    if (!scanner.accept("["))
        scanner.failAt(start, ErrorKind::Malformed, fmt::format("expected a shape such as f32[8,4], found '{}'", name));
    type.element = elementTypeNamed(name);
    if (!type.element && name != "token" && name != "opaque")
        scanner.failAt(start, ErrorKind::Invalid, fmt::format("'{}' is not an element type", name));
    scanner.itemsUntil("]", [&] { type.dims.push_back(parseDimension(scanner, type)); });
    if (atLayout(scanner))
        type.minorToMajor = parseLayout(scanner);
    return type;
}

/// `3` or `{0,1}`. The lists of lists that a collective may have under the same names are passed over.
Numbers parseList(Scanner& scanner)
{
    if (!scanner.accept("{"))
        return {scanner.integer()};
    Numbers numbers;
    scanner.itemsUntil("}", [&] {
        if (scanner.peek() == '{')
            scanner.bracketed();
        else
            numbers.push_back(scanner.integer());
    });
    return numbers;
}

/// `3x3`
Numbers parseSizes(Scanner& scanner)
{
    Numbers sizes{scanner.integer()};
    while (scanner.touches('x') && scanner.accept("x"))
        sizes.push_back(scanner.integer());
    return sizes;
}

/// `1_1x0_2_1`
Numbers parsePadding(Scanner& scanner)
{
    Numbers triples;
    do {
        triples.push_back(scanner.integer());
        scanner.expect("_");
        triples.push_back(scanner.integer());
        triples.push_back(scanner.touches('_') && scanner.accept("_") ? scanner.integer() : 0);
    } while (scanner.touches('x') && scanner.accept("x"));
    return triples;
}

/// `{[0:4], [2:8:2]}`
Numbers parseSlice(Scanner& scanner)
{
    Numbers triples;
    scanner.expect("{");
    scanner.itemsUntil("}", [&] {
        scanner.expect("[");
        triples.push_back(scanner.integer());
        scanner.expect(":");
        triples.push_back(scanner.integer());
        triples.push_back(scanner.accept(":") ? scanner.integer() : 1);
        scanner.expect("]");
    });
    return triples;
}

/// `{a=1 b="c"}`, calling `parseField` at each value.
template <typename ParseField>
void parseFields(Scanner& scanner, const ParseField& parseField)
{
    scanner.expect("{");
    while (!scanner.accept("}")) {
        const std::string_view field = scanner.name("a field or '}'");
        scanner.expect("=");
        parseField(field);
        scanner.accept(",");
    }
}

void parseWindow(Scanner& scanner, Instruction& instruction)
{
    parseFields(scanner, [&](std::string_view field) {
        if (const auto* known = std::ranges::find(windowFields, field, &NamedKey::first); known != windowFields.end())
            instruction.numbers[known->second] = parseSizes(scanner);
        else if (field == "pad")
            instruction.numbers[Key::WindowPadding] = parsePadding(scanner);
        else
            scanner.rawValue();
    });
}

void parseMetadata(Scanner& scanner, Instruction& instruction)
{
    parseFields(scanner, [&](std::string_view field) {
        if (field == "op_name")
            instruction.modelOperator = scanner.quoted();
        else if (field == "source_file" && scanner.peek() == '"')
            instruction.source.file = scanner.quoted();
        else if (field == "source_line" && scanner.atInteger())
            instruction.source.line = scanner.integer();
        else if (field == "stack_frame_id" && scanner.atInteger())
            instruction.stackFrame = scanner.integer();
        else
            scanner.rawValue();
    });
}

/// `b01f_01io->b01f`
void parseLabels(Scanner& scanner, Instruction& instruction)
{
    const std::size_t start = scanner.offset();
    const std::string_view text = scanner.rawValue();
    const std::size_t underscore = text.find('_');
    const std::size_t arrow = text.find("->");
    if (scanner.atEnd())
        scanner.failExpecting("the end of the computation");
    if (arrow == std::string_view::npos || underscore > arrow)
        scanner.failAt(start, ErrorKind::Malformed, "dim_labels must have the form b01f_01io->b01f");
    instruction.numbers[Key::InputLabels] = positionsOfLabels(text.substr(0, underscore), "bf");
    instruction.numbers[Key::KernelLabels] =
        positionsOfLabels(text.substr(underscore + 1, arrow - underscore - 1), "oi");
    instruction.numbers[Key::OutputLabels] = positionsOfLabels(text.substr(arrow + 2), "bf");
}

} // namespace

Numbers positionsOfLabels(std::string_view labels, std::string_view letters)
{
    Numbers positions;
    for (const char label : std::string(letters) + "0123456789") {
        const std::size_t position = labels.find(label);
        if (position == std::string_view::npos)
            break;
        positions.push_back(static_cast<std::int64_t>(position));
    }
    return positions;
}

std::optional<double> numberIn(std::string_view word)
{
    if (word == "true" || word == "false")
        return word == "true" ? 1.0 : 0.0;
    double value = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    return error == std::errc() && end == word.data() + word.size() ? std::optional(value) : std::nullopt;
}

std::optional<Key> keyOfAttribute(std::string_view name)
{
    const auto* known = std::ranges::find(listAttributes, name, &NamedKey::first);
    return known == listAttributes.end() ? std::nullopt : std::optional(known->second);
}

bool atType(Scanner scanner)
{
    if (scanner.peek() == '(')
        return true;
    const std::string_view name = scanner.name("an operand");
    return scanner.touches('[') || (name == "b" && scanner.touches('('));
}

Type parseType(Scanner& scanner)
{
    return parseNestedType(scanner, 0);
}

bool splitsOverDevices(std::string_view sharding)
{
    return sharding.find("devices=") != std::string_view::npos;
}

std::optional<double> uniformValueOf(std::string_view literal)
{
    constexpr std::string_view separators = "{}[], \t\r\n";
    std::string_view first;
    for (std::size_t start = literal.find_first_not_of(separators); start != std::string_view::npos;) {
        const bool isComment = literal.substr(start).starts_with("/*");
        const std::size_t end = isComment ? std::min(literal.find("*/", start), literal.size()) + 2
                                          : literal.find_first_of(separators, start);
        if (!isComment) {
            const std::string_view word = literal.substr(start, end - start);
            if (!first.empty() && word != first)
                return std::nullopt;
            first = word;
        }
        start = literal.find_first_not_of(separators, end);
    }
    return numberIn(first);
}

void parseAttributeValue(Scanner& scanner, std::string_view name, Instruction& instruction)
{
    if (const std::optional<Key> key = keyOfAttribute(name))
        instruction.numbers[*key] = parseList(scanner);
    else if (name == "metadata")
        parseMetadata(scanner, instruction);
    else if (name == "window")
        parseWindow(scanner, instruction);
    else if (name == "dim_labels")
        parseLabels(scanner, instruction);
    else if (name == "slice")
        instruction.numbers[Key::Slice] = parseSlice(scanner);
    else if (name == "padding")
        instruction.numbers[Key::Padding] = parsePadding(scanner);
    else if (name == "direction")
        instruction.detail = scanner.name("a direction");
    else if (name == "custom_call_target")
        instruction.detail = scanner.quoted();
    else if (name == "backend_config")
        instruction.backendConfig = scanner.peek() == '"' ? scanner.quoted() : std::string(scanner.rawValue());
    else if (name == "custom_call_has_side_effect")
        instruction.hasSideEffect = scanner.rawValue() == "true";
    else if (name == "epsilon")
        instruction.uniformValue = numberIn(scanner.rawValue());
    else
        scanner.rawValue();
}

void parseSourceTables(Scanner& scanner, StackFrames& frames)
{
    constexpr auto tables =
        std::to_array<std::string_view>({"FileNames", "FunctionNames", "FileLocations", "StackFrames"});
    const auto accepts = [&](std::string_view table) { return scanner.acceptWord(table); };
    for (const auto* table = std::ranges::find_if(tables, accepts); table != tables.end();
         table = std::ranges::find_if(tables, accepts)) {
        while (scanner.atInteger()) {
            const std::int64_t number = scanner.integer();
            if (scanner.peek() == '"') {
                if (std::string name = scanner.quoted(); *table == "FileNames")
                    frames.files[number] = std::move(name);
                continue;
            }
            parseFields(scanner, [&](std::string_view field) {
                if (field == "file_name_id")
                    frames.locations[number].file = scanner.integer();
                else if (field == "line")
                    frames.locations[number].line = scanner.integer();
                else if (field == "file_location_id")
                    frames.locationOfFrame[number] = scanner.integer();
                else
                    scanner.rawValue();
            });
        }
    }
}

} // namespace pga::hlo
