#pragma once

#include "core/lower/parts/piece.h"

#include <set>

namespace pga::parting {

/// Names each piece after the innermost scope that holds most of its work, or else after its heaviest operator.
class PartNamer {
public:
    explicit PartNamer(const Graph& model)
        : m_model(model)
    {
    }

    /// A name that was given before gets a number: "decoder#2".
    std::string nameFor(const Piece& piece);

private:
    const Graph& m_model;
    std::set<std::string> m_given;
};

} // namespace pga::parting
