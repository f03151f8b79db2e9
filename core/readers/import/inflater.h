#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>

namespace pga {

bool isGzip(std::string_view content);

/// Unpacks gzip a part at a time, so that neither side need be in memory whole.
class Inflater {
public:
    /// Gives the next part of the packed data, which must last until the next call. It is empty at the end.
    using Source = std::function<std::string_view()>;

    explicit Inflater(Source source);
    explicit Inflater(std::string_view packed);
    ~Inflater();

    /// The next part of the content, which may be empty; nothing at its end, or at a fault.
    std::optional<std::string_view> next();
    /// Throws Error (Malformed) unless the data has ended soundly. `offset` is where it began in its file.
    void throwIfFaulty(std::size_t offset = 0) const;

private:
    struct State;
    std::unique_ptr<State> m_state;
};

} // namespace pga
