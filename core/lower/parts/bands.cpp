#include "core/lower/parts/bands.h"

#include <algorithm>
#include <bit>

namespace pga::parting {
namespace {

constexpr std::int64_t bandsAtOnce = 4;
/// A plain copy has no halo to pay for, and may take several times the instructions of what it stands for.
constexpr std::int64_t copiesAtOnce = 32;

/// An axis of the result. For a window, also that of the input, and which of its dimensions it is.
struct BandAxis {
    std::size_t ofResult = 0;
    std::size_t ofInput = 0;
    std::size_t ofWindow = 0;
};

bool onlyMoves(const Node& node)
{
    return isView(node) || node.is<op::Concatenate>() || node.is<op::Pad>();
}

std::optional<BandAxis> longestAxisOf(const Node& node)
{
    std::vector<BandAxis> axes;
    if (const auto* convolution = node.as<op::Convolution>()) {
        for (std::size_t dim = 0; dim < convolution->window.size(); ++dim)
            axes.push_back({convolution->outputAxes[dim + 2], convolution->inputAxes[dim + 2], dim});
    } else if (node.is<op::ReduceWindow>() || onlyMoves(node)) {
        for (std::size_t axis = 0; axis < node.shape.rank(); ++axis)
            axes.push_back({axis, axis, axis});
    }
    const auto longest =
        std::ranges::max_element(axes, {}, [&](BandAxis axis) { return node.shape.dims[axis.ofResult]; });
    if (longest == axes.end() || node.shape.dims[longest->ofResult] < bandsAtOnce)
        return std::nullopt;
    return *longest;
}

/// Makes a window take `positions` from an input that is just long enough, and gives that length.
std::int64_t narrow(WindowDim& window, std::int64_t positions)
{
    const std::int64_t reach = (positions - 1) * window.stride + (window.size - 1) * window.windowDilation + 1;
    const std::int64_t length = ceilDiv(reach, window.inputDilation);
    window.padLow = 0;
    window.padHigh = reach - ((length - 1) * window.inputDilation + 1);
    return length;
}

/// A band from the middle stands for all. Of an operator that only moves elements, it is a plain copy.
Piece bandOf(const Survey& survey, BandAxis axis, std::int64_t positions, std::int64_t count)
{
    Piece piece{.count = count, .slices = count, .isSlice = true};
    const NodeId id = survey.steps[StepId(0)];
    Node node = survey.graph[id];
    node.shape.dims[axis.ofResult] = positions;
    std::vector<Shape> operands;
    operands.reserve(node.operands.size());
    for (const NodeId operand : node.operands)
        operands.push_back(survey.graph[operand].shape);
    if (auto* convolution = std::get_if<op::Convolution>(&node.primitive)) {
        operands[0].dims[axis.ofInput] = narrow(convolution->window[axis.ofWindow], positions);
    } else if (auto* pooling = std::get_if<op::ReduceWindow>(&node.primitive)) {
        operands[0].dims[axis.ofInput] = narrow(pooling->window[axis.ofWindow], positions);
    } else {
        node.primitive = op::Concatenate{axis.ofResult};
        operands = {node.shape};
    }
    node.operands.clear();
    for (Shape& shape : operands)
        node.operands.push_back(
            piece.graph.nodes.add({op::Parameter{.isFromACut = true}, std::move(shape), {}, node.source}));
    const NodeId band = piece.graph.nodes.add(std::move(node));
    for (const GraphOutput& output : survey.outputs)
        piece.graph.outputs.push_back({output.name, band});
    if (const auto total = survey.totals.find(id); total != survey.totals.end())
        piece.totals.emplace(band, total->second);
    return piece;
}

} // namespace

std::optional<Slices> bandsOf(const Survey& survey)
{
    if (survey.steps.size() != 1)
        return std::nullopt;
    const Node& node = survey.graph[survey.steps[StepId(0)]];
    const std::optional<BandAxis> axis = longestAxisOf(node);
    if (!axis)
        return std::nullopt;
    const std::int64_t size = node.shape.dims[axis->ofResult];
    const std::int64_t count = onlyMoves(node) && size >= copiesAtOnce ? copiesAtOnce : bandsAtOnce;
    const auto each = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(size / count)));
    std::vector<Piece> pieces{bandOf(survey, *axis, each, size / each)};
    if (size % each != 0)
        pieces.push_back(bandOf(survey, *axis, size % each, 1));
    Slices slices = slicesFrom(survey, std::move(pieces),
                               survey.work() * (1 - static_cast<double>(each) / static_cast<double>(size)));
    // A window that spans most of its axis leaves each band nearly all of the input.
    return slices.extraTraffic < slices.saved ? std::optional(std::move(slices)) : std::nullopt;
}

} // namespace pga::parting
