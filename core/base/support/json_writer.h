#pragma once

#include "core/base/support/units.h"

#include <concepts>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace pga {

/// `text` as a JSON string, with its quotes. Bytes that are not UTF-8 become U+FFFD.
std::string jsonString(std::string_view text);
void appendJsonString(std::string& out, std::string_view text);

/// Builds JSON text that does not depend on the locale. It places the commas; the caller balances the brackets.
class JsonWriter {
public:
    /// The members of containers up to `brokenDepth` deep get a line each; deeper ones stay on their line.
    explicit JsonWriter(int brokenDepth = 0)
        : m_brokenDepth(brokenDepth)
    {
    }

    JsonWriter& beginObject() { return open('{'); }
    JsonWriter& endObject() { return close('}'); }
    JsonWriter& beginArray() { return open('['); }
    JsonWriter& endArray() { return close(']'); }
    JsonWriter& key(std::string_view name);

    /// Text that is already JSON: one value, or members inside an object. Empty text adds nothing.
    JsonWriter& raw(std::string_view json);
    JsonWriter& null() { return raw("null"); }
    JsonWriter& value(std::string_view text);
    JsonWriter& value(const char* text) { return value(std::string_view(text)); }
    JsonWriter& value(bool flag) { return raw(flag ? "true" : "false"); }
    /// The shortest digits that read back as the same number; null if it is not finite.
    JsonWriter& value(double number);

    template <std::integral Integer>
    JsonWriter& value(Integer number)
    {
        return integer(static_cast<std::int64_t>(number));
    }

    template <typename Tag>
    JsonWriter& value(Quantity<Tag> quantity)
    {
        return integer(quantity.value);
    }

    template <typename Value>
    JsonWriter& value(const std::optional<Value>& maybe)
    {
        return maybe ? value(*maybe) : null();
    }

    template <typename... Values>
    JsonWriter& value(const std::variant<Values...>& either)
    {
        return std::visit([this](const auto& held) -> JsonWriter& { return value(held); }, either);
    }

    template <typename Value>
    JsonWriter& value(const std::vector<Value>& list)
    {
        beginArray();
        for (const Value& item : list)
            value(item);
        return endArray();
    }

    template <typename Name, typename Value>
    JsonWriter& value(const std::map<Name, Value>& members)
    {
        beginObject();
        for (const auto& [name, content] : members)
            member(name, content);
        return endObject();
    }

    template <typename Value>
    JsonWriter& member(std::string_view name, const Value& content)
    {
        return key(name).value(content);
    }

    std::size_t size() const { return m_text.size(); }
    /// Hands over the text so far. Writing can go on afterwards.
    std::string take();

private:
    JsonWriter& open(char bracket);
    JsonWriter& close(char bracket);
    JsonWriter& integer(std::int64_t number);
    void separate();
    void breakLine();

    std::string m_text;
    int m_brokenDepth;
    int m_depth = 0;
    bool m_containerIsEmpty = true;
    bool m_afterKey = false;
};

} // namespace pga
