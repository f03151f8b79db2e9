#include "core/base/support/json_reader.h"

#include "core/base/support/error.h"
#include "core/base/support/json_syntax.h"
#include "core/base/support/json_writer.h"

#include <simdjson.h>

#include <bit>
#include <charconv>
#include <cmath>

namespace pga {
namespace {

namespace dom = simdjson::dom;
using Handle = JsonValue::Handle;

dom::element elementAt(const Handle& handle)
{
    return std::bit_cast<dom::element>(handle);
}

template <typename Wanted>
std::optional<Wanted> as(const Handle& handle)
{
    Wanted value{};
    if (handle[0] == 0 || elementAt(handle).get(value) != simdjson::SUCCESS)
        return std::nullopt;
    return value;
}

template <typename Container, typename Item>
JsonValue::Range<Item> rangeOf(const Handle& handle)
{
    const std::optional<Container> container = as<Container>(handle);
    if (!container)
        return {};
    return {{std::bit_cast<Handle>(container->begin())}, {std::bit_cast<Handle>(container->end())}};
}

template <typename Container>
void advance(Handle& position)
{
    auto iterator = std::bit_cast<typename Container::iterator>(position);
    position = std::bit_cast<Handle>(++iterator);
}

template <typename Number>
void appendNumber(std::string& json, Number number)
{
    std::array<char, 32> digits{};
    const std::string_view text(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
    json += text;
    if (std::is_floating_point_v<Number> && text.find_first_of(".e") == std::string_view::npos)
        json += ".0";
}

} // namespace

template <>
JsonValue JsonValue::Range<JsonValue>::Iterator::operator*() const
{
    return JsonValue(position);
}

template <>
void JsonValue::Range<JsonValue>::Iterator::operator++()
{
    advance<dom::array>(position);
}

template <>
JsonValue::Member JsonValue::Range<JsonValue::Member>::Iterator::operator*() const
{
    const auto iterator = std::bit_cast<dom::object::iterator>(position);
    return {iterator.key(), JsonValue(std::bit_cast<Handle>(iterator.value()))};
}

template <>
void JsonValue::Range<JsonValue::Member>::Iterator::operator++()
{
    advance<dom::object>(position);
}

bool JsonValue::isNull() const
{
    return exists() && elementAt(m_handle).is_null();
}

bool JsonValue::isObject() const
{
    return exists() && elementAt(m_handle).is_object();
}

bool JsonValue::isArray() const
{
    return exists() && elementAt(m_handle).is_array();
}

std::optional<std::string_view> JsonValue::string() const
{
    return as<std::string_view>(m_handle);
}

std::optional<std::int64_t> JsonValue::integer() const
{
    if (const std::optional<std::int64_t> exact = as<std::int64_t>(m_handle))
        return exact;
    const std::optional<double> real = number();
    if (real && std::abs(*real) < 0x1p53 && std::trunc(*real) == *real)
        return static_cast<std::int64_t>(*real);
    return std::nullopt;
}

std::optional<double> JsonValue::number() const
{
    return as<double>(m_handle);
}

std::optional<bool> JsonValue::flag() const
{
    return as<bool>(m_handle);
}

JsonValue JsonValue::operator[](std::string_view key) const
{
    for (const Member member : members()) {
        if (member.key == key)
            return member.value;
    }
    return {};
}

JsonValue::Range<JsonValue> JsonValue::elements() const
{
    return rangeOf<dom::array, JsonValue>(m_handle);
}

JsonValue::Range<JsonValue::Member> JsonValue::members() const
{
    return rangeOf<dom::object, Member>(m_handle);
}

void JsonValue::appendTo(std::string& json) const
{
    switch (exists() ? elementAt(m_handle).type() : dom::element_type::NULL_VALUE) {
    case dom::element_type::ARRAY:
        json += '[';
        for (const JsonValue element : elements()) {
            if (json.back() != '[')
                json += ',';
            element.appendTo(json);
        }
        json += ']';
        break;
    case dom::element_type::OBJECT:
        json += '{';
        for (const Member member : members())
            member.appendTo(json);
        json += '}';
        break;
    case dom::element_type::STRING:
        if (const std::string_view content = *string(); const auto word = unquotedNonFinite(content))
            json += *word;
        else
            appendJsonString(json, content);
        break;
    case dom::element_type::INT64:
        appendNumber(json, *as<std::int64_t>(m_handle));
        break;
    case dom::element_type::UINT64:
        appendNumber(json, *as<std::uint64_t>(m_handle));
        break;
    case dom::element_type::DOUBLE:
        appendNumber(json, *number());
        break;
    case dom::element_type::BOOL:
        json += *flag() ? "true" : "false";
        break;
    case dom::element_type::NULL_VALUE:
        json += "null";
        break;
    }
}

std::string JsonValue::text() const
{
    std::string json;
    appendTo(json);
    return json;
}

void JsonValue::Member::appendTo(std::string& members) const
{
    if (!members.empty() && members.back() != '{')
        members += ',';
    appendJsonString(members, key);
    members += ':';
    value.appendTo(members);
}

struct JsonDocument::Parsed {
    dom::document document;
};

JsonDocument::JsonDocument(std::string text)
    : m_parsed(std::make_unique<Parsed>())
{
    if (text.starts_with("\xEF\xBB\xBF"))
        text.erase(0, 3);
    dom::parser parser;
    simdjson::error_code error = parser.parse_into_document(m_parsed->document, text).error();
    if (error == simdjson::MEMALLOC)
        throw std::bad_alloc();
    if (error != simdjson::SUCCESS) {
        // simdjson does not say where it failed.
        text = checkedJson(text);
        error = parser.parse_into_document(m_parsed->document, text).error();
    }
    if (error != simdjson::SUCCESS)
        throw Error(ErrorKind::Malformed, {}, std::string("not valid JSON: ") + simdjson::error_message(error));
}

JsonDocument::~JsonDocument() = default;

JsonValue JsonDocument::root() const
{
    return JsonValue(std::bit_cast<Handle>(m_parsed->document.root()));
}

} // namespace pga
