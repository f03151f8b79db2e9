#pragma once

#include <fmt/format.h>

#include <string>

namespace pga::test {

/// HLO text of a stack of like layers between an embedding and a head, in float32. Each layer widens the tokens
/// fourfold and narrows them again, under the scope "net/layer_N".
inline std::string layeredModel(int layers, int tokens = 256, int features = 256)
{
    const auto dot = [&](const std::string& name, const std::string& input, int from, int to,
                         const std::string& scope) {
        return fmt::format(
            "  {0}_w = f32[{2},{3}] parameter(@)\n"
            "  {0} = f32[{4},{3}] dot({1}, {0}_w), lhs_contracting_dims={{1}}, rhs_contracting_dims={{0}},"
            " metadata={{op_name=\"{5}/{0}\"}}\n",
            name, input, from, to, tokens, scope);
    };
    std::string text = fmt::format("HloModule layered\nENTRY e {{\n  x = f32[{},64] parameter(@)\n", tokens)
        + dot("h0", "x", 64, features, "net/embed");
    for (int layer = 0; layer < layers; ++layer) {
        const std::string scope = fmt::format("net/layer_{}", layer);
        text += dot(fmt::format("up{}", layer), fmt::format("h{}", layer), features, 4 * features, scope);
        text += fmt::format("  act{0} = f32[{1},{2}] tanh(up{0}), metadata={{op_name=\"{3}/act\"}}\n", layer, tokens,
                            4 * features, scope);
        text += dot(fmt::format("h{}", layer + 1), fmt::format("act{}", layer), 4 * features, features, scope);
    }
    text += dot("logits", fmt::format("h{}", layers), features, 32, "net/head") + "}\n";
    int number = 0;
    for (std::size_t at = text.find('@'); at != std::string::npos; at = text.find('@', at))
        text.replace(at, 1, std::to_string(number++));
    return text;
}

/// Layers with so many weights that a cut between them costs next to nothing.
inline std::string heavyLayers(int layers)
{
    return layeredModel(layers, 64, 3072);
}

} // namespace pga::test
