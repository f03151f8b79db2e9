#include "core/explore/evaluate/evaluator.h"

#include "core/base/support/invariant.h"
#include "core/base/support/sha256.h"
#include "core/explore/load/dimensions.h"
#include "core/explore/load/kernel_call.h"
#include "core/explore/settings/setting_table.h"
#include "core/explore/settings/settings_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace pga {
namespace {

/// What `make` throws gets the input's name, unless it names a file already.
template <typename Make>
auto blaming(const std::string& name, const Make& make)
{
    try {
        return make();
    } catch (const Error& error) {
        if (error.file().empty())
            throw error.inFile(name);
        throw;
    }
}

/// Each part skips those of the names that it has. The first is left with any that none has, and refuses them, unless
/// they are dropped from `limits` instead.
std::vector<SplitLimits> limitsOfParts(const std::vector<LoadedPart>& parts, SplitLimits& limits, bool dropsUnknown)
{
    std::vector<SplitLimits> own(parts.size(), {.budget = limits.budget});
    const std::set<std::string> skipped(limits.skip.begin(), limits.skip.end());
    std::set<std::string> unknown = skipped;
    for (std::size_t index = 0; index < parts.size() && !skipped.empty(); ++index) {
        const Module& module = *parts[index].module;
        for (const TensorId id : module.tensors.ids()) {
            if (const auto name = skipped.find(module.nameOf(id));
                name != skipped.end() && std::ranges::count(own[index].skip, *name) == 0) {
                own[index].skip.push_back(*name);
                unknown.erase(*name);
            }
        }
    }
    if (!dropsUnknown)
        std::ranges::copy(unknown, std::back_inserter(own.front().skip));
    limits.skip.clear();
    std::ranges::set_difference(skipped, unknown, std::back_inserter(limits.skip));
    return own;
}

/// Takes out of the settings what does not apply to the model, with a warning for each.
void settle(Premises& premises, const Model& model)
{
    SweepSettings& settings = premises.settings;
    const auto warnOf = [&](const std::string& option) {
        premises.warnings.push_back(fmt::format("{} does not apply to {}, and is ignored", option, model.reader->name));
    };
    settleDimensions(model, settings.load, premises.warnings);
    for (const Setting& setting : settingTable()) {
        const bool hasWhatItNeeds = (model.graph || !setting.needsGraph) && (model.kernel || !setting.needsKernel);
        if (setting.name == "function" ? model.reader->takesFunction : hasWhatItNeeds)
            continue;
        if (setting.textIn(settings) != setting.defaultText() || settings.grid.axisNamed(setting.name) != nullptr)
            warnOf((setting.valueName.empty() ? "" : "--") + setting.name);
        setting.set(settings, setting.defaultText());
    }
    if (!model.graph && std::exchange(settings.load.parting, Parting::Whole) == Parting::Always)
        warnOf("--parts");
}

std::string cellKeyOf(const std::string& identity, const Splitting& splitting)
{
    const auto* knobs = std::get_if<Knobs>(&splitting);
    return knobs ? fmt::format("{} {}\n{}", knobs->level.value, knobs->threshold.hundredths, identity) : identity;
}

} // namespace

// The weights only bound what is kept, so a rough count of bytes for each node or instruction will do.

Bytes Evaluator::KeptModel::weight() const
{
    if (kernel)
        return Bytes(10'000 * std::ssize(kernel->files));
    return Bytes(600 * (graph ? std::ssize(graph->nodes) : std::ssize(tiles->instructions)));
}

Bytes Evaluator::KeptModules::weight() const
{
    Bytes sum = static_cast<const KeptModel&>(*model).weight();
    for (const LoadedPart& part : parts)
        sum += Bytes(10'000 + 700 * std::ssize(part.module->instructions));
    return sum;
}

Bytes Evaluator::KeptCell::weight() const
{
    const std::size_t entries = overview ? overview->parts.size() + overview->stats.approximated.size() : 0;
    return Bytes(1000 + 100 * static_cast<std::int64_t>(std::min<std::size_t>(entries, 100)));
}

Evaluator::Evaluator(Input input, const SweepSettings& settings, const std::stop_token& stop)
    : m_identity(input.identity())
    , m_firstOptions(settings.load)
{
    // A mistake in the settings is told before a large file is read.
    validate(settings);
    if (!settings.target.empty())
        targetNamed(settings.target);
    m_input = decoded(std::move(input), stop);
    m_firstModel = modelOf(withAxesBound(settings), stop);
    if (!m_firstModel->hasDimensions())
        m_input.reset();
    if (const auto& kernel = m_firstModel->kernel)
        std::ranges::transform(kernel->imports(), std::back_inserter(m_identity.files), &nki::SourceFile::path);
}

Evaluator::Evaluator(InputIdentity input, Model model)
    : m_identity(std::move(input))
    , m_firstModel(std::make_shared<const KeptModel>(KeptModel{std::move(model)}))
{
}

bool Evaluator::servesFor(const SweepSettings& settings) const
{
    return m_input || m_firstModel->kernel
        || (settings.load.function == m_firstOptions.function && settings.load.operators == m_firstOptions.operators
            && settings.load.maxInstructions == m_firstOptions.maxInstructions);
}

std::shared_ptr<const Model> Evaluator::modelOf(const SweepSettings& settings, const std::stop_token& stop)
{
    ensure(servesFor(settings), "a model is kept only under the settings that it was read with");
    if (!m_input)
        return m_firstModel;
    return m_models.get(
        keyOf(settings, Stage::Read), [&] { return KeptModel{readModel(*m_input, settings.load, stop)}; }, stop);
}

void Evaluator::addTarget(const std::string& name, Target target)
{
    const std::scoped_lock lock(m_mutex);
    m_targets[{name, {}}] = std::make_shared<const Target>(std::move(target));
}

std::shared_ptr<const Target> Evaluator::targetNamed(const std::string& nameOrPath)
{
    std::error_code noFile;
    const auto changed = std::filesystem::is_regular_file(nameOrPath, noFile)
        ? std::filesystem::last_write_time(nameOrPath, noFile)
        : FileTime();
    const std::scoped_lock lock(m_mutex);
    std::shared_ptr<const Target>& target = m_targets[{nameOrPath, changed}];
    if (!target) {
        target = std::make_shared<const Target>(blaming(m_identity.name, [&] {
            if (!nameOrPath.empty())
                return loadTarget(nameOrPath);
            return targetForArch(m_firstModel->tiles ? m_firstModel->tiles->tables->arch : "");
        }));
    }
    return target;
}

std::string Evaluator::identityOf(const SweepSettings& settings, Stage stage)
{
    const std::shared_ptr<const Target> own = targetNamed(settings.target);
    SweepSettings plain = settings;
    plain.level.reset();
    plain.threshold.reset();
    if (m_firstModel->kernel)
        plain.load = withoutDefaults(std::move(plain.load), *m_firstModel->kernel);
    const auto changesNothing = [&](const auto& change) {
        const auto& [key, amount] = change;
        return amount.value() == (amount.isRelative ? 1 : constantWithKey(key)->access.read(*own));
    };
    if (std::ranges::all_of(settings.constants, changesNothing))
        plain.constants.clear();
    return sha256Of(own->identity + keyOf(plain, stage));
}

/// A value that no cell could take is the user's mistake.
void Evaluator::checkAxes(const SweepSettings& settings)
{
    for (const Axis* axis : settings.grid.axes()) {
        for (const std::string& value : axis->stage == Stage::Lower ? axis->values : std::vector<std::string>()) {
            const SweepSettings cell = settingsAt(settings, {{axis->name, value}});
            withConstants(*targetNamed(cell.target), cell.constants);
        }
    }
}

Subject Evaluator::open(SweepSettings settings, const std::stop_token& stop)
{
    try {
        if (m_firstModel->kernel)
            settings = settingsForKernel(std::move(settings), *m_firstModel->kernel);
    } catch (const Error& error) {
        throw LoadError(error.inFile(m_identity.name), m_firstModel->choices);
    }
    validate(settings);
    checkAxes(settings);
    return subjectOf(withAxesBound(settings), settings.load.dropsUnknownNames, stop);
}

Subject Evaluator::openCell(const SweepSettings& settings, const std::stop_token& stop)
{
    return subjectOf(settings, true, stop);
}

Subject Evaluator::subjectOf(const SweepSettings& given, bool dropsUnknownSkips, const std::stop_token& stop)
{
    const std::string& name = m_identity.name;
    const std::shared_ptr<const Model> model = modelOf(given, stop);
    const std::shared_ptr<const Target> ownTarget = targetNamed(given.target);
    const auto premises = std::make_shared<Premises>(Premises{withoutKnobsOfAxes(given)});
    SweepSettings& applied = premises->settings;
    try {
        settle(*premises, *model);
    } catch (const Error& error) {
        throw LoadError(error.inFile(name), model->choices);
    }
    if (const std::string arch = model->program ? model->tiles->tables->arch : "";
        model->program && !isArchOf(arch, *ownTarget))
        premises->warnings.push_back(fmt::format(
            "it was compiled for {}, and is replayed on {} as it is; the compiler would write another program for that",
            namesBuiltinTarget(arch) ? loadTarget(arch).name : arch, ownTarget->name));
    for (const std::vector<std::string>* warnings : {&model->warnings, &ownTarget->warnings})
        premises->warnings.insert(premises->warnings.end(), warnings->begin(), warnings->end());

    const auto lowerAndAnalyse = [&] {
        const Target target = withConstants(*ownTarget, applied.constants);
        KeptModules made{lowerModel(*model, name, target, applied.load, stop), model, {}};
        SplitLimits limits = applied.limits;
        const std::vector<SplitLimits> own = limitsOfParts(made.parts, limits, true);
        for (std::size_t index = 0; index < own.size(); ++index)
            made.studies.add(blaming(
                name, [&] { return Study(made.parts[index].module, target, own[index], stop, model->program); }));
        return made;
    };
    const auto modules = m_modules.get(identityOf(applied, Stage::Lower), lowerAndAnalyse, stop);

    std::ranges::copy(modules->warnings, std::back_inserter(premises->warnings));
    applied.target = ownTarget->name;
    applied.load.parting = modules->parts.front().role.name.empty() ? Parting::Whole : Parting::Always;
    const std::vector<SplitLimits> limits = limitsOfParts(modules->parts, applied.limits, dropsUnknownSkips);
    Subject subject{shared_from_this(), m_identity, model, modules, given};
    for (const PartId id : modules->studies.ids()) {
        Study study = blaming(name, [&] { return modules->studies[id].withLimits(limits[id.value], stop); });
        study.setPremises(premises);
        subject.studies.add(study.withSchedule(given.schedule));
    }
    subject.overview = overviewOf(*modules, subject.studies);
    subject.overview.ownTarget = ownTarget;
    return subject;
}

std::optional<Cell> Evaluator::knownCell(const std::string& identity, const Splitting& splitting) const
{
    const auto cell = m_cells.find(cellKeyOf(identity, splitting));
    return cell ? std::optional<Cell>(*cell) : std::nullopt;
}

void Evaluator::keepCell(const std::string& identity, const Splitting& splitting, const Cell& cell)
{
    m_cells.keep(cellKeyOf(identity, splitting), std::make_shared<const KeptCell>(KeptCell{cell}));
}

Subject openSubject(Input input, const SweepSettings& settings, const std::stop_token& stop)
{
    return std::make_shared<Evaluator>(std::move(input), settings, stop)->open(settings, stop);
}

Subject withParting(const Subject& subject, Parting parting, const std::stop_token& stop)
{
    if (!subject.isGraph() || subject.overview.premises.settings.load.parting == parting)
        return subject;
    SweepSettings settings = subject.settings;
    settings.load.parting = parting;
    return subject.evaluator->open(settings, stop);
}

Subject subjectAt(const Subject& subject, const Point& point, const std::stop_token& stop)
{
    SweepSettings settings = settingsAt(subject.settings, point);
    settings.grid = Grid::standard();
    return subject.evaluator->openCell(settings, stop);
}

} // namespace pga
