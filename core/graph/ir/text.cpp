#include "core/graph/ir/text.h"

#include "core/base/support/enum_names.h"
#include "core/base/support/error.h"
#include "core/graph/ir/fields.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <ranges>
#include <span>

namespace pga {
namespace {

constexpr auto functionNames = enumNames<Function>(
    "abs", "negate", "sign", "not", "floor", "ceil", "round", "is_finite", "bit_count", "reciprocal", "sqrt", "rsqrt",
    "cbrt", "exp", "expm1", "log", "log1p", "sin", "cos", "tan", "atan", "tanh", "erf", "sigmoid", "relu", "gelu",
    "gelu_derivative", "silu", "softplus", "mish", "add", "subtract", "multiply", "divide", "remainder", "power",
    "atan2", "maximum", "minimum", "and", "or", "xor", "shift_left", "shift_right_logical", "shift_right_arithmetic",
    "equal", "not_equal", "less", "less_equal", "greater", "greater_equal", "select", "clamp");
static_assert(functionNames[Function::Clamp] == "clamp");

/// In the order of Primitive. An elementwise node goes by its function instead.
constexpr auto kindNames = enumNames<std::size_t>(
    "parameter", "weights", "splat", "iota", "random", "elementwise", "convert", "broadcast", "reshape", "transpose",
    "slice", "reverse", "pad", "concatenate", "dot", "convolution", "reduce", "reduce_window", "gather", "scatter",
    "dynamic_slice", "dynamic_update_slice", "opaque", "extra_result", "barrier", "strided");
static_assert(kindNames.names.size() == std::variant_size_v<Primitive>);

template <typename Field>
std::string fieldText(Field& field)
{
    std::vector<std::string> items;
    if constexpr (std::is_same_v<Field, Function>) {
        return std::string(functionNames[field]);
    } else if constexpr (std::is_same_v<Field, std::optional<Function>>) {
        return field ? fieldText(*field) : "";
    } else if constexpr (std::is_arithmetic_v<Field> || std::is_same_v<Field, std::string>) {
        return fmt::format("{}", field);
    } else if constexpr (std::ranges::range<Field>) {
        std::ranges::transform(field, std::back_inserter(items), [](auto& item) { return fieldText(item); });
        return fmt::to_string(fmt::join(items, ","));
    } else {
        std::ranges::transform(numbersIn(field), std::back_inserter(items),
                               [](auto* item) { return fieldText(*item); });
        return fmt::to_string(fmt::join(items, ":"));
    }
}

/// Without the empty ones.
std::vector<std::string_view> wordsIn(std::string_view text, char separator)
{
    std::vector<std::string_view> words;
    for (const auto word : std::views::split(text, separator)) {
        if (!word.empty())
            words.emplace_back(word.begin(), word.end());
    }
    return words;
}

void expectInText(bool holds, std::string_view word, std::string_view wanted)
{
    if (!holds)
        throw Error(ErrorKind::Malformed, {}, fmt::format("'{}' is not {}", word, wanted));
}

template <typename Field>
void parseField(std::string_view text, Field& field)
{
    if constexpr (std::is_same_v<Field, Function> || std::is_same_v<Field, std::optional<Function>>) {
        expectInText(functionNames.find(text).has_value(), text, "a function");
        const Function function = *functionNames.find(text);
        field = function;
    } else if constexpr (std::is_same_v<Field, bool>) {
        field = text == "true";
    } else if constexpr (std::is_same_v<Field, std::string>) {
        field = text;
    } else if constexpr (std::is_arithmetic_v<Field>) {
        expectInText(std::from_chars(text.begin(), text.end(), field).ptr == text.end(), text, "a number");
    } else if constexpr (std::ranges::range<Field>) {
        for (const std::string_view item : wordsIn(text, ','))
            parseField(item, field.emplace_back());
    } else {
        const auto numbers = numbersIn(field);
        const std::vector<std::string_view> items = wordsIn(text, ':');
        expectInText(items.size() == numbers.size(), text, fmt::format("{} numbers", numbers.size()));
        for (std::size_t index = 0; index < items.size(); ++index)
            parseField(items[index], *numbers[index]);
    }
}

template <std::size_t Index = 0>
Primitive primitiveOfKind(std::size_t kind)
{
    if constexpr (Index + 1 < std::variant_size_v<Primitive>) {
        if (kind != Index)
            return primitiveOfKind<Index + 1>(kind);
    }
    return Primitive(std::in_place_index<Index>);
}

/// " key=value" for each field that does not have its default.
std::string fieldsText(Primitive primitive)
{
    std::map<std::string_view, std::string> defaults;
    Primitive plain = primitiveOfKind(primitive.index());
    forEachField(plain, [&](std::string_view key, auto& field) { defaults[key] = fieldText(field); });
    std::string text;
    forEachField(primitive, [&](std::string_view key, auto& field) {
        if (const std::string value = fieldText(field); value != defaults[key])
            text += fmt::format(" {}={}", key, value);
    });
    return text;
}

std::string wordFor(const Graph& graph, const Node& node)
{
    std::string name = graph.sources[node.source].name;
    if (const auto* parameter = node.as<op::Parameter>())
        name = parameter->name;
    else if (const auto* weights = node.as<op::Weights>())
        name = weights->name;
    std::ranges::replace_if(name, [](char c) { return (c >= 0 && c <= ' ') || c == '='; }, '_');
    return name.empty() ? "_" : name;
}

class GraphTextParser {
public:
    Graph parse(std::string_view text) &&
    {
        for (const std::string_view line : wordsIn(text, '\n')) {
            try {
                parseLine(wordsIn(line, ' '));
            } catch (const Error& error) {
                throw Error(error.kind(), placeInText(text, static_cast<std::size_t>(line.data() - text.data())),
                            error.cause());
            }
        }
        return std::move(m_graph);
    }

private:
    void parseLine(const std::vector<std::string_view>& words)
    {
        if (words.empty())
            return;
        if (words.size() == 2 && words[0] == "output") {
            m_graph.outputs.push_back({fmt::format("output{}", m_graph.outputs.size()), nodeNamed(words[1])});
            return;
        }
        expectInText(words.size() >= 5 && words[1] == "=" && words.end()[-2] == "->", words[0],
                     "followed by = KIND ... -> SHAPE");
        const std::string name(words[0]);
        Node node{primitiveNamed(words[2], name), shapeIn(words.back())};
        node.source = m_graph.sources.add({name, std::string(words[2])});
        for (const std::string_view word : std::span(words).subspan(3, words.size() - 5)) {
            if (const std::size_t equals = word.find('='); equals != std::string_view::npos)
                setField(node, word.substr(0, equals), word.substr(equals + 1));
            else
                node.operands.push_back(nodeNamed(word));
        }
        m_nodes[words[0]] = m_graph.nodes.add(std::move(node));
    }

    void setField(Node& node, std::string_view wanted, std::string_view value)
    {
        bool isKnown = false;
        const auto set = [&](std::string_view key, auto& field) {
            if (key == wanted) {
                parseField(value, field);
                isKnown = true;
            }
        };
        set("repeats", m_graph.sources[node.source].repeats);
        forEachField(node.primitive, set);
        expectInText(isKnown, wanted, "a field of this kind of node");
    }

    NodeId nodeNamed(std::string_view name) const
    {
        expectInText(m_nodes.contains(name), name, "an earlier node");
        return m_nodes.at(name);
    }

    static Primitive primitiveNamed(std::string_view kind, const std::string& name)
    {
        if (const std::optional<Function> function = functionNames.find(kind))
            return op::Elementwise{*function};
        if (kind == "parameter")
            return op::Parameter{name};
        if (kind == "weights")
            return op::Weights{name};
        expectInText(kindNames.find(kind).has_value(), kind, "a kind of node");
        return primitiveOfKind(*kindNames.find(kind));
    }

    static Shape shapeIn(std::string_view word)
    {
        const std::size_t bracket = word.find('[');
        const std::optional<DType> dtype = dtypeNamed(word.substr(0, bracket));
        expectInText(dtype && word.ends_with(']'), word, "a shape");
        Shape shape{*dtype};
        parseField(word.substr(bracket + 1, word.size() - bracket - 2), shape.dims);
        return shape;
    }

    Graph m_graph;
    std::map<std::string_view, NodeId> m_nodes;
};

} // namespace

std::string graphText(const Graph& graph)
{
    std::string text;
    IdVector<NodeId, std::string> names;
    std::map<std::string, std::size_t> uses;
    for (const Node& node : graph.nodes) {
        const std::string word = wordFor(graph, node);
        const std::size_t earlier = uses[word]++;
        const NodeId id = names.add(earlier == 0 ? word : fmt::format("{}'{}", word, earlier));
        const auto* elementwise = node.as<op::Elementwise>();
        text += fmt::format("{} = {}", names[id],
                            elementwise ? functionNames[elementwise->function] : kindNames[node.primitive.index()]);
        for (const NodeId operand : node.operands)
            text += " " + names[operand];
        text += fieldsText(node.primitive);
        if (const std::int64_t repeats = graph.sources[node.source].repeats; repeats != 1)
            text += fmt::format(" repeats={}", repeats);
        text += fmt::format(" -> {}\n", toString(node.shape));
    }
    for (const GraphOutput& output : graph.outputs)
        text += fmt::format("output {}\n", names[output.node]);
    return text;
}

Graph parseGraphText(std::string_view text)
{
    return GraphTextParser().parse(text);
}

} // namespace pga
