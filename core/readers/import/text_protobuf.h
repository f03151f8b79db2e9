#pragma once

#include <string_view>

namespace google::protobuf {
class Message;
} // namespace google::protobuf

/// Protobuf's text form.
namespace pga::textproto {

/// The name of the field with which `start` opens, after any comments. Empty if it opens with none.
std::string_view firstFieldIn(std::string_view start);

/// Fills `message`, and passes over the fields that it does not know. Throws Error, with a line and column.
void parse(std::string_view text, google::protobuf::Message& message, std::string_view formatName);

} // namespace pga::textproto
