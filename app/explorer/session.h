#pragma once

#include "app/explorer/document.h"
#include "app/explorer/job_runner.h"
#include "app/explorer/known_kernels.h"
#include "core/explore/diagnose/remedies.h"
#include "core/explore/measured/beside_compiled.h"
#include "core/explore/record/diff.h"
#include "core/explore/tune/tune.h"

#include <QStringList>
#include <QTimer>

#include <set>

namespace pga::explorer {

/// What the sweep is set against: one of its cells, its baseline, or another file.
struct Reference {
    /// The pin keeps its own, so that it still means the same after a reload or a change of settings.
    DocumentPointer document{};
    Splitting splitting{};
    Cell cell{};
    QString otherFile{}; ///< Its name, if this is no pin.
    Point point{}; ///< Of a pinned cell, on the grid that it was pinned in.
    QString label{}; ///< Its values there: "(2560, 1.30)".
    bool isLater = false; ///< Another record may be the newer side. Changes always run from the earlier to the later.

    /// The sweep that each cell is set against, like for like; null if they are all set against `cell`.
    const SweepResult* sweep() const
    {
        return !otherFile.isEmpty() && document->record() ? &document->record()->result : nullptr;
    }
};

/// Why the inspected run is slow.
struct CellDiagnosis {
    QString label{}; ///< "cell (5120, 1.3)"
    Diagnosis diagnosis{};
    QStringList approximated{};
};

/// What has been worked out beyond the sweep. It goes when the document, the grid or the goal changes, except that
/// a tuned result holds for any grid.
struct Findings {
    std::optional<TuneResult> tuned{};
    std::optional<Sensitivity> sensitivity{};
    std::shared_ptr<const CellDiagnosis> diagnosis{};
    std::optional<Remedies> remedies{};
    bool seeksRemedies = false;
    std::shared_ptr<const RecordDiff> recordDiff{}; ///< From the earlier side to the later one.
    Beside compiled{};
};

/// The state that the window shows: the document, its sweep so far, the selection and the pin.
/// A request replaces the document only once it has opened, so a failure loses nothing.
class Session : public QObject {
    Q_OBJECT

public:
    enum Change : std::uint8_t {
        RequestChange = 1, ///< The document or the settings. All else starts anew, so it comes with all the others.
        ScoresChange = 2, ///< Cells began or arrived, or the sweep ended. A selection that follows the winner may move.
        SelectionChange = 4,
        ReferenceChange = 8,
        FindingsChange = 16,
        AnyChange = 31,
    };
    Q_DECLARE_FLAGS(Changes, Change)

    /// `defaults` stand until the first document opens.
    Session(JobRunner& jobs, const KnownKernels& kernels, const SweepSettings& defaults);

    /// Reads the source, and sweeps it.
    void open(const Request& request);
    /// Edits the options of what is open or being opened, and sweeps again. Whatever still holds is kept. Skips name
    /// tensors of the module that is shown, so they are not edited while another is on its way.
    void change(const std::function<void(SweepSettings&)>& edit);
    /// From a part that was opened alone. The sweep of all the parts is taken up as it was left, if it still holds.
    void goBackToAllParts();
    /// Scores the cells that a stop or a failure left out.
    void resume();

    /// Null until something has opened.
    const DocumentPointer& document() const { return m_document; }
    /// Null for a record.
    std::shared_ptr<const Subject> subject() const { return m_document ? m_document->subject() : nullptr; }
    /// Null also for a graph that is taken by parts.
    std::shared_ptr<const Study> study() const { return m_document ? m_document->study() : nullptr; }
    /// The request that the document and the result come from.
    const Request& request() const { return m_request; }
    const SweepResult& result() const { return m_result; }
    bool isRunning(CellId cell) const { return m_running.contains(cell) && !m_result.cells[cell]; }
    bool isSweeping() const { return m_jobs.isBusy(JobKind::Sweep); }
    std::size_t scoredCount() const;
    bool isComplete() const;

    /// The leading cell, until the user chooses one.
    CellId selected() const;
    /// Absent until it is scored.
    std::optional<Cell> selectedCell() const;
    bool followsWinner() const { return !chosenCell().valid(); }
    /// Whether there is a selection that the next cell to arrive will not move.
    bool hasSettledSelection() const
    {
        return selected().valid() && !(followsWinner() && isSweeping() && m_result.canHaveWinner());
    }
    /// The settings of the selected cell, which there must be.
    SweepSettings selectedSettings() const { return settingsAt(m_request.settings, m_result.grid.pointOf(selected())); }
    /// With no point, the selection follows the leading cell again.
    void select(const Point& point);

    /// The document with the selected cell's own settings. Where those are more than its knobs, it is opened in the
    /// background, and is null until then.
    DocumentPointer cellDocument() const;
    /// That of the selected cell, or while it has none the document's.
    const Overview& selectedOverview() const;
    /// The baseline of the cell's document, once it is scored.
    std::optional<Score> cellBaseline() const;

    /// The costliest part of the selected cell, until the user chooses one. Not valid unless there are parts to
    /// inspect.
    PartId part() const;
    void selectPart(PartId part);
    /// The cell's document, or its selected part. Null unless that has a study.
    DocumentPointer inspected() const;

    const std::optional<Reference>& reference() const { return m_reference; }
    void setReference(std::optional<Reference> reference);
    /// "(2560, 1.30)", "baseline on trn2" or a file's name.
    QString referenceName() const;
    /// Of the document and another file: the earlier, and then the later. They differ.
    std::pair<QString, QString> sideNames() const;

    const Findings& findings() const { return m_findings; }
    void addFindings(const std::function<void(Findings&)>& edit);

    /// Calls a method of `receiver` after each of these changes.
    template <typename Receiver, typename Method>
    void onChange(Changes wanted, Receiver* receiver, Method method)
    {
        connect(this, &Session::changed, receiver, [=](Changes changes) {
            if (changes.testAnyFlags(wanted))
                (receiver->*method)();
        });
    }

signals:
    /// A source was read, for the first time or again.
    void opened();
    /// The user wants to see what backs one of the diagnosis's findings.
    void evidenceRequested(const pga::Finding& finding);
    void refused(const pga::explorer::Refusal& refusal);
    /// Cells that arrive close together share one signal.
    void changed(pga::explorer::Session::Changes changes);

private:
    struct AllParts {
        Request request;
        DocumentPointer document;
    };

    struct OpenedCell {
        Point point{};
        DocumentPointer document{};
        std::optional<Score> baseline{};
    };

    void analyse(const Request& request, const DocumentPointer& loadedBefore);
    void adopt(const Request& request, DocumentPointer document);
    void startResult(const DocumentPointer& document);
    void changeSoon();
    CellId chosenCell() const;
    bool cellsShareDocument() const { return !subject() || m_result.grid.changesOnlyKnobs(); }
    void openSelectedCell();

    JobRunner& m_jobs;
    const KnownKernels& m_kernels;
    Request m_request;
    Request m_wanted; ///< What the Open lane is working on, while it is busy.
    bool m_isReading = false; ///< Whether that job reads the source, rather than use the document's module.
    bool m_wasSweeping = false;
    DocumentPointer m_document;
    SweepResult m_result;
    std::set<CellId> m_running;
    Point m_chosen;
    OpenedCell m_cell;
    std::string m_chosenPart; ///< By name, which outlasts a change of settings.
    std::optional<AllParts> m_allParts; ///< While one of them is open alone.
    std::optional<Reference> m_reference;
    Findings m_findings;
    QTimer m_changeTimer;
};

Q_DECLARE_OPERATORS_FOR_FLAGS(Session::Changes)

} // namespace pga::explorer
