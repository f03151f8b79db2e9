#pragma once

#include "core/explore/load/load.h"

#include <QDialog>

class QCheckBox;
class QComboBox;
class QFormLayout;
class QSpinBox;

namespace pga {

/// Asks for those of the dimensions, the types, the function, the parts and the range of operators that apply to a
/// file.
class LoadOptionsDialog : public QDialog {
    Q_OBJECT

public:
    /// `message` is plain text that says why the file did not open. It may be empty.
    LoadOptionsDialog(const QString& fileName, const QString& message, LoadOptions options, const LoadChoices& choices,
                      QWidget* parent = nullptr);

    static bool offersAnything(const LoadChoices& choices);

    LoadOptions options() const;

private:
    void addDimensions(QFormLayout& form, const LoadChoices& choices);
    void addChoices(QFormLayout& form);
    void addFunctions(QFormLayout& form, const std::vector<std::string>& names);
    void addParting(QFormLayout& form);
    void addOperators(QFormLayout& form, const LoadChoices& choices);

    LoadOptions m_options;
    std::map<std::string, QSpinBox*> m_dimensions;
    std::map<std::string, QComboBox*> m_choices; // By the names of their settings.
    QComboBox* m_function = nullptr;
    QComboBox* m_parting = nullptr;
    QCheckBox* m_takesRange = nullptr;
    QSpinBox* m_firstOperator = nullptr;
    QSpinBox* m_lastOperator = nullptr;
};

} // namespace pga
