#include "core/explore/diagnose/flags.h"

#include "core/explore/settings/setting_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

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

std::string splitterFlagsOf(Knobs knobs, const SplitLimits& limits, bool isLowered, std::vector<std::string>& notes)
{
    notes.emplace_back("The splitter's flags are internal to neuronx-cc. They may change, and are untested here.");
    if (isLowered) {
        notes.emplace_back("The compiler tiles and names this model's tensors differently. Choose flags for its "
                           "splitter from a BIR dump taken before vn_splitter.");
    }
    // GrigoryEvko/crucible-notes, in its table of the back end's flags.
    if (knobs.threshold.hundredths % 100 != 0) {
        notes.push_back(fmt::format(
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
            notes.push_back(fmt::format("'{}' is left out: --skip_split_vns cannot hold its name.", name));
    }
    return "--enable-bir-vnsplitter --internal-backend-options=" + shellWord(options);
}

std::string restOf(const LoadOptions& load)
{
    std::vector<std::string> changes;
    if (load.floatType)
        changes.push_back(fmt::format("its float32 values as {}", nameOf(*load.floatType)));
    if (load.weights != WeightType::AsTheyAre)
        changes.push_back(fmt::format("its weights as {}", weightTypeNames[load.weights]));
    for (const auto& [name, size] : load.dimensions)
        changes.push_back(fmt::format("{}={}", name, size));
    return changes.empty() ? ""
                           : fmt::format("No flag does the rest: export the model with {}.", fmt::join(changes, ", "));
}

/// A record has only its target's name, which says nothing of a user's own.
std::string archOf(const Overview& overview)
{
    if (overview.ownTarget)
        return overview.ownTarget->arch;
    return namesBuiltinTarget(overview.targetName()) ? loadTarget(overview.targetName()).arch : "";
}

CompilerFlags keywordsOf(const LoadOptions& load)
{
    CompilerFlags flags{.notes = {"These are the cell's values, for the kernel's call or its constants."}};
    for (const auto& [name, value] : load.arguments) {
        if (value.find('[') == std::string::npos)
            flags.text += fmt::format("{}{}={}", flags.text.empty() ? "" : ", ", name, value);
    }
    return flags;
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

std::vector<std::string> CompilerFlags::allNotes() const
{
    std::vector<std::string> all = notes;
    all.insert(all.begin(), rest.empty() ? 0 : 1, rest);
    return all;
}

CompilerFlags compilerFlagsOf(const Overview& overview, const Query& cell)
{
    const SweepSettings& settings = cell.settings;
    if (overview.isKernel() && isBaseline(cell.splitting))
        return keywordsOf(settings.load);
    CompilerFlags flags;
    std::vector<std::string> words;
    if (const auto* knobs = std::get_if<Knobs>(&cell.splitting))
        words.push_back(splitterFlagsOf(*knobs, settings.limits, overview.isLowered, flags.notes));
    if (overview.isLowered) {
        words.push_back("--auto-cast " + settingNamed("auto-cast").textIn(settings));
        if (settings.load.autoCast != AutoCast::None)
            words.emplace_back("--auto-cast-type bf16");
        flags.rest = restOf(settings.load);
    }
    const std::string arch = archOf(overview);
    if (namesBuiltinTarget(arch))
        words.push_back("--target " + loadTarget(arch).name);
    if (arch == "gen3" || arch == "core_v4") {
        words.emplace_back("--logical-nc-config=1");
        flags.notes.emplace_back("On this target the compiler joins two cores by default. --logical-nc-config=1 "
                                 "compiles for one, as is simulated here.");
    }
    flags.text = fmt::to_string(fmt::join(words, " "));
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
