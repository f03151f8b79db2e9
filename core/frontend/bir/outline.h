#pragma once

#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace pga::bir {

/// A BIR file with its instructions set aside. Parsed JSON takes four times its text, so these are parsed a batch at a
/// time.
struct Outline {
    /// The file, but each block's list of instructions holds the numbers of its batches.
    std::string text;
    /// Parts of the file: whole instructions, with commas between them.
    std::vector<std::string_view> batches;
};

/// Only matches brackets and quotes; the parser finds any other fault. A file with several functions, of which the
/// others are kept as text, gives no batches and no text.
Outline outlineOf(std::string_view file, const std::stop_token& stop);

} // namespace pga::bir
