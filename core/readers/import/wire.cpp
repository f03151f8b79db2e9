#include "core/readers/import/wire.h"

#include "core/base/support/error.h"

#include <fmt/format.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

namespace pga::wire {
namespace {

namespace protobuf = google::protobuf;

constexpr int maxNesting = 90; // Below libprotobuf's own limit, which gives no reason.
constexpr std::size_t maxParsedBytes = std::size_t{400} << 20;
constexpr std::size_t maxFieldBytes = std::size_t{64} << 10;
constexpr std::size_t paddedSize = 5;

std::optional<std::uint64_t> takeVarint(std::string_view& data)
{
    std::uint64_t value = 0;
    for (std::size_t index = 0; index < data.size() && index < 10; ++index) {
        const auto byte = static_cast<unsigned char>(data[index]);
        value |= std::uint64_t{byte & 0x7FU} << (7 * index);
        if (byte < 0x80) {
            data.remove_prefix(index + 1);
            return value;
        }
    }
    return std::nullopt;
}

/// A varint of fixed width, so that a length can be filled in afterwards.
std::string paddedVarint(std::size_t value)
{
    std::string bytes;
    for (std::size_t index = 0; index < paddedSize; ++index)
        bytes += static_cast<char>(((value >> (7 * index)) & 0x7F) | (index + 1 < paddedSize ? 0x80 : 0));
    return bytes;
}

/// Walks a message as libprotobuf will, to find where it breaks, and copies the fields that are worth parsing.
class Pruner {
public:
    Pruner(std::string_view file, std::string_view formatName, UnknownFields unknown)
        : m_file(file)
        , m_formatName(formatName)
        , m_unknown(unknown)
    {
    }

    std::string prune(const protobuf::Descriptor& type) &&
    {
        copyMessage(m_file, type, 0);
        return std::move(m_kept);
    }

private:
    void copyMessage(std::string_view data, const protobuf::Descriptor& type, int depth)
    {
        if (depth > maxNesting)
            fail(data, ErrorKind::TooLarge, fmt::format("nests more than {} deep", maxNesting));
        while (!data.empty()) {
            const std::string_view start = data;
            const std::optional<Field> field = takeField(data);
            if (depth == 0 && (field ? field->isCut : start.size() < 10))
                fail(start, ErrorKind::Malformed, "ends inside the field that starts here; is the file truncated?");
            if (!field || field->isCut)
                fail(start, ErrorKind::Malformed, "is damaged: no valid field starts here");
            copyField(start.substr(0, start.size() - data.size()), *field,
                      type.FindFieldByNumber(static_cast<int>(field->number)), depth);
            if (m_parsedBytes > maxParsedBytes)
                fail(start, ErrorKind::TooLarge,
                     fmt::format("takes over {} MiB without its weights", maxParsedBytes >> 20));
        }
    }

    void copyField(std::string_view encoded, const Field& field, const protobuf::FieldDescriptor* known, int depth)
    {
        if (field.isDelimited && known && known->message_type()) {
            m_parsedBytes += 48 + 16 * static_cast<std::size_t>(known->message_type()->field_count());
            m_kept += paddedVarint(field.number << 3 | 2) + paddedVarint(0);
            const std::size_t start = m_kept.size();
            copyMessage(field.bytes, *known->message_type(), depth + 1);
            m_kept.replace(start - paddedSize, paddedSize, paddedVarint(m_kept.size() - start));
        } else if (field.bytes.size() <= maxFieldBytes && (known || m_unknown == UnknownFields::Keep)) {
            // A packed list of small numbers grows eightfold.
            const bool grows =
                known != nullptr && known->is_packable() && known->type() != protobuf::FieldDescriptor::TYPE_FLOAT;
            m_parsedBytes += 48 + field.bytes.size() * (grows ? 9 : 2);
            m_kept += encoded;
        }
    }

    [[noreturn]] void fail(std::string_view at, ErrorKind kind, std::string_view what) const
    {
        throw Error(kind, fmt::format("byte {}", at.data() - m_file.data()),
                    fmt::format("the {} {}", m_formatName, what));
    }

    std::string_view m_file;
    std::string_view m_formatName;
    UnknownFields m_unknown;
    std::string m_kept;
    std::size_t m_parsedBytes = 0; // An estimate of the memory that parsing m_kept takes.
};

} // namespace

std::optional<Field> takeField(std::string_view& data)
{
    std::string_view rest = data;
    const std::uint64_t tag = takeVarint(rest).value_or(0);
    const std::uint64_t wireType = tag & 7;
    const bool isFixed = wireType == 1 || wireType == 5;
    if (tag >> 3 == 0 || tag >> 32 != 0 || (wireType != 0 && wireType != 2 && !isFixed))
        return std::nullopt;

    Field field{static_cast<std::uint32_t>(tag >> 3), wireType == 2};
    const std::uint64_t fixedBytes = wireType == 1 ? 8 : 4;
    const std::optional<std::uint64_t> value = isFixed ? fixedBytes : takeVarint(rest);
    if (!value)
        return std::nullopt;
    field.value = *value;
    if (wireType != 0) {
        field.isCut = *value > rest.size();
        field.bytes = rest.substr(0, *value);
        rest.remove_prefix(field.bytes.size());
    }
    data = rest;
    return field;
}

bool hasAtMostFields(std::string_view data, std::size_t most)
{
    std::size_t count = 0;
    while (count <= most && takeField(data))
        ++count;
    return count <= most;
}

std::optional<Field> findField(std::string_view data, std::uint32_t number)
{
    while (const std::optional<Field> field = takeField(data)) {
        if (field->number == number)
            return field;
    }
    return std::nullopt;
}

void parse(std::string_view data, protobuf::Message& message, std::string_view formatName, UnknownFields unknown)
{
    if (!message.ParseFromString(Pruner(data, formatName, unknown).prune(*message.GetDescriptor())))
        throw Error(ErrorKind::Malformed, {}, fmt::format("the {} is damaged", formatName));
}

} // namespace pga::wire
