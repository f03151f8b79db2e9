#pragma once

#include "core/readers/import/arrays.h"
#include "core/readers/import/composer.h"
#include "core/readers/onnx/syntax.h"

#include <span>

namespace pga::onnx {

/// A tensor, a sequence of tensors, or nothing: an omitted input, or an empty optional.
class Value {
public:
    Value() = default;
    explicit(false) Value(NodeId node)
        : m_node(node)
    {
    }
    static Value sequence(std::vector<NodeId> members);

    bool isTensor() const { return m_node.valid(); }
    bool isSequence() const { return m_members != nullptr; }
    bool exists() const { return isTensor() || isSequence(); }
    NodeId node() const { return m_node; }
    /// A sequence's members, or the tensor alone.
    std::span<const NodeId> tensors() const;

private:
    NodeId m_node;
    std::shared_ptr<const std::vector<NodeId>> m_members;
};

using Values = std::vector<Value>;
/// References to a calling function's attributes are resolved.
using Attributes = std::map<std::string_view, const Attribute*>;

/// One operation, at one of the places where it runs. What it lacks is refused with an Error.
struct Site {
    Composer& graph;
    const Operation& operation;
    const Attributes& attributes;
    Values inputs;
    std::int64_t opset = 0;
    /// The shape that the file states for an output, if it does. Empty for an operator that is defined by another.
    std::function<std::optional<Shape>(std::size_t output)> declaredShapeOf{};

    bool has(std::size_t input) const { return input < inputs.size() && inputs[input].exists(); }
    bool wants(std::size_t output) const;
    const Value& value(std::size_t input) const;
    Value optional(std::size_t input) const { return has(input) ? inputs[input] : Value(); }
    NodeId tensor(std::size_t input) const;
    /// Invalid if it is omitted.
    NodeId optionalTensor(std::size_t input) const { return has(input) ? tensor(input) : NodeId(); }
    /// The tensors in all inputs.
    std::vector<NodeId> tensors() const;
    std::vector<NodeId> sequence(std::size_t input) const;
    Dims dims(std::size_t input) const { return graph.dimsOf(tensor(input)); }
    /// As dims(), for an input that must have a rank from `lowest` to `highest`.
    Dims dimsOfRank(std::size_t input, std::size_t lowest, std::size_t highest = Shape::maxRank) const;
    std::size_t rank(std::size_t input) const { return graph.rankOf(tensor(input)); }
    DType type(std::size_t input) const { return graph.typeOf(tensor(input)); }
    /// The same site with other inputs, for an operator that is defined by another.
    Site with(Values others) const { return {graph, operation, attributes, std::move(others), opset}; }

    /// The value of a one-element input, if it is given and does not depend on data.
    std::optional<double> knownNumber(std::size_t input) const;
    /// These are for inputs that decide a shape, and throw Error (Unsupported) if the input depends on data.
    const Elements& elements(std::size_t input) const;
    Dims integers(std::size_t input) const;
    std::int64_t integer(std::size_t input) const;

    /// Null if absent.
    const Attribute* attribute(std::string_view name) const;
    std::int64_t integer(std::string_view name, std::int64_t absent) const;
    bool flag(std::string_view name, bool absent = false) const { return integer(name, absent ? 1 : 0) != 0; }
    double real(std::string_view name, double absent) const;
    std::string_view text(std::string_view name, std::string_view absent = {}) const;
    /// A required attribute that is at least 1.
    std::int64_t count(std::string_view name) const;
    /// An attribute of `size` entries, which are all `absent` where it is missing.
    Dims list(std::string_view name, std::size_t size, std::int64_t absent) const;
    /// A list that older opsets give as an attribute, and newer ones as an input. Empty if it is neither.
    Dims setting(std::string_view name, std::optional<std::size_t> input = {}) const;

    std::size_t axisAt(std::int64_t number, std::size_t rank) const { return graph.axisAt(number, rank); }
    Axes axesAt(const Dims& numbers, std::size_t rank) const;
    /// The attribute "axis", as an axis of the first input.
    std::size_t axis(std::int64_t absent) const { return axisAt(integer("axis", absent), rank(0)); }

    DType typeIn(std::string_view name, DType absent) const;
    /// A constant, of the int64 in which ONNX counts.
    NodeId sizes(const Dims& values, Dims shape) const;
    void require(bool condition, std::string_view cause) const { graph.require(condition, cause); }
};

/// Writes an operator in the graph's primitives.
struct Importer {
    std::string_view type; ///< With "ms:" in front for one of com.microsoft.
    std::variant<NodeId (*)(const Site&), Values (*)(const Site&)> import;

    Values run(const Site& site) const;
};

std::span<const Importer> approximatedOperators();
std::span<const Importer> attentionOperators();
std::span<const Importer> elementwiseOperators();
std::span<const Importer> indexingOperators();
std::span<const Importer> matrixOperators();
std::span<const Importer> movementOperators();
std::span<const Importer> quantizedOperators();
std::span<const Importer> reductionOperators();
std::span<const Importer> sourceOperators();
std::span<const Importer> windowOperators();

/// Null if the operator is not known.
const Importer* importerOf(std::string_view type);
/// The first result of an operator that is known.
NodeId resultOf(std::string_view type, const Site& site);
/// Applies the operator that the attribute "activation" names, if there is one.
NodeId activated(const Site& site, NodeId input);
/// For a Slice whose length depends on data, and is not declared.
NodeId longestSlice(const Site& site);
/// An approximated node, with the operation's inputs and with results of these shapes.
Values importOpaque(const Site& site, std::vector<Shape> results);

/// For a TensorProto.DataType. It warns where the size changes.
DType modelledType(Composer& graph, std::int64_t number);

} // namespace pga::onnx
