#include "core/explore/record/target_stamp.h"

#include "core/base/support/sha256.h"

#include <algorithm>
#include <array>

namespace pga {

TargetStamp stampOf(const Target& target)
{
    return {.sha256 = sha256Of(target.identity), .isBuiltin = isBuiltin(target)};
}

TargetStamp stampOfFormat1(std::string sha256)
{
    // trn1, trn2 and trn3 as they were in the one release that wrote this format.
    constexpr auto builtins = std::to_array<std::string_view>({
        "f31319c7eef4a768acc674019e577563191ddad946dc0ccc06ee37c9b3a142cd",
        "9b6447c1656e5b3a4e6fa9e514b08d2171d114d05d9e257c0e540ab832c13d0f",
        "8b80f499211cb8213edb89645e3261ad3cac9e73c108e7f04a22b415b989b776",
    });
    const bool wasBuiltin = std::ranges::count(builtins, sha256) > 0;
    return {.sha256 = std::move(sha256), .isBuiltin = wasBuiltin, .coversProse = true};
}

TargetMatch matchOf(const TargetStamp& recorded, const Target& target)
{
    if ((recorded.isBuiltin && isBuiltin(target))
        || recorded.sha256 == sha256Of(recorded.coversProse ? target.description : target.identity))
        return TargetMatch::Same;
    return recorded.coversProse ? TargetMatch::Unknown : TargetMatch::Different;
}

} // namespace pga
