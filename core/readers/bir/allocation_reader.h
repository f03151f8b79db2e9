#pragma once

#include "core/base/ir/module_builder.h"
#include "core/base/support/json_reader.h"
#include "core/base/support/name_index.h"

#include <map>
#include <memory_resource>

namespace pga::bir {

/// Reads a function's allocations into tensors, and then finds them for its operands.
class AllocationReader {
public:
    struct Set {
        TensorId firstLocation{};
        std::size_t locationCount = 0;
        std::int64_t partitionDimension = 0;
    };

    /// `batches` are those of the outline that `allocations` is in.
    AllocationReader(ModuleBuilder& builder, JsonValue allocations, std::span<const std::string_view> batches);

    /// These throw Error (Invalid) for a name that nothing has.
    TensorId location(std::string_view name) const;
    const Set& set(std::string_view name) const;

    /// The `index`th location of a set. The front end may declare only the first of a loop's many.
    TensorId locationIn(const Set& set, std::int64_t index);

    /// The model operator that a `debug` object names.
    ModelOperatorId modelOperator(JsonValue debug);

private:
    /// A copy that outlasts the batch.
    std::string_view kept(std::string_view name);
    void readSet(JsonValue json);
    void readLocation(JsonValue json, Tensor tensor);
    void readAliases(JsonValue aliases, TensorId owner);
    TensorId flattenedStorageOf(TensorId id);

    ModuleBuilder& m_builder;
    std::pmr::monotonic_buffer_resource m_names;
    NameIndex<TensorId> m_locations;
    NameIndex<TensorSetId> m_setsByName;
    IdVector<TensorSetId, Set> m_sets;
    std::vector<std::pair<TensorId, std::string>> m_aliases; // Their JSON, which may name a later location.
    std::map<std::pair<TensorId, std::int64_t>, TensorId> m_impliedLocations;
    std::unordered_map<std::string, ModelOperatorId> m_modelOperators;
    std::string m_scratch;
    std::string m_shapeKeys;
};

} // namespace pga::bir
