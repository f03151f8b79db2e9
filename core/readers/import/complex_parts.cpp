#include "core/readers/import/complex_parts.h"

namespace pga {

Complex Complex::mapped(const std::function<NodeId(NodeId)>& linear) const
{
    return {linear(real), imaginary.valid() ? linear(imaginary) : NodeId()};
}

Complex complexProduct(Composer& graph, Complex a, Complex b, const std::function<NodeId(NodeId, NodeId)>& times)
{
    if (!b.imaginary.valid())
        return a.mapped([&](NodeId part) { return times(part, b.real); });
    if (!a.imaginary.valid())
        return b.mapped([&](NodeId part) { return times(a.real, part); });
    return {graph.apply(Function::Subtract, {times(a.real, b.real), times(a.imaginary, b.imaginary)}),
            graph.apply(Function::Add, {times(a.real, b.imaginary), times(a.imaginary, b.real)})};
}

} // namespace pga
