#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pga {

/// What a user typed into a search box. ASCII case is ignored.
class SearchWords {
public:
    explicit SearchWords(std::string_view typed);

    bool empty() const { return m_words.empty(); }
    /// Whether every word occurs in one of the texts.
    bool occurIn(std::initializer_list<std::string_view> texts) const;

private:
    std::vector<std::string> m_words;
};

/// Sorts "t2" before "t10", and ignores ASCII case.
std::string naturalKey(std::string_view name);

} // namespace pga
