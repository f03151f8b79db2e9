#include "ui/suite/variants_dialog.h"

#include "core/base/support/error.h"
#include "core/explore/suite/variants.h"
#include "core/explore/sweep/settings_text.h"
#include "core/machine/target/target.h"
#include "ui/text.h"

#include <QCheckBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

namespace pga {

VariantsDialog::VariantsDialog(const std::vector<std::string>& varied, QWidget* parent)
    : QDialog(parent)
    , m_dimensions(new QLineEdit)
    , m_complaint(new QLabel)
{
    setWindowTitle(u"Variants"_s);
    auto* form = new QFormLayout(this);
    form->setSpacing(10);
    form->addRow(new QLabel(u"Each module gets a row for every combination of these."_s));
    addChoices(*form, u"Targets"_s, "target", builtinTargetNames());
    addChoices(*form, u"Auto-cast"_s, "auto-cast", {"none", "matmult", "all"});
    QStringList others;
    for (const std::string& text : varied) {
        if (!tick(text))
            others << toQString(text);
    }
    m_dimensions->setObjectName(u"dimensions"_s);
    m_dimensions->setPlaceholderText(u"batch=1,8,32; seq_len=128"_s);
    m_dimensions->setText(others.join(u"; "_s));
    form->addRow(u"&Dimensions"_s, m_dimensions);
    m_complaint->setObjectName(u"complaint"_s);
    m_complaint->setTextFormat(Qt::PlainText);
    m_complaint->setWordWrap(true);
    m_complaint->hide();
    form->addRow(m_complaint);

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    buttons->button(QDialogButtonBox::Ok)->setText(u"Sweep"_s);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    form->addRow(buttons);
}

void VariantsDialog::addChoices(QFormLayout& form, const QString& label, const std::string& key,
                                const std::vector<std::string>& values)
{
    auto* row = new QHBoxLayout;
    std::vector<QCheckBox*>& boxes = m_choices.emplace_back(key, std::vector<QCheckBox*>()).second;
    for (const QString& value : toQStrings(values)) {
        boxes.push_back(new QCheckBox(value));
        boxes.back()->setObjectName(value);
        row->addWidget(boxes.back(), 1);
    }
    form.addRow(label, row);
}

bool VariantsDialog::tick(const std::string& text)
{
    for (const auto& [key, boxes] : m_choices) {
        if (!text.starts_with(key + '='))
            continue;
        const std::vector<std::string_view> values = separated(std::string_view(text).substr(key.size() + 1), ',');
        const auto isNamed = [&](const QCheckBox* box) {
            return std::ranges::count(values, box->objectName().toStdString()) > 0;
        };
        if (std::ranges::count_if(boxes, isNamed) != std::ssize(values))
            return false;
        for (QCheckBox* box : boxes)
            box->setChecked(isNamed(box));
        return true;
    }
    return false;
}

std::vector<std::string> VariantsDialog::varied() const
{
    std::vector<std::string> texts;
    for (const auto& [key, boxes] : m_choices) {
        QStringList values;
        for (const QCheckBox* box : boxes) {
            if (box->isChecked())
                values << box->objectName();
        }
        if (!values.empty())
            texts.push_back(key + '=' + values.join(u',').toStdString());
    }
    for (const QString& text : m_dimensions->text().split(u';')) {
        if (!text.trimmed().isEmpty())
            texts.push_back(text.trimmed().toStdString());
    }
    return texts;
}

void VariantsDialog::accept()
{
    try {
        variantsOf({}, varied());
        QDialog::accept();
    } catch (const Error& error) {
        m_complaint->setText(toQString(error.file().empty() ? error.cause() : error.what()));
        m_complaint->show();
        adjustSize();
    }
}

} // namespace pga
