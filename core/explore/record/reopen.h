#pragma once

#include "core/explore/record/record.h"

namespace pga {

bool isInputOf(const Record& record, const InputIdentity& input);

/// A file in `folder` that the record was made from. Only so much is read as takes a moment. Throws Stopped.
std::optional<std::filesystem::path> findInputOf(const Record& record, const std::filesystem::path& folder,
                                                 const std::stop_token& stop = {});

/// Those under which the input is opened again. `targets` are names or files. Each stands for the value on an axis of
/// targets that it matches, or else for the record's own target. Without one, the record's names stand.
/// Throws Error if one cannot be loaded.
SweepSettings settingsToReopen(const Record& record, const std::vector<std::string>& targets);

/// The input or the target is not the recorded one.
class RecordMismatch : public Error {
public:
    enum class Of : std::uint8_t { Input, Target };

    RecordMismatch(Of what, const std::string& cause)
        : Error(ErrorKind::Invalid, {}, cause)
        , of(what)
    {
    }

    Of of;
};

RecordMismatch targetMismatchOf(const Record& record, const Target& target);

struct Reopened {
    Subject subject;
    TargetMatch match; ///< Never Different.
};

/// The one way from a record back to its subject, for `check`, `apply` and the window. `targets` are as above.
/// Throws RecordMismatch, another Error if the input or the target does not open, or Stopped.
Reopened reopen(const Record& record, Input input, const std::vector<std::string>& targets,
                const std::stop_token& stop = {});

} // namespace pga
