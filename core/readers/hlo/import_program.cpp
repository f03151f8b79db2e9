#include "core/readers/hlo/import_program.h"

#include "core/graph/ir/arithmetic.h"
#include "core/readers/hlo/caveats.h"
#include "core/readers/hlo/scan.h"
#include "core/readers/hlo/shards.h"
#include "core/readers/import/layers.h"
#include "core/readers/import/loops.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

namespace pga::hlo {
namespace {

/// How a computation came to run.
struct Caller {
    std::span<const Value> arguments{};
    std::string scope{}; ///< The model's name for the innermost named `call`.
    std::string fallbackName{}; ///< For instructions that the model does not name.
    int depth = 0; ///< Zero for the entry.
    bool isMapped = false; ///< The computation is written for scalars, and runs on whole arrays.
};

/// Newer JAX names an operator within its function only, and the function's place in the model on the call.
std::string modelNameOf(const Instruction& instruction, const Caller& caller)
{
    const std::string& own = instruction.modelOperator;
    if (own.empty())
        return caller.fallbackName;
    const bool isWholePath = caller.scope.empty() || own.starts_with(caller.scope.substr(0, caller.scope.find('/')));
    return isWholePath ? own : caller.scope + "/" + own;
}

/// JAX starts every name with the program's own, as in "jit(step)/jit(main)/conv1". That tells no two apart.
std::string withoutProgramScopes(std::string name)
{
    std::size_t start = 0;
    while (name.compare(start, 4, "jit(") == 0 && name.find(")/", start) != std::string::npos)
        start = name.find(")/", start) + 2;
    return name.erase(0, start);
}

Caller callerAt(const Site& site, const Caller& outer, std::span<const Value> arguments)
{
    std::string name = modelNameOf(site.instruction, outer);
    site.graph.spend(name.size() / 64);
    return {arguments, site.opcode == "call" ? name : outer.scope, name, outer.depth + 1,
            outer.isMapped || site.opcode == "map"};
}

/// The count that XLA's own analysis left on a loop.
std::optional<std::int64_t> statedTripCount(std::string_view config)
{
    const std::size_t start = config.find_first_of("0123456789}", config.find("known_trip_count"));
    std::int64_t count = 0;
    if (start == std::string_view::npos
        || std::from_chars(config.data() + start, config.data() + config.size(), count).ec != std::errc())
        return std::nullopt;
    return count;
}

/// Where an asynchronous operation keeps its result in the tuple that its start gives; nothing if that is all of it.
std::optional<std::size_t> resultPosition(std::string_view opcode)
{
    if (opcode == "all-reduce")
        return std::nullopt;
    return opcode == "copy" ? 0 : 1;
}

std::string_view without(std::string_view suffix, std::string_view opcode)
{
    return opcode.substr(0, opcode.size() - suffix.size());
}

/// A value of the same form, which takes its arrays off the front of `arrays`.
Value withArrays(const Value& form, std::span<const NodeId>& arrays)
{
    if (form.isArray())
        return std::exchange(arrays, arrays.subspan(1)).front();
    std::vector<Value> members;
    for (const Value& member : form.members())
        members.push_back(withArrays(member, arrays));
    return Value::tuple(std::move(members));
}

class Flattener {
public:
    Flattener(const Program& program, const ImportOptions& options, const std::stop_token& stop)
        : m_program(program)
        , m_graph(options, stop)
    {
        for (const Donation& donation : program.donations)
            m_donations.emplace(donation.parameter, &donation.path);
        m_graph.afterEachTrial([this](NodeId first) {
            m_shards.forgetFrom(first);
            m_sideEffects.erase(m_sideEffects.lower_bound(first), m_sideEffects.end());
        });
    }

    ImportedGraph flatten() &&
    {
        const Computation& entry = m_program.computations[m_program.entry];
        if (m_program.entryIsAssumed)
            m_graph.warn(fmt::format("no computation is marked ENTRY, so the last one, {}, is taken", entry.name));
        std::vector<NodeId> results;
        try {
            run(entry, {}).collect(results);
        } catch (const Error& error) {
            throw Error(error.kind(), m_current->place(), error.cause());
        }
        for (std::size_t index = 0; index < results.size(); ++index)
            m_graph.addOutput(fmt::format("output{}", index), m_shards.shardIn(results[index]));
        keepSideEffects();
        warnOfStage(m_program, m_graph);
        return std::move(m_graph).take(m_program.name);
    }

private:
    /// A kernel that acts on the world runs even if nothing reads its result.
    void keepSideEffects()
    {
        const IdVector<NodeId, bool> live = findLive(m_graph.graph());
        for (const auto& [node, instruction] : m_sideEffects) {
            if (!live[node])
                m_graph.addOutput(instruction->name, node);
        }
    }

    Value run(const Computation& computation, const Caller& caller)
    {
        if (caller.depth > maxNesting)
            m_graph.refuse(fmt::format("calls nest more than {} deep", maxNesting), ErrorKind::TooLarge);
        const Instruction* const calling = m_current;
        IdVector<InstructionId, Value> values;
        std::vector<Value> operands;
        for (const Instruction& instruction : computation.instructions) {
            m_current = &instruction;
            m_graph.spend(1 + instruction.operands.size() + instruction.modelOperator.size() / 64);
            operands.clear();
            for (const InstructionId id : instruction.operands)
                operands.push_back(values[id]);
            const Site site{m_graph,          m_program, computation, instruction, instruction.opcode,
                            instruction.type, operands};
            const Value value = evaluate(site, caller);
            values.add(caller.isMapped ? value : site.conformed(value, instruction.type));
        }
        m_current = calling;
        return values[computation.root];
    }

    Value evaluate(const Site& site, const Caller& caller)
    {
        const std::string_view opcode = site.opcode;
        if (opcode == "parameter")
            return parameter(site, caller);
        if (opcode == "tuple")
            return Value::tuple({site.operands.begin(), site.operands.end()});
        if (opcode == "get-tuple-element")
            return member(site.operand(0), site.axis(Key::Index));
        if (opcode == "call" || opcode == "fusion" || opcode == "async")
            return run(site.callee(0), callerAt(site, caller, site.operands));
        if (opcode == "map")
            return map(site, caller);
        if (opcode == "while")
            return loop(site, caller);
        if (opcode == "scan")
            return importScan(
                site, [&] { beginOperator(site, caller); },
                [&](std::span<const Value> arguments) {
                    return run(site.callee(0), callerAt(site, caller, arguments));
                });
        if (opcode == "conditional")
            return branch(site, caller);
        if (opcode.ends_with("-start"))
            return start(site, caller);
        if (opcode.ends_with("-update"))
            return site.operand(0);
        if (opcode.ends_with("-done") && opcode != "send-done" && opcode != "recv-done") {
            const std::optional<std::size_t> position = resultPosition(without("-done", opcode));
            return position ? member(site.operand(0), *position) : site.operand(0);
        }
        beginOperator(site, caller);
        if (std::optional<Value> shards = m_shards.import(site))
            return std::move(*shards);
        const NodeId first = m_graph.graph().nodes.nextId();
        Value result = importOperator(site);
        if (site.instruction.hasSideEffect && first != m_graph.graph().nodes.nextId()
            && m_graph.graph()[first].is<op::Opaque>())
            m_sideEffects[first] = &site.instruction;
        return result;
    }

    Value map(const Site& site, const Caller& caller)
    {
        const Value result = run(site.callee(0), callerAt(site, caller, site.operands));
        return result.isArray() ? m_graph.broadcastTo(result.node(), m_graph.dimsOf(site.array(0))) : result;
    }

    void beginOperator(const Site& site, const Caller& caller)
    {
        const std::string name = withoutProgramScopes(modelNameOf(site.instruction, caller));
        const std::string sourceLine = m_program.stackFrames.sourceLineOf(site.instruction);
        m_graph.spend(sourceLine.size() / 256);
        m_graph.begin(name.empty() ? site.instruction.name : name,
                      site.opcode == "custom-call" ? site.instruction.detail : site.opcode, {}, sourceLine);
    }

    Value member(const Value& tuple, std::size_t index) const
    {
        if (index >= tuple.members().size())
            m_graph.refuse(fmt::format("the operand has no tuple member {}", static_cast<std::int64_t>(index)));
        return tuple.members()[index];
    }

    void donate(Value value, const Numbers& path)
    {
        for (const std::int64_t index : path)
            value = member(value, static_cast<std::size_t>(index));
        if (value.isArray())
            m_graph.donate(value.node());
    }

    Value parameter(const Site& site, const Caller& caller)
    {
        if (caller.depth == 0) {
            beginOperator(site, caller);
            if (site.type.isArray() && site.type.element->hasFourBits() && layers::canBePacked(site.shape())) {
                return layers::unpackHalves(
                    m_graph, m_graph.parameter(site.instruction.name, layers::packedShapeOf(site.shape())));
            }
            Value value = site.fill(
                site.type, [&](const Shape& shape) { return m_graph.parameter(site.instruction.name, shape); });
            const auto [first, last] = m_donations.equal_range(site.instruction.number(Key::ParameterNumber, 0));
            for (auto entry = first; entry != last; ++entry)
                donate(value, *entry->second);
            return value;
        }
        const std::size_t number = site.axis(Key::ParameterNumber);
        if (number >= caller.arguments.size())
            m_graph.refuse(fmt::format("the caller passes no parameter {}", static_cast<std::int64_t>(number)));
        return caller.arguments[number];
    }

    /// The work is done where it starts, and its end only picks up the result.
    Value start(const Site& site, const Caller& caller)
    {
        const std::string_view opcode = without("-start", site.opcode);
        if (opcode.ends_with("-start"))
            m_graph.refuse("an operation cannot be started twice over");
        const std::optional<std::size_t> position = resultPosition(opcode);
        const Type& resultType = position ? site.memberType(*position) : site.type;
        Value result = evaluate(
            {m_graph, m_program, site.computation, site.instruction, opcode, resultType, site.operands}, caller);
        if (!position)
            return result;
        beginOperator(site, caller);
        std::vector<Value> members;
        members.reserve(site.type.members.size());
        for (const Type& type : site.type.members)
            members.push_back(members.size() == *position ? result : site.unused(type));
        return Value::tuple(std::move(members));
    }

    std::optional<double> known(const Value& value) const
    {
        return value.isArray() ? m_graph.uniformValueOf(value.node()) : std::nullopt;
    }

    /// Counters fold to constants as the body is imported, so the condition itself says when to stop.
    Value loop(const Site& site, const Caller& caller)
    {
        m_graph.spend(site.instruction.backendConfig.size() / 64);
        const LoopState start{site.arrays()};
        const auto valueOf = [&](const LoopState& state) {
            std::span<const NodeId> arrays = state.arrays;
            m_graph.require(arrays.size() == start.arrays.size(),
                            "the body does not give a state like the one that it takes");
            return withArrays(site.operand(0), arrays);
        };
        const auto runOn = [&](std::size_t callee, const LoopState& state) {
            const Value value = valueOf(state);
            return run(site.callee(callee), callerAt(site, caller, {&value, 1}));
        };
        LoopBody body{site.instruction.name, site.instruction.place(),
                      [&](const LoopState& state, std::optional<std::int64_t>) {
                          LoopBody::Result result;
                          runOn(0, state).collect(result.state.arrays);
                          return result;
                      }};
        body.mostTrips = statedTripCount(site.instruction.backendConfig);
        if (!body.mostTrips)
            body.condition = [&](const LoopState& state) { return runOn(1, state).node(); };
        return valueOf(importLoop(m_graph, body, start).state);
    }

    Value runBranch(const Site& site, const Caller& caller, std::size_t index)
    {
        return site.conformed(run(site.callee(index), callerAt(site, caller, {&site.operand(index + 1), 1})),
                              site.type);
    }

    /// A straight line of instructions cannot branch, so where data decides, all branches run and one result is kept.
    Value branch(const Site& site, const Caller& caller)
    {
        const NodeId selector = site.array(0);
        const bool isPredicate = m_graph.typeOf(selector) == DType::Bool;
        const std::size_t last = std::max<std::size_t>(site.instruction.callees.size(), 1) - 1;
        if (const std::optional<double> value = known(selector))
            return runBranch(site, caller,
                             std::min(static_cast<std::size_t>(wholeNumber(isPredicate ? 1 - *value : *value)), last));

        m_graph.warn("a conditional that depends on data is modelled by running all of its branches");
        Value result = runBranch(site, caller, last);
        for (std::size_t index = 0; index < last; ++index) {
            std::vector<NodeId> taken;
            std::vector<NodeId> otherwise;
            runBranch(site, caller, index).collect(taken);
            result.collect(otherwise);
            beginOperator(site, caller);
            const NodeId isTaken =
                isPredicate ? selector : m_graph.apply(Function::Equal, {selector, static_cast<double>(index)});
            result = site.fill(site.type, [&, next = std::size_t{0}](const Shape&) mutable {
                const std::size_t at = next++;
                return taken[at] == otherwise[at]
                    ? taken[at]
                    : m_graph.elementwise(Function::Select, {isTaken, taken[at], otherwise[at]});
            });
        }
        return result;
    }

    const Program& m_program;
    Composer m_graph;
    Shards m_shards;
    std::map<NodeId, const Instruction*> m_sideEffects;
    std::multimap<std::int64_t, const Numbers*> m_donations; // By parameter.
    const Instruction* m_current = nullptr;
};

} // namespace

ImportedGraph importProgram(const Program& program, const ImportOptions& options, const std::stop_token& stop)
{
    return Flattener(program, options, stop).flatten();
}

} // namespace pga::hlo
