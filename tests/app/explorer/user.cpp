#include "tests/app/explorer/user.h"

#include "app/explorer/suite_page.h"
#include "ui/heatmap/heatmap.h"
#include "ui/message_bar.h"
#include "ui/summary_panel.h"

#include <QAbstractItemModelTester>
#include <QComboBox>
#include <QDropEvent>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMimeData>
#include <QPushButton>
#include <QTableView>
#include <QTest>
#include <QTextBrowser>

namespace pga::test {

namespace {

QTextCursor linkIn(const QTextBrowser& browser, const QString& start)
{
    QTextCursor place = browser.document()->find(start, 0, QTextDocument::FindCaseSensitively);
    while (!place.isNull() && !place.charFormat().isAnchor())
        place = browser.document()->find(start, place, QTextDocument::FindCaseSensitively);
    if (place.isNull())
        throw std::runtime_error("the summary has no link " + start.toStdString());
    return place;
}

} // namespace

bool isOnShownPage(const QWidget& widget)
{
    const QWidget* page = &widget;
    while (!page->isWindow() && qobject_cast<const QMainWindow*>(page) == nullptr)
        page = page->parentWidget();
    return page->isVisible();
}

User::User(const Options& options)
    : settings(folder.filePath(u"settings.ini"_s), QSettings::IniFormat)
    , window(options, settings)
{
    window.resize(1280, 720);
    window.show();
    waitUntil([this] { return QTest::qWaitForWindowActive(&window); });
}

void User::drop(const QStringList& paths)
{
    QList<QUrl> urls;
    for (const QString& path : paths)
        urls << QUrl::fromLocalFile(path);
    QMimeData data;
    data.setUrls(urls);
    QDragEnterEvent enter({}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QCoreApplication::sendEvent(&window, &enter);
    QDropEvent release({}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QCoreApplication::sendEvent(&window, &release);
}

void User::open(const QString& path)
{
    drop(path);
    settle();
}

void User::waitUntil(const std::function<bool()>& condition) const
{
    constexpr int patienceMs = 200'000; // Enough under a sanitizer on a busy machine.
    if (!QTest::qWaitFor(condition, patienceMs))
        throw std::runtime_error("the window did not get there");
}

void User::settle()
{
    waitUntil([this] { return window.workbench().jobs.isIdle() && window.suitePage().jobs().isIdle(); });
    QCoreApplication::processEvents();
}

void User::trigger(QAction* action)
{
    if (!action->isEnabled())
        throw std::runtime_error(action->text().toStdString() + " is disabled");
    action->trigger();
    settle();
}

void User::choose(QAction* action, const QString& path)
{
    trigger(action);
    auto& files = find<QFileDialog>();
    files.setOption(QFileDialog::DontConfirmOverwrite); // The user says yes.
    QDialog& dialog = files;
    dialog.findChild<QLineEdit*>(u"fileNameEdit"_s)->setText(path);
    dialog.accept();
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    settle();
}

std::string User::save(QAction* action, const QString& name)
{
    choose(action, folder.filePath(name));
    return folder.read(name);
}

void User::clickCell(Knobs knobs, Side side)
{
    HeatmapView& map = view(side);
    QTest::mouseClick(&map, Qt::LeftButton, {},
                      map.rectOf(map.heatmap().grid.cellWith(pointOf(knobs))).center().toPoint());
    settle();
}

void User::clickCell(CellId cell)
{
    HeatmapView& map = view(Side::Left);
    QCoreApplication::processEvents();
    QTest::mouseClick(&map, Qt::LeftButton, {}, map.rectOf(cell).center().toPoint());
    settle();
}

void User::type(const QString& field, const QString& text)
{
    auto& edit = find<QLineEdit>(field);
    edit.selectAll();
    QTest::keyClicks(&edit, text);
    QTest::keyClick(&edit, Qt::Key_Return);
    settle();
}

void User::pick(const QString& box, const QString& entry)
{
    auto& chooser = find<QComboBox>(box);
    const int index = chooser.findText(entry);
    if (index < 0)
        throw std::runtime_error("the box has no " + entry.toStdString());
    chooser.setCurrentIndex(index);
    emit chooser.activated(index);
    settle();
}

void User::clickRow(QTableView& table, int row, int column)
{
    const QModelIndex index = table.model()->index(row, column);
    table.scrollTo(index);
    const QRect box = table.visualRect(index);
    // Near the left, where a check box would be.
    QTest::mouseClick(table.viewport(), Qt::LeftButton, {}, {box.left() + 9, box.center().y()});
    settle();
}

void User::clickLink(const QString& start)
{
    auto& browser = *panels().summary->findChild<QTextBrowser*>();
    QTextCursor place = linkIn(browser, start);
    place.setPosition(place.selectionStart() + 2);
    browser.setTextCursor(place);
    QTest::mouseClick(browser.viewport(), Qt::LeftButton, {}, browser.cursorRect().center());
    settle();
}

void User::reveal(QWidget* panel)
{
    panels().reveal(*panel);
    QCoreApplication::processEvents();
    settle();
}

void User::testModelsIn(const QWidget& widget)
{
    for (const QAbstractItemView* view : widget.findChildren<QAbstractItemView*>()) {
        // A header shows its table's model.
        if (!view->inherits("QHeaderView"))
            new QAbstractItemModelTester(view->model(), &m_testers);
    }
}

QString User::summary()
{
    auto& browser = *panels().summary->findChild<QTextBrowser*>();
    if (browser.toPlainText().contains(u"Open all"))
        emit browser.anchorClicked(QUrl(linkIn(browser, u"Open all"_s).charFormat().anchorHref()));
    return headline() + u'\n' + browser.toPlainText();
}

QString User::headline()
{
    QStringList lines;
    for (const QLabel* label : panels().summary->findChild<HeadlineCard*>()->findChildren<QLabel*>())
        lines << label->text();
    return lines.join(u'\n');
}

void User::press(const QString& button)
{
    find<QPushButton>(button).click();
    settle();
}

QString User::message()
{
    return panels().messages->text();
}

int rowWith(const QTableView& table, int column, const QString& text)
{
    const QAbstractItemModel& model = *table.model();
    const QModelIndexList found = model.match(model.index(0, column), Qt::DisplayRole, text, 1, Qt::MatchExactly);
    return found.empty() ? -1 : found.front().row();
}

QString textAt(const QTableView& table, int row, const QString& columnTitle)
{
    const QAbstractItemModel& model = *table.model();
    for (int column = 0; column < model.columnCount(); ++column) {
        if (model.headerData(column, Qt::Horizontal).toString().trimmed() == columnTitle)
            return model.index(row, column).data().toString();
    }
    throw std::runtime_error("there is no column " + columnTitle.toStdString());
}

} // namespace pga::test
