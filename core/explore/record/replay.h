#pragma once

#include "core/explore/record/record.h"

namespace pga {

enum class Agreement : std::uint8_t { Agrees, InputDiffers, TargetDiffers, EngineChanged, NotReproducible };
constexpr auto agreementNames =
    enumNames<Agreement>("agrees", "input differs", "target differs", "engine changed", "not reproducible");

struct Check {
    Agreement agreement = Agreement::Agrees;
    std::string headline{};
    std::vector<std::string> warnings{}; ///< From opening the input and the target.
    std::vector<std::string> differences{}; ///< Each names a cell, a tensor or another part of the record.
};

// `targets` are names or files, as for settingsToReopen.

/// Sweeps again with the record's settings, unless the input or the target is already not the recorded one.
/// Throws Error if either does not open.
Check checkRecord(const Record& record, Input input, const std::vector<std::string>& targets, Executor& executor);

struct AppliedRecord {
    Subject subject;
    std::shared_ptr<const Module> module;
    Splitting splitting;
    Score score;
};

/// Applies what the record, which must have a winner, advises, without a sweep. Throws Error (Invalid), saying which,
/// if the input, the target or the resulting module is not the recorded one. A record by parts gives the module of one
/// `part`, and for any other that is empty.
AppliedRecord applyRecord(const Record& record, Input input, const std::vector<std::string>& targets,
                          const std::string& part = {});

} // namespace pga
