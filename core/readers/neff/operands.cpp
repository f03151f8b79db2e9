#include "core/readers/neff/operands.h"

#include "core/base/support/error.h"

#include <fmt/format.h>

namespace pga::neff {
namespace {

// An address is a partition times its memory's pitch, and then a byte in it.
constexpr std::int64_t sbufPitch = 1 << 18;
constexpr std::int64_t psumPitch = 1 << 15;
constexpr std::int64_t psumStart = sbufPitch * partitionCount;
constexpr std::int64_t psumEnd = psumStart + psumPitch * partitionCount;

/// Of a descriptor's offset, steps and bytes, so that their products fit 64 bits.
constexpr std::int64_t largestSpan = std::int64_t{1} << 40;
constexpr std::size_t mostDimensions = 8;

[[noreturn]] void refuseTransfer(const std::string& cause)
{
    throw Error(ErrorKind::Invalid, {}, cause);
}

TensorKind kindOfVariable(std::string_view type)
{
    if (type == "input" || type == "output")
        return type == "input" ? TensorKind::Input : TensorKind::Output;
    return type == "file" ? TensorKind::Constant : TensorKind::Internal;
}

void checkWalk(std::int64_t offset, std::span<const Pair> walk)
{
    std::int64_t bytes = 1;
    for (const auto& [step, count] : walk) {
        if (count < 1 || count > largestSpan / bytes || step < -largestSpan / count || step > largestSpan / count)
            refuseTransfer(fmt::format("its transfer cannot take {} steps of {} bytes", count, step));
        bytes *= count;
    }
    if (walk.empty() || walk.size() > mostDimensions || offset < 0 || offset > largestSpan)
        refuseTransfer("its transfer lacks a place or a size that makes sense");
}

} // namespace

Operands::Operands(const Subgraph& subgraph, ModuleBuilder& builder, Residencies& places)
    : m_builder(builder)
    , m_places(places)
{
    for (const auto [name, variable] : subgraph.variables().members()) {
        const std::string_view type = variable["type"].string().value_or("");
        if (type == "dge-table") {
            for (const JsonValue entry : variable["list"].elements())
                m_dynamicTable.push_back(entry.integer().value_or(-1));
            continue;
        }
        const std::int64_t size = variable["size"].integer().value_or(0);
        if (size < 0 || size > largestSpan)
            throw Error(ErrorKind::Invalid, subgraph.path(), fmt::format("'{}' cannot have {} bytes", name, size));
        const TensorId id = type == "state-buffer"
            ? TensorId()
            : builder.addTensor({name, Memory::Hbm, kindOfVariable(type), DType::UInt8, 1, size});
        m_byName[name] = m_byNumber[variable["var_id"].integer().value_or(-1)] = id;
    }
    m_byName.try_emplace("SB");
    m_byNumber.try_emplace(0);
}

std::optional<Operand> Operands::onChip(const Word& word, AccessField field, std::int64_t partitions,
                                        std::optional<DType> known)
{
    const std::size_t steps = field.offset + 4U;
    const std::size_t counts = steps + std::size_t{2} * field.dimensions;
    Pattern pairs;
    for (std::size_t dimension = field.dimensions; dimension-- > 0;) {
        if (const std::int64_t count = word.at<std::uint16_t>(counts + 2 * dimension); count > 1)
            pairs.append({word.at<std::int16_t>(steps + 2 * dimension), count});
    }
    const DType type =
        known.value_or(typeNumbered((word[field.typeOffset] >> (field.typeIsHighHalf ? 4U : 0U)) & 0xFU));
    // Past PSUM, the field names a register that holds the address.
    const std::int64_t address = word.at<std::uint32_t>(field.offset);
    const std::int64_t start = address < psumEnd ? address : -pairs.lowestReach() * sizeOf(type);
    return partitions < 1 ? std::nullopt : place(start, type, {{1, partitions}}, pairs);
}

std::optional<Operand> Operands::place(std::int64_t address, DType type, const Pattern& partitions,
                                       const Pattern& pairs)
{
    const bool isPsum = address >= psumStart;
    const std::int64_t pitch = isPsum ? psumPitch : sbufPitch;
    const std::int64_t partition = (address - (isPsum ? psumStart : 0)) / pitch;
    const std::int64_t rows = partition + partitions.highestReach() + 1;
    const std::int64_t columns = pairs.highestReach() - pairs.lowestReach() + 1;
    const std::int64_t first = address % pitch + pairs.lowestReach() * sizeOf(type);
    const std::int64_t bytes = columns * sizeOf(type);
    if (rows > partitionCount || partition + partitions.lowestReach() < 0 || first < 0 || first + bytes > pitch
        || pairs.elements() > largestSpan)
        return std::nullopt;

    const Memory memory = isPsum ? Memory::Psum : Memory::Sbuf;
    TensorId& id = m_ranges[static_cast<std::uint64_t>((first * 2 * sbufPitch + bytes) * 2 + (isPsum ? 1 : 0))];
    if (!id.valid()) {
        const std::string name = fmt::format("{}_{:#x}+{}", isPsum ? "psum" : "sb", first, bytes);
        id = m_builder.addTensor({name, memory, TensorKind::Internal, type, rows, columns});
        m_places.add({.tensor = id, .memory = memory, .address = Bytes(first), .size = Bytes(bytes)});
    }
    Tensor& tensor = m_builder.module().tensors[id];
    tensor.rows = std::max(tensor.rows, rows);

    Pattern pattern;
    for (const Pair& pair : partitions)
        pattern.append({pair.step * columns, pair.count});
    for (const Pair& pair : pairs.empty() ? Pattern{{1, 1}} : pairs)
        pattern.append(pair);
    Operand operand = m_builder.access(id, partition * columns - pairs.lowestReach(), pattern);
    operand.dtype = type;
    return operand;
}

Operand Operands::transferSide(TensorId variable, std::int64_t offset, const Walk& walk, DType type, bool isDynamic)
{
    checkWalk(offset, walk);
    const auto isWhole = [&](const Pair& pair) { return pair.count == 1 || pair.step % sizeOf(type) == 0; };
    if (offset % sizeOf(type) != 0 || walk.front().count % sizeOf(type) != 0
        || !std::all_of(walk.begin() + 1, walk.end(), isWhole))
        type = DType::UInt8;
    Pattern partitions;
    Pattern pairs;
    for (std::size_t index = walk.size(); index-- > 1;) {
        const auto [step, count] = walk[index];
        if (count > 1 && !variable.valid() && std::abs(step) >= sbufPitch)
            partitions.append({step / sbufPitch, count});
        else if (count > 1)
            pairs.append({step / sizeOf(type), count});
    }
    pairs.append({1, walk.front().count / sizeOf(type)});
    if (!variable.valid()) {
        const std::optional<Operand> operand =
            place(offset, type, partitions.empty() ? Pattern{{1, 1}} : partitions, pairs);
        if (!operand)
            refuseTransfer(fmt::format("its transfer, from address {:#x}, runs out of SBUF", offset));
        return *operand;
    }

    // One run alone is one row, however long.
    Operand operand = m_builder.access(variable, offset / sizeOf(type),
                                       pairs.size() > 1 ? pairs : Pattern{{pairs[0].count, 1}, pairs[0]});
    operand.dtype = type;
    Tensor& tensor = m_builder.module().tensors[variable];
    tensor.dtype = type;
    tensor.rowBytes = std::max(tensor.rowBytes, Bytes(sizeOf(type)));
    const bool overreaches = operand.offset + pairs.lowestReach() < 0
        || operand.offset + pairs.highestReach() >= tensor.rowBytes.value / sizeOf(type);
    m_overreaching += overreaches && !isDynamic ? 1 : 0;
    operand.isDynamic = isDynamic || overreaches;
    operand.offset = operand.isDynamic ? 0 : operand.offset;
    return operand;
}

Operand Operands::ofDescriptor(JsonValue descriptor, const std::string& side)
{
    const std::string_view name = descriptor[side].string().value_or("");
    const auto variable = m_byName.find(name);
    if (variable == m_byName.end())
        refuseTransfer(fmt::format("its transfer goes {} '{}', which the NEFF does not define", side, name));
    Walk walk;
    for (const JsonValue size : descriptor[side + "_sizes"].elements())
        walk.push_back({0, size.integer().value_or(0)});
    auto pair = walk.begin();
    for (const JsonValue step : descriptor[side + "_steps"].elements()) {
        if (pair != walk.end())
            pair++->step = step.integer().value_or(0);
    }
    return transferSide(variable->second, descriptor[side + "_off"].integer().value_or(0), walk,
                        dtypeNamed(descriptor[side + "_dtype"].string().value_or("")).value_or(DType::UInt8), false);
}

TensorId Operands::variableNumbered(std::int64_t id) const
{
    const auto found = m_byNumber.find(id);
    if (found == m_byNumber.end())
        refuseTransfer(fmt::format("its transfer names variable {}, which the NEFF does not define", id));
    return found->second;
}

Operand Operands::ofDynamicTransfer(const Word& word, std::size_t offset, DType type)
{
    constexpr unsigned throughTable = 0x20;
    constexpr unsigned byRegister = 0x08;
    const unsigned mode = word[offset + 7];
    const std::size_t number = word.at<std::uint16_t>(offset + 4);
    if ((mode & throughTable) != 0 && number >= m_dynamicTable.size())
        refuseTransfer(
            fmt::format("its transfer names entry {} of a table that has {}", number, m_dynamicTable.size()));
    const TensorId variable =
        variableNumbered((mode & throughTable) != 0 ? m_dynamicTable[number] : static_cast<std::int64_t>(number));
    const std::int64_t run = word.at<std::uint16_t>(offset + 20);
    const Walk walk{{1, run == 0 ? 1 << 16 : run},
                    {word.at<std::int32_t>(offset + 8), word.at<std::uint16_t>(offset + 16)},
                    {word.at<std::int32_t>(offset + 12), word.at<std::uint16_t>(offset + 18)}};
    const bool isDynamic = (mode & byRegister) != 0;
    return transferSide(variable, isDynamic ? 0 : word.at<std::uint32_t>(offset), walk, type, isDynamic);
}

std::pair<Operand, Operand> Operands::ofIndirectTransfer(const Word& word)
{
    const std::int64_t run = word.at<std::uint32_t>(52);
    const std::int64_t rows = word.at<std::uint32_t>(48);
    const Operand direct =
        transferSide({}, word.at<std::uint32_t>(32), {{1, run}, {sbufPitch, rows}}, DType::UInt8, false);
    if (!m_indirect.valid())
        m_indirect = m_builder.addTensor({"(by index)", Memory::Hbm, TensorKind::Input, DType::UInt8, 1, 0});
    m_builder.module().tensors[m_indirect].rowBytes += Bytes(run * rows);
    return {direct, transferSide(m_indirect, 0, {{1, run}, {run, rows}}, DType::UInt8, true)};
}

} // namespace pga::neff
