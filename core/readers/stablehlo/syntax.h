#pragma once

#include "core/readers/hlo/syntax.h"

#include <unordered_map>

/// An MLIR module as its text states it, whether in the pretty or the generic form. The views point into that text.
namespace pga::stablehlo {

using hlo::Numbers;
using hlo::Type;

/// An attribute's value is kept as text, and is read only if it is asked for: most say nothing about the work done, and
/// a constant may be megabytes long.
struct Attribute {
    std::string_view name; ///< Empty for what the pretty form gives by position.
    std::string_view text{};
    std::int64_t count = 0; ///< How many elements its type states, since `dense<0>` stands for all of them.
};

/// The members of structured attributes, such as a gather's dimension numbers, stand beside the others.
struct Attributes {
    std::vector<Attribute> list{};

    /// The first that has one of the `names`; null if none has.
    const Attribute* find(std::initializer_list<std::string_view> names) const;
    /// Without any quotes or @. Empty if absent.
    std::string_view word(std::initializer_list<std::string_view> names) const;
};

/// The whole numbers in a list of any depth. True and false are 1 and 0.
Numbers numbersOf(const Attribute& attribute);

/// The first name and the first line that a location states. `alias` may tell what it leaves out.
struct Location {
    std::string name{};
    hlo::SourceLine source{};
    std::string_view alias{};
    bool aliasIsFrame = false; ///< Then its names are those of Python functions, and not the operator's.
};

/// How a tensor's integers stand for real numbers. Of values for each channel, the first stands for all.
struct Quantization {
    double scale = 1;
    double zeroPoint = 0;
};

struct ValueType {
    Type type{};
    std::optional<Quantization> quantization{};
};

/// "%x", "%x#1" as it is used, or "%x:3" as it is defined.
struct ValueName {
    std::string_view name;
    std::size_t number = 0;
};

struct Argument {
    std::string_view name;
    ValueType type{};
    Attributes attributes{};
    Location location{};
};

struct Operation;

struct Region {
    std::vector<Argument> arguments;
    std::vector<Operation> operations;
};

struct Operation {
    std::string_view dialect;
    std::string_view name;
    std::vector<ValueName> results{};
    std::vector<ValueName> operands{};
    Attributes attributes{};
    std::vector<Region> regions{};
    std::vector<ValueType> resultTypes{};
    Location location{};
    std::size_t line = 0;

    /// "line 7, stablehlo.add"
    std::string place() const;
};

struct Module {
    std::string_view name{};
    std::vector<Operation>
        functions{}; ///< A function has its name in `sym_name`, and a region unless it is only declared.
    std::unordered_map<std::string_view, Location> aliases{};
    bool hasShardings = false; ///< As in hlo::Program.

    /// With what its aliases add.
    Location resolved(Location location) const;
};

} // namespace pga::stablehlo
