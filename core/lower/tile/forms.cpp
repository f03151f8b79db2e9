#include "core/lower/tile/forms.h"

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

std::int64_t largestDivisor(std::int64_t size, std::int64_t limit)
{
    std::int64_t divisor = std::max<std::int64_t>(std::min(size, limit), 1);
    while (size % divisor != 0)
        --divisor;
    return divisor;
}

bool mayMultiplyOnVector(const Layer& layer)
{
    const LoopSet left = layer.loopsOf(LoopRole::Left);
    const LoopSet right = layer.loopsOf(LoopRole::Right);
    const bool gathers = layer.find(TermKind::Gather).valid();
    const bool isDepthwise = right.empty() && !layer.windowLoops().empty();
    return !gathers && !isDepthwise
        && (layer.summedLoops().empty() || layer.sizes().product(left | right | layer.summedLoops()) <= smallProduct
            || ((left.empty() || right.empty())
                && (!layer.loopsOf(LoopRole::Batch).empty()
                    || layer.sizes().product(layer.summedLoops()) <= enoughRows)));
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

/// Data that is one long run has no loop worth putting on partitions, so this cuts it into rows.
void addCutsIntoRows(const Layer& layer, Form form, std::vector<Form>& forms)
{
    const LoopSet loops = (reducesToFew(layer) ? layer.loopsOf(LoopRole::Summed) : layer.resultLoops())
        - layer.fixedLoops() - layer.sharedRowLoops();
    LoopSet runs;
    LoopSet rows;
    bool hasRows = false;
    for (const Term& term : layer.terms) {
        if (!term.touchesBuffer())
            continue;
        hasRows = hasRows || term.storage.pitch != 0;
        for (const Loop loop : term.position.loops()) {
            if (loops.contains(loop) && std::abs(term.position.step[loop]) == 1)
                (term.storage.pitch == 1 ? rows : runs).insert(loop);
        }
    }
    for (const Loop run : runs - rows) {
        const std::int64_t size = layer.sizes()[run];
        const bool hasOtherRows = std::ranges::any_of(layer.order(), [&](Loop loop) {
            return loop != run && loops.contains(loop) && layer.sizes()[loop] >= enoughRows;
        });
        if (hasOtherRows || size < narrowestRow * partitionCount)
            continue;
        const std::int64_t wanted = std::min(size / partitionCount, wideTile);
        form.cut = run;
        form.width = largestDivisor(size, wanted);
        if (form.width >= narrowestRow)
            forms.push_back(form);
        if (form.width < wanted / 2 && layer.core == Core::None && !hasRows) {
            form.width = wanted;
            forms.push_back(form);
        }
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
            forms.push_back({.cut = outermost, .width = size / stretches});
            return;
        }
    }
}

/// A depthwise convolution of 144 features would take a second pass for the last 16. On their own they can be stacked.
void addCutsOfLastBand(const Layer& layer, std::vector<Form>& forms)
{
    for (const Loop loop : layer.windowLoops().empty() ? LoopSet() : layer.loopsOf(LoopRole::Batch)) {
        const std::int64_t size = layer.sizes()[loop];
        const std::int64_t rest = size % partitionCount;
        if (size > partitionCount && rest > 0 && rest <= enoughRows)
            forms.push_back({.cut = loop, .width = size - rest});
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
        layer.trim(form.cut, 0, layer.sizes()[form.cut] / form.width * form.width);
        layer.split(form.cut, form.width);
    }
    layer.finish();
    return layer;
}

std::optional<Layer> remainderOf(const Layer& layer, const Form& form)
{
    const std::int64_t size = layer.sizes()[form.cut];
    if (form.cut == Loop::None || size % form.width == 0)
        return std::nullopt;
    Layer rest = layer;
    rest.trim(form.cut, size - size % form.width, size % form.width);
    rest.finish();
    return rest;
}

} // namespace pga::lowering
