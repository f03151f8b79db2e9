#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace pga {

enum class ErrorKind : std::uint8_t {
    Unreadable, ///< The file is missing, empty or not permitted.
    Unwritable,
    UnknownFormat,
    Malformed, ///< The syntax is broken, or a required part is absent.
    Invalid, ///< It parses but makes no sense: a dangling name, an access out of range.
    Unsupported, ///< It is legal, but cannot be modelled.
    TooLarge,
    UnboundDimension,
    BadSetting,
};

/// The one exception that `core` throws for bad input. what() reads "file: place: cause".
class Error : public std::runtime_error {
public:
    /// `place` is "line 3, column 7", "instruction I-5" or the like, and may be empty.
    Error(ErrorKind kind, const std::string& place, const std::string& cause, const std::string& file = {});

    ErrorKind kind() const { return m_kind; }
    const std::string& file() const { return m_file; }
    const std::string& place() const { return m_place; }
    const std::string& cause() const { return m_cause; }

    /// Readers see only text. Whoever opened the file adds its name.
    Error inFile(const std::string& name) const { return {m_kind, m_place, m_cause, name}; }

private:
    ErrorKind m_kind;
    std::string m_file;
    std::string m_place;
    std::string m_cause;
};

/// "line 3, column 7" for a byte offset into `text`.
std::string placeInText(std::string_view text, std::size_t offset);

} // namespace pga
