#include "core/readers/onnx/import_model.h"

#include "core/readers/import/layers.h"
#include "core/readers/onnx/control_flow.h"
#include "core/readers/onnx/dimensions.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_map>

namespace pga::onnx {
namespace {

constexpr std::int64_t oldestOpset = 9;

/// One run of a graph or a function.
struct Scope {
    const Body& body;
    Scope* outer = nullptr; ///< Whose values it sees. A function sees none.
    const Attributes& callerAttributes;
    std::string prefix{}; ///< For the names of its operators.
    std::int64_t opset = 0;
    int depth = 0; ///< Zero for the model's own graph.
    std::unordered_map<std::string_view, Value> values{};
};

Attributes attributesOf(const Operation& operation, const Scope& scope)
{
    Attributes attributes;
    for (const auto& [name, attribute] : operation.attributes) {
        if (attribute.reference.empty())
            attributes[name] = &attribute;
        else if (const auto passed = scope.callerAttributes.find(attribute.reference);
                 passed != scope.callerAttributes.end())
            attributes[name] = passed->second;
    }
    return attributes;
}

class Flattener {
public:
    Flattener(const Model& model, const ImportOptions& options, const std::stop_token& stop)
        : m_model(model)
        , m_options(options)
        , m_inputs(model.graph.inputs.begin(), model.graph.inputs.end())
        , m_graph(options, stop)
    {
        m_graph.afterEachTrial([this](NodeId first) {
            for (; !m_madeInOrder.empty() && m_made[m_madeInOrder.back()] >= first; m_madeInOrder.pop_back())
                m_made.erase(m_madeInOrder.back());
        });
    }

    ImportedGraph flatten() &&
    {
        checkBindings();
        const std::int64_t opset = m_model.opset.value_or(newestOpset);
        if (!m_model.opset)
            m_graph.warn(fmt::format("the model names no opset, so {} is taken; is the file truncated?", opset));
        if (opset < oldestOpset || opset > newestOpset)
            m_graph.warn(
                fmt::format("opset {} is outside the supported range, {} to {}", opset, oldestOpset, newestOpset));
        if (m_model.graph.outputs.empty())
            m_graph.refuse("the graph has no outputs", ErrorKind::Malformed);

        Scope scope{m_model.graph, nullptr, m_noAttributes, {}, opset};
        for (const Operation& operation : m_model.graph.operations) {
            if (!runUnlessCutOff(operation, scope))
                return std::move(m_graph).take(m_model.name);
        }
        for (const std::string& name : m_model.graph.outputs)
            addOutput(name, find(name, scope));
        return std::move(m_graph).take(m_model.name);
    }

private:
    using Stated = std::variant<const Tensor*, const Declaration*>;

    void checkBindings()
    {
        requireBound(symbolicDimensions(m_model), m_options.dimensions);
        for (const auto& [name, declaration] : m_model.graph.declarations) {
            for (const std::string& symbol : namesThatBind(name, declaration, m_inputs.contains(name)))
                m_graph.boundValueOf(symbol);
        }
    }

    void addOutput(const std::string& name, const Value& value)
    {
        m_graph.spend(value.tensors().size() * (1 + name.size() / 8));
        for (const NodeId tensor : value.tensors())
            m_graph.addOutput(name, tensor);
    }

    /// What cannot be imported does no harm past the operators that were asked for: the model then ends before it.
    bool runUnlessCutOff(const Operation& operation, Scope& scope)
    {
        const std::size_t position = m_graph.graph().sources.size();
        try {
            run(operation, scope);
            return true;
        } catch (const Error& error) {
            if (position <= m_options.lastOperator) {
                const bool helps = position > 0 && error.kind() != ErrorKind::Invalid;
                const std::string offer = fmt::format("; --ops 0:{} takes the operators before it", position - 1);
                throw Error(error.kind(), error.place(), error.cause() + (helps ? offer : ""));
            }
        }
        std::vector<std::string_view> needed(scope.body.outputs.begin(), scope.body.outputs.end());
        for (const Operation& later : std::span(&operation, &scope.body.operations.back() + 1))
            std::ranges::copy(later.needs(), std::back_inserter(needed));
        for (const std::string_view name : needed) {
            if (const auto made = scope.values.extract(name); made && made.mapped().isTensor())
                m_graph.addOutput(std::string(name), made.mapped().node());
        }
        return false;
    }

    void run(const Operation& operation, Scope& scope)
    {
        m_graph.begin(scope.prefix + operation.name, operation.type, operation.origin.scope,
                      operation.origin.sourceLine);
        const Attributes attributes = attributesOf(operation, scope);
        m_graph.spend(operation.inputs.size() + operation.outputs.size() + attributes.size());
        Site site{m_graph, operation, attributes, {}, scope.opset};
        site.declaredShapeOf = [&](std::size_t output) { return declaredShape(operation.outputs[output], scope.body); };
        for (const std::string& name : operation.inputs)
            site.inputs.push_back(name.empty() ? Value() : find(name, scope));

        const Values results = evaluate(site, scope);
        for (std::size_t index = 0; index < operation.outputs.size(); ++index) {
            const std::string& name = operation.outputs[index];
            if (name.empty())
                continue;
            if (index >= results.size())
                m_graph.refuse(fmt::format("output {} of {} cannot be modelled", index, operation.type),
                               ErrorKind::Unsupported);
            const Value& result = results[index];
            scope.values[name] = result.isTensor() ? m_graph.folded(result.node(), name) : result;
        }
    }

    Values runBody(Scope scope, const Values& arguments)
    {
        const Body& body = scope.body;
        if (scope.depth > maxNesting)
            m_graph.refuse(fmt::format("calls nest more than {} deep", maxNesting), ErrorKind::TooLarge);
        m_graph.spend(1 + body.inputs.size() + body.outputs.size() + scope.prefix.size() / 8);
        for (std::size_t index = 0; index < body.inputs.size(); ++index) {
            if (index < arguments.size() || !body.initializers.contains(body.inputs[index]))
                scope.values[body.inputs[index]] = index < arguments.size() ? arguments[index] : Value();
        }
        for (const Operation& operation : body.operations)
            run(operation, scope);
        Values results;
        for (const std::string& name : body.outputs)
            results.push_back(find(name, scope));
        return results;
    }

    Values evaluate(const Site& site, Scope& scope)
    {
        const Operation& operation = site.operation;
        const auto function = m_model.functions.find(functionKey(operation.domain, operation.type, operation.overload));
        if (function != m_model.functions.end())
            return call(function->second, site, scope);
        if (const Attribute* value = site.attribute("value"); value && value->tensor && operation.type == "Constant")
            return {constant(operation.name, *value->tensor)};
        const RunBody runNested = [&](const Body& body, const Values& arguments) {
            Values results =
                runBody({body, &scope, scope.callerAttributes, scope.prefix, scope.opset, scope.depth + 1}, arguments);
            m_graph.begin(scope.prefix + operation.name, operation.type, operation.origin.scope,
                          operation.origin.sourceLine);
            return results;
        };
        std::optional<Values> results = operation.domain.empty() ? importControlFlow(site, runNested) : std::nullopt;
        return results ? std::move(*results) : importOrApproximate(site, scope.body);
    }

    Values call(const LocalFunction& function, const Site& site, const Scope& scope)
    {
        Attributes attributes = site.attributes;
        m_graph.spend(function.defaults.size());
        for (const auto& [name, attribute] : function.defaults)
            attributes.emplace(name, &attribute);
        return runBody({function.body, nullptr, attributes, scope.prefix + site.operation.name + "/",
                        function.opset.value_or(scope.opset), scope.depth + 1},
                       site.inputs);
    }

    Values importOrApproximate(const Site& site, const Body& body)
    {
        const Operation& operation = site.operation;
        if (operation.domain == "com.microsoft.nchwc")
            m_graph.refuse("ONNX Runtime has rewritten this model for one kind of CPU; have it save the model at "
                           "ORT_ENABLE_EXTENDED, not ORT_ENABLE_ALL");
        const bool isMicrosoft = operation.domain == "com.microsoft";
        const Importer* importer = isMicrosoft ? importerOf("ms:" + operation.type) : nullptr;
        // Many standard operators began in that domain.
        if (importer == nullptr && (isMicrosoft || operation.domain.empty()))
            importer = importerOf(operation.type);
        try {
            if (importer != nullptr)
                return importer->run(site);
        } catch (const Error& error) {
            const bool isExcusable =
                error.kind() == ErrorKind::Unsupported || (isMicrosoft && error.kind() == ErrorKind::Invalid);
            const std::optional<std::vector<Shape>> shapes = isExcusable ? declaredResults(site, body) : std::nullopt;
            if (!shapes && isExcusable && operation.type == "Slice")
                return {longestSlice(site)};
            if (!shapes)
                throw;
            m_graph.warn(fmt::format("{} is approximated from its declared shapes: {}", error.place(), error.cause()));
            return importOpaque(site, *shapes);
        }
        const std::optional<std::vector<Shape>> shapes = declaredResults(site, body);
        if (!shapes)
            m_graph.refuse(fmt::format("{}{}{} is not a known operator, and the file does not state its output's shape",
                                       operation.domain, operation.domain.empty() ? "" : ".", operation.type),
                           ErrorKind::Unsupported);
        return importOpaque(site, *shapes);
    }

    std::optional<Shape> declaredShape(const std::string& name, const Body& body) const
    {
        const auto declared = body.declarations.find(name);
        if (declared == body.declarations.end())
            return std::nullopt;
        const ElementType* type = elementTypeNumbered(declared->second.elementType);
        const std::optional<Dims> dims = boundDims(name, declared->second, m_options.dimensions);
        return type && dims ? std::optional(Shape{type->modelledAs, *dims}) : std::nullopt;
    }

    std::optional<std::vector<Shape>> declaredResults(const Site& site, const Body& body) const
    {
        std::vector<Shape> shapes;
        for (const std::string& name : site.operation.outputs) {
            const std::optional<Shape> shape = name.empty() ? Shape{DType::Bool, {0}} : declaredShape(name, body);
            if (!shape)
                return std::nullopt;
            shapes.push_back(*shape);
        }
        return shapes;
    }

    /// Inputs and initializers become nodes when they are first used, so that they are not counted as operators.
    Value find(const std::string& name, Scope& innermost)
    {
        m_graph.spend(name.size() / 64);
        for (Scope* scope = &innermost; scope; scope = scope->outer) {
            const Body& body = scope->body;
            if (const auto known = scope->values.find(name); known != scope->values.end())
                return known->second;
            if (const auto stored = body.initializers.find(name); stored != body.initializers.end())
                return constant(name, stored->second);
            if (scope->depth == 0 && m_inputs.contains(name))
                return madeOnce(&body.declarations.at(name), [&] { return input(name); });
        }
        m_graph.refuse(fmt::format("'{}' is not an input, an initializer or an operator's output", name));
    }

    static bool isPacked(std::int64_t elementType, const Shape& shape)
    {
        return elementTypeNumbered(elementType)->hasFourBits() && layers::canBePacked(shape);
    }

    /// A loop's trips share their inputs and constants.
    template <typename Make>
    NodeId madeOnce(Stated stated, const Make& make)
    {
        if (const auto made = m_made.find(stated); made != m_made.end())
            return made->second;
        const NodeId node = make();
        m_madeInOrder.push_back(stated);
        return m_made[stated] = node;
    }

    NodeId constant(const std::string& name, const Tensor& tensor)
    {
        return madeOnce(&tensor, [&] {
            const Shape shape = checked(name, {modelledType(m_graph, tensor.elementType), tensor.dims});
            if (isPacked(tensor.elementType, shape))
                return layers::unpackHalves(m_graph, m_graph.weights(name, layers::packedShapeOf(shape)));
            return tensor.elements ? m_graph.constant(name, shape, *tensor.elements) : m_graph.weights(name, shape);
        });
    }

    NodeId input(const std::string& name)
    {
        const Declaration& declaration = m_model.graph.declarations.at(name);
        const std::optional<Dims> dims = boundDims(name, declaration, m_options.dimensions);
        if (!dims)
            throw Error(ErrorKind::Unsupported, "input " + name, "it is not a tensor with a stated rank");
        const Shape shape = checked(name, {modelledType(m_graph, declaration.elementType), *dims});
        // A length or a switch that arrives as an input can be fixed like a dimension.
        const auto bound = m_options.dimensions.find(name);
        if (bound != m_options.dimensions.end() && shape.elements() == 1)
            return m_graph.splat(static_cast<double>(bound->second), shape);
        if (isPacked(declaration.elementType, shape))
            return layers::unpackHalves(m_graph, m_graph.parameter(name, layers::packedShapeOf(shape)));
        return m_graph.parameter(name, shape);
    }

    Shape checked(const std::string& name, Shape shape) const
    {
        try {
            m_graph.checkShape(shape);
        } catch (const Error& error) {
            throw Error(error.kind(), "tensor " + name, error.cause());
        }
        return shape;
    }

    const Model& m_model;
    const ImportOptions& m_options;
    std::set<std::string_view> m_inputs;
    Attributes m_noAttributes;
    Composer m_graph;
    std::unordered_map<Stated, NodeId> m_made;
    std::vector<Stated> m_madeInOrder;
};

} // namespace

ImportedGraph importModel(const Model& model, const ImportOptions& options, const std::stop_token& stop)
{
    return Flattener(model, options, stop).flatten();
}

} // namespace pga::onnx
