// Real models from start to exit: on one thread, on two, and on one with another build of `pga`.

#include "tests/bench/samples.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"

namespace pga::bench {
namespace {

void sweepModel(benchmark::State& state, const QStringList& arguments, const QString& other)
{
    while (state.KeepRunning())
        runMeasured(state, arguments, other);
}

void addSweep(const std::string& name, const QStringList& arguments, const QString& other = {})
{
    benchmark::RegisterBenchmark(name.c_str(), sweepModel, arguments, other)->MinTime(3)->UseRealTime();
}

} // namespace

std::vector<PublicModel> realModels()
{
    std::vector<PublicModel> models{
        {"Llama, 6 layers", "models/ee_llama_6layer.onnx", true},
        {"Gemma 3 1B", "models/xla_gemma3_1b_flax_call.hlo", true},
        {"GPT-2 large, batch 4", "measured/models/gpt2_large.onnx.gz", true, {"--dim=batch=4"}},
        {"Swin", "exports/swin_t.onnx"},
        {"YOLOX", "models/neuron_yolox_forward.hlo_module.pb"},
        {"FSRCNN", "models/stream_fsrcnn.onnx"},
        {"BERT training", "models/neuron_bert_train.hlo"},
        {"ResNet-50", "models/xla_resnet50_keras_jax_f32.hlo"}};
    std::erase_if(models,
                  [](const PublicModel& model) { return !std::filesystem::exists(test::sharedPath(model.file)); });
    return models;
}

void registerModelBenchmarks()
{
    for (const PublicModel& model : realModels()) {
        const QStringList sweep = QStringList{"sweep", test::toQString(test::sharedPath(model.file))} + model.options;
        addSweep("model/1_thread/" + model.name, sweep + QStringList{"--jobs=1"});
        addSweep("model/2_threads/" + model.name, sweep + QStringList{"--jobs=2"});
        if (!otherPga().isEmpty())
            addSweep("model/other/" + model.name, sweep + QStringList{"--jobs=1"}, otherPga());
    }
}

} // namespace pga::bench
