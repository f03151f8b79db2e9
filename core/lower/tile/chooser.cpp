#include "core/lower/tile/chooser.h"

#include "core/base/support/fingerprint.h"
#include "core/base/support/stop.h"
#include "core/lower/emit/emit_layer.h"
#include "core/lower/tile/row_choices.h"
#include "core/lower/tile/tiler.h"

#include <bit>

namespace pga::lowering {
namespace {

/// A later candidate has to be quicker by one part in this many. Prices are no finer than that, and the earlier
/// candidates are the plainer ones.
constexpr std::int64_t clearGain = 32;

/// Nested rows draw the layers that follow into them too, at a cost that cannot be seen yet. So while the result's
/// layout is open, they are charged one part in this many more.
constexpr std::int64_t nestingCharge = 2;

bool isClearlyCheaper(const Choice& later, const Choice& earlier)
{
    return later.cost() < earlier.cost() - earlier.cost() / clearGain;
}

} // namespace

std::uint64_t signatureOf(const Layer& layer)
{
    std::uint64_t hash = 0;
    const auto mix = [&](auto... values) { ((hash = mixInto(hash, static_cast<std::uint64_t>(values))), ...); };
    const auto mixSteps = [&](const Affine& value) {
        for (const Loop loop : layer.order())
            mix(value.step[loop]);
    };
    mix(layer.core);
    std::ranges::for_each(layer.graphOrder(), mix);
    for (const Loop loop : layer.order())
        mix(loop, layer.sizes()[loop], layer.grainOf(loop), layer.roleOf(loop), layer.fixedLoops().contains(loop));
    for (const Term& term : layer.terms) {
        mix(term.users);
        if (term.users == 0)
            continue;
        mix(term.kind, term.dtype, term.function, term.isOperand, term.accumulates, term.indexed.size(),
            std::bit_cast<std::uint64_t>(term.value));
        for (const TermId operand : term.operands)
            mix(operand.value);
        if (term.touchesBuffer() || term.kind == TermKind::Iota || term.kind == TermKind::Scan || term.reduces())
            mixSteps(term.position);
        if (term.touchesBuffer())
            mix(term.storage.dtype, term.storage.pitch, term.storage.isGiven, term.storage.isFixed,
                term.storage.isOpen);
        for (const WindowAxis& axis : term.window) {
            mix(axis.halo, axis.inputDilation, axis.place.offset);
            mixSteps(axis.place);
        }
    }
    return hash;
}

Chooser::Chooser(const Target& target, Router& router, std::stop_token stop)
    : m_pricer(target)
    , m_transfers(m_pricer, router)
    , m_stop(std::move(stop))
{
}

Choice Chooser::choose(const Layer& layer, const LossOf& lossOf)
{
    const std::uint64_t signature = signatureOf(layer);
    auto found = m_choices.find(signature);
    if (found == m_choices.end())
        found = m_choices.emplace(signature, cheapestFor(layer)).first;
    // Asking for a loss adds to the map, which ends its iterators but moves none of its values.
    const std::vector<Choice>& choices = found->second;
    std::optional<Choice> best;
    for (Choice choice : choices) {
        const auto isInTheRunning = [&] { return !best || isClearlyCheaper(choice, *best); };
        for (const TermId access : choice.obstructions) {
            if (lossOf && isInTheRunning())
                choice.loss = Cycles(saturatingSum(choice.loss.value, lossOf(access).value));
        }
        if (isInTheRunning())
            best = std::move(choice);
    }
    return std::move(best).value();
}

/// The quickest for each set of obstructions. What those cost depends on the layer's neighbours, so it is not kept.
std::vector<Choice> Chooser::cheapestFor(const Layer& layer)
{
    struct Candidate {
        std::size_t form;
        Tiling rows;
        Cycles leastTime;
    };
    const std::vector<Form> forms = formsOf(layer);
    std::vector<Layer> formed;
    std::vector<Estimate> remainders;
    std::vector<Candidate> candidates;
    for (const Form& form : forms) {
        const Layer& own = formed.emplace_back(inForm(layer, form));
        const std::optional<Layer> remainder = remainderOf(layer, form);
        remainders.push_back(remainder ? choose(*remainder).estimate : Estimate());
        for (const Tiling& rows : rowChoicesOf(own)) {
            // A loop that a cut adds is there to be laid across the partitions.
            const LoopSet added = LoopSet(own.order()) - LoopSet(layer.order());
            if ((added - rows.rows.loops() - rows.summedRows.loops()).empty())
                candidates.push_back({formed.size() - 1, rows, leastTimeOf(own, rows, m_pricer.target())});
        }
    }
    std::ranges::stable_sort(candidates, {}, &Candidate::leastTime);

    std::vector<Choice> cheapest;
    const auto rivalWith = [&](const std::set<TermId>& obstructions) {
        return std::ranges::find(cheapest, obstructions, &Choice::obstructions);
    };
    for (const Candidate& candidate : candidates) {
        throwIfStopped(m_stop);
        if (const auto harmless = rivalWith({});
            harmless != cheapest.end() && candidate.leastTime >= harmless->estimate.time)
            break;
        for (Tiling tiling : sizedTilings(formed[candidate.form], candidate.rows, m_pricer.target())) {
            Estimate estimate = priceLayer({m_pricer, m_transfers}, formed[candidate.form], tiling);
            estimate.overlapWith(remainders[candidate.form]);
            if (tiling.rows.nested != Loop::None && layer.terms[Layer::store].storage.isOpen)
                estimate.time = Cycles(saturatingSum(estimate.time.value, estimate.time.value / nestingCharge));
            Choice choice{forms[candidate.form], tiling, estimate, m_pricer.takeObstructions()};
            if (const auto rival = rivalWith(choice.obstructions); rival == cheapest.end())
                cheapest.push_back(std::move(choice));
            else if (isClearlyCheaper(choice, *rival))
                *rival = std::move(choice);
        }
    }
    return cheapest;
}

} // namespace pga::lowering
