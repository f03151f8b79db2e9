#include "tests/support/generated_module.h"

#include "tests/support/sketch.h"

namespace pga::test {
namespace {

constexpr std::int64_t layerColumns = 12288;
constexpr std::int64_t taps = 6;
constexpr Sketch::Form half{.dtype = DType::BFloat16};

void addLayer(Sketch& sketch, TensorId from, TensorId to, std::int64_t width, std::int64_t halo)
{
    const TensorId weights = sketch.load(sketch.whole(sketch.input({}, taps * partitionCount, half))).tensor;
    const OperationId first = sketch.operation("Matmult", {Attribute::flag("start_tensor_calc", true)});
    const OperationId further = sketch.operation("Matmult", {Attribute::flag("start_tensor_calc", false)});
    const OperationId relu = sketch.operation("Activation", {Attribute::text("func", "Relu")});
    for (Interval tile{0, width}; tile.end <= layerColumns; tile = {tile.end, tile.end + width}) {
        const Interval window = Interval{tile.begin - halo, tile.end + halo}.intersection({0, layerColumns});
        const TensorId loaded = sketch.load(sketch.at(from, window)).tensor;
        const Operand sums = sketch.whole(sketch.psum({}, width));
        for (std::int64_t tap = 0; tap < taps; ++tap) {
            const std::int64_t shift = (window.length() - width) * tap / (taps - 1);
            const Operand stationary = sketch.at(weights, {tap * partitionCount, (tap + 1) * partitionCount});
            sketch.add(tap == 0 ? first : further, {sketch.at(loaded, {shift, shift + width}), stationary}, {sums});
        }
        const Operand result = sketch.whole(sketch.sbuf({}, width, half));
        sketch.add(relu, {sums}, {result});
        sketch.move(result, sketch.at(to, tile));
    }
}

} // namespace

std::shared_ptr<const Module> generatedModule(std::size_t instructions)
{
    constexpr std::array<std::int64_t, 4> widths{128, 256, 384, 512};
    Sketch sketch;
    TensorId from = sketch.input("x", layerColumns, half);
    for (std::size_t layer = 0; sketch.module().instructions.size() < instructions; ++layer) {
        sketch.beginModelOperator({"conv" + std::to_string(layer), "convolution"});
        // Steps of 29 in 47 spread the halos evenly. Squaring makes most of them small.
        const auto spread = static_cast<std::int64_t>(layer * 29 % 47);
        const TensorId to = sketch.hbm("t" + std::to_string(layer), layerColumns, half);
        addLayer(sketch, from, to, widths.at(layer % widths.size()), spread * spread * 3 / 2);
        from = to;
    }
    addLayer(sketch, from, sketch.output("y", layerColumns, half), widths.back(), 0);
    return sketch.share();
}

} // namespace pga::test
