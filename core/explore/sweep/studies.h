#pragma once

#include "core/explore/sweep/subject.h"

#include <span>

namespace pga {

/// A view of what one cell is scored on: a module, or all the distinct parts of a graph.
class Studies {
public:
    explicit(false) Studies(const Study& whole)
        : m_studies(&whole, 1)
    {
    }
    explicit(false) Studies(const Subject& subject)
        : m_studies(subject.studies.data(), subject.studies.size())
        , m_byParts(subject.overview.isByParts() ? &subject.overview : nullptr)
    {
    }

    std::size_t size() const { return m_studies.size(); }
    auto ids() const { return idRange<PartId>(0, size()); }
    const Study& operator[](PartId id) const { return m_studies[id.value]; }
    bool isByParts() const { return m_byParts != nullptr; }

    /// From the cell of each study.
    Cell combine(const IdVector<PartId, Cell>& cells) const;

private:
    std::span<const Study> m_studies;
    const Overview* m_byParts = nullptr;
};

} // namespace pga
