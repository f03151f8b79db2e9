#include "ui/load_dialogs.h"

#include "ui/text.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSortFilterProxyModel>
#include <QSpinBox>
#include <QStandardItemModel>
#include <QTreeView>

namespace pga {
namespace {

constexpr int largestNumber = std::numeric_limits<int>::max();
constexpr int sortRole = Qt::UserRole;
constexpr int positionRole = Qt::UserRole + 1;

QLabel* plainLabel(const QString& text)
{
    auto* label = new QLabel(text);
    label->setTextFormat(Qt::PlainText);
    return label;
}

QSpinBox* numberBox(const QString& name, int least, int most, std::size_t value)
{
    auto* box = new QSpinBox;
    box->setObjectName(name);
    box->setAccessibleName(name);
    box->setRange(least, most);
    box->setValue(static_cast<int>(std::min(value, static_cast<std::size_t>(most))));
    return box;
}

QDialogButtonBox* openOrCancel(QDialog& dialog)
{
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Open | QDialogButtonBox::Cancel);
    QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    return buttons;
}

/// A refusal ends with advice on flags, for which the dialog has controls of its own.
QString inTermsOfTheDialog(QString message, const LoadChoices& choices)
{
    if (const qsizetype advice = message.lastIndexOf(u"; "_s, message.lastIndexOf(u" --"_s));
        advice >= 0 && message.contains(u" --"_s))
        message.truncate(advice);
    if (choices.fittingOperators)
        return message + u".\nTake only some of its operators. The range below is one that fits."_s;
    return message
        + (choices.functions.size() > 1 ? u".\nChoose a function below."_s : u".\nGive each dimension a size below."_s);
}

QStandardItem* listItem(const QString& text, const QVariant& sortKey)
{
    auto* item = new QStandardItem(text);
    item->setData(sortKey, sortRole);
    item->setEditable(false);
    return item;
}

} // namespace

LoadOptionsDialog::LoadOptionsDialog(const QString& fileName, const QString& message, LoadOptions options,
                                     const LoadChoices& choices, QWidget* parent)
    : QDialog(parent)
    , m_options(std::move(options))
{
    setWindowTitle(u"Loading Options for "_s + fileName);
    setLocale(QLocale::c());
    auto* box = new QVBoxLayout(this);
    box->setSpacing(12);
    if (!message.isEmpty()) {
        QLabel* label = plainLabel(inTermsOfTheDialog(message, choices).right(1200));
        label->setObjectName(u"refusal"_s);
        label->setWordWrap(true);
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
        box->addWidget(label);
    }
    auto* form = new QFormLayout;
    form->setSpacing(8);
    addDimensions(*form, choices.dimensions);
    if (choices.functions.size() > 1)
        addFunctions(*form, choices.functions);
    if (choices.functions.empty()) {
        addAutoCast(*form);
        addFloatType(*form);
    }
    if (choices.operatorCount > 1 || choices.fittingOperators || m_options.operators)
        addOperators(*form, choices);
    box->addLayout(form);
    box->addStretch();
    box->addWidget(openOrCancel(*this));
    const int width = fontMetrics().averageCharWidth() * 76;
    resize(width, std::max(heightForWidth(width), 0));
}

bool LoadOptionsDialog::offersAnything(const LoadChoices& choices)
{
    return !choices.dimensions.empty() || choices.functions.size() > 1 || choices.operatorCount > 0;
}

void LoadOptionsDialog::addDimensions(QFormLayout& form, const std::vector<std::string>& names)
{
    for (const std::string& name : names) {
        const auto bound = m_options.dimensions.find(name);
        const std::int64_t value = bound == m_options.dimensions.end() ? 1 : bound->second;
        m_dimensions[name] = numberBox(toQString(name), 0, largestNumber, static_cast<std::size_t>(value));
        form.addRow(plainLabel(toQString(name)), m_dimensions[name]);
    }
}

void LoadOptionsDialog::addFloatType(QFormLayout& form)
{
    m_floatType = new QComboBox;
    m_floatType->setObjectName(u"float type"_s);
    m_floatType->addItem(u"As in the file"_s);
    m_floatType->addItem(u"bf16 for all float32, inputs and outputs too"_s, static_cast<int>(DType::BFloat16));
    m_floatType->addItem(u"f16 for all float32, inputs and outputs too"_s, static_cast<int>(DType::Float16));
    if (m_options.floatType)
        m_floatType->setCurrentIndex(std::max(0, m_floatType->findData(static_cast<int>(*m_options.floatType))));
    form.addRow(u"&Floats"_s, m_floatType);
}

void LoadOptionsDialog::addAutoCast(QFormLayout& form)
{
    m_autoCast = new QComboBox;
    m_autoCast->setObjectName(u"auto-cast"_s);
    // In the order of the enumerators.
    m_autoCast->addItems({u"none: keep the model's types"_s, u"matmult: dots and convolutions in bf16"_s,
                          u"all: every float32 operator in bf16"_s});
    m_autoCast->setCurrentIndex(static_cast<int>(m_options.autoCast));
    m_autoCast->setToolTip(u"As the compiler's --auto-cast. Inputs and outputs keep their types."_s);
    form.addRow(u"&Auto-cast"_s, m_autoCast);
}

void LoadOptionsDialog::addFunctions(QFormLayout& form, const std::vector<std::string>& names)
{
    m_function = new QComboBox;
    m_function->setObjectName(u"function"_s);
    m_function->addItems(toQStrings(names));
    m_function->setCurrentText(toQString(m_options.function));
    form.addRow(u"F&unction"_s, m_function);
}

void LoadOptionsDialog::addOperators(QFormLayout& form, const LoadChoices& choices)
{
    // With a range, a reader may stop early, and then it has not counted all the operators.
    const bool isCounted = choices.operatorCount > 0 && !m_options.operators;
    const std::optional<OperatorRange> given =
        choices.fittingOperators ? choices.fittingOperators : m_options.operators;
    const OperatorRange range = given.value_or(OperatorRange{0, choices.operatorCount - 1});
    const int last = isCounted ? static_cast<int>(choices.operatorCount - 1) : largestNumber;
    m_takesRange = new QCheckBox(u"&Only operators"_s);
    m_firstOperator = numberBox(u"first operator"_s, 0, last, range.first);
    m_lastOperator = numberBox(u"last operator"_s, m_firstOperator->value(), last, range.last);
    connect(m_firstOperator, &QSpinBox::valueChanged, m_lastOperator, &QSpinBox::setMinimum);
    for (QSpinBox* box : {m_firstOperator, m_lastOperator}) {
        box->setEnabled(false);
        connect(m_takesRange, &QCheckBox::toggled, box, &QWidget::setEnabled);
    }
    m_takesRange->setChecked(given.has_value());

    auto* row = new QHBoxLayout;
    row->addWidget(m_firstOperator, 1);
    row->addWidget(new QLabel(u"to"_s));
    row->addWidget(m_lastOperator, 1);
    if (isCounted)
        row->addWidget(new QLabel(u"of %1"_s.arg(grouped(last + 1))));
    form.addRow(m_takesRange, row);
}

LoadOptions LoadOptionsDialog::options() const
{
    LoadOptions chosen{.dimensions = m_options.dimensions, .maxInstructions = m_options.maxInstructions};
    for (const auto& [name, box] : m_dimensions)
        chosen.dimensions[name] = box->value();
    if (m_floatType != nullptr && m_floatType->currentData().isValid())
        chosen.floatType = static_cast<DType>(m_floatType->currentData().toInt());
    if (m_autoCast)
        chosen.autoCast = static_cast<AutoCast>(m_autoCast->currentIndex());
    if (m_function)
        chosen.function = m_function->currentText().toStdString();
    if (m_takesRange && m_takesRange->isChecked()) {
        chosen.operators = {static_cast<std::size_t>(m_firstOperator->value()),
                            static_cast<std::size_t>(m_lastOperator->value())};
    }
    return chosen;
}

ModuleListDialog::ModuleListDialog(const std::filesystem::path& folder, std::vector<FoundModule> modules,
                                   QWidget* parent)
    : QDialog(parent)
    , m_modules(std::move(modules))
    , m_list(new QTreeView)
{
    setWindowTitle(u"Modules in "_s + toQString(folder.native()));
    auto* model = new QStandardItemModel(this);
    model->setHorizontalHeaderLabels({u"File"_s, u"Format"_s, u"Size"_s});
    for (const auto& [path, reader, bytes] : m_modules) {
        const QString name = toQString(path.lexically_relative(folder).native());
        const QString formatName = toQString(reader->name);
        const QList row{listItem(name, name), listItem(formatName, formatName),
                        listItem(bytesText(bytes), static_cast<qlonglong>(bytes.value))};
        row.front()->setData(model->rowCount(), positionRole);
        row.back()->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
        model->appendRow(row);
    }
    auto* shown = new QSortFilterProxyModel(this);
    shown->setSourceModel(model);
    shown->setSortRole(sortRole);
    shown->setFilterKeyColumn(-1);
    shown->setFilterCaseSensitivity(Qt::CaseInsensitive);

    m_list->setModel(shown);
    m_list->setRootIsDecorated(false);
    m_list->setUniformRowHeights(true);
    m_list->setTextElideMode(Qt::ElideMiddle);
    m_list->header()->setSortIndicator(-1, Qt::AscendingOrder);
    m_list->setSortingEnabled(true);
    m_list->header()->setStretchLastSection(false);
    m_list->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    m_list->setCurrentIndex(shown->index(0, 0));
    connect(m_list, &QTreeView::doubleClicked, this, &QDialog::accept);

    QDialogButtonBox* buttons = openOrCancel(*this);
    auto* filter = new QLineEdit;
    filter->setPlaceholderText(u"Filter %1 modules"_s.arg(m_modules.size()));
    filter->setClearButtonEnabled(true);
    connect(filter, &QLineEdit::textChanged, this, [=, this](const QString& text) {
        shown->setFilterFixedString(text);
        m_list->setCurrentIndex(shown->index(0, 0));
        buttons->button(QDialogButtonBox::Open)->setEnabled(shown->rowCount() > 0);
    });
    auto* box = new QVBoxLayout(this);
    box->addWidget(filter);
    box->addWidget(m_list);
    box->addWidget(buttons);
    resize(760, 460);
}

std::filesystem::path ModuleListDialog::chosen() const
{
    return m_modules.at(m_list->currentIndex().siblingAtColumn(0).data(positionRole).toUInt()).path;
}

} // namespace pga
