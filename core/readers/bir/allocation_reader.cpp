#include "core/readers/bir/allocation_reader.h"

#include "core/readers/bir/bir_fields.h"
#include "core/readers/bir/bir_names.h"
#include "core/readers/bir/outline.h"

#include <utility>

namespace pga::bir {
namespace {

/// Interfaces between subgraphs and pointers count as inputs: like those, they have a life outside the function.
TensorKind kindNamed(std::string_view name)
{
    if (const std::optional<TensorKind> kind = kindNames.find(name))
        return *kind;
    if (name == "Output" || name == "ExternalOutputParameter")
        return TensorKind::Output;
    if (name == "Input" || name == "ExternalInputParameter" || name == "InternalInterface" || name == "Pointer")
        return TensorKind::Input;
    throw Error(ErrorKind::Unsupported, {}, "'" + std::string(name) + "' is not a known kind of allocation");
}

void readDims(JsonValue dims, Tensor& tensor)
{
    std::size_t count = 0;
    for (const JsonValue extent : listField("dims", dims))
        (count++ == 0 ? tensor.rows : tensor.rowBytes.value) = integerField("dims", extent);
    if (count != 2)
        failField("dims", dims, "[partitions, bytes per partition]");
}

std::string sourceLineIn(JsonValue debug)
{
    const std::string file(debug["filename"].string().value_or(""));
    return file.empty() ? file : file + ":" + std::to_string(debug["lineno"].integer().value_or(0));
}

} // namespace

AllocationReader::AllocationReader(ModuleBuilder& builder, JsonValue allocations,
                                   std::span<const std::string_view> batches)
    : m_builder(builder)
{
    std::size_t index = 0;
    const std::function<bool(JsonValue)> readNext = [&](JsonValue set) {
        within("allocation", set, index++, [&] { readSet(set); });
        return true;
    };
    for (const JsonValue entry : optionalListField("allocations", allocations))
        forEachElement(entry, batches, readNext);
    for (const auto& entry : m_aliases) {
        const JsonDocument location(entry.second);
        within("memory location", location.root(), 0, [&] { readAliases(location.root()["alias"], entry.first); });
    }
    if (!m_aliases.empty()) {
        for (const TensorId id : builder.module().tensors.ids())
            flattenedStorageOf(id);
    }
}

std::string_view AllocationReader::kept(std::string_view name)
{
    auto* copy = static_cast<char*>(m_names.allocate(name.size() + 1, 1));
    return {copy, name.copy(copy, name.size())};
}

void AllocationReader::readSet(JsonValue json)
{
    JsonValue name;
    JsonValue kind;
    JsonValue dtype;
    JsonValue debug;
    JsonValue locations;
    Set set{.firstLocation = m_builder.module().tensors.nextId()};
    m_scratch.clear();
    m_shapeKeys.clear();
    for (const JsonValue::Member member : json.members()) {
        const std::string_view key = member.key;
        if (key == "name")
            name = member.value;
        else if (key == "memorylocations")
            locations = member.value;
        else if (key == "kind" || key == "tensor_shape" || key == "partition_dim" || key == "tensor_class"
                 || key == "tensorId2MemLocSize")
            member.appendTo(m_shapeKeys);
        else
            member.appendTo(m_scratch);
        if (key == "kind")
            kind = member.value;
        else if (key == "dtype")
            dtype = member.value;
        else if (key == "debug")
            debug = member.value;
        else if (key == "partition_dim")
            set.partitionDimension = member.value.integer().value_or(0);
    }

    const std::string_view setName = stringField("name", name);
    const auto locationList = optionalListField("memorylocations", locations);
    const TensorSetId id = m_builder.tables().sets.add({.name = m_builder.tables().texts.add(setName),
                                                        .keptKeys = m_builder.internText(m_scratch),
                                                        .shapeKeys = m_builder.internText(m_shapeKeys),
                                                        .hasLocations = !locationList.empty()});
    for (const JsonValue location : locationList) {
        const Tensor common{.modelOperator = debug["op_name"].exists() ? modelOperator(debug) : ModelOperatorId(),
                            .set = id,
                            .kind = kindNamed(stringField("kind", kind)),
                            .dtype = dtypeField(dtype)};
        within("memory location", location, set.locationCount++, [&] { readLocation(location, common); });
    }
    m_sets.add(set);
    if (!m_setsByName.add(kept(setName), id))
        throw Error(ErrorKind::Invalid, {}, "another allocation has this name");
}

void AllocationReader::readLocation(JsonValue json, Tensor tensor)
{
    JsonValue name;
    JsonValue type;
    JsonValue dims;
    bool isPlaced = false;
    tensor.origin = m_builder.module().tensors.nextId();
    m_scratch.clear();
    for (const JsonValue::Member member : json.members()) {
        const std::string_view key = member.key;
        if (key == "name")
            name = member.value;
        else if (key == "type")
            type = member.value;
        else if (key == "dims")
            dims = member.value;
        else if (key != "tensor_id")
            member.appendTo(m_scratch);
        if (key == "allocated")
            isPlaced = member.value.flag().value_or(false);
        else if (key == "alias" && !member.value.elements().empty())
            json.appendTo(m_aliases.emplace_back(tensor.origin, "").second);
    }

    const std::string_view locationName = stringField("name", name);
    const std::optional<Memory> memory = memoryNames.find(stringField("type", type));
    tensor.name = m_builder.tables().texts.add(locationName);
    tensor.keptKeys = m_builder.internText(m_scratch);
    tensor.memory = memory.value_or(Memory::Hbm);
    if (!memory)
        tensor.birType = m_builder.tables().texts.add(*type.string());
    readDims(dims, tensor);
    if (isPlaced && tensor.onChip() && !json["pinned"].flag().value_or(false))
        failStage("it already has an address, so this dump is from after allocation");
    if (!m_locations.add(kept(locationName), m_builder.module().tensors.add(tensor)))
        throw Error(ErrorKind::Invalid, {}, "another memory location has this name");
}

void AllocationReader::readAliases(JsonValue aliases, TensorId owner)
{
    for (const JsonValue entry : aliases.elements()) {
        // [set, location, kind] or [location, kind].
        JsonValue name;
        for (const JsonValue part : listField("alias", entry))
            name = part.string() ? part : name;
        const TensorId one = flattenedStorageOf(owner);
        const TensorId other = flattenedStorageOf(location(stringField("alias", name)));
        if (one != other)
            m_builder.module().tensors[std::max(one, other)].aliasOf = std::min(one, other);
    }
}

/// Follows a chain of aliases to its end, and points each link straight there.
TensorId AllocationReader::flattenedStorageOf(TensorId id)
{
    auto& tensors = m_builder.module().tensors;
    TensorId storage = id;
    while (tensors[storage].aliasOf.valid())
        storage = tensors[storage].aliasOf;
    while (id != storage)
        id = std::exchange(tensors[id].aliasOf, storage);
    return storage;
}

TensorId AllocationReader::location(std::string_view name) const
{
    const TensorId id = m_locations.find(name);
    if (!id.valid())
        throw Error(ErrorKind::Invalid, {}, "no memory location is named '" + std::string(name) + "'");
    return id;
}

const AllocationReader::Set& AllocationReader::set(std::string_view name) const
{
    const TensorSetId id = m_setsByName.find(name);
    if (!id.valid() || m_sets[id].locationCount == 0)
        throw Error(ErrorKind::Invalid, {},
                    "no allocation with a memory location is named '" + std::string(name) + "'");
    return m_sets[id];
}

TensorId AllocationReader::locationIn(const Set& set, std::int64_t index)
{
    if (index >= 0 && std::cmp_less(index, set.locationCount))
        return TensorId(set.firstLocation.value + static_cast<std::size_t>(index));
    Module& module = m_builder.module();
    Tensor tensor = module.tensors[set.firstLocation];
    if (index < 0 || set.locationCount > 1 || tensor.kind != TensorKind::Internal) {
        throw Error(ErrorKind::Invalid, {},
                    "an address chooses location " + std::to_string(index) + " of '"
                        + std::string(module.tables->texts[module.tables->sets[tensor.set].name]) + "', which has "
                        + std::to_string(set.locationCount));
    }
    const auto [entry, isNew] = m_impliedLocations.try_emplace({set.firstLocation, index}, module.tensors.nextId());
    if (isNew) {
        tensor.name = m_builder.tables().texts.add(module.nameOf(set.firstLocation) + "_i" + std::to_string(index));
        tensor.origin = entry->second;
        module.tensors.add(tensor);
    }
    return entry->second;
}

ModelOperatorId AllocationReader::modelOperator(JsonValue debug)
{
    m_scratch.clear();
    debug.appendTo(m_scratch);
    const auto [entry, isNew] = m_modelOperators.try_emplace(m_scratch);
    if (isNew) {
        entry->second = m_builder.tables().modelOperators.add({
            .name = std::string(debug["op_name"].string().value_or("")),
            .type = std::string(debug["op_type"].string().value_or("")),
            .approximated = debug["approximated"].flag().value_or(false),
            .debugJson = m_scratch,
            .sourceLine = sourceLineIn(debug),
        });
    }
    return entry->second;
}

} // namespace pga::bir
