#pragma once

#include "core/machine/program/program.h"

#include <stop_token>

namespace pga::neff {

/// The real compiler's output: the instructions of one core, and the program that runs them.
struct Compiled {
    Module module;
    Program program;
    std::vector<std::string> warnings{};
};

/// Of several cores it takes the one with most work. Throws Error, which names the member, or Stopped.
Compiled read(std::string_view bytes, std::size_t maxInstructions = maxModuleInstructions,
              const std::stop_token& stop = {});

} // namespace pga::neff
