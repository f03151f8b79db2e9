#include "core/explore/inspect/search_words.h"

#include <algorithm>

namespace pga {
namespace {

bool isDigit(char c)
{
    return c >= '0' && c <= '9';
}

char lowerCase(char c)
{
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

} // namespace

SearchWords::SearchWords(std::string_view typed)
    : m_words(1)
{
    for (const char c : typed) {
        if (c == ' ')
            m_words.emplace_back();
        else
            m_words.back() += lowerCase(c);
    }
    std::erase(m_words, std::string());
}

bool SearchWords::occurIn(std::initializer_list<std::string_view> texts) const
{
    return std::ranges::all_of(m_words, [&](const std::string& word) {
        return std::ranges::any_of(texts, [&](std::string_view text) {
            return !std::ranges::search(text, word, {}, [](char c) { return lowerCase(c); }).empty();
        });
    });
}

std::string naturalKey(std::string_view name)
{
    std::string key;
    for (std::size_t index = 0; index < name.size(); ++index) {
        // Each run of digits follows its length.
        if (isDigit(name[index]) && (index == 0 || !isDigit(name[index - 1]))) {
            const std::string_view rest = name.substr(index);
            const auto digits = std::ranges::find_if_not(rest, isDigit) - rest.begin();
            key += {'0', static_cast<char>(std::min<std::ptrdiff_t>(digits, 63))};
        }
        key += lowerCase(name[index]);
    }
    return key;
}

} // namespace pga
