#pragma once

#include "core/graph/ir/graph.h"

#include <array>
#include <string_view>

namespace pga {

/// Hands each field of a primitive to `visit`, with its key.
template <typename Visit>
struct FieldLister {
    Visit visit;

    void operator()(auto& /*withoutFields*/) { }
    void operator()(op::Parameter& own) { all("donated", own.isDonated, "from_a_cut", own.isFromACut); }
    void operator()(op::Splat& own) { all("value", own.value); }
    void operator()(op::Iota& own) { all("axis", own.axis); }
    void operator()(op::Broadcast& own) { all("axes", own.axes); }
    void operator()(op::Transpose& own) { all("permutation", own.permutation); }
    void operator()(op::Slice& own) { all("dims", own.dims); }
    void operator()(op::Reverse& own) { all("axes", own.axes); }
    void operator()(op::Strided& own) { all("offset", own.offset, "steps", own.steps); }
    void operator()(op::Pad& own) { all("dims", own.dims); }
    void operator()(op::Concatenate& own) { all("axis", own.axis); }
    void operator()(op::Reduce& own) { all("combiner", own.combiner, "axes", own.axes); }
    void operator()(op::ReduceWindow& own) { all("combiner", own.combiner, "window", own.window); }
    void operator()(op::Opaque& own) { all("collective", own.collective, "results", own.resultCount); }

    void operator()(op::Dot& own)
    {
        all("lhs_batch", own.lhsBatch, "rhs_batch", own.rhsBatch);
        all("lhs_contracting", own.lhsContracting, "rhs_contracting", own.rhsContracting);
    }

    void operator()(op::Convolution& own)
    {
        all("input", own.inputAxes, "kernel", own.kernelAxes, "output", own.outputAxes, "window", own.window);
        all("feature_groups", own.featureGroups, "batch_groups", own.batchGroups);
    }

    void operator()(op::Indexing& own)
    {
        all("window", own.windowAxes, "collapsed", own.collapsedAxes);
        all("indexed", own.indexedAxes, "index_vector", own.indexVectorAxis);
    }

    void operator()(op::Gather& own)
    {
        (*this)(own.indexing);
        all("sizes", own.sliceSizes);
    }

    void operator()(op::Scatter& own)
    {
        (*this)(own.indexing);
        all("combiner", own.combiner);
    }

    void all(std::string_view key, auto& field, auto&&... more)
    {
        visit(key, field);
        if constexpr (sizeof...(more) > 0)
            all(more...);
    }
};

template <typename Visit>
void forEachField(Primitive& primitive, Visit visit)
{
    std::visit(FieldLister<Visit>{std::move(visit)}, primitive);
}

inline auto numbersIn(SliceDim& dim)
{
    return std::array{&dim.start, &dim.limit, &dim.stride};
}

inline auto numbersIn(PadDim& dim)
{
    return std::array{&dim.low, &dim.high, &dim.interior};
}

inline auto numbersIn(WindowDim& dim)
{
    return std::array{&dim.size, &dim.stride, &dim.padLow, &dim.padHigh, &dim.inputDilation, &dim.windowDilation};
}

} // namespace pga
