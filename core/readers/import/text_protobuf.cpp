#include "core/readers/import/text_protobuf.h"

#include "core/base/support/error.h"

#include <fmt/format.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/text_format.h>

#include <algorithm>

namespace pga::textproto {
namespace {

constexpr int deepestNesting = 90;
// These bound the memory that parsing takes, since libprotobuf cannot leave out the weights in a text.
constexpr std::size_t mostTextBytes = std::size_t{256} << 20;
constexpr std::ptrdiff_t mostMessages = 2'000'000;

struct FirstError : google::protobuf::io::ErrorCollector {
    void AddError(int line, int column, const std::string& message) override
    {
        if (!cause.empty())
            return;
        place = fmt::format("line {}, column {}", line + 1, column + 1);
        cause = message;
    }

    std::string place;
    std::string cause;
};

} // namespace

std::string_view firstFieldIn(std::string_view start)
{
    constexpr std::string_view blanks = " \t\r\n";
    const auto skipTo = [&](std::size_t position) { start.remove_prefix(std::min(position, start.size())); };
    for (skipTo(start.find_first_not_of(blanks)); start.starts_with('#'); skipTo(start.find_first_not_of(blanks)))
        skipTo(start.find('\n'));
    const std::string_view name = start.substr(0, start.find_first_not_of("abcdefghijklmnopqrstuvwxyz_"));
    skipTo(start.find_first_not_of(blanks, name.size()));
    return start.find_first_of(":{<") == 0 ? name : std::string_view();
}

void parse(std::string_view text, google::protobuf::Message& message, std::string_view formatName)
{
    if (text.size() > mostTextBytes
        || std::ranges::count_if(text, [](char c) { return c == '{' || c == '<'; }) > mostMessages)
        throw Error(ErrorKind::TooLarge, {},
                    fmt::format("the {} is too large for the text form; give the binary file", formatName));
    FirstError first;
    google::protobuf::TextFormat::Parser parser;
    parser.RecordErrorsTo(&first);
    parser.AllowUnknownField(true);
    parser.SetRecursionLimit(deepestNesting);
    google::protobuf::io::ArrayInputStream stream(text.data(), static_cast<int>(text.size()));
    if (!parser.Parse(&stream, &message))
        throw Error(ErrorKind::Malformed, first.place,
                    fmt::format("the {} cannot be read: {}", formatName, first.cause));
}

} // namespace pga::textproto
