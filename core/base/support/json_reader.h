#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace pga {

/// A view of one value in a JsonDocument, which must outlive it. Asking for the wrong type gives nothing.
/// This is the one door to simdjson, whose header is too heavy to include anywhere else.
class JsonValue {
public:
    /// simdjson's references are two words, and can be copied as such.
    using Handle = std::array<std::uintptr_t, 2>;

    struct Member;

    template <typename Item>
    struct Range {
        struct Iterator {
            Handle position{};
            Item operator*() const;
            void operator++();
            bool operator==(const Iterator& other) const { return position[1] == other.position[1]; }
        };
        Iterator first{};
        Iterator last{};

        Iterator begin() const { return first; }
        Iterator end() const { return last; }
        bool empty() const { return first == last; }
    };

    /// An absent value, which has no type.
    JsonValue() = default;
    explicit JsonValue(Handle handle)
        : m_handle(handle)
    {
    }

    bool exists() const { return m_handle[0] != 0; }
    bool isNull() const;
    bool isObject() const;
    bool isArray() const;
    std::optional<std::string_view> string() const;
    /// Also for a number such as 4.0.
    std::optional<std::int64_t> integer() const;
    std::optional<double> number() const;
    std::optional<bool> flag() const;

    JsonValue operator[](std::string_view key) const;
    Range<JsonValue> elements() const;
    Range<Member> members() const;

    /// As compact JSON.
    void appendTo(std::string& json) const;
    std::string text() const;

private:
    Handle m_handle{};
};

struct JsonValue::Member {
    std::string_view key;
    JsonValue value;

    /// Adds "key":value to a list of members, after a comma if need be.
    void appendTo(std::string& members) const;
};

template <>
JsonValue JsonValue::Range<JsonValue>::Iterator::operator*() const;
template <>
void JsonValue::Range<JsonValue>::Iterator::operator++();
template <>
JsonValue::Member JsonValue::Range<JsonValue::Member>::Iterator::operator*() const;
template <>
void JsonValue::Range<JsonValue::Member>::Iterator::operator++();

/// Parsed JSON. It also takes a byte-order mark, and the NaN and Infinity that Python writes.
class JsonDocument {
public:
    /// Throws Error (Malformed) with the line and column.
    explicit JsonDocument(std::string text);
    ~JsonDocument();

    JsonValue root() const;

private:
    struct Parsed;
    std::unique_ptr<Parsed> m_parsed;
};

} // namespace pga
