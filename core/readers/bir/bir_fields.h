#pragma once

#include "core/base/ir/dtype.h"
#include "core/base/support/error.h"
#include "core/base/support/json_reader.h"

namespace pga::bir {

// The parts of the reader throw errors without a place. Whoever knows the place adds it with `within`.

[[noreturn]] inline void failField(std::string_view key, JsonValue found, std::string_view wanted)
{
    const std::string name = "'" + std::string(key) + "'";
    throw Error(ErrorKind::Malformed, {},
                found.exists() ? name + " must be " + std::string(wanted) : name + " is missing");
}

inline std::string_view stringField(std::string_view key, JsonValue value)
{
    const std::optional<std::string_view> text = value.string();
    if (!text)
        failField(key, value, "a string");
    return *text;
}

inline std::int64_t integerField(std::string_view key, JsonValue value)
{
    const std::optional<std::int64_t> number = value.integer();
    if (!number)
        failField(key, value, "a whole number");
    return *number;
}

inline JsonValue::Range<JsonValue> listField(std::string_view key, JsonValue value)
{
    if (!value.isArray())
        failField(key, value, "a list");
    return value.elements();
}

/// The compiler's back end leaves empty lists out.
inline JsonValue::Range<JsonValue> optionalListField(std::string_view key, JsonValue value)
{
    return value.exists() && !value.isNull() ? listField(key, value) : value.elements();
}

inline DType dtypeField(JsonValue value)
{
    const std::string_view name = stringField("dtype", value);
    const std::optional<DType> dtype = dtypeNamed(name);
    if (!dtype)
        throw Error(ErrorKind::Unsupported, {}, "the size of dtype '" + std::string(name) + "' is not known");
    return *dtype;
}

/// Runs `read` on the `index`th `kind` of a list, and names that object in any error that has no place yet.
template <typename Read>
void within(std::string_view kind, JsonValue object, std::size_t index, const Read& read)
{
    try {
        if (!object.isObject())
            throw Error(ErrorKind::Malformed, {}, "it must be an object");
        read();
    } catch (const Error& error) {
        if (!error.place().empty())
            throw;
        const std::string number = "number " + std::to_string(index + 1);
        throw Error(error.kind(), std::string(kind) + " " + std::string(object["name"].string().value_or(number)),
                    error.cause());
    }
}

/// For what only a dump from another stage of the compiler can mend.
[[noreturn]] inline void failStage(const std::string& cause)
{
    throw Error(ErrorKind::Unsupported, {},
                cause
                    + "; for a dump taken just before vn_splitter, compile with --internal-print-after=error_injector "
                      "--internal-compiler-debug-mode=all");
}

} // namespace pga::bir
