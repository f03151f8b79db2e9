#include "core/readers/hlo/scan.h"

#include "core/readers/import/loops.h"

#include <algorithm>

namespace pga::hlo {
namespace {

/// The body takes the scanned arrays with one axis less.
std::ptrdiff_t scannedCountOf(const Site& site, const std::vector<NodeId>& operands)
{
    site.graph.spend(site.callee(0).instructions.size());
    const auto takesARow = [&](const Instruction& step) {
        const auto number = static_cast<std::size_t>(step.number(Key::ParameterNumber, 0));
        return step.opcode == "parameter" && number < operands.size()
            && step.type.dims.size() < site.graph.rankOf(operands[number]);
    };
    return std::min(std::ranges::count_if(site.callee(0).instructions, takesARow), std::ssize(operands));
}

/// Without arrays, the first result has it.
std::int64_t scanLengthOf(const Site& site, const std::vector<NodeId>& arrays, std::size_t axis)
{
    const auto lengthIn = [&](const Dims& dims) {
        site.graph.require(axis < dims.size() && dims[axis] > 0, "there are no rows to scan");
        return dims[axis];
    };
    if (arrays.empty())
        return lengthIn(site.type.isArray() ? site.type.dims : site.memberType(0).dims);
    const std::int64_t length = lengthIn(site.graph.dimsOf(arrays.front()));
    for (const NodeId array : arrays)
        site.graph.require(lengthIn(site.graph.dimsOf(array)) == length, "the scanned arrays differ in length");
    return length;
}

} // namespace

Value importScan(const Site& site, const std::function<void()>& begin,
                 const std::function<Value(std::span<const Value>)>& runBody)
{
    Composer& graph = site.graph;
    const std::vector<NodeId> operands = site.arrays();
    const std::vector<NodeId> arrays(operands.begin(), operands.begin() + scannedCountOf(site, operands));
    const LoopState start{{operands.begin() + std::ssize(arrays), operands.end()}};
    const std::size_t axis = site.axis(Key::Dimensions);
    const bool isReversed = site.instruction.number(Key::IsReversed, 0) != 0;
    LoopBody body{
        site.instruction.name, site.instruction.place(), [&](const LoopState& state, std::optional<std::int64_t> trip) {
            begin();
            std::vector<Value> arguments(arrays.size());
            std::ranges::transform(arrays, arguments.begin(),
                                   [&](NodeId array) { return rowFor(graph, array, axis, trip, isReversed); });
            arguments.insert(arguments.end(), state.arrays.begin(), state.arrays.end());
            std::vector<NodeId> results;
            runBody(arguments).collect(results);
            graph.require(results.size() >= state.arrays.size(), "the body does not hand on its state");
            const auto next = results.end() - std::ssize(state.arrays);
            return LoopBody::Result{{{next, results.end()}}, {results.begin(), next}};
        }};
    body.mostTrips = scanLengthOf(site, arrays, axis);
    const LoopResult steps = importLoop(graph, body, start);
    begin();
    std::vector<Value> results;
    for (const StackedRows& rows : steps.outputs) {
        graph.require(axis <= rows.rank(graph), "the dimension is out of range");
        results.emplace_back(rows.stack(graph, axis, isReversed));
    }
    results.insert(results.end(), steps.state.arrays.begin(), steps.state.arrays.end());
    return site.type.isArray() && results.size() == 1 ? results.front() : Value::tuple(std::move(results));
}

} // namespace pga::hlo
