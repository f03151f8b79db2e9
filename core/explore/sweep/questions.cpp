#include "core/explore/sweep/questions.h"

#include "core/base/support/ascii.h"
#include "core/explore/load/dimensions.h"
#include "core/explore/load/kernel_call.h"
#include "core/explore/settings/axes.h"
#include "core/explore/settings/setting_table.h"
#include "core/explore/settings/values.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace pga {
namespace {

/// Empty if there is none. One without a name of its own is called INPUT.AXIS.
std::string batchAmong(const std::vector<std::string>& dimensions)
{
    auto found = std::ranges::find_if(dimensions, isBatchName);
    if (found == dimensions.end())
        found = std::ranges::find_if(dimensions, [](const std::string& name) { return name.ends_with(".0"); });
    return found == dimensions.end() ? "" : *found;
}

/// The likeliest: "seq_len" rather than "past_seq_len" or "total_seq_len".
std::string sequenceAmong(std::vector<std::string> dimensions)
{
    const std::string batch = batchAmong(dimensions);
    std::erase_if(dimensions, [&](const std::string& name) { return name == batch || name.ends_with(".0"); });
    const auto rank = [](const std::string& name) {
        const bool isFormula = name.find_first_of("+*-") != std::string::npos;
        return std::tuple(isFormula, !lowerCase(name).starts_with("seq"));
    };
    return dimensions.empty() ? "" : *std::ranges::min_element(dimensions, {}, rank);
}

Question questionOn(const AxisOffer& offer, std::string name, const std::string& rows, const std::string& columns)
{
    return {std::move(name), Grid{usualAxisOf(offer, rows), usualAxisOf(offer, columns)}};
}

Question questionOnBatch(const AxisOffer& offer, std::string name, const std::string& columns)
{
    const std::string batch = batchAmong(offer.dimensions);
    if (!batch.empty() && !columns.empty())
        return questionOn(offer, std::move(name), dimensionSetting(batch).name, columns);
    if (offer.reader == nullptr)
        return {std::move(name), {}, "Give the modules' dimensions a size with --dim, and they can be axes."};
    if (offer.isKernel)
        return {
            std::move(name), {}, "Name the sizes in the kernel's shapes, as in bf16[batch,seq], and they can be axes."};
    if (!offer.hasGraph)
        return {std::move(name), {}, "The sizes of tiles are fixed. Open the model that they were made from."};
    return {
        std::move(name),
        {},
        batch.empty()
            ? "The model's batch is fixed. To export it with the first axis of its input x dynamic:\n"
                + dynamicExportOf(*offer.reader, "batch", 0)
            : "The model has no dimension beside its batch. To export it with the second axis of its input x dynamic:\n"
                + dynamicExportOf(*offer.reader, "seq", 1)};
}

Question memoryQuestion(const AxisOffer& offer)
{
    return questionOn(offer, "SBUF against bandwidth", "sbuf_usable", "hbm_bandwidth");
}

Question rateQuestion(const AxisOffer& offer)
{
    return questionOn(offer, "Peak rate against bandwidth", "peak_rate", "hbm_bandwidth");
}

Point scalarsOf(const nki::Function& function, const LoadOptions& load)
{
    Point scalars;
    for (const nki::Parameter& parameter : function.parameters) {
        const std::string value = valueOf(parameter, load);
        const bool isDerived = value.starts_with("nl.tile_size.");
        if (!value.empty() && value.find('[') == std::string::npos && !isDerived && !isInShapes(load, parameter.name))
            scalars.push_back({parameter.name, value});
    }
    std::ranges::stable_partition(scalars, isCount, &Assignment::value);
    return scalars;
}

} // namespace

AxisOffer axisOfferOf(const Subject& subject)
{
    const Model& model = *subject.model;
    const LoadOptions& load = subject.overview.premises.settings.load;
    AxisOffer offer{{}, load.dimensions, model.reader, subject.isGraph()};
    offer.sizes.insert(model.choices.exampleSizes.begin(), model.choices.exampleSizes.end());
    // A .pt2 file has other names for a dimension beside the one that it offers. Those that are in use come first.
    for (const auto& [name, size] : load.dimensions) {
        if (std::ranges::count(model.choices.dimensions, name) == 0)
            offer.dimensions.push_back(name);
    }
    std::ranges::copy_if(model.choices.dimensions, std::back_inserter(offer.dimensions),
                         [&](const std::string& name) { return !load.followers.contains(name); });
    offer.isKernel = subject.isKernel();
    if (offer.isKernel)
        offer.parameters = scalarsOf(model.kernel->functionNamed(load.function), load);
    return offer;
}

AxisOffer axisOfferOf(const SweepSettings& settings)
{
    AxisOffer offer{.sizes = withAxesBound(settings).load.dimensions};
    for (const auto& [name, size] : offer.sizes)
        offer.dimensions.push_back(name);
    if (batchAmong(offer.dimensions).empty())
        offer.dimensions.insert(offer.dimensions.begin(), "batch");
    return offer;
}

std::string batchOf(const AxisOffer& offer)
{
    return batchAmong(offer.dimensions);
}

std::vector<Question> questionsFor(const AxisOffer& offer)
{
    const std::string sequence = sequenceAmong(offer.dimensions);
    std::vector<Question> questions{
        {"The splitter's knobs", Grid::standard()},
        questionOnBatch(offer, "Batch against sequence", sequence.empty() ? "" : dimensionSetting(sequence).name),
        questionOnBatch(offer, "Batch against chip", "target"),
        memoryQuestion(offer),
        rateQuestion(offer)};
    if (std::optional<Question> own = questionOnParameters(offer))
        questions.insert(questions.begin() + 1, *std::move(own));
    return questions;
}

std::optional<Question> questionOnParameters(const AxisOffer& offer)
{
    const auto axisAt = [&](std::size_t index) {
        return index < offer.parameters.size() ? axisAround(offer.parameters[index].name, offer.parameters[index].value)
                                               : Axis();
    };
    if (offer.parameters.empty())
        return std::nullopt;
    return Question{"The kernel's parameters", Grid{axisAt(0), axisAt(1)}};
}

std::string parametersNote(const AxisOffer& offer)
{
    constexpr std::size_t mostNamed = 12;
    std::vector<std::string> names;
    for (const Assignment& parameter : std::span(offer.parameters).first(std::min(offer.parameters.size(), mostNamed)))
        names.push_back(parameterSetting(parameter.name).name);
    if (names.empty())
        return {};
    return fmt::format("The kernel's own parameters can be axes: {}{}.", fmt::join(names, ", "),
                       names.size() < offer.parameters.size() ? ", and more" : "");
}

std::vector<std::string> axisNamesFor(const AxisOffer& offer)
{
    std::vector<std::string> names{"level", "threshold"};
    for (const Assignment& parameter : offer.parameters)
        names.push_back(parameterSetting(parameter.name).name);
    for (const std::string& dimension : offer.dimensions)
        names.push_back(dimensionSetting(dimension).name);
    names.insert(names.end(), {"target", "hbm_bandwidth", "peak_rate", "sbuf_usable"});
    for (const Setting& setting : settingTable()) {
        if (setting.kind != SettingKind::Fixed && (offer.hasGraph || !setting.needsGraph)
            && (offer.isKernel || !setting.needsKernel) && std::ranges::count(names, setting.name) == 0)
            names.push_back(setting.name);
    }
    return names;
}

Axis usualAxisOf(const AxisOffer& offer, const std::string& name)
{
    for (const auto& [parameter, value] : offer.parameters) {
        if (parameterSetting(parameter).name == name)
            return axisAround(parameter, value);
    }
    const std::string dimension = settingNamed(name).dimension;
    if (dimension.empty())
        return axisOf(name, std::string_view());
    // Six doublings that hold the size which it has now, so that the stock cell is on the map.
    constexpr std::int64_t steps = 6;
    std::int64_t size = std::max<std::int64_t>(offer.sizes.contains(dimension) ? offer.sizes.at(dimension) : 1, 1);
    for (int halvings = 0; halvings < steps / 2 && size % 2 == 0; ++halvings)
        size /= 2;
    std::vector<std::string> values;
    for (std::int64_t step = 0; step < steps && size << step <= maxDimension; ++step)
        values.push_back(std::to_string(size << step));
    return axisOf(name, values);
}

std::optional<Question> questionAfterFlatMap(const Overview& overview, const SweepResult& result)
{
    if (!result.grid.isOfKnobs() || result.grid.size() < 2 || !result.isFinished()
        || nearTiesOf(result).size() + 1 < result.grid.size())
        return std::nullopt;
    const LowerBound bound = overview.lowerBound.value_or(LowerBound());
    if (bound.cycles() == Cycles())
        return std::nullopt;
    const AxisOffer offer;
    // A compiled program has its addresses, and cannot use more SBUF.
    if (bound.cycles() == bound.traffic && !overview.compiledBy)
        return memoryQuestion(offer);
    if (bound.cycles() == bound.traffic || bound.cycles() == bound.tensor)
        return rateQuestion(offer);
    return questionOn(offer, "The engines' clocks", "vector_clock",
                      bound.cycles() == bound.gpSimd ? "gpsimd_clock" : "scalar_clock");
}

} // namespace pga
