#pragma once

#include "core/output/record/record.h"

namespace pga {

enum class Agreement : std::uint8_t { Agrees, InputDiffers, TargetDiffers, EngineChanged, NotReproducible };
constexpr auto agreementNames =
    enumNames<Agreement>("agrees", "input differs", "target differs", "engine changed", "not reproducible");

struct Check {
    Agreement agreement = Agreement::Agrees;
    std::string headline{};
    std::vector<std::string> differences{}; ///< Each names a cell, a tensor or another part of the record.
};

/// The target to replay a record on: `chosen`, a name or a file, or if that is empty the built-in one that the record
/// names. It has the record's schedule. Throws Error.
Target replayTarget(const Record& record, const std::string& chosen = {});

/// Sweeps again with the record's settings, unless the input or the target is already not the recorded one.
/// Throws Error if the input does not load.
Check checkRecord(const Record& record, HashedInput input, const Target& target, Executor& executor);

struct AppliedRecord {
    Study study;
    Module module;
};

/// Applies the recorded winner, which must exist, without a sweep. Throws Error (Invalid), saying which, if the input,
/// the target or the resulting module is not the recorded one.
AppliedRecord applyRecord(const Record& record, HashedInput input, const Target& target);

} // namespace pga
