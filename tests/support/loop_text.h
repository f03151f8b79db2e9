#pragma once

#include <fmt/format.h>

#include <string>

namespace pga::test {

/// HLO text of a loop over a counter `i`, a state `x` and a matrix `w`, all of `width` features.
struct LoopText {
    std::int64_t bound = 100;
    std::int64_t width = 128;
    std::string body = "d = MATRIX dot(x, w), lhs_contracting_dims={1}, rhs_contracting_dims={0}  y = MATRIX tanh(d)";
    std::string condition = "ROOT go = pred[] compare(i, n), direction=LT"; ///< `n` is the bound.
    std::string advance = "one = s32[] constant(1)  j = s32[] add(i, one)";
    std::int64_t start = 0;
    std::string callees{};

    std::string text() const
    {
        constexpr auto state = "s = (s32[], MATRIX, MATRIX) parameter(0)\n i = s32[] get-tuple-element(s), index=0\n"
                               "x = MATRIX get-tuple-element(s), index=1\n w = MATRIX get-tuple-element(s), index=2";
        std::string text = fmt::format(R"(HloModule loop
            {0}
            more {{ {1}  n = s32[] constant({2})  {3} }}
            step {{ {1}  {4}  {5}  ROOT r = (s32[], MATRIX, MATRIX) tuple(j, y, w) }}
            ENTRY e {{
              x = MATRIX parameter(0)  w = MATRIX parameter(1)  first = s32[] constant({6})
              s = (s32[], MATRIX, MATRIX) tuple(first, x, w)
              l = (s32[], MATRIX, MATRIX) while(s), condition=more, body=step
              ROOT y = MATRIX get-tuple-element(l), index=1
            }})",
                                       callees, state, bound, condition, body, advance, start);
        const std::string matrix = fmt::format("f32[{0},{0}]", width);
        for (std::size_t at = text.find("MATRIX"); at != std::string::npos; at = text.find("MATRIX", at))
            text.replace(at, 6, matrix);
        return text;
    }
};

} // namespace pga::test
