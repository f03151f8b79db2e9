#include "core/readers/torch/syntax.h"

#include "core/base/support/error.h"

#include <fmt/format.h>

#include <charconv>

namespace pga::torch {
namespace {

std::string_view textIn(JsonValue value)
{
    return value.string().value_or(std::string_view());
}

/// The schema writes a choice as an object with one member, such as {"as_int": 3}. Up to PyTorch 2.2 the others are
/// there too, and null.
JsonValue::Member choiceIn(JsonValue value)
{
    for (const JsonValue::Member member : value.members()) {
        if (!member.value.isNull())
            return member;
    }
    return {};
}

/// Up to PyTorch 2.3, some tensors are bare names.
std::string_view tensorNameIn(JsonValue value)
{
    return textIn(value.isObject() ? value["name"] : value);
}

/// Infinities and NaN are written as words, in quotes or bare.
std::optional<double> plainNumberIn(JsonValue value)
{
    if (const std::optional<bool> flag = value.flag())
        return *flag ? 1 : 0;
    if (!value.string())
        return value.number();
    std::string text = value.text();
    std::erase(text, '"');
    double number = 0;
    const bool isNumber = std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc();
    return isNumber ? std::optional(number) : std::nullopt;
}

/// Read as absent, such an argument would take its default in silence.
bool isBrokenNumber(JsonValue choice)
{
    const auto [kind, value] = choiceIn(choice);
    if (kind != "as_ints" && kind != "as_floats" && kind != "as_bools")
        return (kind == "as_int" || kind == "as_float" || kind == "as_bool") && !plainNumberIn(value);
    bool isBroken = !value.isArray();
    for (const JsonValue element : value.elements())
        isBroken = isBroken || !plainNumberIn(element);
    return isBroken;
}

Symbolic symbolicIn(JsonValue choice)
{
    const auto [kind, value] = choiceIn(choice);
    if (kind != "as_expr")
        return {{}, plainNumberIn(value)};
    const JsonValue hint = value["hint"];
    return {textIn(value["expr_str"]), plainNumberIn(hint.isObject() ? choiceIn(hint).value : hint)};
}

std::vector<Symbolic> symbolicsIn(JsonValue list)
{
    std::vector<Symbolic> numbers;
    for (const JsonValue element : list.elements())
        numbers.push_back(symbolicIn(element));
    return numbers;
}

class BodyParser {
public:
    BodyParser(JsonValue graph, int depth)
        : m_graph(graph)
        , m_depth(depth)
    {
        if (depth > maxNesting)
            throw Error(ErrorKind::TooLarge, {}, fmt::format("graphs nest more than {} deep", maxNesting));
        for (const std::string_view key : {"inputs", "outputs", "nodes"}) {
            if (!graph[key].isArray())
                throw Error(ErrorKind::Malformed, "graph_module.graph", fmt::format("a graph has no list '{}'", key));
        }
        for (const std::string_view table : {"sym_int_values", "sym_bool_values", "sym_float_values"}) {
            for (const auto [name, value] : graph[table].members())
                m_scalars[name] = symbolicIn(value);
        }
    }

    Body parse() const
    {
        Body body{tensorsIn(m_graph["inputs"]), tensorsIn(m_graph["outputs"])};
        for (const auto [name, stated] : m_graph["tensor_values"].members()) {
            const JsonValue type = stated["meta"].isObject() ? stated["meta"] : stated; // PyTorch 2.1 wraps it.
            if (!type["dtype"].integer() || !type["sizes"].isArray())
                throw Error(ErrorKind::Malformed, fmt::format("tensor {}", name), "its dtype or its sizes are missing");
            body.types[name] = {*type["dtype"].integer(), symbolicsIn(type["sizes"]), symbolicsIn(type["strides"])};
        }
        for (const JsonValue node : m_graph["nodes"].elements())
            body.operations.push_back(operationIn(node, body.operations.size()));
        return body;
    }

private:
    Operation operationIn(JsonValue node, std::size_t position) const
    {
        Operation operation{.name = textIn(node["name"]),
                            .target = textIn(node["target"]),
                            .moduleStack = textIn(node["metadata"]["nn_module_stack"]),
                            .stackTrace = textIn(node["metadata"]["stack_trace"])};
        if (operation.target.empty() || !node["inputs"].isArray() || !node["outputs"].isArray())
            throw Error(ErrorKind::Malformed, fmt::format("node {}", position),
                        "it lacks its target, its inputs or its outputs");
        for (const JsonValue input : node["inputs"].elements()) {
            if (isBrokenNumber(input["arg"]))
                throw Error(ErrorKind::Malformed, fmt::format("node {}", position),
                            fmt::format("its argument '{}' must hold numbers, and does not", textIn(input["name"])));
            operation.arguments.push_back({textIn(input["name"])});
            add(input["arg"], operation.arguments.back());
        }
        for (const JsonValue output : node["outputs"].elements()) {
            Argument& result = operation.results.emplace_back();
            add(output, result);
            if (operation.name.empty())
                operation.name = result.tensors.empty() ? result.scalarName : result.tensors.front();
        }
        return operation;
    }

    std::vector<std::string_view> tensorsIn(JsonValue list) const
    {
        Argument all;
        for (const JsonValue element : list.elements())
            add(element, all);
        std::erase(all.tensors, "");
        return all.tensors;
    }

    void add(JsonValue choice, Argument& argument) const
    {
        const auto [kind, value] = choiceIn(choice);
        if (kind == "as_graph") {
            argument.body = std::make_shared<const Body>(BodyParser(value["graph"], m_depth + 1).parse());
        } else if (value.isArray()) {
            for (const JsonValue element : value.elements())
                addOne(kind.substr(0, kind.size() - 1), element, argument); // as_ints is a list of as_int.
        } else {
            addOne(kind, value, argument);
        }
    }

    void addOne(std::string_view kind, JsonValue value, Argument& argument) const
    {
        if (kind == "as_tensor") {
            argument.tensors.push_back(tensorNameIn(value));
        } else if (kind == "as_optional_tensor") {
            argument.tensors.push_back(tensorNameIn(value["as_tensor"]));
        } else if (kind == "as_complex") {
            argument.numbers.push_back({{}, plainNumberIn(value["real"])});
            argument.imaginary = plainNumberIn(value["imag"]).value_or(0);
        } else if (kind == "as_string" || kind == "as_operator") {
            argument.text = textIn(value);
        } else if (kind.starts_with("as_sym_") && value["as_name"].string()) {
            argument.scalarName = textIn(value["as_name"]);
            const auto known = m_scalars.find(argument.scalarName);
            argument.numbers.push_back(known == m_scalars.end() ? Symbolic() : known->second);
        } else if (kind.starts_with("as_sym_")) {
            argument.numbers.push_back(symbolicIn(value));
        } else if (const std::optional<double> number = plainNumberIn(value); number && kind != "as_none") {
            argument.numbers.push_back({{}, number});
        }
    }

    JsonValue m_graph;
    int m_depth;
    std::unordered_map<std::string_view, Symbolic> m_scalars;
};

/// The text under whichever key ends in "_name", as "buffer_name" does.
std::string_view modelNameIn(JsonValue spec)
{
    for (const auto [key, value] : spec.members()) {
        if (key.ends_with("_name"))
            return textIn(value);
    }
    return {};
}

/// PyTorch 2.1 has tables where later versions have lists, and keeps constants beside the inputs.
void readFirstSignature(JsonValue module, Program& program)
{
    const JsonValue signature = module["signature"];
    std::unordered_map<std::string_view, std::string_view> inputNamed;
    for (const std::string_view table : {"inputs_to_parameters", "inputs_to_buffers"}) {
        for (const auto [input, name] : signature[table].members()) {
            program.weightNames[input] = textIn(name);
            inputNamed[textIn(name)] = input;
        }
    }
    for (const auto [output, buffer] : signature["buffers_to_mutate"].members())
        program.mutations[output] = inputNamed[textIn(buffer)];
    for (const auto [name, pickled] : module["graph"]["constants"].members()) {
        program.body.inputs.push_back(name);
        program.weightNames[name] = name;
    }
}

void readSignature(JsonValue signature, Program& program)
{
    std::unordered_map<std::string_view, std::string_view> inputNamed;
    for (const JsonValue choice : signature["input_specs"].elements()) {
        const JsonValue spec = choiceIn(choice).value;
        if (const std::string_view name = modelNameIn(spec); !name.empty()) {
            program.weightNames[textIn(spec["arg"]["name"])] = name;
            inputNamed[name] = textIn(spec["arg"]["name"]);
        }
    }
    for (const JsonValue choice : signature["output_specs"].elements()) {
        const auto [kind, spec] = choiceIn(choice);
        if (const std::string_view name = modelNameIn(spec); kind.ends_with("_mutation"))
            program.mutations[textIn(spec["arg"]["name"])] = kind == "user_input_mutation" ? name : inputNamed[name];
    }
}

} // namespace

const TensorType& Body::typeOf(std::string_view tensor) const
{
    const auto found = types.find(tensor);
    if (found == types.end())
        throw Error(ErrorKind::Malformed, fmt::format("tensor {}", tensor), "tensor_values does not state its type");
    return found->second;
}

Program parseProgram(JsonValue root)
{
    constexpr std::int64_t newestSchema = 8;
    if (const std::int64_t major = root["schema_version"]["major"].integer().value_or(0); major > newestSchema) {
        throw Error(
            ErrorKind::Unsupported, "schema_version",
            fmt::format("PyTorch wrote version {} of its format, and only up to {} is known; export as ONNX instead",
                        major, newestSchema));
    }
    Program program{BodyParser(root["graph_module"]["graph"], 0).parse()};
    if (const JsonValue module = root["graph_module"]; module["signature"]["inputs_to_parameters"].exists())
        readFirstSignature(module, program);
    else
        readSignature(module["signature"], program);
    for (const auto [symbol, range] : root["range_constraints"].members()) {
        // Older versions write "no bound" as the largest integer, or nearly.
        if (const std::optional<std::int64_t> bound = range["max_val"].integer(); bound && *bound < Shape::maxElements)
            program.upperBounds[symbol] = *bound;
        // PyTorch writes 2 for any size, since it traces with none below that, and then takes 0 and 1 all the same.
        if (const std::optional<std::int64_t> bound = range["min_val"].integer(); bound > 2)
            program.lowerBounds[symbol] = *bound;
    }
    const JsonValue graph = root["graph_module"]["graph"];
    for (const JsonValue input : graph["inputs"].elements()) {
        if (const std::string_view name = textIn(input["as_sym_int"]["as_name"]); !name.empty())
            program.integerInputs.emplace_back(name, symbolicIn(graph["sym_int_values"][name]));
    }
    return program;
}

} // namespace pga::torch
