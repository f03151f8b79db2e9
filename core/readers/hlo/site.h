#pragma once

#include "core/readers/hlo/syntax.h"
#include "core/readers/import/composer.h"

#include <functional>
#include <memory>
#include <span>

namespace pga::hlo {

/// What an instruction gives: a node of the graph, or else a tuple. Copies share their members.
class Value {
public:
    Value() = default;
    explicit(false) Value(NodeId node)
        : m_node(node)
    {
    }
    static Value tuple(std::vector<Value> members);

    bool isArray() const { return m_node.valid(); }
    NodeId node() const { return m_node; }
    std::span<const Value> members() const { return m_members ? *m_members : std::span<const Value>(); }
    /// Appends the arrays, however deep they lie.
    void collect(std::vector<NodeId>& arrays) const;

private:
    NodeId m_node;
    std::shared_ptr<const std::vector<Value>> m_members;
};

/// One instruction, at one of the places where it runs. What it lacks is refused with an Error.
struct Site {
    Composer& graph;
    const Program& program;
    const Computation& computation;
    const Instruction& instruction;
    std::string_view opcode; ///< The instruction's, less any "-start".
    const Type& type; ///< Of the result, and so not the instruction's where that starts an asynchronous one.
    std::span<const Value> operands;

    const Value& operand(std::size_t index) const;
    NodeId array(std::size_t index) const;
    /// The arrays in the operands from `first` on, however deep they lie.
    std::vector<NodeId> arrays(std::size_t first = 0) const;
    const Computation& callee(std::size_t index) const;

    DType dtypeOf(const Type& arrayType) const;
    DType dtype() const { return dtypeOf(type); }
    /// What the type leaves unstated is as in the first operand of its rank.
    Shape shapeOf(const Type& arrayType) const;
    Shape shape() const { return shapeOf(type); }
    const Type& memberType(std::size_t index) const;
    /// A value of `valueType` whose arrays `make` gives, in order.
    Value fill(const Type& valueType, const std::function<NodeId(const Shape&)>& make) const;
    /// `value`, checked against the sizes of `stated` and cast to its element types.
    Value conformed(const Value& value, const Type& stated) const;
    /// Zeros for what nobody is meant to read: scratch space, a transfer's context.
    Value unused(const Type& valueType) const;

    Axes axes(Key key) const { return toAxes(instruction.list(key)); }
    std::size_t axis(Key key) const { return static_cast<std::size_t>(instruction.number(key, 0)); }
    std::vector<WindowDim> window() const;
    op::Convolution convolution() const;
};

using Importer = Value (*)(const Site&);
using NamedImporter = std::pair<std::string_view, Importer>;

/// The entry for `name` in a table of pairs, if there is one.
template <typename Table>
auto lookUp(const Table& table, std::string_view name) -> std::optional<typename Table::value_type::second_type>
{
    for (const auto& [key, value] : table) {
        if (key == name)
            return value;
    }
    return std::nullopt;
}

/// Any instruction but a parameter and those that run a computation in their place.
Value importOperator(const Site& site);
std::optional<Function> functionOfOpcode(std::string_view opcode);
/// The same, and for a comparison too.
std::optional<Function> functionOf(const Instruction& instruction);
/// A node with the instruction's operands and results, and nothing else of it. `collective` is BIR's kind.
Value importOpaque(const Site& site, std::string_view collective = {});

/// Nothing if the operator takes no sizes as operands.
std::optional<Value> importDynamicShape(const Site& site);

Value importDot(const Site& site);
Value importRaggedDot(const Site& site);
Value importScaledDot(const Site& site);
/// Operands: left, right, and the scales of each.
Value scaledDot(const Site& site, const op::Dot& dot);
Value importReduce(const Site& site);
Value importReduceWindow(const Site& site);
Value importSelectAndScatter(const Site& site);
Value importGather(const Site& site);
Value importScatter(const Site& site);
Value importBatchNormInference(const Site& site);
Value importBatchNormTraining(const Site& site);
Value importBatchNormGradient(const Site& site);
Value importCustomCall(const Site& site);

} // namespace pga::hlo
