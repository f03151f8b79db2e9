#pragma once

#include "core/base/support/units.h"

#include <string>

/// The one format of each kind of number that people read, in the terminal, the window and pages alike.
namespace pga::figure {

/// With three significant digits, or all those before the point: "0.812", "0.000431", "12,345".
std::string plain(double number);
/// "1,234,567"
std::string exact(std::int64_t number);
/// "465 M", "1.20 G"
std::string count(double number);
/// "512 B", "1.50 MiB"
std::string size(Bytes bytes);
/// "812 µs", "4.21 ms" or "1.50 s".
std::string duration(Cycles time);
/// "+812 µs" or "-4.21 ms".
std::string durationChange(Cycles change);
/// "12.5%" for 0.125. A share that would round to nothing is "<0.1%".
std::string percent(double share);
/// "1.25 times", "2.2 times" or "12 times".
std::string times(double factor);

} // namespace pga::figure
