#pragma once

#include "core/lower/emit/router.h"
#include "core/lower/emit/tiling.h"
#include "core/lower/tile/forms.h"

#include <functional>
#include <set>
#include <unordered_map>

namespace pga::lowering {

struct Choice {
    Form form;
    Tiling tiling; ///< Of the layer in that form.
    Estimate estimate; ///< With what the form leaves over.
    std::set<TermId> obstructions{}; ///< The accesses that have obstructive transfers.
    Cycles loss{}; ///< What those cost other layers.

    Cycles cost() const { return Cycles(saturatingSum(estimate.time.value, loss.value)); }
};

/// A hash of all that a layer's price depends on, but for where in its buffers it starts.
std::uint64_t signatureOf(const Layer& layer);

/// What other layers lose if an access obstructs its buffer.
using LossOf = std::function<Cycles(TermId)>;

/// Prices the candidates for a layer, and picks the cheapest. Layers that are alike are priced once.
class Chooser {
public:
    Chooser(const Target& target, Router& router, std::stop_token stop);

    /// Without `lossOf`, an obstruction costs the layer nothing but its own transfers.
    Choice choose(const Layer& layer, const LossOf& lossOf = {});

private:
    std::vector<Choice> cheapestFor(const Layer& layer);

    Emitter m_pricer;
    Transfers m_transfers;
    std::stop_token m_stop;
    std::unordered_map<std::uint64_t, std::vector<Choice>> m_choices;
};

} // namespace pga::lowering
