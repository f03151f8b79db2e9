#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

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

/// The one exception that `core` throws for bad input. what() reads "file: place: cause", and has each
/// detail on a line below.
class Error : public std::runtime_error {
public:
    /// `place` is "line 3, column 7", "instruction I-5" or the like, and may be empty.
    Error(ErrorKind kind, const std::string& place, const std::string& cause, const std::string& file = {},
          std::vector<std::string> details = {});

    ErrorKind kind() const { return m_kind; }
    const std::string& file() const { return m_file; }
    const std::string& place() const { return m_place; }
    const std::string& cause() const { return m_cause; }
    /// The first line of what(), and then the others. A name in one may itself hold a line break.
    std::vector<std::string> lines() const;

    /// Readers see only text. Whoever opened the file adds its name.
    Error inFile(const std::string& name) const { return {m_kind, m_place, m_cause, name, m_details}; }

private:
    ErrorKind m_kind;
    std::string m_file;
    std::string m_place;
    std::string m_cause;
    std::vector<std::string> m_details;
};

/// What to tell the user of any failure. One that is neither the input's fault nor the system's is owned up to.
std::vector<std::string> linesOf(const std::exception& failure);
/// The same, with line breaks between them.
std::string textOf(const std::exception& failure);

/// "line 3, column 7" for a byte offset into `text`.
std::string placeInText(std::string_view text, std::size_t offset);

} // namespace pga
