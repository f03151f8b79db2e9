#include "tests/fuzz/harness.h"

#include "core/explore/evaluate/evaluator.h"
#include "core/explore/evaluate/study.h"
#include "core/explore/measured/side_by_side.h"
#include "core/explore/record/diff.h"
#include "core/explore/record/record_file.h"
#include "core/readers/bir/bir_reader.h"
#include "core/readers/bir/bir_writer.h"
#include "core/readers/neff/ntff.h"
#include "tests/support/sketch.h"

namespace pga::test {
namespace {

void exerciseRecord(const std::string& content)
{
    const Record record = parseRecord(content);
    diffRecords(record, parseRecord(recordText(record)));
}

void exerciseTarget(const std::string& content)
{
    static const auto module = twoLayers(3, 512, 8);
    Study(module, parseTarget(content)).evaluate(stockKnobs);
}

void exerciseModule(const std::string& content)
{
    // A low limit keeps each run short.
    const Subject subject = openSubject({"input", content},
                                        {.load = {.dimensions = {{"N", 2}, {"b", 3}, {"s", 4}, {"arg0.0", 2}},
                                                  .maxInstructions = 400,
                                                  .parting = Parting::IfLarge,
                                                  .dropsUnknownNames = true},
                                         .target = "trn1"});
    const Study& study = subject.studies[PartId(subject.studies.size() - 1)];
    study.evaluate(stockKnobs);
    if (study.compiled() != nullptr) {
        inspect(study, Baseline());
        return;
    }
    const std::string written = birText(study.apply(stockKnobs));
    try {
        readBir(written);
    } catch (const Error& error) {
        throw std::logic_error(std::string("what was written cannot be read: ") + error.what());
    }
}

} // namespace

std::string exercise(const std::string& content)
{
    try {
        if (neff::looksLikeTrace(content))
            figuresOf(parseDeviceProfile(content));
        else if (content.find(recordFormatName) != std::string::npos)
            exerciseRecord(content);
        else if (content.find("sbuf_usable") != std::string::npos)
            exerciseTarget(content);
        else
            exerciseModule(content);
    } catch (const Error& error) {
        return error.what();
    }
    return {};
}

} // namespace pga::test

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size)
{
    pga::test::exercise({data, size});
    return 0;
}
