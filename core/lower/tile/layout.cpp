#include "core/lower/tile/layout.h"

#include <set>

namespace pga::lowering {

std::optional<Layout> layoutWith(const Digits& rows, std::int64_t elements, const Digits& leading)
{
    Digits named = rows;
    named.insert(named.end(), leading.begin(), leading.end());
    std::set<std::int64_t, std::greater<>> cuts{1, elements};
    for (const Pair& digit : named)
        cuts.insert({digit.step, saturatingProduct(digit.step, digit.count)});
    if (rows.empty() || *cuts.begin() != elements || *cuts.rbegin() != 1)
        return std::nullopt;

    const Dims places(cuts.begin(), cuts.end());
    Layout layout{Dims(places.size() - 1), Dims(places.size() - 1)};
    std::int64_t step = 1;
    for (std::size_t digit = layout.digits.size(); digit-- > 0;) {
        if (places[digit] % places[digit + 1] != 0)
            return std::nullopt;
        layout.digits[digit] = places[digit] / places[digit + 1];
        if (std::ranges::count(named, places[digit + 1], &Pair::step) == 0)
            layout.steps[digit] = std::exchange(step, step * layout.digits[digit]);
    }
    for (std::size_t index = named.size(); index-- > 0;) {
        const auto digit = static_cast<std::size_t>(std::ranges::find(places, named[index].step) - places.begin()) - 1;
        if (layout.digits[digit] != named[index].count || layout.steps[digit] != 0)
            return std::nullopt;
        layout.pitch = index + 1 == rows.size() ? step : layout.pitch;
        layout.steps[digit] = std::exchange(step, step * named[index].count);
    }
    return layout;
}

bool applyLayout(Layer& layer, TermId access, const Layout& layout)
{
    if (layout.pitch == 0)
        return true;
    const auto digits = layer.indicesOf(layer.terms[access].position, layout.digits);
    if (!digits)
        return false;
    Affine address;
    for (std::size_t digit = 0; digit < digits->size(); ++digit)
        address.add((*digits)[digit], layout.steps[digit]);
    layer.terms[access].position = address;
    layer.terms[access].storage.pitch = layout.pitch;
    return true;
}

} // namespace pga::lowering
