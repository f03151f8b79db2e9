#include "core/explore/suite/suite_plan.h"

#include "core/base/support/sha256.h"
#include "core/base/support/stop.h"
#include "core/explore/evaluate/evaluator.h"
#include "core/explore/evaluate/subject.h"
#include "core/explore/load/dimensions.h"
#include "core/explore/record/record_file.h"
#include "core/explore/settings/settings_text.h"
#include "core/explore/suite/suite_files.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

namespace pga {
namespace {

namespace fs = std::filesystem;

/// That of most of the records. Where two are as common, it is this engine's, or else the first.
RecordKind commonestKindOf(const RecordKinds& records)
{
    std::vector<std::pair<RecordKind, std::size_t>> counts{{{Grid::standard()}, 0}};
    for (const auto& [path, kind] : records) {
        const auto known = std::ranges::find(counts, kind, &std::pair<RecordKind, std::size_t>::first);
        ++(known == counts.end() ? counts.emplace_back(kind, 0) : *known).second;
    }
    const auto rank = [](const auto& count) {
        return std::pair(count.second, count.first.modelVersion == engineModelVersion);
    };
    return std::ranges::max_element(counts, {}, rank)->first;
}

/// As far as it is known before it is read.
SuiteModule listedModule(const SuiteFile& file)
{
    const fs::path path = file.source.bytes ? "" : file.source.name;
    return {.file = file.name, .input = {.path = path, .files = {path}}, .source = file.source};
}

SuiteModule recordedModule(SuiteFile file, RecordKinds& kinds)
{
    std::string& name = file.name;
    if (name.ends_with(recordEnding) && name.size() > recordEnding.size())
        name.resize(name.size() - recordEnding.size());
    SuiteModule module = listedModule(file);
    try {
        const Record record = readRecord(file.source);
        kinds.emplace_back(file.source.name, RecordKind{record.result.grid, record.modelVersion});
        module.input.sha256 = record.inputSha256;
        module.setOutcome(std::make_shared<const ModuleOutcome>(record.overview, record.result),
                          SuiteModule::Origin::Record);
    } catch (const Error& error) {
        module.failure = reasonOf(error);
    }
    return module;
}

SuiteModule identifiedModule(const SuiteFile& file, const std::stop_token& stop)
{
    SuiteModule module = listedModule(file);
    try {
        if (std::error_code missing; module.input.path == "-" || fs::is_other(module.input.path, missing))
            throw Error(ErrorKind::Unreadable, {}, "a suite reads each file twice, so it takes no pipe");
        const Input input = file.source.read(stop);
        module.input = input.identity();
        module.inputBytes = input.content.size();
    } catch (const Error& error) {
        module.failure = reasonOf(error);
    }
    return module;
}

/// A record of the very sweep that the suite is about to make would count that module twice.
void dropRecordsOfItsModules(SuiteResult& result)
{
    std::set<std::pair<std::string, std::string>> sweeps;
    for (const VariantId id : result.variants.ids()) {
        const SweepSettings& settings = result.variants[id].settings;
        const std::string target = settings.target.empty() ? "" : loadTarget(settings.target).name;
        for (const SuiteModule& module : result.modules) {
            if (module.variant == id)
                sweeps.emplace(sweepKeyOf(module.input.sha256, settings), target);
        }
    }
    IdVector<SuiteModuleId, SuiteModule> kept;
    for (SuiteModule& module : result.modules) {
        const SweepSettings* recorded = module.outcome ? &module.outcome->premises.settings : nullptr;
        const std::string key = recorded ? sweepKeyOf(module.input.sha256, *recorded) : "";
        // Without --target, BIR names its own, and a graph gets the default.
        const bool hasOwnTarget =
            recorded != nullptr && (!module.outcome->isLowered || recorded->target == targetForArch({}).name);
        if (recorded != nullptr
            && (sweeps.contains({key, recorded->target}) || (hasOwnTarget && sweeps.contains({key, ""}))))
            result.warnings.push_back(module.source.name
                                      + " is the record of a module that is swept here too, and is left out");
        else
            kept.add(std::move(module));
    }
    result.modules = std::move(kept);
}

/// A map of scenarios has a best cell only by its goal, so where the records agree on one, it holds for their suite.
Goal goalOfRecords(const SuiteResult& result)
{
    std::optional<Goal> common;
    for (const SuiteModule& module : result.modules) {
        if (!module.outcome)
            continue;
        if (common && common != module.outcome->result.goal)
            return {};
        common = module.outcome->result.goal;
    }
    return result.grid().isScenario() ? common.value_or(Goal()) : Goal();
}

/// Opens modules until each dimension and each tensor to skip has been found in one, which is mostly the first.
void refuseNamesThatNoneHas(const SuiteResult& result, const std::stop_token& stop)
{
    const SweepSettings settings = withAxesBound(result.variants[VariantId(0)].settings);
    Sizes dimensions = sizesOf(settings.load);
    std::set<std::string> skips(settings.limits.skip.begin(), settings.limits.skip.end());
    std::set<std::string> offered;
    bool anyOpened = false;
    for (const SuiteModule& module : result.modules) {
        if (module.isDone() || (skips.empty() && (dimensions.empty() || module.variant != VariantId(0))))
            continue;
        try {
            const Input input = module.source.read(stop);
            for (const std::string& name :
                 dimensions.empty() ? std::vector<std::string>() : dimensionsOf(input, settings.load, stop)) {
                offered.insert(name);
                dimensions.erase(name);
            }
            if (skips.empty())
                continue;
            const Subject subject = openSubject(input, result.variants[module.variant].settings, stop);
            anyOpened = true;
            for (const std::string& name : subject.overview.premises.settings.limits.skip)
                skips.erase(name);
        } catch (const Error&) {
            continue; // The sweep lists it with its reason.
        }
    }
    if (!dimensions.empty() && result.doneCount() < result.modules.size()) {
        const Error error = noSuchDimension(dimensions.begin()->first, {offered.begin(), offered.end()});
        const bool isVaried = !sizesOf(withAxesBound(result.settings).load).contains(dimensions.begin()->first);
        throw isVaried ? Error(error.kind(), "--vary", error.cause() + "; `pga settings` lists what else can vary")
                       : error;
    }
    if (!skips.empty() && anyOpened)
        throw Error(ErrorKind::BadSetting, "--skip",
                    fmt::format("no tensor is named '{}', in any module; `pga explain` lists them", *skips.begin()));
}

} // namespace

SuiteResult planSuite(const SuiteRequest& request, const std::stop_token& stop)
{
    SuiteResult result{.settings = request.settings};
    result.settings.load.dropsUnknownNames = true;
    result.variants = variantsOf(result.settings, request.varied);
    RecordKinds kinds;
    bool sweeps = false;
    for (const SuiteFile& file : findSuiteFiles(request.paths, request.held, result.warnings, stop)) {
        throwIfStopped(stop);
        if (file.isRecord) {
            result.modules.add(recordedModule(file, kinds));
            continue;
        }
        sweeps = true;
        SuiteModule module = identifiedModule(file, stop);
        for (const VariantId variant : result.variants.ids()) {
            module.variant = variant;
            result.modules.add(module);
        }
    }
    if (!sweeps && !request.varied.empty())
        result.warnings.emplace_back("--vary does not apply to records, and is ignored");
    if (!sweeps) {
        // Each record has its own settings.
        result.settings.grid = Grid::standard();
        if (!flagsOf(result.settings).empty() || !result.settings.target.empty())
            result.warnings.push_back("records keep their own settings, so these are ignored: "
                                      + settingsPhrase(result.settings));
        result.settings = {};
    }

    RecordKind wanted = sweeps ? RecordKind{withoutPaths(request.settings.grid)} : commonestKindOf(kinds);
    if (request.settings.grid != Grid::standard())
        wanted.grid = withoutPaths(request.settings.grid);
    refuseOtherKinds(kinds, wanted);
    if (!sweeps) {
        result.settings.grid = wanted.grid;
        result.settings.goal = goalOfRecords(result);
    }
    if (sweeps && !kinds.empty())
        dropRecordsOfItsModules(result);
    refuseNamesThatNoneHas(result, stop);
    return result;
}

std::string sweepKeyOf(const std::string& inputSha256, SweepSettings settings)
{
    settings.load.parting = Parting::Whole;
    settings.grid = withoutPaths(settings.grid);
    std::string text = inputSha256;
    for (const SettingText& setting : textsOf(settings))
        text += '\n' + setting.value;
    return sha256Of(text);
}

void refuseOtherKinds(const RecordKinds& records, const RecordKind& wanted)
{
    std::vector<std::string> lines;
    for (const auto& [path, kind] : records) {
        if (kind.modelVersion != wanted.modelVersion)
            lines.push_back(fmt::format("{}: model version {}", path.string(), kind.modelVersion));
        else if (kind.grid != wanted.grid)
            lines.push_back(fmt::format("{}: another grid, {}", path.string(), gridText(kind.grid)));
    }
    if (!lines.empty()) {
        throw Error(ErrorKind::Invalid, {},
                    fmt::format("the suite has model version {} and the grid {}. Move these records away, or sweep "
                                "their modules again:",
                                wanted.modelVersion, gridText(wanted.grid)),
                    {}, lines);
    }
}

std::string reasonOf(const std::exception& failure)
{
    if (dynamic_cast<const std::bad_alloc*>(&failure) != nullptr)
        return "out of memory; fewer --jobs need less";
    const auto* error = dynamic_cast<const Error*>(&failure);
    return fmt::to_string(fmt::join(error ? error->inFile({}).lines() : linesOf(failure), " "));
}

} // namespace pga
