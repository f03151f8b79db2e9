#include "tests/bench/samples.h"

#include "core/frontend/bir/bir_writer.h"
#include "tests/support/generated_module.h"
#include "tests/support/paths.h"

#include <QTemporaryDir>

namespace pga::bench {
namespace {

std::vector<std::pair<std::string, std::filesystem::path>> realFiles()
{
    return {{"conv12", test::sourcePath("tests/cases/conv12.bir.json.gz")},
            {"mlp4", test::sourcePath("tests/cases/mlp4.bir.json.gz")},
            {"resnet50", test::sharedPath("models/xla_resnet50_keras_jax_f32.hlo")},
            {"gpt2", test::sharedPath("models/neuron_gpt2_tp1.hlo")}};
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
    static const QTemporaryDir folder;
    std::filesystem::path path = std::filesystem::path(folder.path().toStdString()) / name;
    if (!std::filesystem::exists(path))
        writeFile(path, [&](const TextSink& sink) { writeBir(*test::generatedModule(std::stoul(name) * 1000), sink); });
    return path;
}

} // namespace pga::bench
