#include "tests/core/oracles/random_graph.h"

#include "core/graph/ir/graph_builder.h"

#include <algorithm>
#include <array>
#include <random>

namespace pga::test {
namespace {

class Generator {
public:
    Generator(std::uint32_t seed, RandomSizes sizes)
        : m_maxElements(sizes.elements)
        , m_maxMacs(sizes.macs)
        , m_extraSteps(sizes.extraSteps)
        , m_random(seed)
    {
    }

    Graph run() &&
    {
        Dims dims{anySize()};
        for (std::int64_t extra = below(4); extra > 0; --extra)
            dims.push_back(sizeWithin(m_maxElements / 4 / productOf(dims)));
        // The sizes to choose from are small, so a large graph gets a batch.
        if (m_extraSteps > 0)
            dims.insert(dims.begin(), std::max<std::int64_t>(m_maxElements / 4 / productOf(dims), 1));
        std::vector<NodeId> made{input(shuffled(dims))};
        for (std::int64_t steps = 2 + m_extraSteps + below(6); steps > 0; --steps) {
            m_builder.beginOperator("step", {});
            const NodeId next = grow(below(5) == 0 ? oneOf(made) : made.back(), made);
            const Node& node = m_builder.graph()[next];
            if (node.shape.elements() > 0 && node.shape.elements() <= m_maxElements)
                made.push_back(next);
        }
        m_builder.addOutput("last", made.back());
        if (below(3) == 0)
            m_builder.addOutput("other", oneOf(made));
        return std::move(m_builder).finish();
    }

private:
    std::int64_t below(std::int64_t limit) { return static_cast<std::int64_t>(m_random()) % limit; }
    std::size_t indexBelow(std::size_t limit) { return m_random() % limit; }

    template <typename List>
    List::value_type oneOf(const List& list)
    {
        return list[indexBelow(list.size())];
    }

    template <typename List>
    List shuffled(List list)
    {
        for (std::size_t count = list.size(); count > 1; --count)
            std::swap(list[count - 1], list[indexBelow(count)]);
        return list;
    }

    std::int64_t anySize()
    {
        return oneOf(Dims{1, 2, 3, 4, 6, 9, 12, 20, 33, 64, 128, 130, 256, 300, 384, 600, 1100, 5000});
    }
    std::int64_t sizeWithin(std::int64_t limit)
    {
        const std::int64_t size = anySize();
        return size <= limit ? size : 1 + below(std::clamp<std::int64_t>(limit, 1, 24));
    }
    Axes anyOrder(std::size_t rank) { return shuffled(otherAxes(rank, {})); }
    Axes someAxes(std::size_t rank)
    {
        Axes axes = anyOrder(rank);
        axes.resize(indexBelow(rank + 1));
        return axes;
    }
    Function anyCombiner() { return oneOf(std::array{Function::Add, Function::Maximum, Function::Minimum}); }
    Dims dimsOf(NodeId id) const { return m_builder.shapeOf(id).dims; }
    NodeId scalar() { return m_builder.splat(static_cast<double>(below(3)), {}); }
    NodeId input(Dims dims, DType dtype = DType::Float32)
    {
        return m_builder.parameter("in" + std::to_string(m_inputs++), {dtype, std::move(dims)});
    }

    /// An input, or a constant that the lowering may lay out as it likes.
    NodeId given(Dims dims)
    {
        return below(2) == 0 ? input(std::move(dims))
                             : m_builder.weights("in" + std::to_string(m_inputs++), {DType::Float32, std::move(dims)});
    }

    NodeId grow(NodeId x, const std::vector<NodeId>& made)
    {
        constexpr std::array moves{&Generator::unary,       &Generator::withBroadcast, &Generator::withBroadcast,
                                   &Generator::reshape,     &Generator::transpose,     &Generator::slice,
                                   &Generator::reverse,     &Generator::pad,           &Generator::concatenate,
                                   &Generator::dot,         &Generator::dot,           &Generator::convolution,
                                   &Generator::convolution, &Generator::reduce,        &Generator::normalise,
                                   &Generator::pool,        &Generator::gather,        &Generator::scatter,
                                   &Generator::dynamic,     &Generator::mask,          &Generator::scan};
        const NodeId other = oneOf(made);
        if (other != x && dimsOf(other) == dimsOf(x))
            return m_builder.elementwise(Function::Subtract, {other, x});
        return dimsOf(x).empty() ? m_builder.broadcast(x, {anySize()}, {}) : (this->*oneOf(moves))(x);
    }

    NodeId unary(NodeId x)
    {
        const NodeId cast = m_builder.convert(x, oneOf(std::array{DType::BFloat16, DType::Float32}));
        return m_builder.elementwise(oneOf(std::array{Function::Relu, Function::Negate, Function::Abs}), {cast});
    }

    NodeId withBroadcast(NodeId x)
    {
        const Axes axes = someAxes(dimsOf(x).size());
        const NodeId other =
            below(4) == 0 ? scalar() : m_builder.broadcast(given(pick(dimsOf(x), axes)), dimsOf(x), axes);
        const Function function =
            oneOf(std::array{Function::Add, Function::Subtract, Function::Multiply, Function::Maximum});
        return m_builder.elementwise(function, shuffled(std::vector{x, other}));
    }

    NodeId mask(NodeId x)
    {
        const Shape counts{DType::Int32, dimsOf(x)};
        const NodeId first = m_builder.iota(counts, indexBelow(counts.rank()));
        const NodeId second = m_builder.iota(counts, indexBelow(counts.rank()));
        const NodeId isLess = m_builder.elementwise(Function::Less, {first, second});
        return m_builder.elementwise(Function::Select, {isLess, scalar(), x});
    }

    NodeId reshape(NodeId x)
    {
        Dims dims{productOf(dimsOf(x))};
        for (int tries = 0; tries < 6 && dims.size() < 4; ++tries) {
            if (const std::int64_t size = below(2) == 0 ? anySize() : oneOf(dimsOf(x)); dims.front() % size == 0) {
                dims.front() /= size;
                dims.push_back(size);
            }
        }
        return m_builder.reshape(x, shuffled(dims));
    }

    NodeId transpose(NodeId x) { return m_builder.transpose(x, anyOrder(dimsOf(x).size())); }
    NodeId reverse(NodeId x) { return m_builder.reverse(x, someAxes(dimsOf(x).size())); }

    NodeId slice(NodeId x)
    {
        std::vector<SliceDim> dims;
        for (const std::int64_t size : dimsOf(x))
            dims.push_back(below(2) == 0 ? SliceDim{0, size}
                                         : SliceDim{below(size / 2 + 1), size - below(size / 4 + 1), 1 + below(2)});
        return m_builder.slice(x, dims);
    }

    NodeId pad(NodeId x)
    {
        std::vector<PadDim> dims;
        for (const std::int64_t size : dimsOf(x))
            dims.push_back(below(2) == 0 ? PadDim{} : PadDim{below(4) - (size > 2 ? 1 : 0), below(3), below(4) / 3});
        return m_builder.pad(x, below(4) == 0 ? input({}) : scalar(), dims);
    }

    NodeId concatenate(NodeId x)
    {
        Dims dims = dimsOf(x);
        const std::size_t axis = indexBelow(dims.size());
        dims[axis] = sizeWithin(2 * dims[axis]);
        const NodeId other = below(3) == 0 ? unary(x) : input(dims);
        return m_builder.concatenate(shuffled(std::vector{x, other}), axis);
    }

    NodeId dot(NodeId x)
    {
        const Axes shared = someAxes(dimsOf(x).size());
        const auto batchCount = static_cast<std::ptrdiff_t>(shared.size() > 1 ? below(2) : 0);
        Dims dims = pick(dimsOf(x), shared);
        const std::int64_t elements = productOf(dimsOf(x));
        dims.push_back(sizeWithin(
            std::min(m_maxMacs / elements, m_maxElements / std::max(productOf(dims), elements / productOf(dims)))));
        const Axes places = anyOrder(dims.size());
        Dims placed(dims.size());
        for (std::size_t index = 0; index < dims.size(); ++index)
            placed[places[index]] = dims[index];
        const NodeId other = given(placed);
        const Axes ownBatch(shared.begin(), shared.begin() + batchCount);
        const Axes ownSummed(shared.begin() + batchCount, shared.end());
        const Axes otherBatch(places.begin(), places.begin() + batchCount);
        const Axes otherSummed(places.begin() + batchCount, places.end() - 1);
        if (below(2) == 0)
            return m_builder.dot(x, other, {ownBatch, otherBatch, ownSummed, otherSummed}, DType::Float32);
        return m_builder.dot(other, x, {otherBatch, ownBatch, otherSummed, ownSummed}, DType::Float32);
    }

    WindowDim anyWindow(std::int64_t size)
    {
        return {1 + below(3), 1 + below(3) / 2, below(4) - (size > 4 ? 1 : 0),
                below(3),     1 + below(6) / 5, 1 + below(4) / 3};
    }

    NodeId convolution(NodeId x)
    {
        const Dims dims = dimsOf(x);
        if (dims.size() < 2)
            return reshape(x);
        op::Convolution convolution{anyOrder(dims.size()), anyOrder(dims.size()), anyOrder(dims.size())};
        const Dims image = pick(dims, convolution.inputAxes);
        const std::int64_t kind = below(6);
        convolution.featureGroups = kind == 0 ? image[1] : 1 + (kind == 1 && image[1] % 2 == 0 ? 1 : 0);
        convolution.batchGroups = kind == 2 ? image[0] : 1;
        const std::int64_t groups = convolution.featureGroups * convolution.batchGroups;
        Dims filter{1, image[1] / convolution.featureGroups};
        for (std::size_t which = 2; which < dims.size(); ++which) {
            convolution.window.push_back(anyWindow(image[which]));
            filter.push_back(convolution.window.back().size);
        }
        const std::int64_t work = productOf(dims) * productOf(filter) / filter[1];
        filter[0] = groups
            * (groups > 2 ? 1 + below(3)
                          : sizeWithin(std::min(m_maxMacs / 4 / work, m_maxElements * image[1] / productOf(dims))));
        Dims kernel(dims.size());
        for (std::size_t which = 0; which < dims.size(); ++which)
            kernel[convolution.kernelAxes[which]] = filter[which];
        return m_builder.convolution(x, given(kernel), convolution, DType::Float32);
    }

    NodeId reduce(NodeId x)
    {
        const Function combiner = anyCombiner();
        return m_builder.reduce(x, combiner, someAxes(dimsOf(x).size()));
    }

    NodeId normalise(NodeId x)
    {
        const Dims dims = dimsOf(x);
        const Axes axes = someAxes(dims.size());
        const auto lessTotalOf = [&](NodeId of, Function combiner) {
            const NodeId totals =
                m_builder.broadcast(m_builder.reduce(of, combiner, axes), dims, otherAxes(dims.size(), axes));
            return m_builder.elementwise(Function::Subtract, {x, totals});
        };
        const NodeId centred = lessTotalOf(x, anyCombiner());
        return below(2) == 0
            ? centred
            : lessTotalOf(m_builder.elementwise(Function::Multiply, {centred, centred}), Function::Add);
    }

    NodeId pool(NodeId x)
    {
        std::vector<WindowDim> window;
        for (const std::int64_t size : dimsOf(x))
            window.push_back(below(2) == 0 ? WindowDim{} : anyWindow(size));
        // The floor keeps a window that lies wholly in the padding from giving an infinity.
        const NodeId pooled = m_builder.reduceWindow(x, below(2) == 0 ? Function::Add : Function::Maximum, window);
        return m_builder.elementwise(Function::Maximum, {pooled, m_builder.splat(-9, {})});
    }

    NodeId scan(NodeId x)
    {
        const std::size_t axis = indexBelow(dimsOf(x).size());
        const std::int64_t size = dimsOf(x)[axis];
        if (size * productOf(dimsOf(x)) > m_maxMacs)
            return unary(x);
        std::vector<WindowDim> window(dimsOf(x).size());
        window[axis] = below(2) == 0 ? WindowDim{size, 1, size - 1, 0} : WindowDim{size, 1, 0, size - 1};
        return m_builder.reduceWindow(x, anyCombiner(), window);
    }

    /// Picks, by a list of indices, slices that are whole but for the first axis.
    std::pair<NodeId, op::Gather> anyIndexing(NodeId x)
    {
        op::Gather gather{.sliceSizes = dimsOf(x)};
        const std::size_t axis = indexBelow(gather.sliceSizes.size());
        gather.sliceSizes[axis] = 1;
        const std::size_t batchAxis = indexBelow(gather.sliceSizes.size());
        gather.indexing = {otherAxes(gather.sliceSizes.size(), {batchAxis}), {axis}, {axis}, 1};
        return {input({sizeWithin(m_maxElements / productOf(gather.sliceSizes))}, DType::Int32), gather};
    }

    NodeId gather(NodeId x)
    {
        const auto [indices, gather] = anyIndexing(x);
        return m_builder.gather(x, indices, gather);
    }

    NodeId scatter(NodeId x)
    {
        const auto [indices, gather] = anyIndexing(x);
        const NodeId updates = input(dimsOf(m_builder.gather(x, indices, gather)));
        return m_builder.scatter(x, indices, updates, {gather.indexing, anyCombiner()});
    }

    NodeId dynamic(NodeId x)
    {
        Dims sizes = dimsOf(x);
        std::vector<NodeId> starts;
        for (std::int64_t& size : sizes) {
            size -= below(2) * below(size);
            starts.push_back(below(2) == 0 ? input({}, DType::Int32) : scalar());
        }
        return below(2) == 0 ? m_builder.dynamicSlice(x, starts, sizes)
                             : m_builder.dynamicUpdateSlice(x, input(sizes), starts);
    }

    std::int64_t m_maxElements;
    std::int64_t m_maxMacs;
    std::int64_t m_extraSteps;
    std::mt19937 m_random;
    GraphBuilder m_builder;
    int m_inputs = 0;
};

} // namespace

Graph randomGraph(std::uint32_t seed, RandomSizes sizes)
{
    return Generator(seed, sizes).run();
}

Graph withSlicedOutputs(Graph graph, std::uint32_t seed)
{
    std::mt19937 random(seed);
    const auto below = [&](std::int64_t limit) { return static_cast<std::int64_t>(random()) % limit; };
    for (GraphOutput& output : graph.outputs) {
        Node node = graph[output.node];
        if (node.shape.elements() == 0)
            continue;
        op::Slice slice;
        for (std::int64_t& size : node.shape.dims) {
            const std::int64_t start = below(2) * below(size);
            const SliceDim& dim = slice.dims.emplace_back(
                SliceDim{start, size - below(2) * below(size - start), 1 + below(2) * below(3)});
            size = ceilDiv(dim.limit - dim.start, dim.stride);
        }
        output.node = graph.nodes.add({slice, node.shape, {output.node}, node.source});
    }
    return graph;
}

NamedValues randomInputs(const Graph& graph)
{
    std::mt19937 random(static_cast<std::uint32_t>(graph.nodes.size()));
    NamedValues inputs;
    for (const Node& node : graph.nodes) {
        if (node.is<op::Parameter>() || node.is<op::Weights>()) {
            Values values(static_cast<std::size_t>(node.shape.elements()));
            const double lowest = isFloat(node.shape.dtype) ? -4 : 0;
            std::ranges::generate(values, [&] { return lowest + static_cast<double>(random() % 9); });
            inputs[node.is<op::Weights>() ? node.as<op::Weights>()->name : node.as<op::Parameter>()->name] =
                std::move(values);
        }
    }
    return inputs;
}

} // namespace pga::test
