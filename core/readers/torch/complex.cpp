#include "core/readers/torch/complex.h"

#include "core/readers/torch/complex_numbers.h"

#include <array>
#include <bit>
#include <deque>

namespace pga::torch {
namespace {

/// Beside views and copies, these do to each part what they do to a real tensor.
constexpr std::string_view linearTypes =
    "add sub subtract rsub neg negative sum mean cumsum where masked_fill tril triu _to_copy clone lift_fresh_copy "
    "copy "
    "fill embedding index_select index _unsafe_index index_put index_copy index_add index_fill gather take_along_dim "
    "scatter scatter_add full full_like new_full scalar_tensor zeros zeros_like new_zeros zero empty empty_like "
    "new_empty empty_strided new_empty_strided empty_permuted rand randn rand_like randn_like";

/// These are linear in each of two factors, and may add something.
constexpr std::string_view productTypes =
    "matmul mm bmm mv dot vdot inner linalg_matmul linalg_vecdot linear addmm addmv addbmm baddbmm addr outer ger kron "
    "tensordot convolution conv1d conv2d conv3d conv_transpose1d conv_transpose2d conv_transpose3d";

/// The same call on one part of each of its values.
struct OnParts {
    OnParts(const Call& whole, Part part)
        : call(whole)
    {
        call.arguments.clear();
        for (const Call::Given& given : whole.arguments)
            call.arguments.push_back(partOfArgument(given, part));
        for (Shape& result : call.results) {
            if (whole.givesComplex && result.rank() > 0)
                result.dims.pop_back();
        }
    }
    OnParts(const OnParts&) = delete;
    OnParts& operator=(const OnParts&) = delete;

    Call call;

private:
    /// The imaginary part of a real value is zero. Indices, masks and sizes are no values, and stay.
    Call::Given partOfArgument(const Call::Given& given, Part part)
    {
        Composer& graph = call.graph;
        const bool isValue =
            isAmong(given.stated.name, "self input other tensors src source value values fill_value s prepend append");
        graph.require(isValue || given.stated.imaginary == 0, "one of its factors is a complex number");
        const bool isReplaced = isValue && part == Part::Imaginary;
        Argument& stated = m_stated.emplace_back(given.stated);
        if (isReplaced && !stated.numbers.empty())
            stated.numbers = {{{}, stated.imaginary}};
        Nodes tensors = given.tensors;
        for (std::size_t index = 0; index < tensors.size(); ++index) {
            if (index < given.areComplex.size() && given.areComplex[index])
                tensors[index] = partOf(graph, tensors[index], part);
            else if (isReplaced && tensors[index].valid())
                tensors[index] = graph.splat(0, graph.shapeOf(tensors[index]));
        }
        return {stated, std::move(tensors)};
    }

    std::deque<Argument> m_stated;
};

/// The results of the real operator, with their stated sizes.
Nodes realResults(const Call& call, const Importer& real)
{
    Nodes results = real.run(call);
    results.resize(std::min(results.size(), call.results.size()));
    for (std::size_t index = 0; index < results.size(); ++index)
        results[index] = call.graph.reshape(results[index], call.results[index].dims);
    return results;
}

/// A cast to a real type keeps the real part.
Nodes partByPart(const Call& call, const Importer& real)
{
    Nodes results = realResults(OnParts(call, Part::Real).call, real);
    if (!call.givesComplex)
        return results;
    const Nodes imaginary = realResults(OnParts(call, Part::Imaginary).call, real);
    for (std::size_t index = 0; index < results.size(); ++index)
        results[index] = joinParts(call.graph, {results[index], imaginary[index]});
    return results;
}

/// Lays over `pairs` the views that lead from `part` to `view`. Invalid if more than views lie between those.
NodeId sameViewOf(Composer& graph, NodeId pairs, NodeId part, NodeId view)
{
    if (view == part)
        return pairs;
    const Node node = graph.graph()[view];
    const NodeId source =
        view > part && isView(node) ? sameViewOf(graph, pairs, part, node.operands.front()) : NodeId();
    if (!source.valid())
        return {};
    const std::size_t last = node.shape.rank();
    if (const auto* slice = node.as<op::Slice>()) {
        std::vector<SliceDim> ranges = slice->dims;
        ranges.push_back({0, 2, 1});
        return graph.slice(source, std::move(ranges));
    }
    if (const auto* transpose = node.as<op::Transpose>())
        return graph.transpose(source, joined(transpose->permutation, {last}));
    if (const auto* broadcast = node.as<op::Broadcast>())
        return graph.broadcast(source, withAxis(node.shape.dims, last, 2), joined(broadcast->axes, {last}));
    return node.is<op::Reshape>() ? graph.reshape(source, withAxis(node.shape.dims, last, 2)) : NodeId();
}

/// The parts stay together, so that a write to a view reaches its storage.
Nodes viewsOfPairs(const Call& call, const Importer& real)
{
    const NodeId pairs = call.input();
    const std::vector<bool>& areComplex = call.arguments.front().areComplex;
    if (!call.givesComplex || areComplex.empty() || !areComplex.front())
        return partByPart(call, real);
    const OnParts onReal(call, Part::Real);
    Nodes views = realResults(onReal.call, real);
    for (NodeId& view : views)
        view = sameViewOf(call.graph, pairs, onReal.call.input(), view);
    return std::ranges::all_of(views, &NodeId::valid) ? views : partByPart(call, real);
}

/// Where a tensor stands among a call's arguments.
struct TensorPlace {
    std::size_t argument = 0;
    std::size_t index = 0;
};

bool isAddend(const Call& call, std::string_view name)
{
    return name == "bias" || (name == "self" && call.type.find("add") != std::string_view::npos);
}

std::vector<TensorPlace> complexFactorsOf(const Call& call)
{
    std::vector<TensorPlace> places;
    for (std::size_t argument = 0; argument < call.arguments.size(); ++argument) {
        const Call::Given& given = call.arguments[argument];
        for (std::size_t index = 0; index < given.areComplex.size(); ++index) {
            if (given.areComplex[index] && !isAddend(call, given.stated.name) && given.stated.name != "out")
                places.push_back({argument, index});
        }
    }
    call.graph.require(call.givesComplex && !places.empty() && places.size() <= 2,
                       "it does not have one or two complex factors");
    return places;
}

/// (a + bi)(c + di) is ac - bd + (ad + bc)i. Each bit of a term's number says whether a factor gives its imaginary
/// part. The first two terms take the addend's parts.
NodeId sumOfProducts(const Call& call, const Importer& real)
{
    const std::vector<TensorPlace> factors = complexFactorsOf(call);
    const std::array<OnParts, 2> parts{OnParts(call, Part::Real), OnParts(call, Part::Imaginary)};
    const bool conjugatesFirst = isAmong(call.type, "vdot linalg_vecdot");
    std::array<NodeId, 2> sums;
    for (std::size_t term = 0; term < std::size_t{1} << factors.size(); ++term) {
        Call product = parts[0].call;
        for (std::size_t argument = 0; argument < call.arguments.size(); ++argument) {
            if (isAddend(call, call.arguments[argument].stated.name))
                product.arguments[argument].tensors = term < 2 ? parts[term].call.arguments[argument].tensors : Nodes();
        }
        for (std::size_t which = 0; which < factors.size(); ++which) {
            const auto [argument, index] = factors[which];
            product.arguments[argument].tensors[index] =
                parts[(term >> which) % 2].call.arguments[argument].tensors[index];
        }
        const NodeId value = realResults(product, real).front();
        const bool isNegative = (term == 3) != (conjugatesFirst && term % 2 == 1);
        NodeId& sum = sums[static_cast<std::size_t>(std::popcount(term)) % 2];
        if (sum.valid())
            sum = call.graph.apply(isNegative ? Function::Subtract : Function::Add, {sum, value});
        else
            sum = isNegative ? call.graph.apply(Function::Negate, {value}) : value;
    }
    return resultFrom(call, {sums[0], sums[1]});
}

} // namespace

bool involvesComplex(const Call& call)
{
    return call.givesComplex || std::ranges::any_of(call.arguments, [](const Call::Given& given) {
               return given.stated.imaginary != 0 || std::ranges::count(given.areComplex, true) != 0;
           });
}

Nodes importComplex(const Call& call, const Target& target)
{
    const auto own =
        std::ranges::find_if(complexOperators(), [&](const Importer& one) { return isAmong(call.type, one.types); });
    if (own != complexOperators().end())
        return own->run(call);
    const Importer* real = target.importer;
    if (isIn(chainOperators(), real))
        return real->run(call);
    if (isAmong(call.type, "mH adjoint matrix_H"))
        return {conjugateOf(call, viewsOfPairs(call, *real).front())};
    if (isIn(viewOperators(), real))
        return viewsOfPairs(call, *real);
    if (isIn(movementOperators(), real) || isAmong(call.type, linearTypes))
        return partByPart(call, *real);
    if (isAmong(call.type, productTypes))
        return {sumOfProducts(call, *real)};
    if (isAmong(call.type, "ones ones_like new_ones eye"))
        return {resultFrom(call, {real->run(OnParts(call, Part::Real).call).front()})};
    if (isAmong(call.type, "linalg_vector_norm norm frobenius_norm")) {
        Call ofMagnitudes = call;
        const NodeId magnitudes = magnitudesOf(call);
        ofMagnitudes.arguments.front().tensors = {magnitudes};
        return real->run(ofMagnitudes);
    }
    return {};
}

} // namespace pga::torch
