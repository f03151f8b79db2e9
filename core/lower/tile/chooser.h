#pragma once

#include "core/lower/emit/router.h"
#include "core/lower/emit/tiling.h"
#include "core/lower/tile/forms.h"

#include <unordered_map>

namespace pga::lowering {

struct Choice {
    Form form;
    Tiling tiling; ///< Of the layer in that form.
    Estimate estimate;
};

/// Prices the candidates for a layer, and picks the quickest. Layers that are alike are priced once.
class Chooser {
public:
    Chooser(const Target& target, Router& router, std::stop_token stop);

    const Choice& choose(const Layer& layer);

private:
    Choice cheapestFor(const Layer& layer);

    Emitter m_pricer;
    Transfers m_transfers;
    std::stop_token m_stop;
    std::unordered_map<std::uint64_t, Choice> m_choices;
};

} // namespace pga::lowering
