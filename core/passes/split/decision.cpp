#include "core/passes/split/decision.h"

#include <fmt/format.h>

namespace pga {
namespace {

std::string describeSplit(const GroupingFigures& figures, Memory memory)
{
    if (figures.pieces == 0)
        return "never read, so its writes are dropped";
    if (figures.pieces == 1)
        return memory == Memory::Hbm ? "moves to SBUF in one piece" : "stays in SBUF in one piece";
    return fmt::format("{} pieces in SBUF of up to {} bytes per partition, with duplication {:.2f}", figures.pieces,
                       figures.largestPiece.value, figures.duplication.factor());
}

} // namespace

std::string reasonOf(const Decision& decision, const Module& module, Threshold threshold, Bytes budget)
{
    const std::string culprit = decision.culprit.valid() ? module.nameOf(decision.culprit) : "";
    switch (decision.verdict) {
    case Verdict::Split:
        return describeSplit(*decision.figures, module.tensors[decision.tensor].memory);
    case Verdict::TooMuchDuplication: {
        // With two decimals, 1.552 would seem to equal a threshold of 1.55.
        const double factor = decision.figures->duplication.factor();
        return fmt::format("duplication {:.{}f} is over {:.2f}", factor, factor < threshold.factor() + 0.006 ? 5 : 2,
                           threshold.factor());
    }
    case Verdict::OverBudget:
        return fmt::format("a piece of {} bytes per partition is over the budget of {}",
                           decision.figures->largestPiece.value, budget.value);
    case Verdict::TooManyCopies:
        return fmt::format("its {} loads and saves would become {} copies between partitions",
                           decision.figures->transfers, decision.figures->cutTransfers);
    case Verdict::Skipped:
        return "on the skip list";
    case Verdict::StepsDiffer:
        return fmt::format("partition steps differ: {} walks it differently from the accesses before", culprit);
    case Verdict::Reinterpreted:
        return fmt::format("{} reinterprets its type", culprit);
    case Verdict::ReadsUnwritten:
        return fmt::format("{} reads what was never written", culprit);
    case Verdict::ReadsThroughOutput:
        return fmt::format("{} reads it through its output operand", culprit);
    case Verdict::Indirect:
        return fmt::format("{} is an indirect access", culprit);
    case Verdict::Collective:
        return fmt::format("{} is a collective", culprit);
    case Verdict::Opaque:
        return fmt::format("{} is opaque, so its operands must stay where they are", culprit);
    case Verdict::Aliased:
        return "it shares its bytes with another tensor";
    case Verdict::Irregular:
        return fmt::format("the access of {} is too irregular to cut", culprit);
    case Verdict::CrossesSections:
        return fmt::format("it is used on both sides of {}, which ends a section", culprit);
    case Verdict::NotConsidered:
        break;
    }
    return "only internal tensors in HBM or SBUF are considered";
}

} // namespace pga
