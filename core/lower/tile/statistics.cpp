// For a row x of n elements, and any m that is the same along it,
//
//     sum(x) = n * mean(x)    and    sum((x - m)²) = n * (variance(x) + (mean(x) - m)²)
//
// Where m is plainly the mean, the last term is left out.

#include "core/lower/tile/statistics.h"

#include <cmath>

namespace pga::lowering {
namespace {

/// BNStatsAggregate reads the partial results of a whole row at once, and they must fit in one tile.
constexpr std::int64_t longestStatisticsRow = std::int64_t{1} << 18;

struct SquaredDeviations {
    TermId sum;
    TermId values;
    TermId centre;
};

/// The engines work in float32 anyway, so casts between floats only round.
TermId beneathCasts(const Layer& layer, TermId id)
{
    while (layer.terms[id].kind == TermKind::Convert && isFloat(layer.terms[id].dtype)
           && isFloat(layer.terms[layer.terms[id].operands[0]].dtype))
        id = layer.terms[id].operands[0];
    return id;
}

const Term* asFunction(const Layer& layer, TermId id, Function function)
{
    const Term& term = layer.terms[beneathCasts(layer, id)];
    return term.kind == TermKind::Elementwise && term.function == function ? &term : nullptr;
}

bool isSum(const Term& term)
{
    return term.kind == TermKind::Reduce && term.function == Function::Add && term.users > 0 && isFloat(term.dtype);
}

std::optional<SquaredDeviations> findSquaredDeviations(const Layer& layer)
{
    for (const TermId id : layer.terms.ids()) {
        const Term& sum = layer.terms[id];
        const Term* square = isSum(sum) ? asFunction(layer, sum.operands[0], Function::Multiply) : nullptr;
        const Term* deviation = square && square->operands[0] == square->operands[1]
            ? asFunction(layer, square->operands[0], Function::Subtract)
            : nullptr;
        const LoopSet row = sum.position.loops();
        if (deviation != nullptr && (layer.terms[deviation->operands[1]].loops & row).empty()
            && (row - layer.terms[deviation->operands[0]].loops).empty()
            && layer.sizes().product(row) <= longestStatisticsRow)
            return SquaredDeviations{id, beneathCasts(layer, deviation->operands[0]), deviation->operands[1]};
    }
    return std::nullopt;
}

/// Whether `id` is `sum` over `length`.
bool isMeanOf(const Layer& layer, TermId id, TermId sum, double length)
{
    const Term* product = asFunction(layer, id, Function::Multiply);
    const Term* scaled = product ? product : asFunction(layer, id, Function::Divide);
    if (scaled == nullptr || beneathCasts(layer, scaled->operands[0]) != sum
        || layer.terms[scaled->operands[1]].kind != TermKind::Constant)
        return false;
    const double constant = layer.terms[scaled->operands[1]].value;
    constexpr double roundingOfFloat32 = 1e-7;
    return std::abs((product ? constant * length : length / constant) - 1) < roundingOfFloat32;
}

} // namespace

bool canUseStatistics(const Layer& layer)
{
    return layer.core == Core::Reduction && findSquaredDeviations(layer).has_value();
}

void useStatistics(Layer& layer)
{
    const SquaredDeviations found = findSquaredDeviations(layer).value();
    const Term squares = layer.terms[found.sum];
    const auto length = static_cast<double>(layer.sizes().product(squares.position.loops()));
    const auto add = [&](Term term) {
        term.source = squares.source;
        return layer.terms.add(std::move(term));
    };
    const auto apply = [&](Function function, TermId a, TermId b) {
        return add({.kind = TermKind::Elementwise, .operands = {a, b}, .function = function});
    };
    const auto becomeTotalOf = [&](TermId id, TermId each) {
        const TermId count = add({.kind = TermKind::Constant, .value = length});
        Term& term = layer.terms[id];
        term.kind = TermKind::Elementwise;
        term.function = Function::Multiply;
        term.operands = {each, count};
    };

    const TermId both = add({.kind = TermKind::Statistics, .position = squares.position, .operands = {found.values}});
    const TermId mean = add({.kind = TermKind::Moment, .operands = {both}, .value = 0});
    TermId meanSquare = add({.kind = TermKind::Moment, .operands = {both}, .value = 1});
    bool isCentred = false;
    for (const TermId id : layer.terms.ids()) {
        const Term& term = layer.terms[id];
        if (isSum(term) && beneathCasts(layer, term.operands[0]) == found.values
            && term.position.loops() == squares.position.loops()) {
            isCentred = isCentred || isMeanOf(layer, found.centre, id, length);
            becomeTotalOf(id, mean);
        }
    }
    if (!isCentred) {
        const TermId offset = apply(Function::Subtract, mean, found.centre);
        meanSquare = apply(Function::Add, meanSquare, apply(Function::Multiply, offset, offset));
    }
    becomeTotalOf(found.sum, meanSquare);
}

} // namespace pga::lowering
