// StableHLO is nearly HLO, operator for operator. Two things differ. An operator has several results where HLO's has a
// tuple. And a region may use values from around it, while a computation sees only its parameters; so the values that
// a loop or a branch captures are passed to it after its own arguments.

#include "core/readers/stablehlo/translate.h"

#include "core/base/support/error.h"
#include "core/base/support/stop.h"
#include "core/readers/hlo/site.h"
#include "core/readers/stablehlo/expansions.h"
#include "core/readers/stablehlo/instructions.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

namespace pga::stablehlo {
namespace {

using hlo::ComputationId;
using Ids = std::vector<InstructionId>;
using ValueKey = std::pair<std::string_view, std::size_t>;

std::string_view nameOf(const Operation& function)
{
    return function.attributes.word({"sym_name"});
}

std::vector<std::string> publicFunctions(const Module& module)
{
    std::vector<std::string> names;
    for (const Operation& function : module.functions) {
        if (!function.regions.empty() && function.attributes.word({"sym_visibility"}) != "private")
            names.emplace_back(nameOf(function));
    }
    return names;
}

/// Adds the values that `region` uses and does not define.
void findCaptures(const Region& region, std::set<ValueKey>& captures)
{
    std::set<ValueKey> used;
    std::set<std::string_view> defined;
    for (const Argument& argument : region.arguments)
        defined.insert(argument.name);
    for (const Operation& operation : region.operations) {
        for (const ValueName& operand : operation.operands)
            used.emplace(operand.name, operand.number);
        for (const Region& inner : operation.regions)
            findCaptures(inner, used);
        for (const ValueName& result : operation.results)
            defined.insert(result.name);
    }
    std::ranges::copy_if(used, std::inserter(captures, captures.end()),
                         [&](const ValueKey& key) { return !defined.contains(key.first); });
}

Type resultTypeOf(const Operation& operation)
{
    if (operation.resultTypes.size() == 1)
        return operation.resultTypes.front().type;
    Type tuple;
    for (const ValueType& result : operation.resultTypes)
        tuple.members.push_back(result.type);
    return tuple;
}

/// "dot_general.7" for `%7`, much as XLA names it.
std::string instructionNameOf(const Operation& operation)
{
    return operation.results.empty() ? std::string(operation.name)
                                     : fmt::format("{}.{}", operation.name, operation.results.front().name);
}

/// Those that work on quantised integers as they are.
bool onlyMoves(std::string_view opcode)
{
    constexpr auto computing = std::to_array<std::string_view>(
        {"dot", "einsum", "convolution", "convert", "uniform-quantize", "uniform-dequantize"});
    return std::ranges::count(computing, opcode) == 0 && !hlo::functionOfOpcode(opcode);
}

/// One region on its way to a computation.
struct Scope {
    struct Value {
        InstructionId id;
        std::optional<Quantization> quantization{};
    };

    Writer writer;
    std::map<ValueKey, Value> values{};

    const Value& find(const ValueKey& key, const Operation& user) const
    {
        const auto found = values.find(key);
        if (found == values.end()) {
            throw Error(ErrorKind::Invalid, user.place(),
                        fmt::format("it uses %{}{}, which is not defined before it", key.first,
                                    key.second == 0 ? "" : fmt::format("#{}", key.second)));
        }
        return found->second;
    }

    Ids operandsOf(const Operation& operation) const
    {
        Ids ids(operation.operands.size());
        std::ranges::transform(operation.operands, ids.begin(),
                               [&](const ValueName& name) { return find({name.name, name.number}, operation).id; });
        return ids;
    }
};

/// How a region gets its arguments and gives its results.
enum class Passing : std::uint8_t {
    Separately, ///< A parameter for each argument, and a tuple only for several results.
    InATuple, ///< One parameter holds them all.
    AsState, ///< So too, and the result is a tuple that hands on the captured values.
};

class Translator {
public:
    Translator(const Module& module, std::stop_token stop)
        : m_module(module)
        , m_stop(std::move(stop))
    {
        for (const Operation& function : module.functions) {
            if (!m_functions.emplace(nameOf(function), &function).second)
                throw Error(ErrorKind::Invalid, function.place(),
                            fmt::format("@{} is defined twice", nameOf(function)));
        }
    }

    hlo::Program run(const Operation& entry, const std::vector<Type>& argumentTypes) &&
    {
        const Region& body = entry.regions.front();
        Scope scope{Writer(std::string(nameOf(entry)), m_instructionCount)};
        for (std::size_t index = 0; index < body.arguments.size(); ++index) {
            const Argument& argument = body.arguments[index];
            const Location location = m_module.resolved(argument.location);
            scope.writer.begin(location.name.empty() ? fmt::format("arg{}", index) : location.name, {}, entry.line);
            if (!argumentTypes[index].isStated)
                throw Error(ErrorKind::Unsupported, entry.place(),
                            fmt::format("%{} has no rank; export with fixed shapes", argument.name));
            scope.values[{argument.name, 0}] = {scope.writer.parameter(index, argumentTypes[index]),
                                                argument.type.quantization};
            if (argument.attributes.find({"tf.aliasing_output", "jax.buffer_donor"}) != nullptr)
                m_program.donations.push_back({static_cast<std::int64_t>(index)});
        }
        m_program.entry = finish(scope, translateBody(body, entry, scope), Passing::Separately);
        m_program.name = m_module.name;
        m_program.hasShardings = m_module.hasShardings;
        return std::move(m_program);
    }

private:
    /// Gives what the region returns.
    Ids translateBody(const Region& region, const Operation& owner, Scope& scope)
    {
        if (++m_depth > hlo::maxNesting)
            throw Error(ErrorKind::TooLarge, owner.place(),
                        fmt::format("calls nest more than {} deep, or are recursive", hlo::maxNesting));
        if (region.operations.empty() || region.operations.back().name != "return")
            throw Error(ErrorKind::Malformed, owner.place(), "its body does not end with a return");
        for (const Operation& operation : std::span(region.operations).first(region.operations.size() - 1)) {
            throwIfStopped(m_stop);
            scope.writer.begin(instructionNameOf(operation), m_module.resolved(operation.location), operation.line);
            if (const std::optional<InstructionId> result = translateOperation(operation, scope))
                define(operation, *result, scope);
        }
        --m_depth;
        return scope.operandsOf(region.operations.back());
    }

    ComputationId finish(Scope& scope, Ids results, Passing passing)
    {
        const InstructionId root = results.size() == 1 && passing != Passing::AsState
            ? results.front()
            : scope.writer.tuple(std::move(results));
        return m_program.computations.add(std::move(scope.writer).finish(root));
    }

    static void define(const Operation& operation, InstructionId result, Scope& scope)
    {
        const bool isTuple = operation.resultTypes.size() != 1 || operation.name == "while";
        std::size_t index = 0;
        for (const ValueName& group : operation.results) {
            for (std::size_t number = 0; number < group.number; ++number, ++index) {
                const ValueType& type = operation.resultTypes[index];
                const InstructionId id = isTuple ? scope.writer.member(result, index, type.type) : result;
                if (!scope.values.try_emplace({group.name, number}, id, type.quantization).second)
                    throw Error(ErrorKind::Invalid, operation.place(), fmt::format("%{} is defined twice", group.name));
            }
        }
    }

    ComputationId translateRegion(const Region& region, const Operation& owner, const std::set<ValueKey>& captures,
                                  const Scope* outer, Passing passing)
    {
        Scope scope{Writer(std::string(owner.name), m_instructionCount)};
        scope.writer.begin(instructionNameOf(owner), {}, owner.line);
        const InstructionId all =
            passing == Passing::Separately ? InstructionId() : scope.writer.parameter(0, {.isStated = false});
        std::size_t count = 0;
        const auto next = [&](const Type& type) {
            return all.valid() ? scope.writer.member(all, count++, type) : scope.writer.parameter(count++, type);
        };
        for (const Argument& argument : region.arguments)
            scope.values[{argument.name, 0}] = {next(argument.type.type), argument.type.quantization};
        Ids captured;
        for (const ValueKey& key : captures) {
            const Scope::Value& value = outer->find(key, owner);
            captured.push_back(next(outer->writer.typeOf(value.id)));
            // Nothing is passed to a region that only says how values combine, so it needs constants of its own.
            const hlo::Instruction& source = outer->writer[value.id];
            const bool isCopied = passing == Passing::Separately && source.opcode == "constant" && source.uniformValue
                && source.type.dims.empty();
            scope.values.try_emplace(
                key, isCopied ? scope.writer.scalar(*source.uniformValue, source.type.element) : captured.back(),
                value.quantization);
        }
        Ids results = translateBody(region, owner, scope);
        if (passing == Passing::AsState)
            results.insert(results.end(), captured.begin(), captured.end());
        return finish(scope, std::move(results), passing);
    }

    ComputationId function(std::string_view name, const Operation& caller)
    {
        const auto found = m_functions.find(name);
        if (found == m_functions.end() || found->second->regions.empty())
            throw Error(ErrorKind::Invalid, caller.place(), fmt::format("it calls @{}, which is not defined", name));
        if (!m_translated.contains(name)) {
            const ComputationId id =
                translateRegion(found->second->regions.front(), *found->second, {}, nullptr, Passing::Separately);
            m_translated[name] = id;
        }
        return m_translated[name];
    }

    /// For `reduce ... applies stablehlo.add`.
    ComputationId combiner(std::string_view name)
    {
        Writer writer("combiner", m_instructionCount);
        const Type type{.isStated = false};
        const InstructionId root = writer.add(opcodeOf(name.substr(name.find('.') + 1)), type,
                                              {writer.parameter(0, type), writer.parameter(1, type)});
        return m_program.computations.add(std::move(writer).finish(root));
    }

    std::optional<InstructionId> translateOperation(const Operation& operation, Scope& scope)
    {
        if (!operation.regions.empty())
            return withRegions(operation, scope);
        if (operation.name == "call" || operation.name == "composite") {
            hlo::Instruction call = scope.writer.make("call", resultTypeOf(operation), scope.operandsOf(operation));
            const std::string_view name = operation.attributes.word({"name", ""});
            // CHLO's operators travel as composites, and mean more than their decompositions show.
            if (operation.name == "composite" && (name == "chlo.top_k" || name == "chlo.erf"))
                return plain(operation, name.substr(name.find('.') + 1), scope);
            call.callees = {function(operation.name == "call" ? operation.attributes.word({"callee", ""})
                                                              : operation.attributes.word({"decomposition"}),
                                     operation)};
            return scope.writer.add(std::move(call));
        }
        if (operation.name == "custom_call")
            return customCall(operation, scope);
        if (operation.resultTypes.empty()
            && (operation.dialect == "check" || operation.dialect == "sdy" || operation.name == "optimization_barrier"))
            return std::nullopt;
        if (operation.dialect == "chlo") {
            if (const auto expanded = expandChlo(scope.writer, operation, scope.operandsOf(operation)))
                return expanded;
        }
        return plain(operation, operation.name, scope);
    }

    std::optional<InstructionId> customCall(const Operation& operation, Scope& scope)
    {
        constexpr std::string_view dynamic = "stablehlo.dynamic_";
        const std::string_view target = operation.attributes.word({"call_target_name", ""});
        if (target == "shape_assertion")
            return std::nullopt;
        if (target == "mhlo.topk")
            return plain(operation, "top_k", scope);
        if (target.starts_with(dynamic) && target != "stablehlo.dynamic_approx_top_k")
            return plain(operation, target.substr(target.find('.') + 1), scope);
        hlo::Instruction instruction = instructionFor(operation, operation.name, scope);
        instruction.detail = target;
        return scope.writer.add(std::move(instruction));
    }

    static hlo::Instruction instructionFor(const Operation& operation, std::string_view name, const Scope& scope)
    {
        hlo::Instruction instruction =
            scope.writer.make(opcodeOf(name), resultTypeOf(operation), scope.operandsOf(operation));
        readAttributes(operation,
                       instruction.operands.empty() ? 0 : scope.writer.typeOf(instruction.operands.front()).dims.size(),
                       instruction);
        return instruction;
    }

    InstructionId plain(const Operation& operation, std::string_view name, Scope& scope)
    {
        Writer& writer = scope.writer;
        hlo::Instruction instruction = instructionFor(operation, name, scope);
        if (const std::string_view applied = operation.attributes.word({"applies"}); !applied.empty())
            instruction.callees = {combiner(applied)};
        if (name == "dynamic_reduce_window")
            instruction.callees = {function(operation.attributes.word({"called_computations"}), operation)};
        if (instruction.opcode == "opt-barrier" && instruction.operands.size() != 1)
            instruction.operands = {writer.tuple(instruction.operands)};
        reverseKernel(writer, operation, instruction);
        if (onlyMoves(instruction.opcode) || operation.resultTypes.size() != 1)
            return writer.add(std::move(instruction));

        for (std::size_t index = 0; index < operation.operands.size(); ++index) {
            const ValueName& operand = operation.operands[index];
            if (const auto& quantization = scope.find({operand.name, operand.number}, operation).quantization)
                instruction.operands[index] = dequantized(writer, instruction.operands[index], *quantization);
        }
        if (instruction.opcode.starts_with("uniform-"))
            instruction.opcode = "convert";
        const ValueType& result = operation.resultTypes.front();
        if (!result.quantization)
            return writer.add(std::move(instruction));
        instruction.type.element = hlo::elementTypeNamed("f32");
        return quantized(writer, writer.add(std::move(instruction)), result.type, *result.quantization);
    }

    InstructionId withRegions(const Operation& operation, Scope& scope)
    {
        Writer& writer = scope.writer;
        std::set<ValueKey> captures;
        for (const Region& region : operation.regions)
            findCaptures(region, captures);
        Ids captured;
        for (const ValueKey& key : captures)
            captured.push_back(scope.find(key, operation).id);
        const auto callee = [&](const Region& region, Passing passing) {
            return translateRegion(region, operation, captures, &scope, passing);
        };

        hlo::Instruction instruction = instructionFor(operation, operation.name, scope);
        Ids& operands = instruction.operands;
        if (instruction.opcode == "conditional") {
            operands.resize(std::min<std::size_t>(operands.size(), 1));
            operands.insert(operands.end(), operation.regions.size(), writer.tuple(captured));
            for (const Region& region : operation.regions)
                instruction.callees.push_back(callee(region, Passing::InATuple));
            return writer.add(std::move(instruction));
        }
        if (instruction.opcode == "while") {
            operands.insert(operands.end(), captured.begin(), captured.end());
            operands = {writer.tuple(operands)};
            instruction.type = {.isStated = false};
            instruction.callees = {callee(operation.regions.back(), Passing::AsState),
                                   callee(operation.regions.front(), Passing::InATuple)};
            return writer.add(std::move(instruction));
        }
        for (const Region& region : operation.regions)
            instruction.callees.push_back(callee(region, Passing::Separately));
        if (operation.name == "manual_computation")
            return onShards(writer, operation, std::move(instruction));
        // The other regions say how values combine, and do not run.
        if (instruction.opcode == "call" || instruction.opcode == "map")
            operands.insert(operands.end(), captured.begin(), captured.end());
        return writer.add(std::move(instruction));
    }

    const Module& m_module;
    std::stop_token m_stop;
    hlo::Program m_program{};
    std::map<std::string_view, const Operation*> m_functions;
    std::map<std::string_view, ComputationId> m_translated;
    std::size_t m_instructionCount = 0;
    int m_depth = 0;
};

} // namespace

const Operation& entryFunction(const Module& module, std::string_view name)
{
    const std::vector<std::string> offered = publicFunctions(module);
    const bool takesFirst = !offered.empty() && std::ranges::count(offered, "main") == 0;
    const std::string_view usual = takesFirst ? std::string_view(offered.front()) : "main";
    const std::string_view wanted = name.empty() ? usual : name;
    const auto found = std::ranges::find(module.functions, wanted, nameOf);
    if (found != module.functions.end() && !found->regions.empty())
        return *found;
    if (name.empty())
        throw Error(ErrorKind::Malformed, {}, "the module has no public function; is the file truncated?");
    throw Error(ErrorKind::BadSetting, "--function",
                fmt::format("the module has no function '{}'; it offers these:", name), {}, offered);
}

hlo::Program translate(const Module& module, const Operation& entry, const std::vector<Type>& argumentTypes,
                       const std::stop_token& stop)
{
    return Translator(module, stop).run(entry, argumentTypes);
}

} // namespace pga::stablehlo
