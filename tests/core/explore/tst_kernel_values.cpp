#include "core/explore/evaluate/evaluator.h"
#include "tests/core/oracles/machine.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QTest>

#include <cmath>

using namespace pga;

namespace {

test::Values valuesIn(const QJsonValue& list)
{
    test::Values values;
    for (const auto& value : list.toArray())
        values.push_back(value.toDouble());
    return values;
}

/// The only constants of these kernels are the tracer's identities.
test::NamedValues inputsOf(const QJsonObject& given, const Module& module)
{
    test::NamedValues inputs;
    for (const TensorId id : module.tensors.ids()) {
        const std::string name = module.nameOf(id);
        inputs[name] = valuesIn(given[name.c_str()]);
        for (std::int64_t at = 0;
             module.tensors[id].kind == TensorKind::Constant && at < partitionCount * partitionCount; ++at)
            inputs[name].push_back(at / partitionCount == at % partitionCount ? 1 : 0);
    }
    return inputs;
}

/// The results are in the order in which the kernel makes them.
std::string differenceOf(const Module& module, const QJsonObject& wanted)
try {
    const test::NamedValues outputs = test::execute(module, inputsOf(wanted["inputs"].toObject(), module));
    QJsonArray results = wanted["results"].toArray();
    for (const TensorId id : module.tensors.ids()) {
        if (module.tensors[id].kind != TensorKind::Output)
            continue;
        const auto isClose = [](double a, double b) { return std::abs(a - b) < 1e-6; };
        if (results.empty() || !std::ranges::equal(outputs.at(module.nameOf(id)), valuesIn(results.takeAt(0)), isClose))
            return module.nameOf(id) + " differs";
    }
    return results.empty() ? "" : "a result is missing";
} catch (const std::exception& error) {
    return error.what();
}

} // namespace

/// Kernels of both interfaces are traced, rewritten, and run on the model of the machine, against numpy.
class KernelValuesTest : public QObject {
    Q_OBJECT

private slots:
    void aKernelComputesWhatNumpyDoes_data()
    {
        QTest::addColumn<QJsonObject>("wanted");
        const test::Run numpy = test::runProgram(
            "/usr/bin/python3", {"-B", test::toQString(test::sourcePath("tests/cases/kernels/expected.py"))});
        QCOMPARE(numpy.err, "");
        int number = 0;
        for (const auto& each : QJsonDocument::fromJson(numpy.out.c_str()).array())
            QTest::addRow("%d %s", ++number, qPrintable(each.toObject()["function"].toString())) << each.toObject();
    }

    void aKernelComputesWhatNumpyDoes()
    {
        QFETCH(const QJsonObject, wanted);
        SweepSettings settings{.load = {.function = wanted["function"].toString().toStdString()}, .target = "trn2"};
        const QJsonObject arguments = wanted["arguments"].toObject();
        for (const QString& name : arguments.keys())
            settings.load.arguments[name.toStdString()] = arguments[name].toString().toStdString();
        const Subject kernel =
            openSubject(readNamedInput(test::sourcePath(wanted["file"].toString().toStdString())), settings);
        QCOMPARE(kernel.study().baseline().reason, "");
        QCOMPARE(differenceOf(kernel.study().module(), wanted), "");
        QCOMPARE(differenceOf(kernel.study().apply(stockKnobs), wanted), "");
    }
};

QTEST_GUILESS_MAIN(KernelValuesTest)
#include "tst_kernel_values.moc"
