#include "core/lower/tile/forms.h"

#include "core/graph/simplify/long_runs.h"
#include "core/lower/emit/tiling.h"
#include "core/lower/tile/row_choices.h"
#include "core/lower/tile/statistics.h"

#include <cstdlib>

namespace pga::lowering {
namespace {

/// Above this many multiplications for each step of the batch, no engine can keep up with the Tensor engine.
constexpr std::int64_t smallProduct = 4096;
/// Rows narrower than this are too short for a DMA.
constexpr std::int64_t narrowestRow = 8;

bool mayMultiplyOnVector(const Layer& layer)
{
    const LoopSet left = layer.loopsOf(LoopRole::Left);
    const LoopSet right = layer.loopsOf(LoopRole::Right);
    const bool gathers = layer.find(TermKind::Gather).valid();
    const bool isDepthwise = right.empty() && !layer.windowLoops().empty();
    return !gathers && !isDepthwise
        && (layer.summedLoops().empty() || layer.sizes().product(left | right | layer.summedLoops()) <= smallProduct
            || ((left.empty() || right.empty()) && !layer.loopsOf(LoopRole::Batch).empty())
            || std::min(layer.sizes().product(left | layer.summedLoops()),
                        layer.sizes().product(right | layer.summedLoops()))
                <= enoughRows);
}

void multiplyOnVector(Layer& layer)
{
    const TermId id = layer.find(TermKind::Contraction);
    const Term contraction = layer.terms[id];
    const TermId product = layer.terms.add({.kind = TermKind::Elementwise,
                                            .source = contraction.source,
                                            .dtype = isFloat(contraction.dtype) ? DType::Float32 : contraction.dtype,
                                            .operands = contraction.operands,
                                            .function = Function::Multiply});
    Term& sum = layer.terms[id];
    sum.kind = TermKind::Reduce;
    sum.function = Function::Add;
    sum.operands = {product};
    sum.position = layer.walk(layer.summedLoops().filter(layer.order()));
    layer.setRole(layer.resultLoops(), LoopRole::Plain);
    layer.core = layer.windowLoops().empty() ? Core::Reduction : Core::Window;
}

/// Those of `loops` along which a buffer is contiguous, and which no buffer has as its rows.
LoopSet runsAmong(const Layer& layer, LoopSet loops)
{
    LoopSet runs;
    LoopSet rows;
    for (const Term& term : layer.terms) {
        for (const Loop loop : term.touchesBuffer() ? term.position.loops() & loops : LoopSet()) {
            if (std::abs(term.position.step[loop]) == 1)
                (term.storage.pitch == 1 ? rows : runs).insert(loop);
        }
    }
    return runs - rows;
}

/// Data that is one long run has no loop worth putting on partitions, so this cuts it into rows.
void addCutsIntoRows(const Layer& layer, const Form& form, std::vector<Form>& forms)
{
    const LoopSet loops = (reducesToFew(layer) ? layer.loopsOf(LoopRole::Summed) : layer.resultLoops())
        - layer.fixedLoops() - layer.sharedRowLoops();
    const bool hasRows = std::ranges::any_of(
        layer.terms, [](const Term& term) { return term.touchesBuffer() && term.storage.pitch != 0; });
    for (const Loop run : runsAmong(layer, loops)) {
        const std::int64_t size = layer.sizes()[run];
        const bool hasOtherRows = std::ranges::any_of(layer.order(), [&](Loop loop) {
            return loop != run && loops.contains(loop) && layer.sizes()[loop] >= enoughRows
                && !areFewAndLong(layer.sizes()[loop], size);
        });
        if (hasOtherRows || size < narrowestRow * partitionCount)
            continue;
        // Whole bands keep all DMA engines at work, but leave a few elements over, which a reduction cannot.
        const std::int64_t count = rowsForRunOf(size);
        const std::int64_t divisor = largestDivisor(size, std::min(size / partitionCount, wideTile));
        const bool mayLeaveSome = layer.core == Core::None && (!hasRows || divisor < size / count / 2);
        const auto inParts = [&](std::int64_t parts, std::int64_t width) {
            return Form{form.multipliesOnVector, form.usesStatistics, run, parts, width};
        };
        if (mayLeaveSome || size % count == 0)
            forms.push_back(inParts(count, size / count));
        else if (divisor >= narrowestRow)
            forms.push_back(inParts(size / divisor, divisor));
    }
}

/// A sum over pixels of a few channels each has rows too short for a DMA, unless each takes many pixels.
void addCutsOfPixels(const Layer& layer, std::vector<Form>& forms)
{
    const std::int64_t channels = layer.sizes().product(layer.resultLoops());
    for (const Loop loop : reducesToFew(layer) && channels > 1 ? layer.loopsOf(LoopRole::Summed) : LoopSet()) {
        const std::int64_t size = layer.sizes()[loop];
        const std::int64_t width = largestDivisor(size, std::min(size / partitionCount, wideTile / channels));
        const auto walksPixels = [&](const Term& term) {
            return term.kind == TermKind::Load && term.storage.pitch == 0 && term.position.step[loop] == channels;
        };
        if (channels <= enoughRows && width > 1 && std::ranges::any_of(layer.terms, walksPixels))
            forms.push_back({.cut = loop, .parts = size / width, .width = width});
    }
}

/// Where a layer has few features, stretches of its image can lie above one another. Long stretches share the most
/// of their halos.
void addCutsIntoStretches(const Layer& layer, std::vector<Form>& forms)
{
    const Loop outermost = stretchLoopOf(layer);
    if (outermost == Loop::None)
        return;
    const std::int64_t height = partitionCount / featuresOf(layer);
    const std::int64_t size = layer.sizes()[outermost];
    for (std::int64_t stretches = 2; stretches < std::min(size, wideTile); ++stretches) {
        if (size % stretches == 0 && 4 * stretches >= 3 * roundUp(stretches, height)) {
            forms.push_back({.cut = outermost, .parts = stretches, .width = size / stretches});
            break;
        }
    }
    if (!layer.windowLoops().empty() && size % height != 0 && size >= 2 * height)
        forms.push_back({.cut = outermost, .parts = height, .width = size / height});
}

/// A depthwise convolution of 144 features would take a second pass for the last 16. On their own they can be stacked.
void addCutsOfLastBand(const Layer& layer, std::vector<Form>& forms)
{
    for (const Loop loop : layer.windowLoops().empty() ? LoopSet() : layer.loopsOf(LoopRole::Batch)) {
        const std::int64_t size = layer.sizes()[loop];
        const std::int64_t rest = size % partitionCount;
        if (size > partitionCount && rest > 0 && rest <= enoughRows)
            forms.push_back({.cut = loop, .parts = 1, .width = size - rest});
    }
}

} // namespace

std::vector<Form> formsOf(const Layer& layer)
{
    std::vector<Form> forms(1);
    if (layer.core == Core::Contraction && mayMultiplyOnVector(layer)) {
        const Form onVector{.multipliesOnVector = true};
        forms.push_back(onVector);
        addCutsIntoRows(inForm(layer, onVector), onVector, forms);
    }
    if (canUseStatistics(layer))
        forms.insert(forms.begin(), {.usesStatistics = true});
    if (layer.spareLoops() == 0)
        return forms;
    if (layer.core != Core::Contraction && layer.core != Core::Scan)
        addCutsIntoRows(layer, {}, forms);
    addCutsOfPixels(layer, forms);
    addCutsIntoStretches(layer, forms);
    addCutsOfLastBand(layer, forms);
    return forms;
}

Layer inForm(Layer layer, const Form& form)
{
    if (form.multipliesOnVector)
        multiplyOnVector(layer);
    if (form.usesStatistics)
        useStatistics(layer);
    if (form.cut != Loop::None) {
        layer.trim(form.cut, 0, form.parts * form.width);
        layer.split(form.cut, form.width);
    }
    layer.finish();
    return layer;
}

std::optional<Layer> remainderOf(const Layer& layer, const Form& form)
{
    const std::int64_t size = layer.sizes()[form.cut];
    const std::int64_t taken = form.parts * form.width;
    if (form.cut == Loop::None || taken == size)
        return std::nullopt;
    Layer rest = layer;
    rest.trim(form.cut, taken, size - taken);
    rest.finish();
    return rest;
}

} // namespace pga::lowering
