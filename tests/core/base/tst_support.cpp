#include "core/base/support/files.h"
#include "core/base/support/invariant.h"
#include "core/base/support/json_writer.h"
#include "core/base/support/printable.h"
#include "tests/support/errors.h"

#include <QTemporaryDir>
#include <QTest>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

using namespace pga;
namespace fs = std::filesystem;

class SupportTest : public QObject {
    Q_OBJECT

private slots:
    void errorNamesFilePlaceAndCause()
    {
        const Error error(ErrorKind::Malformed, placeInText("ab\ncde", 4), "bad");
        QCOMPARE(std::string(error.inFile("m.hlo").what()), "m.hlo: line 2, column 2: bad");
    }

    void jsonKeepsTextAsText()
    {
        QCOMPARE(jsonString("a\"b\\\n\xC3\xA9"), "\"a\\\"b\\\\\\u000a\xC3\xA9\"");
        QCOMPARE(jsonString("\xFF\xC3"), R"("\ufffd\ufffd")");
    }

    void jsonWritesNoWholeNumberPast64Bits() { QCOMPARE(JsonWriter().value(0x1p66).take(), "7.378697629483821e+19"); }

    void jsonBreaksOnlyOuterLevels()
    {
        JsonWriter json(1);
        json.beginObject().member("a", 1.3).key("b").beginArray().value(Bytes(2)).null().endArray().endObject();
        QCOMPARE(json.take(), "{\n \"a\": 1.3,\n \"b\": [2,null]\n}\n");
    }

    void failedWriteKeepsTheOldFile()
    {
        const QTemporaryDir folder;
        const fs::path path = folder.filePath("out.json").toStdString();
        writeFile(path, "old");
        const auto failHalfway = [](const TextSink& sink) {
            sink("new");
            throw Error(ErrorKind::Unwritable, {}, "disk full");
        };
        QVERIFY(test::errorOf([&] { writeFile(path, failHalfway); }));
        QCOMPARE(readFile(path), "old");
        QCOMPARE(std::distance(fs::directory_iterator(path.parent_path()), {}), 1);
    }

    void aKillInMidWriteKeepsTheOldFile()
    {
        const QTemporaryDir folder;
        const fs::path path = folder.filePath("out.json").toStdString();
        writeFile(path, "old");
        const pid_t child = fork();
        if (child == 0) {
            writeFile(path, [](const TextSink& sink) {
                sink(std::string(std::size_t{1} << 22, 'x'));
                std::raise(SIGKILL);
            });
        }
        int status = 0;
        waitpid(child, &status, 0);
        QVERIFY(WIFSIGNALED(status));
        QCOMPARE(readFile(path), "old");
    }

    void writingThroughALinkKeepsTheLink()
    {
        const QTemporaryDir folder;
        const fs::path real = folder.filePath("real").toStdString();
        const fs::path link = folder.filePath("link").toStdString();
        writeFile(real, "old");
        fs::create_symlink(real, link);
        writeFile(link, "new");
        QCOMPARE(readFile(real), "new");
    }

    void missingFileIsNamed()
    {
        QCOMPARE(test::messageOf([] { readFile("no/such.json"); }),
                 "no/such.json: cannot be read: No such file or directory");
    }

    void whatCouldDriveATerminalIsEscaped()
    {
        QCOMPARE(printable("a\x1B[0m\n\x7F"), R"(a\x1b[0m\x0a\x7f)");
        // U+009B, U+2028 and U+200F; and then the byte 9B alone, which is no UTF-8.
        QCOMPARE(printable("\xC2\x9B \xE2\x80\xA8 \xE2\x80\x8F \x9B"), R"(\u009b \u2028 \u200f \x9b)");
        QCOMPARE(printable("größe 第一 🙂"), "größe 第一 🙂");
        QCOMPARE(printableLines("a\r\nb"), "a\\x0d\nb");
        QCOMPARE(printableJson("[\n\"\x7F\xC2\x9B\"]"), "[\n\"\\u007f\\u009b\"]");
    }

    void anInternalErrorSaysThatItIsOurs()
    {
        std::string broken;
        try {
            ensure(false, "water runs downhill");
        } catch (const std::exception& failure) {
            broken = textOf(failure);
        }
        VERIFY_CONTAINS(broken, "internal error: tst_support.cpp:");
        VERIFY_CONTAINS(broken, "water runs downhill");
        VERIFY_CONTAINS(broken, "our fault");
        VERIFY_CONTAINS(textOf(std::out_of_range("map::at")), "our fault");
        QCOMPARE(textOf(Error(ErrorKind::Invalid, "line 3", "it is wrong", "m.hlo")), "m.hlo: line 3: it is wrong");
        QCOMPARE(textOf(std::bad_alloc()), "out of memory");
    }
};

QTEST_APPLESS_MAIN(SupportTest)
#include "tst_support.moc"
