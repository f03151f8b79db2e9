#include "core/readers/bir/operand_reader.h"

#include "core/readers/bir/bir_fields.h"

namespace pga::bir {
namespace {

Pattern readPattern(JsonValue pairs)
{
    Pattern pattern;
    for (const JsonValue json : listField("ap", pairs)) {
        Pair pair;
        std::size_t count = 0;
        for (const JsonValue element : json.elements()) {
            const std::optional<std::int64_t> number = element.integer();
            (count == 0 ? pair.step : pair.count) = number.value_or(0);
            count += number ? 1 : 3;
        }
        if (count != 2)
            failField("ap", pairs, "a list of [step, count] pairs");
        pattern.append(pair);
    }
    return pattern.empty() ? Pattern{{1, 1}} : pattern;
}

} // namespace

struct OperandReader::Fields {
    JsonValue json;
    JsonValue kind;
    JsonValue pattern;
    JsonValue offset;
    JsonValue location;
    JsonValue set;
    JsonValue dtype;
    bool hasOthers = false;

    JsonValue* slotFor(std::string_view key)
    {
        if (key == "kind")
            return &kind;
        if (key == "ap")
            return &pattern;
        if (key == "offset")
            return &offset;
        if (key == "memref")
            return &location;
        if (key == "memsetref")
            return &set;
        return key == "dtype" ? &dtype : nullptr;
    }
};

OperandReader::OperandReader(ModuleBuilder& builder, AllocationReader& allocations)
    : m_builder(builder)
    , m_allocations(allocations)
{
}

Operand OperandReader::read(JsonValue json, const LoopNest& loops)
{
    Fields fields{.json = json};
    for (const JsonValue::Member member : json.members()) {
        if (JsonValue* slot = fields.slotFor(member.key))
            *slot = member.value;
        else
            fields.hasOthers = true;
    }

    Operand operand;
    const std::string_view kind = stringField("kind", fields.kind);
    const bool isSymbolic = kind == "symbolic_ap" || kind == "symbolic_pwap";
    if (kind == "physical_ap") {
        placePhysical(fields, operand);
    } else if (isSymbolic) {
        placeSymbolic(fields, loops, operand);
    } else if (kind == "register_ap") {
        operand.tensor = m_allocations.set(stringField("memsetref", fields.set)).firstLocation;
        operand.isDynamic = true;
    }
    if (operand.isAccess()) {
        operand.dtype = dtypeOf(fields, operand.tensor);
        operand.pattern = m_builder.module().patterns.intern(readPattern(fields.pattern));
    }

    // No pass re-points an operand that is not a static access, so all of it can be kept as text.
    const bool keepsAll = !operand.isAccess() || operand.isDynamic;
    if (keepsAll || fields.hasOthers) {
        m_kept.clear();
        for (const JsonValue::Member member : json.members()) {
            const bool isResolved = isSymbolic && (member.key == "addrs" || member.key == "access_shape");
            if (keepsAll || (!fields.slotFor(member.key) && !isResolved))
                member.appendTo(m_kept);
        }
        operand.keptKeys = m_builder.internText(m_kept);
    }
    return operand;
}

void OperandReader::placePhysical(const Fields& fields, Operand& operand) const
{
    operand.tensor = m_allocations.location(stringField("memref", fields.location));
    operand.offset = fields.offset.exists() ? integerField("offset", fields.offset) : 0;
    if (fields.hasOthers) {
        const JsonValue info = fields.json["dynamic_ap_info"];
        operand.isDynamic = !info.members().empty() || !info.elements().empty();
    }
}

/// Inferred, since no public file has loops: `addrs` index `access_shape` in row-major order, and the indices before
/// the partition dimension choose the location.
void OperandReader::placeSymbolic(const Fields& fields, const LoopNest& loops, Operand& operand)
{
    const AllocationReader::Set& set = m_allocations.set(stringField("memsetref", fields.set));
    operand.tensor = set.firstLocation;
    m_address.clear();
    const auto extents = optionalListField("access_shape", fields.json["access_shape"]);
    auto extent = extents.begin();
    for (const JsonValue expression : optionalListField("addrs", fields.json["addrs"])) {
        const std::optional<std::int64_t> index = evaluate(expression, loops);
        if (!index && !loops.empty())
            failStage("inside a loop, an address depends on a run-time value");
        if (extent == extents.end())
            failField("access_shape", fields.json["access_shape"], "as long as 'addrs'");
        operand.isDynamic = operand.isDynamic || !index;
        m_address.push_back({index.value_or(0), integerField("access_shape", *extent)});
        ++extent;
    }

    const auto flatten = [&](std::size_t first, std::size_t last) {
        std::int64_t flat = 0;
        for (std::size_t dimension = first; dimension < std::min(last, m_address.size()); ++dimension)
            flat = multiplyAdd(flat, m_address[dimension].count, m_address[dimension].step);
        return flat;
    };
    const Tensor first = m_builder.module().tensors[set.firstLocation];
    if (!first.onChip() && set.locationCount == 1) {
        operand.offset = flatten(0, m_address.size());
        return;
    }
    const auto partition = static_cast<std::size_t>(std::max<std::int64_t>(set.partitionDimension, 0));
    operand.tensor = m_allocations.locationIn(set, flatten(0, partition));
    const std::int64_t pitch = first.rowBytes.value / sizeOf(dtypeOf(fields, operand.tensor));
    operand.offset = first.onChip()
        ? multiplyAdd(flatten(partition, partition + 1), pitch, flatten(partition + 1, m_address.size()))
        : flatten(partition, m_address.size());
}

DType OperandReader::dtypeOf(const Fields& fields, TensorId tensor) const
{
    const DType own = m_builder.module().tensors[tensor].dtype;
    return !fields.dtype.exists() || fields.dtype.string() == nameOf(own) ? own : dtypeField(fields.dtype);
}

} // namespace pga::bir
