#include "core/base/support/files.h"
#include "core/base/support/json_writer.h"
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
};

QTEST_APPLESS_MAIN(SupportTest)
#include "tst_support.moc"
