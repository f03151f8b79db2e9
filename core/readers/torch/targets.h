#pragma once

#include "core/readers/torch/call.h"

#include <unordered_map>

namespace pga::torch {

/// What a node's target, such as "torch.ops.aten.add_.Tensor", stands for.
struct Target {
    std::string_view shownType; ///< "add_"; for an operator from outside PyTorch, "library.name".
    std::string_view type; ///< "add"
    const Importer* importer = nullptr; ///< Null if it is not known.
    bool isInPlace = false;
    bool isView = false;
};

class Targets {
public:
    Targets();

    Target operator[](std::string_view target) const;

private:
    std::unordered_map<std::string_view, const Importer*> m_importers;
};

bool isIn(std::span<const Importer> table, const Importer* importer);

/// BIR's kind for one of torch.distributed's functional collectives; empty for any other operator.
std::string_view collectiveKindOf(const Target& target);

} // namespace pga::torch
