#pragma once

#include "core/base/support/error.h"

#include <QTest>

#include <optional>

namespace pga::test {

/// The Error that `action` throws, if it throws one.
template <typename Action>
std::optional<Error> errorOf(const Action& action)
{
    try {
        action();
    } catch (const Error& error) {
        return error;
    }
    return std::nullopt;
}

inline std::string joinedLines(const std::vector<std::string>& lines)
{
    std::string text;
    for (const std::string& line : lines)
        text += line + "\n";
    return text;
}

/// The message of the Error that `action` throws, or "no error".
template <typename Action>
std::string messageOf(const Action& action)
{
    const std::optional<Error> error = errorOf(action);
    return error ? error->what() : "no error";
}

} // namespace pga::test

/// Checks that one std::string holds another, and shows the first if not.
#define VERIFY_CONTAINS(text, part)                                                                                    \
    do {                                                                                                               \
        const std::string& wholeText = (text);                                                                         \
        QVERIFY2(wholeText.find(part) != std::string::npos, wholeText.c_str());                                        \
    } while (false)
