#include "ui/kernel_dialog.h"

#include "core/base/support/error.h"
#include "core/explore/settings/setting_table.h"
#include "core/explore/settings/settings_text.h"
#include "ui/line_label.h"
#include "ui/text.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollArea>

namespace pga {
namespace {

QLineEdit* valueField(const QString& name, const QString& text, const QString& placeholder)
{
    auto* field = new QLineEdit(text);
    field->setObjectName(name);
    field->setAccessibleName(name);
    field->setPlaceholderText(placeholder);
    return field;
}

QString bindingsText(const LoadOptions& options)
{
    QStringList bindings;
    for (const auto& [name, value] : bindingsOf(options))
        bindings << exactQString(name) + u'=' + exactQString(value);
    return bindings.join(u", "_s);
}

} // namespace

KernelDialog::KernelDialog(const QString& fileName, const QString& message, LoadOptions options,
                           std::shared_ptr<const nki::Kernel> kernel, QWidget* parent)
    : QDialog(parent)
    , m_options(std::move(options))
    , m_kernel(std::move(kernel))
    , m_message(wrappedLabel(message.right(1200)))
    , m_function(new QComboBox)
    , m_parameters(new QScrollArea)
    , m_dimensions(valueField(u"dimensions"_s, bindingsText(m_options), u"If shapes have names: M=4096, K=1024"_s))
    , m_launchGrid(valueField(u"launch grid"_s, exactQString(m_options.launchGrid), u"If it has one: 4,2"_s))
    , m_disablesDge(new QCheckBox(u"It is compiled with --disable-d&ge"_s))
{
    setWindowTitle(u"Arguments for "_s + fileName);
    m_message->setObjectName(u"refusal"_s);
    m_message->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_function->setObjectName(u"function"_s);
    // Kernels first, and the file's own before those that it imports.
    std::vector<nki::Function> functions = m_kernel->functions;
    std::ranges::stable_sort(functions, std::greater(), &nki::Function::likelihood);
    for (const nki::Function& function : functions)
        m_function->addItem(toQString(function.name), exactQString(function.name));
    m_function->setCurrentIndex(std::max(m_function->findData(exactQString(m_options.function)), 0));
    m_parameters->setWidgetResizable(true);
    m_parameters->setFrameShape(QFrame::StyledPanel);
    m_disablesDge->setChecked(m_options.disablesDge);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Open | QDialogButtonBox::Cancel);

    auto* form = new QFormLayout(this);
    form->setSpacing(8);
    form->addRow(m_message);
    m_message->setVisible(!message.isEmpty());
    form->addRow(u"F&unction"_s, m_function);
    form->addRow(wrappedLabel(u"Give a tensor its type and shape, as in bf16[512,1024]. What is left empty stays as it "
                              "is written. Any number here can then be an axis of the maps."_s,
                              QPalette::PlaceholderText));
    form->addRow(m_parameters);
    form->addRow(u"&Dimensions"_s, m_dimensions);
    form->addRow(u"&Launch grid"_s, m_launchGrid);
    form->addRow(QString(), m_disablesDge);
    form->addRow(buttons);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(m_function, &QComboBox::currentIndexChanged, this, &KernelDialog::showFunction);
    showFunction();
    resize(fontMetrics().averageCharWidth() * 76, fontMetrics().height() * 36);
}

void KernelDialog::keepValues()
{
    for (const auto& [name, field] : m_values) {
        m_options.arguments[name] = field->text().trimmed().toStdString();
        if (m_options.arguments[name].empty())
            m_options.arguments.erase(name);
    }
}

/// What was typed for another function stays, where this one has the same names.
void KernelDialog::showFunction()
{
    keepValues();
    m_values.clear();
    m_options.function = m_function->currentData().toString().toStdString();
    auto* page = new QWidget;
    auto* form = new QFormLayout(page);
    bool isOfArguments = true;
    for (const nki::Parameter& parameter : m_kernel->functionNamed(m_options.function).parameters) {
        if (std::exchange(isOfArguments, parameter.isArgument) && !parameter.isArgument)
            form->addRow(wrappedLabel(u"Constants"_s, QPalette::PlaceholderText));
        const auto given = m_options.arguments.find(parameter.name);
        QLineEdit* field = m_values[parameter.name] = valueField(
            toQString(parameter.name), given == m_options.arguments.end() ? QString() : exactQString(given->second),
            parameter.isRequired ? u"needed: a tensor or a number"_s : toQString(parameter.value));
        QLabel* label = wrappedLabel(toQString(parameter.name));
        label->setWordWrap(false);
        form->addRow(label, field);
    }
    m_parameters->setWidget(page);
    QWidget* before = m_function;
    for (QLineEdit* field : page->findChildren<QLineEdit*>())
        setTabOrder(std::exchange(before, field), field);
}

void KernelDialog::accept()
{
    keepValues();
    SweepSettings chosen{.load = m_options};
    LoadOptions& load = chosen.load;
    load.isKernel = true;
    load.launchGrid = m_launchGrid->text().trimmed().toStdString();
    load.disablesDge = m_disablesDge->isChecked();
    std::erase_if(load.arguments, [&](const auto& entry) { return !m_values.contains(entry.first); });
    load.dimensions.clear();
    load.followers.clear();
    try {
        if (!m_dimensions->text().trimmed().isEmpty())
            bindDimensions(chosen, m_dimensions->text().toStdString());
    } catch (const Error& error) {
        m_message->setText(u"Dimensions: "_s + toQString(error.cause()));
        m_message->show();
        return;
    }
    m_options = load;
    QDialog::accept();
}

QDialog* newLeaveDialog(const QString& path, QWidget* parent)
{
    auto* dialog = new QDialog(parent);
    dialog->setObjectName(u"leave"_s);
    dialog->setWindowTitle(u"Run This Kernel?"_s);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    buttons->addButton(u"&Run"_s, QDialogButtonBox::AcceptRole)->setAutoDefault(false);
    buttons->button(QDialogButtonBox::Cancel)->setDefault(true);
    auto* box = new QVBoxLayout(dialog);
    box->setSpacing(12);
    box->addWidget(wrappedLabel(path));
    box->addWidget(wrappedLabel(u"This is Python. To open it is to run it and the files that it imports, with your "
                                "rights, now and whenever it is saved. You are asked once for each file."_s));
    box->addWidget(buttons);
    QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    const int width = dialog->fontMetrics().averageCharWidth() * 64;
    dialog->resize(width, dialog->heightForWidth(width));
    return dialog;
}

} // namespace pga
