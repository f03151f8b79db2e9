#pragma once

#include "core/readers/hlo/scanner.h"
#include "core/readers/hlo/syntax.h"

/// The parts of HLO text that need no names resolved.
namespace pga::hlo {

/// Where the two `letters` stand in a convolution's `labels`, then where 0, 1, 2... do.
Numbers positionsOfLabels(std::string_view labels, std::string_view letters);
/// True and false are 1 and 0.
std::optional<double> numberIn(std::string_view word);
/// For an attribute that is a list of whole numbers.
std::optional<Key> keyOfAttribute(std::string_view name);

/// Whether a shape comes next, and not a name.
bool atType(Scanner scanner);
Type parseType(Scanner& scanner);

/// Whether a sharding, as XLA prints it, splits an array over devices.
bool splitsOverDevices(std::string_view sharding);

/// The value that all elements of a literal share. `literal` is the text between the parentheses of `constant`.
std::optional<double> uniformValueOf(std::string_view literal);

/// Reads the value of attribute `name` into `instruction`, or passes over it if it says nothing about the work done.
void parseAttributeValue(Scanner& scanner, std::string_view name, Instruction& instruction);

/// Reads the tables of files, locations and stack frames, if any come next.
void parseSourceTables(Scanner& scanner, StackFrames& frames);

} // namespace pga::hlo
