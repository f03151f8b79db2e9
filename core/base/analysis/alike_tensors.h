#pragma once

#include "core/base/analysis/accesses.h"

#include <unordered_map>

namespace pga {

/// Finds tensors that are used in just the same way, as those of a transformer's layers are, and the tiles of a loop.
/// What the geometry of one says then holds for the others, access by access.
class AlikeTensors {
public:
    AlikeTensors(const Module& module, const Accesses& accesses);

    /// The first of the tensors asked about so far that is like this one, which may be itself.
    TensorId firstLike(TensorId tensor, Bytes pitch);

private:
    /// All that the bytes of an access depend on, and what it does to them.
    struct Trait {
        enum class Effect : std::uint8_t { Reads, Writes, Updates };

        std::int64_t offset = 0;
        PatternId pattern;
        DType dtype = DType::Float32;
        bool isDynamic = false;
        bool isSparse = false; ///< It names more elements than it moves.
        Effect effect = Effect::Reads;

        bool operator==(const Trait&) const = default;
    };

    struct Example {
        TensorId tensor;
        Bytes pitch;
        std::vector<Trait> traits;
    };

    Trait traitOf(OperandId access) const;

    const Module& m_module;
    const Accesses& m_accesses;
    std::vector<Trait> m_traits; // Of the tensor being asked about.
    std::unordered_map<std::uint64_t, Example> m_examples; // By a hash. Of two that clash, the first stays.
};

} // namespace pga
