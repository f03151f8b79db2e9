#pragma once

#include "ui/inspector/selection.h"

#include <QWidget>

class QLabel;
class QLineEdit;
class QStackedLayout;

namespace pga {

class TableView;

/// What the inspector's panels share: one run, one selection, a menu, and a message for when there is nothing to show.
/// The setters emit nothing.
class InspectorPanel : public QWidget {
    Q_OBJECT

public:
    /// Null empties the panel. The selection must be valid in the new run.
    void setInspection(std::shared_ptr<const Inspection> inspection);
    void setSelection(const Selection& selection);
    const Selection& selection() const { return m_selection; }

    /// Shows plain text in place of the content, until the next run is set.
    void showMessage(const QString& text);
    /// Empty while the content is shown.
    QString message() const;

signals:
    /// The user chose something here, or cleared the selection.
    void chosen(const pga::Selection& selection);
    /// The user wants to see the instructions of what is selected.
    void codeRequested();
    /// The menu offers those of the panel's actions that are enabled after this.
    void menuAboutToShow();
    /// The user wants this name on the skip list, or off it.
    void skipRequested(const QString& name, bool skip);

protected:
    /// Panels whose content takes a while to build wait until someone looks.
    enum class Updates : std::uint8_t { AtOnce, WhenShown };

    InspectorPanel(Updates updates, QWidget* parent);

    /// Null while there is none, and while a panel that updates when shown is hidden.
    const std::shared_ptr<const Inspection>& inspection() const { return m_shown; }
    /// The same, but also null for an infeasible cell.
    const Inspection* run() const;
    /// The selected operator, or else the costliest. Needs a run.
    ModelOperatorId operatorOrCostliest() const;
    /// That operator in brief, and whether it only stands in for a selection.
    QString operatorLine() const;

    /// A row of small widgets above the body, which takes the focus, and under that any key to its colours.
    void layOut(const QList<QWidget*>& bar, QWidget* body, QLabel* key = nullptr);
    /// Ctrl+F leads to it.
    QLineEdit* newSearchBox(const QString& placeholder);
    /// Lets a table choose, and open the code of a row.
    void follow(TableView& view) const;

    void showContent();
    /// Shows the content if there is a run to look at, and otherwise says why not.
    void showContentIfRun();

    /// The first is followed by the second.
    virtual void showInspection() = 0;
    virtual void showSelection() = 0;

    void showEvent(QShowEvent* event) override;
    /// Offers what can be done with the selection, and then the panel's own actions.
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    void display(std::shared_ptr<const Inspection> inspection);

    Updates m_updates;
    QStackedLayout* m_pages;
    QLabel* m_message;
    QWidget* m_content;
    std::shared_ptr<const Inspection> m_wanted;
    std::shared_ptr<const Inspection> m_shown;
    Selection m_selection;
    bool m_selectionIsShown = true;
};

} // namespace pga
