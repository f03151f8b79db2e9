#pragma once

#include "app/explorer/workbench.h"
#include "ui/inspector/selection.h"

namespace pga {

struct Comparison;
struct Inspection;
} // namespace pga

namespace pga::explorer {

/// Makes the inspector's panels follow the selection. Their content is worked out in the background.
class InspectorController : public QObject {
public:
    explicit InspectorController(Workbench& bench);

private:
    /// A cell of a document, or its baseline.
    struct Focus {
        DocumentPointer document{};
        Splitting splitting{};

        bool operator==(const Focus&) const = default;
    };

    /// What the Changes panel sets against what.
    struct Pair {
        Focus before{};
        Focus after{};

        bool operator==(const Pair&) const = default;
    };

    void skip(const QString& name, bool skipped);
    void select(const Selection& selection);
    void showEvidence(const Finding& shown);
    void followSelection();
    void showAbsence();
    Focus wantedFocus() const;
    Focus wantedReference() const;
    QString absenceText() const;
    void startInspecting();
    void setInspection(std::shared_ptr<const Inspection> inspection);
    void diagnose();
    void publishDiagnosis();
    void followComparison();
    void compareCellsOf(const Pair& pair);
    void compareModulesOf(const Pair& pair);
    void compareSettingsOf(const Pair& pair);
    void setComparison(std::shared_ptr<const Comparison> comparison);

    Workbench& m_bench;
    Session& m_session;
    Focus m_focus; ///< Being inspected, or shown.
    std::shared_ptr<const Inspection> m_inspection; ///< Shown; that of an earlier focus while the job runs.
    Focus m_diagnosed; ///< The whole cell, with all its parts.
    std::shared_ptr<const CellDiagnosis> m_diagnosis; ///< That of an earlier one while the job runs.
    std::unique_ptr<const Finding> m_awaitedEvidence; ///< While its part is being inspected.
    Pair m_pair;
    std::shared_ptr<const Comparison> m_comparison;

    Selection m_selection;
    std::weak_ptr<const Module> m_selectedIn;
};

} // namespace pga::explorer
