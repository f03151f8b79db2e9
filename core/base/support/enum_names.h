#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace pga {

/// The spellings of an enum whose enumerators count up from zero.
template <typename Enum, std::size_t Count>
struct EnumNames {
    std::array<std::string_view, Count> names;

    constexpr std::string_view operator[](Enum value) const { return names[static_cast<std::size_t>(value)]; }

    constexpr std::optional<Enum> find(std::string_view name) const
    {
        for (std::size_t index = 0; index < Count; ++index) {
            if (names[index] == name)
                return static_cast<Enum>(index);
        }
        return std::nullopt;
    }
};

template <typename Enum, typename... Names>
constexpr EnumNames<Enum, sizeof...(Names)> enumNames(Names... names)
{
    return {{names...}};
}

} // namespace pga
