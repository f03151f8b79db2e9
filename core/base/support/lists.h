#pragma once

#include "core/base/support/ids.h"

#include <numeric>
#include <span>

namespace pga {

/// A list of values for each key, all in one block of memory.
template <typename Key, typename Value>
class Lists {
public:
    Lists() = default;

    /// `produce(add)` calls add(key, value) for every entry. It runs twice, first to count, and must give the same
    /// entries both times. Each list keeps their order.
    template <typename Produce>
    Lists(std::size_t keyCount, const Produce& produce)
        : m_starts(keyCount + 2)
    {
        produce([this](Key key, const Value&) { ++m_starts[std::size_t{key.value} + 2]; });
        std::partial_sum(m_starts.begin(), m_starts.end(), m_starts.begin());
        m_values.resize(m_starts.back());
        produce([this](Key key, const Value& value) { m_values[m_starts[std::size_t{key.value} + 1]++] = value; });
        m_starts.pop_back();
    }

    static Lists fromPairs(std::size_t keyCount, const std::vector<std::pair<Key, Value>>& pairs)
    {
        return Lists(keyCount, [&](const auto& add) {
            for (const auto& [key, value] : pairs)
                add(key, value);
        });
    }

    // To build the lists in order of key instead: append the values of one, close it, and go on to the next.
    void append(const Value& value) { m_values.push_back(value); }
    void closeList() { m_starts.push_back(static_cast<std::uint32_t>(m_values.size())); }
    void reserve(std::size_t keys, std::size_t values)
    {
        m_starts.reserve(keys + 1);
        m_values.reserve(values);
    }

    std::span<const Value> operator[](Key key) const
    {
        return {m_values.data() + m_starts[key.value], m_values.data() + m_starts[std::size_t{key.value} + 1]};
    }

    std::size_t keyCount() const { return m_starts.size() - 1; }
    std::size_t valueCount() const { return m_values.size(); }
    auto keys() const { return idRange<Key>(0, keyCount()); }

private:
    std::vector<std::uint32_t> m_starts{0};
    std::vector<Value> m_values;
};

} // namespace pga
