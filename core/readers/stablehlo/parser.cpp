// In the pretty form each operator has a syntax of its own, but nearly all are a loose list of operands, words and
// `name = value` up to the colon before the types:
//
//     %2 = stablehlo.compare GE, %0, %1, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
//
// So one loop reads them all, and the generic form too. Only what has a region after its types needs more.

#include "core/readers/stablehlo/parser.h"

#include "core/base/support/stop.h"
#include "core/readers/hlo/text_values.h"
#include "core/readers/stablehlo/values.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace pga::stablehlo {
namespace {

constexpr auto knownDialects =
    std::to_array<std::string_view>({"stablehlo", "chlo", "func", "mhlo", "sdy", "builtin", "check"});

/// Shardy names the axes of the mesh that an array is split along: `[{}, {"tp"}]`.
bool splitsAnArray(const Attributes& attributes)
{
    const std::string_view shardy = attributes.word({"sdy.sharding", "sharding"});
    return hlo::splitsOverDevices(attributes.word({"mhlo.sharding"}))
        || shardy.substr(0, shardy.find(']')).find("{\"") != std::string_view::npos;
}

/// Whether the parenthesis that comes next opens `(%name` and then `separator`.
bool atArguments(Scanner scanner, std::string_view separator)
{
    return scanner.accept("(") && scanner.peek() == '%' && !scanner.name("a value").empty()
        && scanner.accept(separator);
}

/// Whether the brace that comes next opens a region, and not a dictionary.
bool atBlock(Scanner scanner)
{
    return scanner.accept("{") && (scanner.peek() == '^' || scanner.peek() == '%');
}

bool atAssignment(Scanner scanner)
{
    return scanner.atName() && scanner.peek() != '%' && !scanner.name("a name").empty() && scanner.accept("=");
}

std::size_t countOfResults(const Operation& operation)
{
    std::size_t count = 0;
    for (const ValueName& result : operation.results)
        count += result.number;
    return count;
}

class Parser {
public:
    Parser(std::string_view text, std::stop_token stop)
        : m_scanner(text, m_aliases)
        , m_stop(std::move(stop))
    {
    }

    Module parse() &&
    {
        while (!m_scanner.atEnd()) {
            if (m_scanner.accept("{-#"))
                break; // The data of constants, which is the last thing in a file.
            if (m_scanner.peek() == '#' || m_scanner.peek() == '!')
                parseAlias();
            else
                keep(parseOperation());
        }
        return std::move(m_module);
    }

private:
    void parseAlias()
    {
        const std::size_t start = m_scanner.offset();
        const char mark = m_scanner.peek();
        m_scanner.expect({&mark, 1});
        const std::string_view name = m_scanner.word("the name of an alias");
        const std::string_view marked = m_scanner.textFrom(start);
        m_scanner.expect("=");
        if (Scanner(m_scanner).acceptWord("loc")) {
            m_module.aliases[name] = parseLocation(m_scanner);
            return;
        }
        const std::string_view definition = skipDefinition(m_scanner);
        if (!m_aliases.definitions.emplace(marked, definition).second)
            m_scanner.failAt(start, ErrorKind::Invalid, fmt::format("{} is defined twice", marked));
    }

    void keep(Operation operation)
    {
        if (operation.name == "func") {
            m_module.functions.push_back(std::move(operation));
        } else if (operation.name == "module") {
            if (!m_module.functions.empty())
                throw Error(ErrorKind::Unsupported, operation.place(),
                            "a second module starts here; give each its own file");
            m_module.name = operation.attributes.word({"sym_name"});
            m_module.hasShardings = m_module.hasShardings && operation.attributes.word({"mhlo.num_partitions"}) != "1";
            for (Region& region : operation.regions) {
                for (Operation& inner : region.operations)
                    keep(std::move(inner));
            }
        } else if (operation.dialect != "sdy") {
            throw Error(ErrorKind::Malformed, operation.place(), "it stands outside any function");
        }
    }

    Operation parseOperation()
    {
        throwIfStopped(m_stop);
        if (++m_operationCount > hlo::maxInstructions)
            m_scanner.failAt(m_scanner.offset(), ErrorKind::TooLarge,
                             fmt::format("the module has more than {} instructions", hlo::maxInstructions));
        Operation operation{.dialect = "func", .name = {}, .line = m_scanner.line()};
        if (m_scanner.peek() == '%') {
            m_scanner.itemsUntil("=", [&] {
                const std::string_view name = m_scanner.name("a result");
                operation.results.push_back({name, m_scanner.accept(":") ? parseCount() : 1});
            });
        }
        const bool isGeneric = m_scanner.peek() == '"';
        parseName(operation);
        if (isGeneric)
            parseGeneric(operation);
        else if (operation.name == "module" || operation.name == "func")
            parseDefinition(operation);
        else
            parsePretty(operation);
        if (const std::size_t count = countOfResults(operation); operation.resultTypes.size() < count)
            throw Error(ErrorKind::Invalid, operation.place(),
                        fmt::format("more results than types: {} against {}", count, operation.resultTypes.size()));
        operation.location = parseLocation(m_scanner);
        m_module.hasShardings = m_module.hasShardings || splitsAnArray(operation.attributes);
        return operation;
    }

    std::size_t parseCount()
    {
        const std::size_t start = m_scanner.offset();
        const std::int64_t count = m_scanner.integer();
        if (count < 0 || std::cmp_greater(count, hlo::maxInstructions))
            m_scanner.failAt(start, ErrorKind::Invalid, fmt::format("no operator has {} results", count));
        return static_cast<std::size_t>(count);
    }

    void parseName(Operation& operation)
    {
        const std::size_t start = m_scanner.offset();
        const std::string_view whole =
            m_scanner.peek() == '"' ? m_scanner.rawQuoted() : m_scanner.name("an operator or '}'");
        const std::size_t dot = whole.find('.');
        operation.name = whole.substr(dot + 1);
        if (dot != std::string_view::npos)
            operation.dialect = whole.substr(0, dot);
        else if (whole != "module" && whole != "return" && whole != "call" && whole != "func")
            m_scanner.failAt(start, ErrorKind::Malformed, fmt::format("expected an operator, found '{}'", whole));
        if (std::ranges::count(knownDialects, operation.dialect) == 0 && whole != "arith.constant") {
            m_scanner.failAt(
                start, ErrorKind::Unsupported,
                fmt::format("{} is of MLIR's {} dialect, and only StableHLO opens; convert the module first", whole,
                            operation.dialect));
        }
    }

    ValueName parseOperand()
    {
        if (m_scanner.peek() != '%')
            m_scanner.failExpecting("an operand");
        const std::string_view name = m_scanner.name("an operand");
        return {name, m_scanner.touches('#') && m_scanner.accept("#") ? parseCount() : 0};
    }

    /// `(%a, %b) <{properties}> ({regions}) {attributes} : (types) -> types`
    void parseGeneric(Operation& operation)
    {
        m_scanner.expect("(");
        m_scanner.itemsUntil(")", [&] { operation.operands.push_back(parseOperand()); });
        if (m_scanner.accept("<")) {
            parseDictionary(m_scanner, operation.attributes);
            m_scanner.expect(">");
        }
        if (m_scanner.accept("("))
            m_scanner.itemsUntil(")", [&] { operation.regions.push_back(parseRegion({})); });
        if (m_scanner.peek() == '{')
            parseDictionary(m_scanner, operation.attributes);
        m_scanner.expect(":");
        parseSignature(operation);
        if (const Attribute* ofArguments = operation.attributes.find({"arg_attrs"});
            ofArguments != nullptr && !operation.regions.empty())
            shareOut(*ofArguments, operation.regions.front().arguments);
    }

    /// The generic form lists the attributes of a function's arguments apart from them.
    void shareOut(const Attribute& list, std::vector<Argument>& arguments)
    {
        Scanner scanner = m_scanner.at(list.text);
        scanner.expect("[");
        for (Argument& argument : arguments) {
            parseDictionary(scanner, argument.attributes);
            m_module.hasShardings = m_module.hasShardings || splitsAnArray(argument.attributes);
            scanner.accept(",");
        }
    }

    /// `module @name attributes {...} {...}` and `func.func public @name(arguments) -> types attributes {...} {...}`
    void parseDefinition(Operation& operation)
    {
        if (m_scanner.atName() && !Scanner(m_scanner).acceptWord("attributes"))
            parseAttribute(m_scanner, "sym_visibility", operation.attributes);
        if (m_scanner.peek() == '@')
            parseAttribute(m_scanner, "sym_name", operation.attributes);
        std::vector<Argument> arguments;
        if (atArguments(m_scanner, ":"))
            arguments = parseArguments();
        else if (m_scanner.peek() == '(')
            parseValueTypes(m_scanner);
        if (m_scanner.accept("->"))
            parseValueTypes(m_scanner);
        if (m_scanner.acceptWord("attributes"))
            parseDictionary(m_scanner, operation.attributes);
        // Only a private function may be declared and not defined.
        const bool needsBody =
            !arguments.empty() || (m_scanner.atEnd() && operation.attributes.word({"sym_visibility"}) != "private");
        if (m_scanner.peek() == '{' || needsBody)
            operation.regions.push_back(parseRegion(std::move(arguments)));
    }

    void parsePretty(Operation& operation)
    {
        if (operation.dialect == "sdy" && operation.name == "mesh") {
            for (const std::string_view separator : {"", "="}) {
                m_scanner.expect(separator);
                parseAttribute(m_scanner, {}, operation.attributes);
            }
            if (m_scanner.peek() == '{')
                m_scanner.bracketed();
            return;
        }
        if ((operation.name == "return" && m_scanner.peek() != '%')
            || (operation.name == "optimization_barrier" && m_scanner.accept("()")))
            return;
        std::vector<Argument> carried;
        while (!m_scanner.accept(":"))
            parseItem(operation, carried);
        parseSignature(operation);
        if (operation.name == "while")
            parseLoopRegions(operation, std::move(carried));
        else if (operation.name == "reduce" && m_scanner.acceptWord("reducer"))
            parseReducer(operation);
        else if (operation.dialect == "check" && m_scanner.peek() == '{')
            parseDictionary(m_scanner, operation.attributes);
    }

    void parseItem(Operation& operation, std::vector<Argument>& carried)
    {
        const char next = m_scanner.peek();
        if (next == '%') {
            operation.operands.push_back(parseOperand());
        } else if (operation.name == "while" && atArguments(m_scanner, "=")) {
            m_scanner.expect("(");
            m_scanner.itemsUntil(")", [&] {
                carried.push_back({m_scanner.name("a value")});
                m_scanner.expect("=");
                operation.operands.push_back(parseOperand());
            });
        } else if (atArguments(m_scanner, ":")
                   || (operation.name.ends_with("_computation") && Scanner(m_scanner).accept("() {"))) {
            std::vector<Argument> arguments = parseArguments();
            operation.regions.push_back(parseRegion(std::move(arguments)));
        } else if (atBlock(m_scanner)) {
            operation.regions.push_back(parseRegion({}));
        } else if (next == '{') {
            parseDictionary(m_scanner, operation.attributes);
        } else if (next == ',' || next == '(' || next == ')') {
            m_scanner.expect({&next, 1});
        } else if (atAssignment(m_scanner)) {
            const std::string_view name = m_scanner.name({});
            m_scanner.expect("=");
            parseAttribute(m_scanner, name, operation.attributes);
        } else if (m_scanner.acceptWord("applies")) {
            parseAttribute(m_scanner, "applies", operation.attributes);
        } else if (!m_scanner.accept("init:")) {
            parseAttribute(m_scanner, operation.name == "sharding_constraint" ? "sharding" : "", operation.attributes);
        }
    }

    /// The results' types follow an arrow, or else are the last of a list: `tensor<i1>, tensor<f32>` for a select.
    void parseSignature(Operation& operation)
    {
        std::vector<ValueType>& types = operation.resultTypes;
        types = parseValueTypes(m_scanner);
        while (m_scanner.accept(","))
            types.push_back(parseValueType(m_scanner));
        if (m_scanner.accept("->") || m_scanner.acceptWord("to"))
            types = parseValueTypes(m_scanner);
        const std::size_t kept = std::min(countOfResults(operation), types.size());
        types.erase(types.begin(), types.end() - static_cast<std::ptrdiff_t>(kept));
    }

    void parseLoopRegions(Operation& operation, std::vector<Argument> carried)
    {
        for (std::size_t index = 0; index < std::min(carried.size(), operation.resultTypes.size()); ++index)
            carried[index].type = operation.resultTypes[index];
        if (m_scanner.acceptWord("attributes"))
            parseDictionary(m_scanner, operation.attributes);
        for (const std::string_view keyword : {"cond", "do"}) {
            m_scanner.expect(keyword);
            operation.regions.push_back(parseRegion(carried));
        }
    }

    /// Its arguments come in pairs, one for each input, and the generic form has all the first ones first.
    void parseReducer(Operation& operation)
    {
        std::vector<Argument> paired;
        while (m_scanner.peek() == '(')
            std::ranges::move(parseArguments(), std::back_inserter(paired));
        operation.regions.push_back(parseRegion(unpaired(paired)));
        operation.operands = unpaired(operation.operands);
    }

    template <typename Item>
    static std::vector<Item> unpaired(const std::vector<Item>& pairs)
    {
        std::vector<Item> items;
        for (std::size_t side = 0; side < 2; ++side) {
            for (std::size_t index = side; index < pairs.size(); index += 2)
                items.push_back(pairs[index]);
        }
        return items;
    }

    std::vector<Argument> parseArguments()
    {
        std::vector<Argument> arguments;
        m_scanner.expect("(");
        m_scanner.itemsUntil(")", [&] {
            Argument argument{m_scanner.name("an argument")};
            m_scanner.expect(":");
            argument.type = parseValueType(m_scanner);
            if (m_scanner.peek() == '{')
                parseDictionary(m_scanner, argument.attributes);
            argument.location = parseLocation(m_scanner);
            m_module.hasShardings = m_module.hasShardings || splitsAnArray(argument.attributes);
            arguments.push_back(std::move(argument));
        });
        return arguments;
    }

    Region parseRegion(std::vector<Argument> arguments)
    {
        if (++m_depth > hlo::maxNesting)
            m_scanner.failAt(m_scanner.offset(), ErrorKind::TooLarge,
                             fmt::format("regions nest more than {} deep", hlo::maxNesting));
        Region region{std::move(arguments), {}};
        m_scanner.expect("{");
        if (m_scanner.accept("^")) {
            m_scanner.word("the name of a block");
            if (m_scanner.peek() == '(')
                region.arguments = parseArguments();
            m_scanner.expect(":");
        }
        while (!m_scanner.accept("}"))
            region.operations.push_back(parseOperation());
        --m_depth;
        return region;
    }

    Aliases m_aliases;
    Scanner m_scanner;
    std::stop_token m_stop;
    Module m_module;
    std::size_t m_operationCount = 0;
    int m_depth = 0;
};

} // namespace

bool looksLikeText(std::string_view start)
{
    try {
        hlo::Scanner scanner(start);
        if (scanner.accept("!"))
            return scanner.atName() && !scanner.name({}).empty() && scanner.accept("=");
        // A comment in Python may open as the alias of an attribute does.
        if (scanner.accept("#"))
            return scanner.atName() && !scanner.name({}).empty() && scanner.accept("=")
                && (scanner.accept("loc(") || scanner.accept("affine_") || scanner.accept("#")
                    || start.find("func.func") != std::string_view::npos);
        if (scanner.acceptWord("module"))
            return scanner.peek() == '@' || scanner.peek() == '{' || scanner.acceptWord("attributes");
        scanner.accept("\"");
        return scanner.acceptWord("func.func") || scanner.acceptWord("builtin.module")
            || scanner.acceptWord("sdy.mesh");
    } catch (const Error&) {
        return false;
    }
}

Module parseText(std::string_view text, const std::stop_token& stop)
{
    return Parser(text, stop).parse();
}

} // namespace pga::stablehlo
