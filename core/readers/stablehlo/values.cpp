#include "core/readers/stablehlo/values.h"

#include "core/graph/ir/shape.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace pga::stablehlo {
namespace {

void checkDepth(Scanner& scanner, int depth)
{
    if (depth > hlo::maxNesting)
        scanner.failAt(scanner.offset(), ErrorKind::TooLarge,
                       fmt::format("this nests more than {} deep", hlo::maxNesting));
}

/// MLIR's "ui8" and "f8E4M3FN" are HLO's "u8" and "f8e4m3fn".
const hlo::ElementType* elementTypeFor(std::string_view spelling)
{
    std::string name(spelling);
    std::ranges::transform(name, name.begin(),
                           [](char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; });
    for (const auto& [own, inHlo] : {std::pair("i1", "pred"), std::pair("index", "s64"), std::pair("tf32", "f32")}) {
        if (name == own)
            return hlo::elementTypeNamed(inHlo);
    }
    if (name.starts_with("ui") || name.starts_with("si"))
        name.erase(1, 1);
    else if (name.starts_with('i'))
        name.front() = 's';
    return hlo::elementTypeNamed(name);
}

/// From "<i8:f32, 0.5:3>" or "<i8:f32:0, {0.5:3, 0.25}>".
Quantization quantizationIn(std::string_view text)
{
    Quantization quantization;
    text.remove_prefix(std::min(text.find_first_not_of(", {", text.find(',')), text.size()));
    const char* end = text.data() + text.size();
    const char* next = std::from_chars(text.data(), text.data() + text.size(), quantization.scale).ptr;
    if (next != end && *next == ':')
        std::from_chars(next + 1, end, quantization.zeroPoint);
    return quantization;
}

void parseElementType(Scanner& scanner, ValueType& result)
{
    const std::size_t start = scanner.offset();
    scanner.accept("!");
    std::string_view name = scanner.name("an element type");
    if (name == "complex") {
        result.type.element = hlo::elementTypeNamed(scanner.angled() == "<f64>" ? "c128" : "c64");
        return;
    }
    if (name == "quant.uniform") {
        const std::string_view parameters = scanner.angled();
        result.quantization = quantizationIn(parameters);
        name = parameters.substr(1, parameters.find_first_of(":<", 1) - 1);
    }
    result.type.element = elementTypeFor(name);
    if (result.type.element == nullptr)
        scanner.failAt(start, ErrorKind::Invalid, fmt::format("'{}' is not an element type", name));
}

/// `#stablehlo.bounds<16, ?>`, or an encoding that says nothing about sizes.
void parseEncoding(Scanner& scanner, Type& type)
{
    scanner.accept("#");
    const std::string_view kind = scanner.word("an encoding");
    std::string_view text = scanner.touches('<') ? scanner.angled() : std::string_view();
    if (!kind.ends_with(".bounds") && !kind.ends_with(".type_extensions"))
        return;
    for (std::int64_t& size : type.dims) {
        text.remove_prefix(std::min(text.find_first_of("?0123456789"), text.size()));
        if (size == hlo::unstatedSize
            && std::from_chars(text.data(), text.data() + text.size(), size).ec == std::errc())
            type.isBounded = true;
        text.remove_prefix(std::min(text.find(','), text.size()));
    }
}

ValueType parseTensorType(Scanner& scanner)
{
    ValueType result;
    scanner.expect("<");
    if (scanner.accept("*")) {
        result.type.isStated = false;
        scanner.expect("x");
    }
    while (scanner.atInteger() || scanner.peek() == '?') {
        const std::size_t start = scanner.offset();
        const bool isStated = !scanner.accept("?");
        result.type.dims.push_back(isStated ? scanner.integer() : hlo::unstatedSize);
        if (isStated && result.type.dims.back() < 0)
            scanner.failAt(start, ErrorKind::Invalid, "a dimension has a negative size");
        if (result.type.dims.size() > Shape::maxRank)
            scanner.failAt(start, ErrorKind::Unsupported,
                           fmt::format("the rank is above the limit of {}", Shape::maxRank));
        scanner.expect("x");
    }
    std::optional<Scanner> element = scanner.takeAlias();
    parseElementType(element ? *element : scanner, result);
    if (scanner.accept(",")) {
        std::optional<Scanner> encoding = scanner.takeAlias();
        parseEncoding(encoding ? *encoding : scanner, result.type);
    }
    scanner.expect(">");
    return result;
}

ValueType parseNestedType(Scanner& scanner, int depth)
{
    checkDepth(scanner, depth);
    if (std::optional<Scanner> definition = scanner.takeAlias())
        return parseNestedType(*definition, depth + 1);
    if (scanner.acceptWord("tensor") || scanner.acceptWord("memref"))
        return parseTensorType(scanner);
    ValueType result;
    const bool isFuture = scanner.accept("!stablehlo.future");
    if (isFuture || scanner.acceptWord("tuple")) {
        std::vector<ValueType> members;
        scanner.expect("<");
        scanner.itemsUntil(">", [&] { members.push_back(parseNestedType(scanner, depth + 1)); });
        if (isFuture && members.size() == 1) // Work is done where it starts.
            return members.front();
        std::ranges::transform(members, std::back_inserter(result.type.members), &ValueType::type);
    } else if (!scanner.accept("!stablehlo.token") && !scanner.accept("!mhlo.token")) {
        parseElementType(scanner, result);
    }
    return result;
}

/// Passes over one value: `3`, `"a"`, `@f`, `[0] x [1]`, `dense<1.0>`, `#a.b<c = 1>`, `(i32) -> i32` and the like.
void skipValue(Scanner& scanner)
{
    const char first = scanner.peek();
    if (first == '[' || first == '(' || first == '{') {
        scanner.bracketed();
        while (first == '[' && (scanner.accept("x") || scanner.accept("->")))
            scanner.bracketed();
        if (first == '(' && scanner.accept("->"))
            parseValueTypes(scanner);
        return;
    }
    if (first == '@' || first == '#' || first == '!')
        scanner.accept({&first, 1});
    if (scanner.peek() == '"')
        scanner.rawQuoted();
    else if (first != '<')
        scanner.word("a value");
    if (first == '<' || scanner.touches('<'))
        scanner.angled();
}

/// Whether the value is a list of `name = value` in angle brackets, as `#stablehlo.gather<index_vector_dim = 2>` is.
bool hasMembers(Scanner scanner)
{
    if (!scanner.accept("#") || !scanner.atName())
        return false;
    const std::string_view kind = scanner.name({});
    return (kind.ends_with(".dot") || kind.ends_with(".ragged_dot") || kind.ends_with(".gather")
            || kind.ends_with(".scatter"))
        && scanner.touches('<');
}

void parseNestedDictionary(Scanner& scanner, std::string_view closer, Attributes& attributes, int depth);
void parseTypedAttribute(Scanner& scanner, std::string_view name, Attributes& attributes, int depth);

void parseNestedAttribute(Scanner& scanner, std::string_view name, Attributes& attributes, int depth)
{
    checkDepth(scanner, depth);
    if (std::optional<Scanner> definition = scanner.takeAlias()) {
        parseTypedAttribute(*definition, name, attributes, depth + 1);
    } else if (name == "window" && scanner.accept("{")) {
        parseNestedDictionary(scanner, "}", attributes, depth + 1);
    } else if (hasMembers(scanner)) {
        scanner.expect("#");
        scanner.name({});
        scanner.expect("<");
        parseNestedDictionary(scanner, ">", attributes, depth + 1);
    } else {
        const std::size_t start = scanner.offset();
        skipValue(scanner);
        attributes.list.push_back({name, scanner.textFrom(start)});
    }
}

/// A value, and any type after it.
void parseTypedAttribute(Scanner& scanner, std::string_view name, Attributes& attributes, int depth)
{
    parseNestedAttribute(scanner, name, attributes, depth);
    if (!scanner.accept(":"))
        return;
    std::optional<Scanner> definition = scanner.takeAlias();
    Scanner& atType = definition ? *definition : scanner;
    const std::size_t start = atType.offset();
    skipValue(atType);
    if (const std::string_view type = atType.textFrom(start); !attributes.list.empty() && type.starts_with("tensor<"))
        attributes.list.back().count = productOf(numbersOf({{}, type.substr(0, type.rfind('x') + 1)}));
}

/// A comma may follow the last member.
void parseNestedDictionary(Scanner& scanner, std::string_view closer, Attributes& attributes, int depth)
{
    while (!scanner.accept(closer)) {
        const std::string_view name = scanner.peek() == '"' ? scanner.rawQuoted() : scanner.name("an attribute");
        if (scanner.accept("="))
            parseTypedAttribute(scanner, name, attributes, depth);
        else
            attributes.list.push_back({name, "true"});
        if (!scanner.accept(",")) {
            scanner.expect(closer);
            return;
        }
    }
}

/// `"name"(inner)`, `"file":line:column`, `#alias`, `callsite(callee at caller)`, `fused[a, b]` or `unknown`.
/// Only the first of several is followed, so this is a loop.
Location firstLocationIn(Scanner scanner)
{
    Location location;
    while (true) {
        if (scanner.accept("#")) {
            location.alias = scanner.word("the name of a location");
            return location;
        }
        if (scanner.acceptWord("callsite")) {
            location.aliasIsFrame = true;
        } else if (scanner.acceptWord("fused")) {
            if (scanner.touches('<'))
                scanner.angled();
        } else if (scanner.peek() == '"') {
            std::string text = scanner.quoted(Scanner::Escapes::Hexadecimal);
            if (scanner.accept(":")) {
                location.source = {std::move(text), scanner.integer()};
                return location;
            }
            // JAX wraps the name in the operator's type, which ends in a colon.
            if (location.name.empty() && !location.aliasIsFrame && !text.ends_with(':'))
                location.name = std::move(text);
        }
        if (!scanner.accept("(") && !scanner.accept("["))
            return location;
    }
}

} // namespace

ValueType parseValueType(Scanner& scanner)
{
    return parseNestedType(scanner, 0);
}

std::vector<ValueType> parseValueTypes(Scanner& scanner)
{
    if (!scanner.accept("("))
        return {parseValueType(scanner)};
    std::vector<ValueType> types;
    scanner.itemsUntil(")", [&] {
        types.push_back(parseValueType(scanner));
        if (scanner.peek() == '{')
            scanner.bracketed();
    });
    return types;
}

void parseAttribute(Scanner& scanner, std::string_view name, Attributes& attributes)
{
    parseNestedAttribute(scanner, name, attributes, 0);
}

void parseDictionary(Scanner& scanner, Attributes& attributes)
{
    scanner.expect("{");
    parseNestedDictionary(scanner, "}", attributes, 0);
}

std::string_view skipDefinition(Scanner& scanner)
{
    if (std::optional<Scanner> other = scanner.takeAlias())
        return skipDefinition(*other);
    const std::size_t start = scanner.offset();
    skipValue(scanner);
    if (Scanner(scanner).accept(":")) {
        scanner.expect(":");
        skipValue(scanner);
    }
    return scanner.textFrom(start);
}

Location parseLocation(Scanner& scanner)
{
    if (!scanner.acceptWord("loc"))
        return {};
    const Scanner inside = scanner;
    scanner.bracketed();
    return firstLocationIn(inside);
}

} // namespace pga::stablehlo
