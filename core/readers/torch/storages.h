#pragma once

#include "core/readers/import/composer.h"

#include <functional>

namespace pga::torch {

using TensorId = Id<struct TorchTensorTag>;

/// PyTorch's tensors share storage and are written in place, while the graph's values never change. So a storage is
/// the node that holds its latest content, and a tensor is a chain of views that starts there.
///
/// In `y = x[2:4]; y.add_(1); z = x.t()`, the write walks back from y to the storage, and puts the sum into rows 2 and
/// 3 of a new content. When x is next read, its own chain is laid over that content.
class Storages {
public:
    explicit Storages(Composer& graph)
        : m_graph(graph)
    {
    }

    /// With a storage of its own.
    TensorId fresh(NodeId content);
    /// The same, for an input. Its node is made when it is first read, so that it does not count as an operator.
    TensorId input(std::function<NodeId()> make);
    /// `node` shares the storage of `source`, if only views lie between them. Otherwise it is fresh.
    TensorId view(NodeId node, TensorId source);

    NodeId read(TensorId id);
    /// `value` has the tensor's shape.
    void write(TensorId id, NodeId value);

    struct Change {
        NodeId before;
        NodeId after;
    };
    /// Nothing if the storage was never written.
    std::optional<Change> changeOf(TensorId id) const;

private:
    using StorageId = Id<struct StorageTag>;
    struct Storage {
        NodeId first{};
        NodeId latest{};
        std::function<NodeId()> make{};
    };
    struct Tensor {
        StorageId storage;
        NodeId node{};
        NodeId base{}; // The content that `node` is a view of.
    };

    /// The operand of `view`, with `value` in the place of what the view shows.
    NodeId writtenThrough(const Node& view, NodeId value);

    Composer& m_graph;
    IdVector<StorageId, Storage> m_storages;
    IdVector<TensorId, Tensor> m_tensors;
};

} // namespace pga::torch
