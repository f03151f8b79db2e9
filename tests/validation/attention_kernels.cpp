// Attention with one head of 128, fused and unfused, as described in allenkchau/trainium-kernel-fusion. Everything
// after Q x K is float32. A band is 128 query rows, and a chunk is a bank's width of columns. Each transfer is
// triggered by the engine that does so in the traces.

#include "tests/validation/kernel.h"
#include "tests/validation/kernels.h"

namespace pga::validation {
namespace {

/// Shape: the bits of an element, and the sequence length.
class Attention {
public:
    explicit Attention(const Shape& shape)
        : m_kernel(DType::Float32)
        , m_type(shape.at(0) == 16 ? DType::BFloat16 : DType::Float32)
        , m_length(shape.at(1))

    {
    }

    Module unfused() &&
    {
        const Tile scratch = m_kernel.scratch(m_length, m_length);
        for (std::int64_t band = 0; band < bands(); ++band)
            m_kernel.store(scoresOf(band), scratch.band(band), Engine::Scalar);
        for (std::int64_t band = 0; band < bands(); ++band) {
            const auto [exponentials, reciprocal] = exponentialsOf(m_kernel.load(scratch.band(band)));
            const Tile weights = m_kernel.buffer(side, m_length);
            for (std::int64_t chunk = 0; chunk < chunks(); ++chunk)
                m_kernel.tensorScalar(exponentials.strip(chunk, bankWidth), reciprocal,
                                      weights.strip(chunk, bankWidth));
            m_kernel.store(weights, scratch.band(band), Engine::Scalar);
        }
        const Tile values = transposed(m_v);
        for (std::int64_t band = 0; band < bands(); ++band)
            store(m_kernel.copy(timesValues(m_kernel.load(scratch.band(band)), values)), band);
        return std::move(m_kernel).finish();
    }

    Module fused() &&
    {
        const Tile values = transposed(m_v);
        for (std::int64_t band = 0; band < bands(); ++band) {
            const auto [exponentials, reciprocal] = exponentialsOf(scoresOf(band));
            store(m_kernel.tensorScalar(timesValues(exponentials, values), reciprocal), band);
        }
        return std::move(m_kernel).finish();
    }

private:
    static constexpr std::int64_t side = 128;

    std::int64_t bands() const { return m_length / side; }
    std::int64_t chunks() const { return m_length / bankWidth; }

    Tile loadInput() { return m_kernel.load(m_kernel.input(side, m_length, m_type), Engine::GpSimd); }
    void store(const Tile& tile, std::int64_t band) { m_kernel.store(tile, m_result.band(band), Engine::GpSimd); }

    Tile scoresOf(std::int64_t band)
    {
        const Tile scores = m_kernel.buffer(side, m_length);
        for (std::int64_t chunk = 0; chunk < chunks(); ++chunk)
            m_kernel.copy(m_kernel.product(m_q.strip(band, side), m_k.strip(chunk, bankWidth)),
                          scores.strip(chunk, bankWidth));
        return scores;
    }

    /// With the reciprocal of each row's sum.
    std::pair<Tile, Tile> exponentialsOf(const Tile& scores)
    {
        const Tile maxima = m_kernel.buffer(side, chunks());
        for (std::int64_t chunk = 0; chunk < chunks(); ++chunk)
            m_kernel.reduce(scores.strip(chunk, bankWidth), maxima.strip(chunk, 1));
        const Tile bias = m_kernel.reduce(maxima);
        const Tile exponentials = m_kernel.buffer(side, m_length);
        const Tile sums = m_kernel.buffer(side, chunks());
        for (std::int64_t chunk = 0; chunk < chunks(); ++chunk) {
            m_kernel.activation(scores.strip(chunk, bankWidth), bias, exponentials.strip(chunk, bankWidth));
            m_kernel.reduce(exponentials.strip(chunk, bankWidth), sums.strip(chunk, 1));
        }
        return {exponentials, m_kernel.reciprocal(m_kernel.reduce(sums))};
    }

    /// Each block of 128 columns in its place.
    Tile transposed(const Tile& tile)
    {
        const Tile result = m_kernel.buffer(side, m_length);
        for (std::int64_t block = 0; block < bands(); ++block)
            m_kernel.transpose(tile.strip(block, side), result.strip(block, side));
        return result;
    }

    Tile timesValues(const Tile& weights, const Tile& values)
    {
        const Tile stationary = transposed(weights);
        return m_kernel.product(
            bands(), [&](std::int64_t k) { return stationary.strip(k, side); },
            [&](std::int64_t k) { return values.strip(k, side); });
    }

    Kernel m_kernel;
    DType m_type;
    std::int64_t m_length;

    Tile m_q = loadInput();
    Tile m_k = loadInput();
    Tile m_v = loadInput();
    Tile m_result = m_kernel.output(m_length, side, m_type);
};

} // namespace

KernelTable attentionKernels()
{
    return {{"attention_unfused", [](const Shape& shape) { return Attention(shape).unfused(); }},
            {"attention_fused", [](const Shape& shape) { return Attention(shape).fused(); }}};
}

} // namespace pga::validation
