#include "core/explore/inspect/flags.h"

#include <fmt/core.h>

#include <utility>

#include <algorithm>

namespace pga {
namespace {

/// No shell gives these a meaning, and neither does the compiler's splitting of its forwarded options.
bool isPlain(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9')
        || std::string_view("_-./:@+=").find(c) != std::string_view::npos;
}

/// The compiler takes its options apart at spaces and quotes, and the list at commas. No escape for them is known.
bool fitsSkipFlag(std::string_view name)
{
    return !name.empty() && std::ranges::none_of(name, [](char c) {
        return static_cast<unsigned char>(c) <= ' ' || std::string_view(",'\"\\\x7f").find(c) != std::string_view::npos;
    });
}

} // namespace

std::string shellWord(std::string_view word)
{
    if (!word.empty() && word.front() != '=' && std::ranges::all_of(word, isPlain))
        return std::string(word);
    std::string quoted = "'";
    for (const char c : word)
        quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
    return quoted + "'";
}

CompilerFlags compilerFlagsOf(Knobs knobs, const SplitLimits& limits, bool lowered, std::string_view arch)
{
    CompilerFlags flags{.notes = {"These are internal flags of neuronx-cc. They may change, and are untested here."}};
    if (lowered) {
        flags.notes.emplace_back("The compiler tiles and names this model's tensors differently. Choose flags for it "
                                 "from a BIR dump taken before vn_splitter.");
    }
    // GrigoryEvko/crucible-notes, in its table of the back end's flags.
    if (knobs.threshold.hundredths % 100 != 0) {
        flags.notes.push_back(fmt::format(
            "One public source types --max_dup_factor as a whole number, so the compiler may refuse or round {}.",
            knobs.threshold.factor()));
    }
    std::string options = fmt::format("--min_split_size={} --max_dup_factor={} --vn_limit={}", knobs.level.value,
                                      knobs.threshold.factor(), limits.budget.value);
    std::string_view separator = " --skip_split_vns=";
    for (const std::string& name : limits.skip) {
        if (fitsSkipFlag(name))
            options.append(std::exchange(separator, ",")).append(name);
        else
            flags.notes.push_back(fmt::format("'{}' is left out: --skip_split_vns cannot hold its name.", name));
    }
    flags.text = "--enable-bir-vnsplitter --internal-backend-options=" + shellWord(options);
    if (arch == "gen3" || arch == "core_v4") {
        flags.text += " --logical-nc-config=1";
        flags.notes.emplace_back("On this target the compiler joins two cores by default. --logical-nc-config=1 "
                                 "compiles for one, as is simulated here.");
    }
    return flags;
}

CompilerFlags keywordsOf(const Point& parameters)
{
    CompilerFlags flags{.notes = {"These are the cell's values, for the kernel's call or its constants."}};
    for (const auto& [name, value] : parameters)
        flags.text += fmt::format("{}{}={}", flags.text.empty() ? "" : ", ", name, value);
    return flags;
}

std::string cellOptionsOf(Knobs knobs, const SplitLimits& limits)
{
    std::string options = fmt::format("--level {} --threshold {}", knobs.level.value, knobs.threshold.factor());
    if (limits.budget != SplitLimits().budget)
        options += fmt::format(" --budget {}", limits.budget.value);
    // With the equals sign, a name that starts with a dash is no option.
    for (const std::string& name : limits.skip)
        options += " --skip=" + shellWord(name);
    return options;
}

} // namespace pga
