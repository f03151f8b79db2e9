#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace google::protobuf {
class Message;
} // namespace google::protobuf

/// Protobuf's wire format, for what libprotobuf leaves out: telling formats apart, and saying where a file breaks.
namespace pga::wire {

struct Field {
    std::uint32_t number = 0;
    bool isDelimited = false; ///< A string, a message or a packed list.
    bool isCut = false; ///< The data ends before the field does.
    std::uint64_t value = 0; ///< A varint's value, or the length that a delimited field states.
    std::string_view bytes{}; ///< As much of a delimited field as is there.
};

/// Takes the first field off `data`. Gives nothing, and takes nothing, at the end or where no field starts.
std::optional<Field> takeField(std::string_view& data);
/// The first field of that number.
std::optional<Field> findField(std::string_view data, std::uint32_t number);

bool hasAtMostFields(std::string_view data, std::size_t most);

enum class UnknownFields : std::uint8_t { Drop, Keep };

/// Fills `message`, but leaves out strings and lists of more than 64 KiB: those are weights, which nothing needs.
/// Throws Error: Malformed with the byte at which `data` breaks, or TooLarge if it holds so many
/// values that parsing would take too much memory.
void parse(std::string_view data, google::protobuf::Message& message, std::string_view formatName,
           UnknownFields unknown = UnknownFields::Drop);

} // namespace pga::wire
