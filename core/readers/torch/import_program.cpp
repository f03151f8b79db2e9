#include "core/readers/torch/import_program.h"

#include "core/graph/ir/arithmetic.h"
#include "core/readers/import/traceback.h"
#include "core/readers/torch/complex.h"
#include "core/readers/torch/control_flow.h"
#include "core/readers/torch/targets.h"

#include <fmt/format.h>

namespace pga::torch {
namespace {

/// One run of a graph.
struct Scope {
    const Body& body;
    std::unordered_map<std::string_view, TensorId> tensors{};
    std::unordered_map<std::string_view, NodeId> scalars{}; ///< The tensors that item() has read numbers from.
};

/// "L__self__,,Net;L__self__block.mlp,block.mlp,Linear" gives "block/mlp". PyTorch 2.1 ends it in
/// "L__self___mlp:(L['self'].block.mlp,Linear)".
std::string innermostModuleOf(std::string_view stack)
{
    constexpr std::string_view afterRoot = "'].";
    stack.remove_prefix(stack.rfind(';') + 1);
    const std::size_t root = stack.find(afterRoot);
    stack.remove_prefix(root != std::string_view::npos ? root + afterRoot.size() : stack.find(',') + 1);
    std::string scope(stack.substr(0, stack.rfind(',')));
    std::ranges::replace(scope, '.', '/');
    return scope == "_empty_nn_module_stack_from_metadata_hook" ? std::string() : scope;
}

/// A None among them is empty.
std::vector<std::string_view> resultNamesOf(const Operation& operation)
{
    std::vector<std::string_view> names;
    for (const Argument& result : operation.results) {
        names.insert(names.end(), result.tensors.begin(), result.tensors.end());
        if (result.tensors.empty())
            names.emplace_back();
    }
    return names;
}

class Flattener {
public:
    Flattener(const Program& program, const ImportOptions& options, const std::stop_token& stop)
        : m_program(program)
        , m_graph(options, stop)
        , m_symbols(program, options.dimensions, m_graph)
        , m_storages(m_graph)
    {
    }

    ImportedGraph flatten() &&
    {
        const Body& body = m_program.body;
        Scope scope{body};
        Tensors inputs(body.inputs.size());
        std::ranges::transform(body.inputs, inputs.begin(), [&](std::string_view name) {
            return m_storages.input([this, name] { return inputNamed(name); });
        });
        const Tensors outputs = run(scope, inputs);
        for (std::size_t index = 0; index < outputs.size(); ++index) {
            const NodeId value = m_storages.read(outputs[index]);
            if (const auto mutation = m_program.mutations.find(body.outputs[index]);
                mutation != m_program.mutations.end())
                write(find(mutation->second, scope), value);
            else
                m_graph.addOutput(std::string(body.outputs[index]), value);
        }
        // What is written in place outlasts the run, and its old value does not.
        for (std::size_t index = 0; index < inputs.size(); ++index) {
            if (const std::optional<Storages::Change> change = m_storages.changeOf(inputs[index])) {
                m_graph.donate(change->before);
                addMutation(fmt::format("{}_updated", body.inputs[index]), change->after);
            }
        }
        if (m_graph.graph().outputs.empty())
            throw Error(ErrorKind::Unsupported, "graph_module.graph", "the program gives no tensor, and changes none");
        return std::move(m_graph).take({});
    }

private:
    void addMutation(std::string name, NodeId value)
    {
        if (std::ranges::count(m_graph.graph().outputs, value, &GraphOutput::node) == 0)
            m_graph.addOutput(std::move(name), value);
        m_graph.spend(m_graph.graph().outputs.size() / 256);
    }

    NodeId inputNamed(std::string_view name)
    {
        const Shape shape = m_symbols.shapeOf(m_program.body.typeOf(name));
        const auto weights = m_program.weightNames.find(name);
        return weights == m_program.weightNames.end() ? m_graph.parameter(std::string(name), shape)
                                                      : m_graph.weights(std::string(weights->second), shape);
    }

    TensorId find(std::string_view name, const Scope& scope) const
    {
        const auto found = scope.tensors.find(name);
        if (found == scope.tensors.end())
            m_graph.refuse(fmt::format("'{}' is neither an input nor the result of an earlier operator", name));
        return found->second;
    }

    Tensors run(Scope& scope, const Tensors& inputs)
    {
        const Body& body = scope.body;
        if (inputs.size() != body.inputs.size())
            m_graph.refuse(
                fmt::format("its graph takes {} tensors, and is given {}", body.inputs.size(), inputs.size()));
        m_graph.spend(1 + inputs.size() + body.outputs.size());
        for (std::size_t index = 0; index < inputs.size(); ++index)
            scope.tensors[body.inputs[index]] = inputs[index];
        for (const Operation& operation : body.operations)
            run(operation, scope);
        Tensors outputs(body.outputs.size());
        std::ranges::transform(body.outputs, outputs.begin(), [&](std::string_view name) { return find(name, scope); });
        return outputs;
    }

    void begin(const Operation& operation, const Target& target)
    {
        m_graph.spend((operation.stackTrace.size() + operation.moduleStack.size()) / 4096);
        m_graph.begin(operation.name, target.shownType, innermostModuleOf(operation.moduleStack),
                      innermostLineIn(operation.stackTrace));
    }

    void run(const Operation& operation, Scope& scope)
    {
        m_graph.spend(1 + operation.arguments.size() + operation.results.size());
        const Target target = m_targets[operation.target];
        const std::vector<std::string_view> names = resultNamesOf(operation);
        const bool hasBody =
            std::ranges::any_of(operation.arguments, [](const Argument& argument) { return argument.body != nullptr; });
        if (!hasBody && std::ranges::all_of(names, &std::string_view::empty)) {
            runWithoutTensors(operation, target, scope);
            return;
        }
        begin(operation, target);
        if (const std::optional<Tensors> results = hasBody ? runHigherOrder(operation, target, scope) : std::nullopt) {
            auto next = results->begin();
            for (const std::string_view name : names) {
                if (!name.empty() && next != results->end())
                    scope.tensors[name] = *next++;
            }
            return;
        }
        const Call call = callOf(operation, target, names, scope);
        const Nodes results = importOrApproximate(call, target);
        for (std::size_t index = 0; index < names.size(); ++index) {
            if (!names[index].empty())
                scope.tensors[names[index]] = stored(results[index], index, operation, target, scope);
        }
    }

    /// Checks and arithmetic on sizes cost nothing, and the file states the formula of each number.
    void runWithoutTensors(const Operation& operation, const Target& target, Scope& scope)
    {
        const bool takesTensor = !operation.arguments.empty() && !operation.arguments.front().tensors.empty();
        const bool givesNumber = !operation.results.empty() && !operation.results.front().numbers.empty();
        if ((target.type == "item" || target.type == "_local_scalar_dense") && takesTensor && givesNumber) {
            begin(operation, target);
            const Argument& result = operation.results.front();
            const NodeId value =
                m_graph.reshape(m_storages.read(find(operation.arguments.front().tensors.front(), scope)), {});
            scope.scalars[result.scalarName] = value;
            if (const Elements* known = m_graph.knownElementsOf(value))
                m_symbols.settle(result.numbers.front(), wholeNumber(known->front()));
        } else if (takesTensor && !givesNumber && target.type.find("assert") == std::string_view::npos) {
            m_graph.warn(fmt::format("{} gives no tensor, and is left out", target.shownType));
        }
    }

    std::optional<Tensors> runHigherOrder(const Operation& operation, const Target& target, const Scope& scope)
    {
        HigherOrderCall call{m_graph, m_storages, target.type};
        for (const Argument& argument : operation.arguments) {
            if (argument.body) {
                call.bodies.push_back(argument.body.get());
                call.lists.clear();
                continue;
            }
            Tensors& list = call.lists.emplace_back(argument.tensors.size());
            std::ranges::transform(argument.tensors, list.begin(),
                                   [&](std::string_view name) { return find(name, scope); });
        }
        if (const Argument& first = operation.arguments.front(); target.type == "cond") {
            const Nodes given = nodesOf(first, scope);
            const std::optional<double> known =
                first.numbers.empty() ? std::nullopt : m_symbols.knownValueOf(first.numbers.front());
            if (known || !given.empty())
                call.predicate = known ? m_graph.scalar(*known, DType::Bool) : given.front();
        }
        call.run = [&](const Body& body, const Tensors& inputs) {
            Scope inner{body};
            Tensors outputs = run(inner, inputs);
            begin(operation, target);
            return outputs;
        };
        return importControlFlow(call);
    }

    Nodes nodesOf(const Argument& argument, const Scope& scope)
    {
        if (const auto read = scope.scalars.find(argument.scalarName);
            read != scope.scalars.end() && argument.numbers.size() == 1)
            return {read->second};
        m_graph.spend(argument.tensors.size());
        Nodes nodes(argument.tensors.size());
        std::ranges::transform(argument.tensors, nodes.begin(), [&](std::string_view name) {
            return name.empty() ? NodeId() : m_storages.read(find(name, scope));
        });
        return nodes;
    }

    Call callOf(const Operation& operation, const Target& target, const std::vector<std::string_view>& names,
                const Scope& scope)
    {
        Call call{m_graph, m_symbols, target.type};
        const auto holdsComplex = [&](std::string_view name) {
            return !name.empty() && isComplex(scope.body.typeOf(name));
        };
        for (const Argument& argument : operation.arguments) {
            call.arguments.push_back({argument, nodesOf(argument, scope)});
            std::ranges::transform(argument.tensors, std::back_inserter(call.arguments.back().areComplex),
                                   holdsComplex);
        }
        call.givesComplex = std::ranges::any_of(names, holdsComplex);
        if (!operation.arguments.empty() && operation.arguments.front().tensors.size() == 1
            && call.arguments.front().tensors.front().valid())
            call.inputType = &scope.body.typeOf(operation.arguments.front().tensors.front());
        // A size that depends on data is at most that of the mask that picks, or else of the input.
        const Nodes operands = call.allTensors();
        const auto mask = std::ranges::find(operands, DType::Bool, [&](NodeId node) { return m_graph.typeOf(node); });
        const std::optional<std::int64_t> most = operands.empty()
            ? std::nullopt
            : std::optional(m_graph.elementsOf(mask != operands.end() ? *mask : operands.front()));
        for (const std::string_view name : names)
            call.results.push_back(name.empty() ? Shape{DType::Bool, {0}}
                                                : m_symbols.shapeOf(scope.body.typeOf(name), most));
        return call;
    }

    /// The file states every shape, so an operator in a form that its importer does not expect can still be
    /// approximated.
    Nodes importOrApproximate(const Call& call, const Target& target)
    {
        Nodes results;
        try {
            if (involvesComplex(call))
                results = importComplex(call, target);
            else if (target.importer != nullptr)
                results = target.importer->run(call);
            results.resize(call.results.size());
            for (std::size_t index = 0; index < results.size(); ++index)
                results[index] = conformed(results[index], call.results[index]);
        } catch (const Error& error) {
            if (error.kind() == ErrorKind::TooLarge)
                throw;
            m_graph.warn(fmt::format("{} is approximated from its stated shapes: {}", error.place(), error.cause()));
            results.assign(call.results.size(), NodeId());
        }
        std::vector<Shape> missing;
        for (std::size_t index = 0; index < results.size(); ++index) {
            if (!results[index].valid())
                missing.push_back(call.results[index]);
        }
        const Nodes approximated =
            m_graph.collective(std::string(collectiveKindOf(target)), call.allTensors(), std::move(missing));
        auto next = approximated.begin();
        for (NodeId& result : results)
            result = result.valid() ? result : *next++;
        return results;
    }

    NodeId conformed(NodeId result, const Shape& stated)
    {
        if (stated.elements() == 0)
            return m_graph.splat(0, stated);
        return result.valid() ? m_graph.convert(m_graph.reshape(result, stated.dims), stated.dtype) : result;
    }

    bool isContiguous(const TensorType& type) const
    {
        double expected = 1;
        for (std::size_t axis = std::min(type.sizes.size(), type.strides.size()); axis-- > 0;) {
            const double size = m_symbols.knownValueOf(type.sizes[axis]).value_or(1);
            if (size != 1 && m_symbols.knownValueOf(type.strides[axis]) != expected)
                return false;
            expected *= size;
        }
        return true;
    }

    /// Puts result `index` where the operator leaves it: in a view of its input, in its input, or in a new storage.
    TensorId stored(NodeId value, std::size_t index, const Operation& operation, const Target& target,
                    const Scope& scope)
    {
        const auto out = std::ranges::find(operation.arguments, "out", &Argument::name);
        const auto source = out != operation.arguments.end() ? out : operation.arguments.begin();
        const bool hasSource = source != operation.arguments.end()
            && index < std::max<std::size_t>(source->tensors.size(), 1) && !source->tensors.empty();
        if (target.isView && source != operation.arguments.end() && !source->tensors.empty()) {
            // These copy if they must, and the strides tell whether they did.
            const bool mayCopy =
                target.type == "contiguous" || target.type == "flatten" || target.type.starts_with("reshape");
            const bool copies = mayCopy && !isContiguous(scope.body.typeOf(source->tensors.front()))
                && isContiguous(scope.body.typeOf(resultNamesOf(operation)[index]));
            return copies ? m_storages.fresh(value) : m_storages.view(value, find(source->tensors.front(), scope));
        }
        value = m_graph.elementsOf(value) == 1 ? m_graph.folded(value, {}) : value;
        if (!hasSource || (!target.isInPlace && source != out))
            return m_storages.fresh(value);
        const TensorId written = find(source->tensors[index], scope);
        write(written, value);
        return written;
    }

    void write(TensorId tensor, NodeId value)
    {
        const Shape shape = m_graph.shapeOf(m_storages.read(tensor));
        m_storages.write(tensor, m_graph.convert(m_graph.reshape(value, shape.dims), shape.dtype));
    }

    const Program& m_program;
    Composer m_graph;
    Symbols m_symbols;
    Storages m_storages;
    Targets m_targets;
};

} // namespace

ImportedGraph importProgram(const Program& program, const ImportOptions& options, const std::stop_token& stop)
{
    return Flattener(program, options, stop).flatten();
}

} // namespace pga::torch
