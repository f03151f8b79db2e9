#include "core/api/pga/pga.h"
#include "tests/support/program.h"

#include <QTest>

using namespace pga;

/// What the installed header has gained since the last release. tests/release covers the rest.
class ApiTest : public QObject {
    Q_OBJECT

private slots:
    void autoCastSpeedsUpADotAndKeepsItsTraffic()
    {
        const test::Workspace folder;
        const QString path = folder.write("dot.hlo", R"(HloModule m ENTRY e {
            a = f32[1024,1024] parameter(0)
            b = f32[1024,1024] parameter(1)
            ROOT c = f32[1024,1024] dot(a, b), lhs_contracting_dims={1}, rhs_contracting_dims={0} })");
        const api::Score plain = api::Module(path.toStdString()).profile();
        const api::Score cast = api::Module(path.toStdString(), {}, api::AutoCast::Matmult).profile();
        QCOMPARE_LT(cast.cycles, plain.cycles);
        QCOMPARE(cast.hbmBytes, 3 * 1024 * 1024 * 4);
    }
};

QTEST_GUILESS_MAIN(ApiTest)
#include "tst_api.moc"
