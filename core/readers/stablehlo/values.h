#pragma once

#include "core/readers/stablehlo/scanner.h"
#include "core/readers/stablehlo/syntax.h"

/// The parts of MLIR text that hold no operations: types, attributes and locations.
namespace pga::stablehlo {

ValueType parseValueType(Scanner& scanner);
/// One type, or several in parentheses. A function's may each have attributes, which are passed over.
std::vector<ValueType> parseValueTypes(Scanner& scanner);

/// Reads a value of any form, and adds it and its members.
void parseAttribute(Scanner& scanner, std::string_view name, Attributes& attributes);
/// `{a = 1 : i64, b}`
void parseDictionary(Scanner& scanner, Attributes& attributes);

/// Passes over what an alias stands for, a type or an attribute, and gives its text. That is never the name of
/// another alias.
std::string_view skipDefinition(Scanner& scanner);

/// `loc(...)`, if that comes next.
Location parseLocation(Scanner& scanner);

} // namespace pga::stablehlo
