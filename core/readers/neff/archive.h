#pragma once

#include <istream>
#include <map>
#include <stop_token>
#include <string>

/// A NEFF is what the Neuron compiler writes: a header, and then a tar that is usually gzipped. Nobody documents it.
/// docs/compiled.md says what is known of it, and from where.
namespace pga::neff {

constexpr std::size_t headerBytes = 1024;

bool looksLikeNeff(std::string_view start);

/// The members that describe the program. Weights and tables stream past, and are never kept.
struct Archive {
    std::string header;
    std::map<std::string, std::string, std::less<>> members;

    /// It ties a trace to its NEFF.
    std::string_view uuid() const { return std::string_view(header).substr(0xCC, 16); }
    /// Empty if there is no such member.
    std::string_view find(std::string_view name) const;
    /// Throws Error (Malformed) if there is none.
    const std::string& require(std::string_view name) const;
};

/// `fileBytes` bounds how much may be unpacked. Throws Error or Stopped.
Archive unpack(std::istream& file, std::size_t fileBytes, const std::stop_token& stop = {});
Archive unpack(std::string_view bytes, const std::stop_token& stop = {});

/// A NEFF again, with only those members, and not compressed.
std::string bytesOf(const Archive& source);

} // namespace pga::neff
