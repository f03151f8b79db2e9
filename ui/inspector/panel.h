#pragma once

#include "core/base/ir/module.h"

#include <QWidget>

class QLabel;
class QStackedLayout;

namespace pga {

class TensorView;
struct Comparison;
struct Inspection;

/// What the inspector's panels share: one selected tensor, and a message for when there is nothing to show.
/// Tensors go by their ids in the untouched module. The setters and slots emit nothing.
class InspectorPanel : public QWidget {
    Q_OBJECT

public:
    /// Null empties the panel. One that shows something else than a single cell ignores this.
    virtual void setInspection(const std::shared_ptr<const Inspection>& /*inspection*/) { }

    TensorId selectedTensor() const { return m_selected; }

    /// Shows plain text in place of the content, until the next value is set.
    void showMessage(const QString& text);
    /// Empty while the content is shown.
    QString message() const;

public slots:
    /// The selection outlasts a change of cell. Pass no valid id to clear it, as when another module is opened.
    void selectTensor(pga::TensorId tensor);

signals:
    /// The user chose a tensor here, or with no valid id cleared the selection.
    void tensorSelected(pga::TensorId tensor);
    /// The user wants this name on the skip list, or off it.
    void skipRequested(const QString& name, bool skip);

protected:
    explicit InspectorPanel(QWidget* parent);

    /// A row of small widgets above the body.
    void layOut(const QList<QWidget*>& bar, QWidget* body);
    /// Makes a table choose tensors and offer their menu. `inspection` is a member of the panel, read when needed.
    void follow(TensorView& view, const std::shared_ptr<const Inspection>& inspection);
    void showContent();
    /// Shows the content if there is a run to look at, and otherwise says why not.
    void showRunOf(const Inspection* inspection);
    void chooseTensor(TensorId tensor);
    /// Offers to skip a tensor, and to copy its name.
    void showTensorMenu(const Inspection& inspection, TensorId tensor, QPoint globalPosition);

    virtual void showSelection() = 0;

private:
    QStackedLayout* m_pages;
    QLabel* m_message;
    QWidget* m_content;
    TensorId m_selected;
};

} // namespace pga
