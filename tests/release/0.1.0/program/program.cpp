// Uses every name in pga/pga.h of release 0.1.0, in C++17. Usage: program MODEL OUTPUT

#include <pga/pga.h>

#include <iostream>

namespace {

void print(const pga::api::Score& score)
{
    std::cout << score.memeff << ' ' << score.cycles << ' ' << score.timeUs << ' ' << score.hbmBytes << ' '
              << score.spillBytes << ' ' << score.reason << '\n';
}

void print(const pga::api::Cell& cell)
{
    std::cout << cell.level << ' ' << cell.threshold << ' ';
    print(cell.score);
}

/// The options are given by position, so a member that is added anywhere but at the end breaks this.
void sweepAndApply(const char* model, const char* output)
{
    const pga::api::Options options{"trn2", {{"N", 1}}, "bf16", "0:6", "main", 40000, {"hidden"}, 1};
    const pga::api::SweepOptions grid{{2048, 1024}, {1.05, 1.05 + 0.25}, "memeff", 2};
    pga::api::Module module(model);
    module = pga::api::Module(model, options);
    for (const std::string& warning : module.warnings())
        std::cerr << warning << '\n';

    const pga::api::Sweep sweep = module.sweep(grid);
    print(module.profile());
    print(sweep.baseline);
    print(sweep.stock);
    for (const pga::api::Cell& cell : sweep.cells)
        print(cell);
    if (sweep.best)
        module.apply(sweep.best->level, sweep.best->threshold, output);
}

} // namespace

int main(int argc, char** argv)
{
    try {
        sweepAndApply(argv[argc - 2], argv[argc - 1]);
        return 0;
    } catch (const pga::api::Error& error) {
        std::cerr << error.what() << '\n';
        return 2;
    }
}
