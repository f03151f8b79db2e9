#include "core/explore/evaluate/evaluator.h"
#include "core/explore/evaluate/study.h"
#include "core/explore/load/load.h"
#include "core/readers/bir/bir_writer.h"
#include "core/readers/input/decode.h"
#include "tests/support/errors.h"
#include "tests/support/layered_model.h"
#include "tests/support/load_file.h"
#include "tests/support/program.h"
#include "tests/support/sketch.h"

#include <QDir>
#include <QJsonDocument>
#include <QStringEncoder>
#include <zlib.h>

using namespace pga;

namespace {

constexpr auto hloText = R"(HloModule größe
ENTRY main {
  x = f32[256,512] parameter(0)
  w = f32[512,512] parameter(1)
  a = f32[256,512] dot(x, w), lhs_contracting_dims={1}, rhs_contracting_dims={0}, metadata={op_name="第一"}
  b = f32[256,512] dot(a, w), lhs_contracting_dims={1}, rhs_contracting_dims={0}
  ROOT c = f32[256,512] dot(b, w), lhs_contracting_dims={1}, rhs_contracting_dims={0}
}
)";

// MLIR writes the bytes of a name in hexadecimal.
constexpr auto stableHloText = R"mlir(#first = loc("\E7\AC\AC\E4\B8\80")
module @m {
  func.func @main(%x: tensor<256x512xf32>) -> tensor<256x512xf32> {
    %0 = stablehlo.tanh %x : tensor<256x512xf32> loc(#first)
    return %0 : tensor<256x512xf32>
  }
}
)mlir";

std::string gzipped(std::string content)
{
    z_stream stream{};
    deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
    std::string packed(deflateBound(&stream, content.size()), '\0');
    stream.next_in = reinterpret_cast<Bytef*>(content.data());
    stream.avail_in = static_cast<uInt>(content.size());
    stream.next_out = reinterpret_cast<Bytef*>(packed.data());
    stream.avail_out = static_cast<uInt>(packed.size());
    deflate(&stream, Z_FINISH);
    packed.resize(stream.total_out);
    deflateEnd(&stream);
    return packed;
}

std::string encoded(const std::string& text, QStringConverter::Encoding encoding)
{
    QStringEncoder encoder(encoding, QStringConverter::Flag::WriteBom);
    return QByteArray(encoder(QString::fromStdString(text))).toStdString();
}

std::string loweredText(const std::string& content, const LoadOptions& options = {})
{
    return birText(*test::moduleOf(test::loadText(content, "module", options)));
}

Study studyOf(const std::string& content, const LoadOptions& options = {})
{
    return {test::moduleOf(test::loadText(content, "module", options)), loadTarget("trn1")};
}

} // namespace

class LoadTest : public QObject {
    Q_OBJECT

private slots:
    void howAFileWasSavedChangesNothing()
    {
        for (const std::string& clean : {std::string(hloText), std::string(stableHloText), loweredText(hloText)}) {
            const std::string expected = loweredText(clean);
            const std::string windows = QByteArray::fromStdString(clean).replace("\n", "\r\n").toStdString();
            QCOMPARE(loweredText(windows), expected);
            QCOMPARE(loweredText("\n\n  " + clean), expected);
            QCOMPARE(loweredText(encoded(clean, QStringConverter::Utf8)), expected);
            QCOMPARE(loweredText(encoded(windows, QStringConverter::Utf16LE)), expected);
            QCOMPARE(loweredText(encoded(clean, QStringConverter::Utf16BE)), expected);
            QCOMPARE(loweredText(gzipped(encoded(windows, QStringConverter::Utf16LE))), expected);
            QCOMPARE(loweredText(gzipped(clean.substr(0, 99)) + gzipped(clean.substr(99))), expected);
            VERIFY_CONTAINS(expected, "第一");
        }
    }

    void whatALogOrAPageAddsChangesNothing()
    {
        const QByteArray hlo(hloText);
        const std::string expected = loweredText(hloText);
        const QByteArray prefix = "I0101 10:00:00.1 77 dump.cc:12] ";
        const QByteArray other = "W0101 10:00:00.2 77 service.cc:9] out of { memory\n";
        QCOMPARE(loweredText((other + prefix + hlo + other).toStdString()), expected);
        QCOMPARE(loweredText((prefix + QByteArray(hlo).replace("\n", "\n" + other + prefix)).toStdString()), expected);
        QCOMPARE(loweredText(QByteArray(hlo).replace("dot", "\x1B[1;32mdot\x1B[0m").toStdString()), expected);
        for (const QByteArray& clean : {hlo, QByteArray(stableHloText)})
            QCOMPARE(loweredText(("```text\n" + QByteArray(clean).replace(" ", "\u00A0") + "```").toStdString()),
                     loweredText(clean.toStdString()));
    }

    void keyOrderAndIndentationChangeNothing()
    {
        const std::string clean = birText(*test::twoLayers(4, 256, 8));
        const std::string sorted = QJsonDocument::fromJson(QByteArray::fromStdString(clean)).toJson().toStdString();
        QVERIFY(studyOf(sorted).evaluate(stockKnobs) == studyOf(clean).evaluate(stockKnobs));
    }

    void damagedGzipIsNamed()
    {
        std::string packed = gzipped(hloText);
        VERIFY_CONTAINS(test::messageOf([&] { loweredText(packed.substr(0, packed.size() - 9)); }), "ends early");
        packed[packed.size() - 6] ^= 1; // In the checksum.
        VERIFY_CONTAINS(test::messageOf([&] { loweredText(packed); }), "damaged");
    }

    void gzipThatUnpacksPastTheLimitIsRefused()
    {
        const std::string megabyte = gzipped(std::string(std::size_t{1} << 20, ' '));
        std::string packed = gzipped(hloText);
        for (std::size_t count = 0; count < maxStreamBytes >> 20; ++count)
            packed += megabyte;
        QCOMPARE(test::errorOf([&] { loweredText(packed); })->kind(), ErrorKind::TooLarge);
    }

    void aFolderListsItsModulesByContent()
    {
        const test::Workspace folder;
        const std::string path = folder.path().toStdString();
        folder.write("log.txt", "Compiler status PASS\n");
        QCOMPARE(test::errorOf([&] { test::loadFile(path); })->kind(), ErrorKind::UnknownFormat);

        QVERIFY(QDir(folder.path()).mkpath("模块/sg00"));
        folder.write("模块/model.bin", gzipped(hloText));
        QCOMPARE(test::loadFile(path).reader->name, "HLO text");

        folder.write("模块/sg00/dump", loweredText(hloText));
        const std::string message = test::messageOf([&] { test::loadFile(path); });
        VERIFY_CONTAINS(message, "holds 2 modules");
        VERIFY_CONTAINS(message, "模块/sg00/dump");
    }

    void castingToBf16HalvesTheTraffic()
    {
        constexpr std::int64_t elements = std::int64_t{256 + 512 + 256} * 512;
        QCOMPARE(studyOf(hloText).stats().ioBytes.value, elements * 4);
        QCOMPARE(studyOf(hloText, {.floatType = DType::BFloat16}).stats().ioBytes.value, elements * 2);
    }

    void aGraphPastTheLimitIsRefusedWholeAndOpensByParts()
    {
        const std::string text = test::heavyLayers(4);
        LoadOptions options{.maxInstructions = studyOf(text).module().instructions.size() - 1};
        VERIFY_CONTAINS(test::messageOf([&] { test::loadText(text, "module", options); }), "--part NAME");
        options.parting = Parting::IfLarge;
        QCOMPARE(test::loadText(text, "module", options).totals.value().macs, studyOf(text).stats().macs);
    }

    void anOptionForAnotherFormatGivesAWarning()
    {
        const Subject subject = openSubject({"module", loweredText(hloText)}, {.load = {.floatType = DType::BFloat16}});
        QCOMPARE(subject.warnings(), std::vector<std::string>{"--dtype does not apply to BIR JSON, and is ignored"});
    }
};

QTEST_GUILESS_MAIN(LoadTest)
#include "tst_load.moc"
