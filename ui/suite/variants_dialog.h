#pragma once

#include <QDialog>

#include <string>
#include <vector>

class QCheckBox;
class QFormLayout;
class QLabel;
class QLineEdit;

namespace pga {

/// Asks what to vary. It takes and gives the texts of `--vary`, and accepts only what that would.
class VariantsDialog : public QDialog {
    Q_OBJECT

public:
    explicit VariantsDialog(const std::vector<std::string>& varied, QWidget* parent = nullptr);

    std::vector<std::string> varied() const;
    void accept() override;

private:
    void addChoices(QFormLayout& form, const QString& label, const std::string& key,
                    const std::vector<std::string>& values);
    /// Says whether check boxes can stand for it.
    bool tick(const std::string& text);

    std::vector<std::pair<std::string, std::vector<QCheckBox*>>> m_choices; // By what they vary.
    QLineEdit* m_dimensions;
    QLabel* m_complaint;
};

} // namespace pga
