#pragma once

#include "core/explore/inspect/inspection.h"

#include <stdexcept>

namespace pga::test {

inline ModelOperatorId operatorNamed(const Inspection& run, std::string_view name)
{
    const auto found =
        std::ranges::find(run.operators.costliest, name, [&](ModelOperatorId id) { return run.nameOf(id); });
    if (found == run.operators.costliest.end())
        throw std::runtime_error("there is no operator " + std::string(name));
    return *found;
}

} // namespace pga::test
