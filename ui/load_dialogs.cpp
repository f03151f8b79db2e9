#include "ui/load_dialogs.h"

#include "core/explore/settings/axes.h"
#include "core/explore/settings/setting_table.h"
#include "ui/line_label.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QSpinBox>

namespace pga {
namespace {

constexpr int largestNumber = std::numeric_limits<int>::max();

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
    return message
        + (choices.functions.size() > 1 ? u".\nChoose a function below."_s : u".\nGive each dimension a size below."_s);
}

/// Positions past a folded loop are not those that a range would count.
std::size_t countedOperatorsOf(const LoadChoices& choices)
{
    if (!choices.operators)
        return 0;
    const auto isRepeated = [](const SourceOperator& source) { return source.repeats > 1; };
    return static_cast<std::size_t>(std::ranges::find_if(*choices.operators, isRepeated) - choices.operators->begin());
}

/// A spin box, and the name of the operator that it stands at.
QLayout* namedPosition(QSpinBox* box, const LoadChoices& choices)
{
    auto* name = new LineLabel(box->objectName() + u"'s name"_s, nullptr);
    const auto showName = [name, operators = choices.operators, count = countedOperatorsOf(choices)](int position) {
        if (std::cmp_greater_equal(position, count)) {
            name->setLine({});
            return;
        }
        const SourceOperator& source = (*operators)[SourceId(static_cast<std::size_t>(position))];
        name->setLine(u"%1 (%2)"_s.arg(toQString(source.name), toQString(source.type)));
    };
    QObject::connect(box, &QSpinBox::valueChanged, name, showName);
    showName(box->value());
    auto* row = new QHBoxLayout;
    row->addWidget(box);
    row->addWidget(name, 1);
    return row;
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
    addDimensions(*form, choices);
    if (choices.functions.size() > 1)
        addFunctions(*form, choices.functions);
    if (choices.functions.empty()) {
        addChoices(*form);
        addParting(*form);
    }
    if (countedOperatorsOf(choices) > 1 || m_options.operators)
        addOperators(*form, choices);
    box->addLayout(form);
    box->addStretch();
    box->addWidget(openOrCancel(*this));
    const int width = fontMetrics().averageCharWidth() * 76;
    resize(width, std::max(heightForWidth(width), 0));
}

bool LoadOptionsDialog::offersAnything(const LoadChoices& choices)
{
    return !choices.dimensions.empty() || choices.functions.size() > 1 || choices.operators != nullptr
        || choices.kernel != nullptr;
}

void LoadOptionsDialog::addDimensions(QFormLayout& form, const LoadChoices& choices)
{
    std::map<std::string, std::int64_t> sizes = m_options.dimensions;
    sizes.insert(choices.exampleSizes.begin(), choices.exampleSizes.end());
    for (const std::string& name : choices.dimensions) {
        if (const auto follower = m_options.followers.find(name); follower != m_options.followers.end()) {
            form.addRow(plainLabel(toQString(name)), plainLabel(u"follows "_s + toQString(follower->second)));
            continue;
        }
        const std::int64_t value = sizes.contains(name) ? sizes[name] : 1;
        m_dimensions[name] = numberBox(toQString(name), 0, largestNumber, static_cast<std::size_t>(value));
        form.addRow(plainLabel(toQString(name)), m_dimensions[name]);
    }
}

void LoadOptionsDialog::addChoices(QFormLayout& form)
{
    for (const Setting& setting : settingTable()) {
        if (setting.kind != SettingKind::Choice || !setting.needsGraph)
            continue;
        auto* box = m_choices[setting.name] = new QComboBox;
        box->setObjectName(toQString(setting.name));
        QStringList values = toQStrings(axisOf(setting.name, std::string_view()).values);
        const QString current = toQString(setting.textIn({.load = m_options}));
        if (!values.contains(current))
            values << current;
        box->addItems(values);
        box->setCurrentText(current);
        form.addRow(plainLabel(toQString(setting.name)), box);
        QLabel* help = plainLabel(toQString(setting.help));
        help->setWordWrap(true);
        help->setForegroundRole(QPalette::PlaceholderText);
        form.addRow(QString(), help);
    }
}

void LoadOptionsDialog::addFunctions(QFormLayout& form, const std::vector<std::string>& names)
{
    m_function = new QComboBox;
    m_function->setObjectName(u"function"_s);
    m_function->addItems(toQStrings(names));
    m_function->setCurrentText(toQString(m_options.function));
    form.addRow(u"F&unction"_s, m_function);
}

void LoadOptionsDialog::addParting(QFormLayout& form)
{
    m_parting = new QComboBox;
    m_parting->setObjectName(u"parts"_s);
    // In the order of the enumerators.
    m_parting->addItems(
        {u"never: refuse a model that is too large"_s, u"if the model is large"_s, u"always: a quick estimate"_s});
    m_parting->setCurrentIndex(static_cast<int>(m_options.parting));
    if (!m_options.part.empty()) {
        m_parting->addItem(u"only "_s + toQString(m_options.part), true);
        m_parting->setCurrentIndex(m_parting->count() - 1);
    }
    m_parting->setToolTip(u"By parts, like layers are simulated once, and what crosses a cut goes through HBM."_s);
    form.addRow(u"By &parts"_s, m_parting);
}

void LoadOptionsDialog::addOperators(QFormLayout& form, const LoadChoices& choices)
{
    const std::size_t count = countedOperatorsOf(choices);
    // With a range, a reader may stop early, and then it has not counted all the operators.
    const bool isCounted = !m_options.operators && count == choices.operators->size();
    const OperatorRange range = m_options.operators.value_or(OperatorRange{0, count - 1});
    const int last = isCounted ? static_cast<int>(count - 1) : largestNumber;
    m_takesRange = new QCheckBox(isCounted ? u"&Only some of the %1 operators"_s.arg(grouped(last + 1))
                                           : u"&Only some operators"_s);
    m_firstOperator = numberBox(u"first operator"_s, 0, last, range.first);
    m_lastOperator = numberBox(u"last operator"_s, m_firstOperator->value(), last, range.last);
    connect(m_firstOperator, &QSpinBox::valueChanged, m_lastOperator, &QSpinBox::setMinimum);
    for (QSpinBox* box : {m_firstOperator, m_lastOperator}) {
        box->setEnabled(false);
        connect(m_takesRange, &QCheckBox::toggled, box, &QWidget::setEnabled);
    }
    m_takesRange->setChecked(m_options.operators.has_value());
    form.addRow(m_takesRange);
    form.addRow(u"From"_s, namedPosition(m_firstOperator, choices));
    form.addRow(u"To"_s, namedPosition(m_lastOperator, choices));
}

LoadOptions LoadOptionsDialog::options() const
{
    SweepSettings settings{.load = m_options};
    for (const auto& [name, box] : m_choices)
        assign(settings, {name, box->currentText().toStdString()});
    LoadOptions chosen = settings.load;
    chosen.part.clear();
    chosen.operators.reset();
    // Its boxes show all that there is. A name from before may be one that the file has lost since.
    chosen.dropsUnknownNames = true;
    for (const auto& [name, box] : m_dimensions)
        chosen.dimensions[name] = box->value();
    if (m_parting != nullptr && m_parting->currentData().toBool())
        chosen.part = m_options.part;
    else if (m_parting != nullptr)
        chosen.parting = static_cast<Parting>(m_parting->currentIndex());
    if (m_function)
        chosen.function = m_function->currentText().toStdString();
    if (m_takesRange && m_takesRange->isChecked()) {
        chosen.operators = {static_cast<std::size_t>(m_firstOperator->value()),
                            static_cast<std::size_t>(m_lastOperator->value())};
    }
    return chosen;
}

} // namespace pga
