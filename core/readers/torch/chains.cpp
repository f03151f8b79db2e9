// Products of any number of factors, which may be complex.

#include "core/readers/torch/call.h"

#include "core/readers/import/einsum.h"
#include "core/readers/torch/complex_numbers.h"

#include <array>

namespace pga::torch {
namespace {

using enum Function;

/// How the product of the factors from one to another is best made.
struct Run {
    double multiplications = 0;
    std::size_t lastOfLeft = 0;
};
/// By the first factor, and then by the last.
using Runs = std::vector<std::vector<Run>>;

/// Factor i has edges[i] rows and edges[i + 1] columns.
std::vector<double> edgesOf(const Composer& graph, const std::vector<Complex>& factors)
{
    std::vector<double> edges;
    for (const Complex& factor : factors) {
        const Dims dims = graph.dimsOf(factor.real);
        graph.require(dims.size() == 1 || dims.size() == 2, "a factor is neither a matrix nor a vector");
        edges.push_back(dims.size() == 1 && edges.empty() ? 1 : static_cast<double>(dims.front()));
    }
    const Dims last = graph.dimsOf(factors.back().real);
    edges.push_back(last.size() == 1 ? 1 : static_cast<double>(last.back()));
    return edges;
}

Runs cheapestRuns(const std::vector<double>& edges)
{
    const std::size_t count = edges.size() - 1;
    Runs runs(count, std::vector<Run>(count));
    for (std::size_t last = 1; last < count; ++last) {
        for (std::size_t first = last; first-- > 0;) {
            for (std::size_t cut = first; cut < last; ++cut) {
                const double cost = runs[first][cut].multiplications + runs[cut + 1][last].multiplications
                    + edges[first] * edges[cut + 1] * edges[last + 1];
                if (cut == first || cost <= runs[first][last].multiplications)
                    runs[first][last] = {cost, cut};
            }
        }
    }
    return runs;
}

Complex matrixProduct(const Call& call, Complex left, Complex right)
{
    return complexProduct(call.graph, left, right,
                          [&](NodeId a, NodeId b) { return call.graph.matmul(a, b, call.dtype()); });
}

Complex productOfRun(const Call& call, const std::vector<Complex>& factors, const Runs& runs, std::size_t first,
                     std::size_t last)
{
    if (first == last)
        return factors[first];
    const std::size_t cut = runs[first][last].lastOfLeft;
    const Complex left = productOfRun(call, factors, runs, first, cut);
    return matrixProduct(call, left, productOfRun(call, factors, runs, cut + 1, last));
}

/// PyTorch defines it to take the order with the fewest multiplications. The first and the last factor may be vectors.
NodeId matrixChain(const Call& call)
{
    const std::vector<Complex> factors = factorsOf(call);
    for (std::size_t round = 0; round < factors.size(); ++round)
        call.graph.spend(factors.size() * factors.size());
    return resultFrom(call,
                      productOfRun(call, factors, cheapestRuns(edgesOf(call.graph, factors)), 0, factors.size() - 1));
}

/// By repeated squaring.
NodeId matrixPower(const Call& call)
{
    Composer& graph = call.graph;
    graph.require(call.integer("n", 1) >= 0, "it inverts a matrix");
    Complex square = factorsOf(call).front();
    std::optional<Complex> result;
    for (std::int64_t rest = call.integer("n", 1); rest > 0; rest /= 2) {
        if (rest % 2 == 1)
            result = result ? matrixProduct(call, *result, square) : square;
        if (rest > 1)
            square = matrixProduct(call, square, square);
    }
    const Dims dims = graph.dimsOf(square.real);
    return resultFrom(call, result ? *result : Complex{graph.broadcastTo(diagonalMask(graph, dims, Equal, 0.0), dims)});
}

NodeId summedByLetters(const Call& call)
{
    return resultFrom(
        call, complexEinsum(call.graph, std::string(call.text("equation")), factorsOf(call), call.integers("path")));
}

constexpr auto chainImporters = std::to_array<Importer>({
    {"linalg_multi_dot chain_matmul", matrixChain},
    {"matrix_power linalg_matrix_power", matrixPower},
    {"einsum", summedByLetters},
});

} // namespace

std::span<const Importer> chainOperators()
{
    return chainImporters;
}

} // namespace pga::torch
