#include "core/explore/measured/beside_compiled.h"

#include "core/base/support/figures.h"
#include "core/explore/evaluate/evaluate.h"
#include "core/explore/sweep/scenario.h"
#include "core/explore/sweep/summary.h"
#include "core/readers/neff/archive.h"

#include <fmt/format.h>

namespace pga {
namespace {

using OperatorGap = CompiledComparison::Operator;

/// We name an operator as its framework does where the HLO says that, and otherwise after its HLO instruction. A NEFF
/// has both. The program's own scopes, which we leave out, stand before the first.
std::string matchingNameOf(const ModelOperator& theirs, const std::map<std::string, OperatorGap>& ours)
{
    for (std::string_view scope = theirs.scope; !ours.contains(theirs.name) && !scope.empty();) {
        if (ours.contains(std::string(scope)))
            return std::string(scope);
        scope.remove_prefix(std::min(scope.find('/'), scope.size() - 1) + 1);
    }
    return theirs.name;
}

std::vector<OperatorGap> operatorGapsOf(const Inspection& ours, const Inspection& compiled)
{
    std::map<std::string, OperatorGap> byName;
    for (const ModelOperatorId id : ours.operators.rows.ids()) {
        OperatorGap& gap = byName[ours.sourceOf(id).name];
        gap.ours += ours.operators[id].costs.critical;
        gap.ourBytes += ours.operators[id].costs.hbmBytes;
    }
    for (const ModelOperatorId id : compiled.operators.costliest) {
        OperatorGap& gap = byName[matchingNameOf(compiled.sourceOf(id), byName)];
        gap.compiled += compiled.operators[id].costs.critical;
        gap.compiledBytes += compiled.operators[id].costs.hbmBytes;
    }
    std::vector<OperatorGap> gaps;
    for (auto& [name, gap] : byName) {
        gap.name = name.empty() ? "Unnamed work" : name;
        if (gap.ours != gap.compiled || gap.ourBytes != gap.compiledBytes)
            gaps.push_back(std::move(gap));
    }
    std::ranges::stable_sort(gaps, std::greater(),
                             [](const OperatorGap& gap) { return std::abs((gap.compiled - gap.ours).value); });
    return gaps;
}

bool multipliesFloat32(const Module& module)
{
    return std::ranges::any_of(module.instructions, [&](const Instruction& instruction) {
        return matmulMacsOf(module, instruction) > 0 && module.inputsOf(instruction)[0].dtype == DType::Float32;
    });
}

std::string headlineBeside(const Score& compiled, const Score& ours, std::string_view ourName)
{
    if (!compiled.feasible())
        return fmt::format("The compiler's program cannot run here: {}.", compiled.reason);
    std::string text = fmt::format("The compiler's program takes {}", figure::duration(compiled.latency()));
    if (ours.feasible() && ours.cycles > Cycles() && ours.hbmBytes > Bytes())
        text += fmt::format(", with {} the cycles of {} and {} its traffic",
                            figure::times(ratio(compiled.cycles, ours.cycles)), ourName,
                            figure::times(ratio(compiled.hbmBytes, ours.hbmBytes)));
    return text + ".";
}

CompiledComparison compareWithCompiled(const Subject& ours, const SweepResult& result, const Subject& compiled,
                                       const std::stop_token& stop)
{
    const CellId leading = leadingCellOf(result);
    const Point point = leading.valid() ? result.grid.pointOf(leading) : Point();
    const Subject cell = result.grid.changesOnlyKnobs() || !leading.valid() || !result.cells[leading]->overview
        ? ours
        : subjectAt(ours, point, stop);
    const Score ourScore = leading.valid() ? result.cells[leading]->score : *result.baseline;
    const Study& own = compiled.study();
    const Study study = cell.target().arch == own.target().arch ? own.onTarget(cell.target(), stop) : own;
    const auto replayed = inspect(study, Baseline(), stop, {});

    CompiledComparison comparison{
        .file = compiled.input.name,
        .target = study.target().name,
        .score = replayed->score,
        .headline = headlineBeside(replayed->score, ourScore,
                                   result.canHaveWinner() ? "the winner" : result.labelOf(leading, "cell"))};
    // A NEFF does not say how many items it does, but the graph that it was compiled from does.
    comparison.score.chipItems = study.target().cores * cell.studies[PartId(0)].module().tables->items;
    std::vector<std::string>& notes = comparison.notes;
    if (study.target().name != cell.target().name) {
        notes.push_back(fmt::format(
            "It was compiled for {0}, and is replayed there. For a like comparison, choose the target {0}. {1}",
            comparison.target, targetsNote(cell.target().name, ourScore, comparison.target, comparison.score)));
    }
    const auto hasFloat32 = [](const Study& part) { return multipliesFloat32(part.module()); };
    if (std::ranges::any_of(cell.studies, hasFloat32) && own.stats().macs > 0 && !hasFloat32(own))
        notes.emplace_back(
            "The compiler cast its matmuls, and ours are float32. For a like comparison, use --auto-cast matmult.");
    if (cell.overview.isByParts())
        notes.emplace_back("Our side is an estimate by parts, so its operators are not compared.");
    else if (leading.valid() && ourScore.feasible() && comparison.score.feasible())
        comparison.operators =
            operatorGapsOf(*inspect(cell.study(), queryAt(ours, point).splitting, stop, {}), *replayed);
    if (!comparison.operators.empty())
        notes.emplace_back(
            "Where operators were merged, each side counts their work for one of them, and not always the same.");
    if (const std::string note = approximationNote(own.stats(), comparison.score, "its"); !note.empty())
        notes.push_back(note);
    std::ranges::copy(compiled.warnings(), std::back_inserter(notes));
    return comparison;
}

} // namespace

std::filesystem::path neffBeside(const Subject& subject)
{
    const LoadOptions& load = subject.settings.load;
    std::error_code missing;
    if (!subject.isGraph() || !load.part.empty() || load.operators
        || !std::filesystem::is_regular_file(subject.input.path, missing))
        return {};
    for (std::filesystem::path stem = subject.input.path; stem.has_extension();) {
        std::filesystem::path file = stem.replace_extension();
        file += ".neff";
        if (std::filesystem::is_regular_file(file, missing) && file != subject.input.path)
            return file;
    }
    return {};
}

Subject openCompiled(const std::filesystem::path& file, const std::stop_token& stop)
{
    Input input = decoded(readInput(file, stop), stop);
    if (!neff::looksLikeNeff(input.content))
        throw Error(ErrorKind::UnknownFormat, {}, "this is no NEFF, and so not what the compiler made", input.name);
    return openSubject(std::move(input), {}, stop);
}

Beside besideCompiled(const Subject& ours, const SweepResult& result, const std::optional<Subject>& chosen,
                      const std::stop_token& stop)
{
    if (chosen)
        return {compareWithCompiled(ours, result, *chosen, stop)};
    try {
        const std::filesystem::path found = neffBeside(ours);
        return found.empty() ? Beside() : Beside{compareWithCompiled(ours, result, openCompiled(found, stop), stop)};
    } catch (const Error& error) {
        return {.warning = "the NEFF beside the graph is left out: " + error.lines().front()};
    }
}

} // namespace pga
