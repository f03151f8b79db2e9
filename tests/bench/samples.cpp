#include "tests/bench/samples.h"

#include "core/readers/bir/bir_writer.h"
#include "tests/support/generated_module.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"

#include <fmt/format.h>

namespace pga::bench {
namespace {

std::vector<std::pair<std::string, std::filesystem::path>> realFiles()
{
    return {{"conv12", test::sourcePath("tests/cases/conv12.bir.json.gz")},
            {"mlp4", test::sourcePath("tests/cases/mlp4.bir.json.gz")},
            {"resnet50", test::sharedPath("models/xla_resnet50_keras_jax_f32.hlo")},
            {"gpt2", test::sharedPath("models/neuron_gpt2_tp1.hlo")}};
}

/// 50,000 small operators in 12,500 scopes, one after the other.
std::string manyOperators()
{
    std::string text = "HloModule many ENTRY e { v0 = f32[128,64] parameter(0) w = f32[64,64] parameter(1)\n";
    for (int index = 1; index <= 50'000; ++index) {
        const std::string work = index % 4 == 1
            ? fmt::format("dot(v{}, w), lhs_contracting_dims={{1}}, rhs_contracting_dims={{0}}", index - 1)
            : fmt::format("{}(v{})", index % 2 == 0 ? "tanh" : "negate", index - 1);
        text += fmt::format("v{0} = f32[128,64] {1}, metadata={{op_name=\"block{2}/layer{3}/step{0}\"}}\n", index, work,
                            index / 400, index / 4);
    }
    return text + "}";
}

} // namespace

std::vector<std::string> realSamples()
{
    std::vector<std::string> names;
    for (const auto& [name, file] : realFiles()) {
        if (std::filesystem::exists(file))
            names.push_back(name);
    }
    return names;
}

std::filesystem::path sampleFile(const std::string& name)
{
    for (const auto& [realName, file] : realFiles()) {
        if (name == realName)
            return file;
    }
    static const test::Workspace folder;
    std::filesystem::path path = std::filesystem::path(folder.path().toStdString()) / name;
    if (name == "operators")
        writeFile(path, manyOperators());
    else if (name == "long.neff")
        folder.writeCompiledSamples(50'000);
    else if (!std::filesystem::exists(path))
        writeFile(path, [&](const TextSink& sink) { writeBir(*test::generatedModule(std::stoul(name) * 1000), sink); });
    return path;
}

} // namespace pga::bench
