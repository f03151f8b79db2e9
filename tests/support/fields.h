#pragma once

#include <sstream>
#include <string>
#include <vector>

namespace pga::test {

/// For tables in which no field holds its separator, so that none is quoted.
inline std::vector<std::string> fieldsOf(const std::string& text, char separator)
{
    std::vector<std::string> fields;
    std::istringstream stream(text);
    for (std::string field; std::getline(stream, field, separator);)
        fields.push_back(field);
    return fields;
}

} // namespace pga::test
