#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

namespace pga {

/// An index into one kind of table. The default value refers to nothing.
template <typename Tag>
struct Id {
    static constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

    std::uint32_t value = none;

    constexpr Id() = default;
    constexpr explicit Id(std::size_t index)
        : value(static_cast<std::uint32_t>(index))
    {
    }

    constexpr bool valid() const { return value != none; }
    constexpr auto operator<=>(const Id&) const = default;
};

/// The ids from `first` up to, but without, `last`.
template <typename IdType>
constexpr auto idRange(std::size_t first, std::size_t last)
{
    struct Range {
        struct Iterator {
            std::size_t index;
            constexpr IdType operator*() const { return IdType(index); }
            constexpr void operator++() { ++index; }
            constexpr bool operator==(const Iterator&) const = default;
        };
        Iterator from;
        Iterator to;
        constexpr Iterator begin() const { return from; }
        constexpr Iterator end() const { return to; }
    };
    return Range{{first}, {last}};
}

/// A vector that only its own kind of id can index.
template <typename IdType, typename Value>
class IdVector {
public:
    IdVector() = default;
    explicit IdVector(std::size_t size, const Value& value = {})
        : m_values(size, value)
    {
    }

    decltype(auto) operator[](IdType id) { return m_values[id.value]; }
    decltype(auto) operator[](IdType id) const { return m_values[id.value]; }

    IdType add(Value value)
    {
        m_values.push_back(std::move(value));
        return IdType(m_values.size() - 1);
    }

    void reserve(std::size_t size) { m_values.reserve(size); }
    void resize(std::size_t size, const Value& value = {}) { m_values.resize(size, value); }
    std::size_t size() const { return m_values.size(); }
    bool empty() const { return m_values.empty(); }
    IdType nextId() const { return IdType(size()); }
    auto ids() const { return idRange<IdType>(0, size()); }

    const Value* data() const { return m_values.data(); }
    auto begin() { return m_values.begin(); }
    auto end() { return m_values.end(); }
    auto begin() const { return m_values.begin(); }
    auto end() const { return m_values.end(); }

    bool operator==(const IdVector&) const = default;

private:
    std::vector<Value> m_values;
};

} // namespace pga
