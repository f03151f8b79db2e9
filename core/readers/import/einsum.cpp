#include "core/readers/import/einsum.h"

#include <fmt/format.h>

#include <algorithm>

namespace pga {
namespace {

/// A tensor with a letter for each axis. The axes of an ellipsis are lettered with the small numbers, from its end.
struct Lettered {
    Complex value;
    std::string letters;
};

bool hasLetter(std::string_view letters, char letter)
{
    return letters.find(letter) != std::string_view::npos;
}

std::string spelledOut(std::string_view term, std::size_t ellipsisRank)
{
    std::string letters(term);
    if (const std::size_t dots = letters.find("..."); dots != std::string::npos) {
        letters.erase(dots, 3);
        for (std::size_t axis = 0; axis < ellipsisRank; ++axis)
            letters.insert(dots, 1, static_cast<char>(axis + 1));
    }
    return letters;
}

/// Takes diagonals, drops axes of size 1, and sums over the letters that nothing else needs.
Lettered simplified(Composer& graph, Lettered term, std::string_view needed)
{
    const Dims dims = graph.dimsOf(term.value.real);
    Axes summed;
    std::string kept;
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
        const std::size_t first = term.letters.find(term.letters[axis]);
        if (first != axis) {
            const NodeId onDiagonal = graph.apply(
                Function::Equal, {graph.iota({DType::Int32, dims}, first), graph.iota({DType::Int32, dims}, axis)});
            term.value =
                term.value.mapped([&](NodeId part) { return graph.apply(Function::Select, {onDiagonal, part, 0.0}); });
        }
        if (first != axis || dims[axis] == 1 || !hasLetter(needed, term.letters[axis]))
            summed.push_back(axis);
        else
            kept += term.letters[axis];
    }
    return {term.value.mapped([&](NodeId part) { return graph.reduce(part, Function::Add, summed); }), kept};
}

Lettered contracted(Composer& graph, Lettered left, Lettered right, const std::string& needed)
{
    left = simplified(graph, left, needed + right.letters);
    right = simplified(graph, right, needed + left.letters);
    left = simplified(graph, left, needed + right.letters);
    op::Dot dot;
    std::string shared;
    std::string own;
    for (std::size_t axis = 0; axis < left.letters.size(); ++axis) {
        const char letter = left.letters[axis];
        if (!hasLetter(right.letters, letter)) {
            own += letter;
            continue;
        }
        const bool isBatch = hasLetter(needed, letter);
        (isBatch ? dot.lhsBatch : dot.lhsContracting).push_back(axis);
        (isBatch ? dot.rhsBatch : dot.rhsContracting).push_back(right.letters.find(letter));
        shared.append(isBatch ? 1 : 0, letter);
    }
    std::ranges::copy_if(right.letters, std::back_inserter(own), [&](char c) { return !hasLetter(left.letters, c); });
    const auto times = [&](NodeId a, NodeId b) { return graph.dot(a, b, dot, graph.typeOf(a)); };
    return {complexProduct(graph, left.value, right.value, times), shared + own};
}

std::vector<Lettered> letteredInputs(const Composer& graph, const std::vector<Complex>& factors, std::string_view terms)
{
    std::vector<Lettered> inputs;
    for (std::size_t start = 0; start <= terms.size();) {
        const std::string_view term = terms.substr(start, terms.find(',', start) - start);
        graph.require(inputs.size() < factors.size(), "the equation has more terms than there are inputs");
        const std::size_t rank = graph.rankOf(factors[inputs.size()].real);
        inputs.push_back({factors[inputs.size()], spelledOut(term, rank + 3 - std::min(term.size(), rank + 3))});
        if (inputs.back().letters.size() != rank)
            graph.refuse(fmt::format("'{}' does not fit an input of rank {}", term, rank));
        start += term.size() + 1;
    }
    return inputs;
}

/// Without an arrow, the result has the ellipsis and then, in order, the letters that stand once.
std::string impliedResult(std::string terms)
{
    std::ranges::sort(terms);
    std::string result = "...";
    std::ranges::copy_if(terms, std::back_inserter(result),
                         [&](char c) { return c >= 'A' && std::ranges::count(terms, c) == 1; });
    return result;
}

Lettered contractedAlongPath(Composer& graph, std::vector<Lettered> factors, const Dims& path,
                             const std::string& output)
{
    graph.require(path.empty() || factors.size() < 2 || path.size() == 2 * (factors.size() - 1),
                  "the path does not name two factors for each product");
    for (std::size_t step = 0; factors.size() > 1; step += 2) {
        const auto [first, second] = path.empty()
            ? std::pair<std::int64_t, std::int64_t>(0, 1)
            : std::pair<std::int64_t, std::int64_t>(std::minmax(path[step], path[step + 1]));
        graph.require(first >= 0 && first < second && second < std::ssize(factors),
                      "the path names a factor that is not there");
        const Lettered left = factors.begin()[first];
        const Lettered right = factors.begin()[second];
        factors.erase(factors.begin() + second);
        factors.erase(factors.begin() + first);
        std::string needed = output;
        for (const Lettered& other : factors)
            needed += other.letters;
        factors.insert(path.empty() ? factors.begin() : factors.end(), contracted(graph, left, right, needed));
    }
    return factors.front();
}

} // namespace

Complex complexEinsum(Composer& graph, std::string equation, const std::vector<Complex>& factors, const Dims& path)
{
    std::erase(equation, ' ');
    graph.require(equation.size() <= 256, "the equation is too long");
    const std::size_t arrow = equation.find("->");
    const std::vector<Lettered> inputs = letteredInputs(graph, factors, equation.substr(0, arrow));
    std::map<char, std::int64_t> sizes;
    for (const Lettered& input : inputs) {
        for (std::size_t axis = 0; axis < input.letters.size(); ++axis) {
            std::int64_t& size = sizes.emplace(input.letters[axis], 1).first->second;
            size = graph.commonDims({size}, {graph.dimsOf(input.value.real)[axis]}).front();
        }
    }
    const auto ellipsisRank = std::ranges::count_if(sizes, [](const auto& entry) { return entry.first < ' '; });
    const std::string output =
        spelledOut(arrow == std::string::npos ? impliedResult(equation) : equation.substr(arrow + 2),
                   static_cast<std::size_t>(ellipsisRank));
    const Lettered result = simplified(graph, contractedAlongPath(graph, inputs, path, output), output);
    Axes order;
    Dims dims;
    for (const char letter : output) {
        graph.require(sizes.contains(letter), "the result has a letter that no input has");
        dims.push_back(sizes[letter]);
        if (hasLetter(result.letters, letter))
            order.push_back(result.letters.find(letter));
    }
    return result.value.mapped([&](NodeId part) { return graph.reshape(graph.transpose(part, order), dims); });
}

NodeId einsum(Composer& graph, std::string equation, const std::vector<NodeId>& factors, const Dims& path)
{
    std::vector<Complex> reals(factors.size());
    std::ranges::transform(factors, reals.begin(), [](NodeId factor) { return Complex{factor}; });
    return complexEinsum(graph, std::move(equation), reals, path).real;
}

} // namespace pga
