#pragma once

#include "core/base/ir/module_builder.h"
#include "core/readers/neff/archive.h"

#include <memory>

namespace pga::neff {

/// What the compiler's debug members say of one instruction.
struct Origin {
    std::string name{}; ///< In BIR.
    ModelOperatorId modelOperator{};
};

/// Follows the debug members from each instruction to its BIR name, and through Penguin to the HLO instruction, or to
/// the line of a kernel. A NEFF may lack any of these levels, and then names less.
class Origins {
public:
    /// The operators go into `builder`.
    Origins(const Archive& archive, std::string_view subgraph, ModuleBuilder& builder);
    ~Origins();

    /// For each instruction of an engine, as far as its members go. `assembly` and `backend` are their paths.
    std::vector<Origin> ofEngine(std::string_view assembly, std::string_view backend);

    /// The members that could not be read.
    const std::vector<std::string>& damaged() const;

private:
    class Levels;
    std::unique_ptr<Levels> m_levels;
};

} // namespace pga::neff
