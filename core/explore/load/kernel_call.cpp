#include "core/explore/load/kernel_call.h"

#include "core/base/support/error.h"
#include "core/explore/load/dimensions.h"
#include "core/passes/kernel/rewrites.h"
#include "core/passes/verify/verify_rules.h"
#include "core/readers/nki/trace_reader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace pga {
namespace {

/// Whether the name stands in the text as a word, within at least `depth` square brackets.
bool mentions(std::string_view text, std::string_view name, std::ptrdiff_t depth)
{
    const auto isInWord = [&](std::size_t at) {
        return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
    };
    for (std::size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
        const std::string_view before = text.substr(0, at);
        if (!isInWord(at - 1) && !isInWord(at + name.size()) && !text.substr(at + name.size()).starts_with('[')
            && std::ranges::count(before, '[') - std::ranges::count(before, ']') >= depth)
            return true;
    }
    return false;
}

[[noreturn]] void refuseParameter(const std::string& name, const nki::Function& function)
{
    constexpr std::size_t mostListed = 30;
    std::vector<std::string_view> names;
    names.reserve(function.parameters.size());
    for (const nki::Parameter& parameter : function.parameters)
        names.push_back(parameter.name);
    if (names.size() > mostListed) {
        names.resize(mostListed);
        names.emplace_back("...");
    }
    throw Error(ErrorKind::BadSetting, {},
                fmt::format("{} has no argument or constant named '{}', and no shape has that dimension{}{}",
                            function.name, name, names.empty() ? "" : "; it has ", fmt::join(names, ", ")));
}

void requireArguments(const nki::Function& function, const nki::Call& call)
{
    std::vector<std::string_view> missing;
    for (const nki::Parameter& parameter : function.parameters) {
        if (parameter.isRequired && !call.arguments.contains(parameter.name))
            missing.push_back(parameter.name);
    }
    if (!missing.empty()) {
        throw Error(ErrorKind::BadSetting, {},
                    fmt::format("{0} needs {1}; give each as in --arg {2}=bf16[512,1024] or --arg {2}=4", function.name,
                                fmt::join(missing, ", "), missing.front()));
    }
}

} // namespace

bool isInShapes(const LoadOptions& options, std::string_view name)
{
    const auto isInAShape = [&](std::string_view word) {
        return std::ranges::any_of(options.arguments, [&](const auto& own) { return mentions(own.second, word, 1); });
    };
    const auto follows = [&](const auto& entry) {
        return entry.first != name && mentions(entry.second, name, 0) && isInAShape(entry.first);
    };
    return !name.empty() && (isInAShape(name) || std::ranges::any_of(options.followers, follows));
}

void settleCall(LoadOptions& options, const nki::Kernel& kernel)
{
    const nki::Function& function = kernel.functionNamed(options.function);
    options.function = function.name;
    const LoadOptions given = options;
    // Another argument, or the launch grid, may be worked out from a name that is no parameter.
    const auto isUsed = [&](const std::string& name) {
        const auto uses = [&](const auto& entry) { return entry.first != name && mentions(entry.second, name, 0); };
        return std::ranges::any_of(given.arguments, uses) || mentions(given.launchGrid, name, 0);
    };
    const auto becomesArgument = [&](const auto& entry) {
        if (isInShapes(given, entry.first))
            return false;
        options.arguments[entry.first] = fmt::to_string(entry.second);
        return true;
    };
    std::erase_if(options.dimensions, becomesArgument);
    std::erase_if(options.followers, becomesArgument);
    for (const auto& [name, value] : options.arguments) {
        if (function.parameterNamed(name) == nullptr && !isUsed(name))
            refuseParameter(name, function);
    }
}

std::string valueOf(const nki::Parameter& parameter, const LoadOptions& options)
{
    const auto given = options.arguments.find(parameter.name);
    return given == options.arguments.end() ? parameter.value : given->second;
}

LoadOptions withoutDefaults(LoadOptions options, const nki::Kernel& kernel)
{
    const nki::Function& function = kernel.functionNamed(options.function);
    std::erase_if(options.arguments, [&](const auto& entry) {
        const nki::Parameter* parameter = function.parameterNamed(entry.first);
        return parameter != nullptr && parameter->value == entry.second;
    });
    return options;
}

LoadedParts traceKernel(const nki::Kernel& kernel, const Target& target, const LoadOptions& options,
                        const std::stop_token& stop)
{
    const nki::Function& function = kernel.functionNamed(options.function);
    nki::Call call{function.name,       options.arguments,       sizesOf(options),   options.launchGrid,
                   options.disablesDge, options.maxInstructions, options.traceLimits};
    // A dimension is also the argument or the constant of its name.
    for (const auto& [name, size] : call.dimensions) {
        if (function.parameterNamed(name) != nullptr)
            call.arguments[name] = std::to_string(size);
    }
    requireArguments(function, call);
    auto [module, warnings, hasRolledLoops] = nki::trace(kernel, call, target, stop);
    if (const std::optional<BrokenRule> broken = brokenRuleOf(module, target)) {
        const std::string line(module.nameOf(module.instructions[broken->instruction].modelOperator));
        module = nki::infeasibleModule(nki::reasonAt(line, broken->rule), target);
    } else if (hasRolledLoops) {
        hoistRepeatedWork(module, target, stop);
        readBroadcastsFromPsum(module);
    }
    LoadedParts traced = asOnlyPart(std::move(module));
    traced.warnings = std::move(warnings);
    return traced;
}

} // namespace pga
