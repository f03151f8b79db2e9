#pragma once

#include "core/readers/input/load_options.h"

#include <QDialog>

class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;
class QScrollArea;

namespace pga {

/// Asks for a kernel's function, its arguments and its constants.
class KernelDialog : public QDialog {
    Q_OBJECT

public:
    /// `message` is plain text that says why the file did not open. It may be empty.
    KernelDialog(const QString& fileName, const QString& message, LoadOptions options,
                 std::shared_ptr<const nki::Kernel> kernel, QWidget* parent = nullptr);

    /// Complete once it is accepted.
    const LoadOptions& options() const { return m_options; }
    void accept() override;

private:
    void showFunction();
    void keepValues();

    LoadOptions m_options;
    std::shared_ptr<const nki::Kernel> m_kernel;
    QLabel* m_message;
    QComboBox* m_function;
    QScrollArea* m_parameters;
    std::map<std::string, QLineEdit*> m_values;
    QLineEdit* m_dimensions;
    QLineEdit* m_launchGrid;
    QCheckBox* m_disablesDge;
};

/// Asks whether a file of Python may run. It is accepted if so.
QDialog* newLeaveDialog(const QString& path, QWidget* parent);

} // namespace pga
