#pragma once

#include "core/explore/sweep/subject.h"

#include <span>

namespace pga {

/// A view of what one cell is scored on: all the distinct parts of a model, which may be just one.
class Studies {
public:
    explicit(false) Studies(const Study& whole)
        : m_studies(&whole, 1)
    {
    }
    explicit(false) Studies(const Subject& subject)
        : m_studies(subject.studies.data(), subject.studies.size())
        , m_parts(&subject.loaded)
    {
    }

    std::size_t size() const { return m_studies.size(); }
    auto ids() const { return idRange<PartId>(0, size()); }
    const Study& operator[](PartId id) const { return m_studies[id.value]; }
    /// Whether a cell is just that of the one study.
    bool isUncut() const { return m_parts == nullptr || !m_parts->totals; }

    /// From the cell of each study.
    Cell combine(const IdVector<PartId, Cell>& cells) const;

private:
    std::span<const Study> m_studies;
    const LoadedParts* m_parts = nullptr;
};

} // namespace pga
