#pragma once

#include "core/base/support/error.h"
#include "core/base/support/json_reader.h"
#include "core/machine/target/constants.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace pga {

/// Two such numbers can be added.
constexpr std::int64_t largestFigure = (std::int64_t{1} << 62) - 1;
/// A value that a record must have, with the path to name if it is wrong.
class Field {
public:
    Field(JsonValue value, std::string path)
        : m_value(value)
        , m_path(std::move(path))
    {
    }

    void require(bool holds, std::string_view wanted) const
    {
        if (!holds)
            throw Error(ErrorKind::Malformed, m_path,
                        m_value.exists() ? fmt::format("the record is damaged: this should be {}", wanted)
                                         : "the record is damaged: this is missing");
    }

    bool exists() const { return m_value.exists(); }
    bool isNull() const { return m_value.isNull(); }
    bool isGiven() const { return exists() && !isNull(); }

    Field operator[](std::string_view key) const
    {
        require(m_value.isObject(), "an object");
        return {m_value[key], fmt::format("{}{}{}", m_path, m_path.empty() ? "" : ".", key)};
    }

    std::vector<std::string_view> keys() const
    {
        require(m_value.isObject(), "an object");
        std::vector<std::string_view> keys;
        for (const JsonValue::Member member : m_value.members())
            keys.push_back(member.key);
        return keys;
    }

    std::vector<Field> list(std::optional<std::size_t> size = {}) const
    {
        require(m_value.isArray(), "a list");
        std::vector<Field> fields;
        for (const JsonValue element : m_value.elements())
            fields.emplace_back(element, fmt::format("{}[{}]", m_path, fields.size()));
        if (size && fields.size() != size)
            require(false, fmt::format("a list of {} entries, not {}", *size, fields.size()));
        return fields;
    }

    std::int64_t integer(std::int64_t least = 0, std::int64_t most = largestFigure) const
    {
        const std::optional<std::int64_t> value = m_value.integer();
        if (!value || value < least || value > most)
            require(false,
                    most == largestFigure ? fmt::format("a whole number, at least {}", least)
                                          : fmt::format("a whole number from {} to {}", least, most));
        return *value;
    }

    std::size_t count(std::size_t most = largestFigure) const
    {
        return static_cast<std::size_t>(integer(0, static_cast<std::int64_t>(most)));
    }

    /// A place in a list of `size` entries.
    std::size_t index(std::size_t size) const
    {
        return static_cast<std::size_t>(integer(0, static_cast<std::int64_t>(size) - 1));
    }

    double number() const
    {
        require(m_value.number().has_value(), "a number");
        return *m_value.number();
    }

    bool flag() const
    {
        require(m_value.flag().has_value(), "true or false");
        return *m_value.flag();
    }

    std::string text() const
    {
        require(m_value.string().has_value(), "a string");
        return std::string(*m_value.string());
    }

    std::vector<std::string> texts() const
    {
        std::vector<std::string> texts;
        for (const Field& field : list())
            texts.push_back(field.text());
        return texts;
    }

    /// A setting's value, be it a number or a string.
    std::string spelling() const
    {
        require(m_value.number() || m_value.string(), "a number or a string");
        if (m_value.integer())
            return std::to_string(*m_value.integer());
        return m_value.number() ? Amount{std::llround(std::clamp(*m_value.number(), 0.0, 9e12) * Amount::one)}.text()
                                : text();
    }

private:
    JsonValue m_value;
    std::string m_path;
};

} // namespace pga
