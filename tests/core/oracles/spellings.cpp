#include "tests/core/oracles/spellings.h"

#include "core/readers/import/transcendentals.h"

#include <cmath>
#include <numbers>
#include <random>

namespace pga::test {
namespace {

using enum Function;

/// Each step takes a matrix of [tokens, features], and gives one.
class Speller {
public:
    Speller(std::uint32_t seed, std::uint32_t style, std::int64_t scale)
        : m_content(seed)
        , m_style(style * 7919 + seed)
        , m_scale(scale)
    {
    }

    Graph run() &&
    {
        const auto steps = std::array{&Speller::dense,     &Speller::gelu,     &Speller::silu,    &Speller::softmax,
                                      &Speller::layerNorm, &Speller::rmsNorm,  &Speller::thinned, &Speller::filtered,
                                      &Speller::upsampled, &Speller::attended, &Speller::cubed};
        const std::int64_t tokens = anySize();
        NodeId x = dense(input({tokens, anySize()}));
        for (int count = 0; count < 4; ++count) {
            g.begin("step" + std::to_string(count), {}, {}, {});
            x = (this->*steps.at(m_content() % steps.size()))(x);
        }
        g.addOutput("out", x);
        return std::move(g).finish();
    }

private:
    std::size_t oneOf(std::size_t ways) { return m_style() % ways; }
    std::int64_t anySize() { return m_scale * 4 * (2 + static_cast<std::int64_t>(m_content() % 5)); }
    NodeId input(Dims dims)
    {
        return g.parameter("in" + std::to_string(m_inputs++), {DType::Float32, std::move(dims)});
    }
    std::int64_t tokensOf(NodeId x) const { return g.dimsOf(x)[0]; }
    std::int64_t featuresOf(NodeId x) const { return g.dimsOf(x)[1]; }

    NodeId over(NodeId x, double divisor)
    {
        return oneOf(2) == 0 ? g.apply(Divide, {x, divisor}) : g.apply(Multiply, {1 / divisor, x});
    }

    NodeId squared(NodeId x) { return oneOf(2) == 0 ? g.apply(Multiply, {x, x}) : g.apply(Power, {x, 2.0}); }

    /// One value for each token, with or without an axis of size 1.
    NodeId ofRows(NodeId x, Function combiner, bool keepsAxis)
    {
        const NodeId each = g.reduce(x, combiner, {1});
        return keepsAxis ? g.reshape(each, {tokensOf(x), 1}) : each;
    }

    NodeId alongRows(NodeId each, NodeId like)
    {
        return g.broadcast(each, g.dimsOf(like), g.rankOf(each) == 1 ? Axes{0} : Axes{0, 1});
    }

    NodeId meanOfRows(NodeId x, bool keepsAxis)
    {
        const auto length = static_cast<double>(featuresOf(x));
        return oneOf(2) == 0 ? over(ofRows(x, Add, keepsAxis), length) : ofRows(over(x, length), Add, keepsAxis);
    }

    NodeId overRootOf(NodeId x, NodeId variance)
    {
        const NodeId safe = g.apply(Add, {variance, 1e-5});
        switch (oneOf(4)) {
        case 0:
            return g.apply(Multiply, {x, alongRows(g.apply(Rsqrt, {safe}), x)});
        case 1:
            return g.apply(Divide, {x, alongRows(g.apply(Sqrt, {safe}), x)});
        case 2:
            return g.apply(Multiply, {g.apply(Power, {alongRows(safe, x), -0.5}), x});
        default:
            return g.apply(Multiply, {x, alongRows(g.apply(Divide, {1.0, g.apply(Power, {safe, 0.5})}), x)});
        }
    }

    NodeId product(NodeId x, NodeId w)
    {
        const Dims all{tokensOf(x), featuresOf(x), featuresOf(w)};
        const auto plain = [&] { return g.matmul(x, w, DType::Float32); };
        switch (oneOf(5)) {
        case 0:
            return g.reduce(g.apply(Multiply, {g.broadcast(x, all, {0, 1}), g.broadcast(w, all, {1, 2})}), Add, {1});
        case 1:
            return g.transpose(g.dot(w, x, {.lhsContracting = {0}, .rhsContracting = {1}}, DType::Float32), {1, 0});
        case 2: {
            const op::Convolution pointwise{{0, 2, 1}, {2, 1, 0}, {0, 2, 1}, {{}}};
            return g.reshape(g.convolution(g.reshape(x, {1, all[0], all[1]}), g.reshape(w, {1, all[1], all[2]}),
                                           pointwise, DType::Float32),
                             {all[0], all[2]});
        }
        case 3:
            return over(g.apply(Add, {plain(), plain()}), 2);
        default:
            return plain();
        }
    }

    NodeId dense(NodeId x)
    {
        const NodeId w = input({featuresOf(x), anySize()});
        return over(product(x, w), static_cast<double>(featuresOf(x)));
    }

    NodeId cubed(NodeId x)
    {
        const NodeId bounded = g.apply(Tanh, {x});
        return oneOf(2) == 0 ? g.apply(Power, {bounded, 3.0}) : g.apply(Multiply, {bounded, squared(bounded)});
    }

    NodeId gelu(NodeId x)
    {
        switch (oneOf(4)) {
        case 0:
            return g.apply(Gelu, {x});
        case 1:
            return g.apply(Multiply, {over(x, 2), g.apply(Add, {g.apply(Erf, {over(x, std::numbers::sqrt2)}), 1.0})});
        case 2:
            return over(g.apply(Multiply, {x, transcendentals::erfcByPolynomials(g, over(x, -std::numbers::sqrt2))}),
                        2);
        default:
            const NodeId inner = g.apply(Add, {x, g.apply(Multiply, {g.apply(Power, {x, 3.0}), 0.044715})});
            const NodeId gate = g.apply(Tanh, {over(inner, std::sqrt(std::numbers::pi / 2))});
            return g.apply(Multiply, {x, over(g.apply(Add, {1.0, gate}), 2)});
        }
    }

    NodeId silu(NodeId x)
    {
        switch (oneOf(3)) {
        case 0:
            return g.apply(Multiply, {g.apply(Sigmoid, {x}), x});
        case 1:
            return g.apply(Divide, {x, g.apply(Add, {1.0, g.apply(Exp, {g.apply(Negate, {x})})})});
        default:
            return g.apply(Silu, {x});
        }
    }

    NodeId softmax(NodeId x)
    {
        const bool keepsAxis = oneOf(2) == 0;
        NodeId highest = ofRows(x, Maximum, keepsAxis);
        if (oneOf(2) == 0)
            highest = g.apply(Maximum, {identityOf(Maximum, DType::Float32), highest});
        const NodeId powers = g.apply(Exp, {g.apply(Subtract, {x, alongRows(highest, x)})});
        const NodeId sum = ofRows(powers, Add, keepsAxis);
        return oneOf(2) == 0 ? g.apply(Divide, {powers, alongRows(sum, x)})
                             : g.apply(Multiply, {alongRows(g.apply(Power, {sum, -1.0}), x), powers});
    }

    NodeId layerNorm(NodeId x)
    {
        const bool keepsAxis = oneOf(2) == 0;
        const NodeId mean = meanOfRows(x, keepsAxis);
        const auto centred = [&] { return g.apply(Subtract, {x, alongRows(mean, x)}); };
        const NodeId variance = oneOf(2) == 0 ? meanOfRows(squared(centred()), keepsAxis)
                                              : g.apply(Subtract, {meanOfRows(squared(x), keepsAxis), squared(mean)});
        const NodeId scale = input({featuresOf(x)});
        if (oneOf(2) == 0)
            return g.apply(Multiply, {overRootOf(centred(), variance), scale});
        const NodeId inverse = alongRows(g.apply(Rsqrt, {g.apply(Add, {variance, 1e-5})}), x);
        return g.apply(Multiply, {centred(), g.apply(Multiply, {inverse, scale})});
    }

    NodeId rmsNorm(NodeId x) { return overRootOf(x, meanOfRows(squared(x), oneOf(2) == 0)); }

    /// Every other feature.
    NodeId thinned(NodeId x)
    {
        const std::int64_t count = ceilDiv(featuresOf(x), 2);
        if (oneOf(2) == 0)
            return g.sliceAlong(x, 1, {0, featuresOf(x), 2});
        return g.takeAlong(x, 1, g.apply(Multiply, {g.iota({DType::Int32, {count}}, 0), 2.0}));
    }

    NodeId convolved(NodeId tokens, WindowDim window)
    {
        const std::int64_t features = featuresOf(tokens);
        const NodeId kernel = input({window.size, features, features});
        const NodeId result = g.convolution(g.reshape(tokens, {1, tokensOf(tokens), features}), kernel,
                                            {{0, 2, 1}, {2, 1, 0}, {0, 2, 1}, {window}}, DType::Float32);
        return over(g.reshape(result, {g.dimsOf(result)[1], features}), static_cast<double>(features));
    }

    NodeId filtered(NodeId x)
    {
        const NodeId zeros = g.splat(0, {DType::Float32, {1, featuresOf(x)}});
        switch (oneOf(3)) {
        case 0:
            return convolved(g.padAlong(x, 0, {1, 1, 0}, 0), {.size = 3});
        case 1:
            return convolved(g.concatenate({zeros, x, zeros}, 0), {.size = 3});
        default:
            return convolved(x, {.size = 3, .padLow = 1, .padHigh = 1});
        }
    }

    /// A transposed convolution, with twice the tokens.
    NodeId upsampled(NodeId x)
    {
        const Dims pairs{tokensOf(x), 1, featuresOf(x)};
        switch (oneOf(3)) {
        case 0:
            return convolved(g.padAlong(x, 0, {2, 2, 1}, 0), {.size = 4});
        case 1: {
            const NodeId stacked = g.concatenate({g.reshape(x, pairs), g.splat(0, {DType::Float32, pairs})}, 1);
            return convolved(g.reshape(stacked, {2 * pairs[0], pairs[2]}), {.size = 4, .padLow = 2, .padHigh = 1});
        }
        default:
            return convolved(x, {.size = 4, .padLow = 2, .padHigh = 2, .inputDilation = 2});
        }
    }

    NodeId attended(NodeId x)
    {
        const std::int64_t count = anySize();
        const NodeId keys = input({featuresOf(x), count});
        const NodeId values = input({count, featuresOf(x)});
        const auto scale = static_cast<double>(featuresOf(x));
        const NodeId scores = oneOf(2) == 0 ? over(product(x, keys), scale)
                                            : product(over(x, std::sqrt(scale)), over(keys, std::sqrt(scale)));
        return g.matmul(softmax(scores), values, DType::Float32);
    }

    Composer g{{}, {}}; // NOLINT(readability-identifier-naming): the formulas read better with a short name
    std::mt19937 m_content;
    std::mt19937 m_style;
    std::int64_t m_scale;
    int m_inputs = 0;
};

} // namespace

Graph spelledGraph(std::uint32_t seed, std::uint32_t style, std::int64_t scale)
{
    return Speller(seed, style, scale).run();
}

} // namespace pga::test
