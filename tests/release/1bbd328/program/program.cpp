// Uses every name that the second release added to pga/pga.h, in C++17. Usage: program MODEL RECORDS

#include <pga/pga.h>

#include <iostream>

namespace {

pga::api::SweepOptions grid()
{
    return {{2560, 10240}, {1.05, 2.8}};
}

void printParts(const char* model)
{
    const pga::api::Module module = pga::api::Module(model, {}, pga::api::AutoCast::None).byParts();
    for (const pga::api::Part& part : module.parts()) {
        const auto& [name, repeats, instructions] = part;
        std::cout << name << ' ' << repeats << ' ' << instructions << ' ' << module.part(name).profile().cycles << '\n';
    }
}

void printCancelledSweep(const char* model)
{
    const pga::api::Cancellation cancellation;
    const pga::api::Control control{[&](std::size_t /*done*/, std::size_t /*total*/) { cancellation.cancel(); },
                                    cancellation};
    try {
        pga::api::Module(model, {}, pga::api::AutoCast::All).sweep({}, control);
    } catch (const pga::api::Cancelled& cancelled) {
        std::cout << cancelled.what() << ' ' << cancellation.isCancelled() << '\n';
    }
}

/// The options are given by position, so a member that is added anywhere but at the end breaks this.
void printSuite(const char* model, const char* records)
{
    const pga::api::SuiteOptions options{{}, pga::api::AutoCast::Matmult, true, grid(), {"target=trn1,trn2"}, records};
    const pga::api::Suite suite = pga::api::sweepSuite({model}, options, pga::api::Control());
    for (const pga::api::SuiteModule& module : suite.modules) {
        if (module.best && module.overOwnBest)
            std::cout << module.name << ' ' << module.best->score.cycles << ' ' << *module.overOwnBest << '\n';
        std::cerr << module.reason;
    }
    for (const pga::api::SuiteCell& cell : suite.cells)
        std::cout << cell.level << ' ' << cell.threshold << ' ' << cell.geometricMean << ' ' << cell.worst << '\n';
    if (suite.best)
        std::cout << suite.best->level << '\n';
}

} // namespace

int main(int argc, char** argv)
{
    try {
        printParts(argv[argc - 2]);
        printCancelledSweep(argv[argc - 2]);
        printSuite(argv[argc - 2], argv[argc - 1]);
        return 0;
    } catch (const pga::api::Error& error) {
        std::cerr << error.what() << '\n';
        return 2;
    }
}
