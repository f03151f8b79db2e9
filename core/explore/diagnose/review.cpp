#include "core/explore/diagnose/review.h"

#include "core/explore/diagnose/remedies.h"

namespace pga {

Review review(const Subject& subject, const SweepResult& result, Executor& executor, const std::stop_token& stop,
              const std::optional<Remedies>& known)
{
    Review review{subject.overview, result, summarize(result, subject.overview)};
    review.overview.premises = premisesWithCellsOf(subject.overview, result);
    if (!winningScoreOf(result).feasible())
        return review;
    const CellId leading = leadingCellOf(result);
    const Point point = result.grid.pointOf(leading);
    const Subject own = result.grid.changesOnlyKnobs() ? subject : subjectAt(subject, point, stop);
    const Splitting splitting = splittingOf(result.cells[leading]->knobs);
    const PartId costliest = costliestParts(own.overview, result.cells[leading]->score).front();
    review.inspection = inspect(own.studies[costliest], splitting, stop, levelsOf(result.grid));
    review.part = own.overview.parts[costliest].name;
    review.diagnosis = diagnose(own, splitting, executor, stop, review.inspection);
    if (asksForSpeed(subject.overview, result))
        review.remedies = known ? *known : findRemedies(subject, result, review.diagnosis, executor, stop);
    if (!subject.overview.compiledBy)
        review.flags =
            compilerFlagsOf(own.overview, review.remedies ? review.remedies->best(subject) : queryAt(subject, point));
    return review;
}

} // namespace pga
