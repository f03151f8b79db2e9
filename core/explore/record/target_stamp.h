#pragma once

#include "core/machine/target/target.h"

namespace pga {

/// What a record keeps of its target, beside the name.
struct TargetStamp {
    std::string sha256{}; ///< Of Target::identity.
    /// A built-in target is part of the engine: when its values change, it is the engine that has changed.
    bool isBuiltin = false;
    /// In record format 1 the hash is of Target::description, so it changes with a comment too.
    bool coversProse = false;
};

TargetStamp stampOf(const Target& target);

/// From the hash in a record of format 1.
TargetStamp stampOfFormat1(std::string sha256);

enum class TargetMatch : std::uint8_t {
    Same,
    Different,
    Unknown, ///< The file has changed, but perhaps only in its prose.
};

/// For a target that has the recorded name.
TargetMatch matchOf(const TargetStamp& recorded, const Target& target);

} // namespace pga
