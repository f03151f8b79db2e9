#pragma once

#include "core/base/ir/module.h"
#include "core/machine/target/target.h"

#include <filesystem>
#include <map>
#include <span>
#include <stop_token>

// An NKI kernel is Python, so reading it means running it. That is done in a child process, by `pga_tracer`.

namespace pga::nki {

/// The Python that runs a kernel.
struct Interpreter {
    std::string program = "/usr/bin/python3"; ///< Unless PGA_PYTHON names another.
    std::vector<std::string> importFolders{}; ///< Where it looks for the kernel's imports, beside its usual places.

    bool operator==(const Interpreter&) const = default;
};

/// A file's text, which nothing has run yet.
struct Script {
    std::string text;
    Interpreter interpreter{};
};

/// Whether it has a line that imports anything, as Python does. NKI itself may come through a helper.
bool looksLikeScript(std::string_view start);

struct SourceFile {
    std::filesystem::path path; ///< Absolute.
    std::string name; ///< "utils/tiles.py", from the folder in which Python finds it.
    std::string text;
};

/// An argument of a function, or a constant that it uses.
struct Parameter {
    std::string name;
    std::string value{}; ///< As it is written; empty if it has none.
    bool isArgument = false;
    bool isRequired = false;

    bool operator==(const Parameter&) const = default;
};

struct Function {
    std::string name;
    bool isKernel = false; ///< It has `nki.jit` or the like. Another may launch one.
    bool isOwn = false; ///< The file defines it, and does not only import it.
    std::vector<Parameter> parameters{};

    /// Higher for one that the user is more likely to mean.
    int likelihood() const { return (isKernel ? 2 : 0) + (isOwn ? 1 : 0); }
    /// Null if it has none of that name.
    const Parameter* parameterNamed(std::string_view wanted) const;
};

struct Limits {
    std::int64_t seconds = 20; ///< Of processor time. A kernel earns more by recording instructions.
    Bytes memory{std::int64_t{4} << 30};

    bool operator==(const Limits&) const = default;
};

/// What a file offers. Every trace runs these texts, whatever has become of the files since.
struct Kernel {
    std::vector<SourceFile> files{}; ///< Its own, and then those that it imports, by name.
    std::vector<Function> functions{};
    Interpreter interpreter{};

    std::span<const SourceFile> imports() const { return std::span(files).subspan(1); }
    /// For an empty name, the only kernel. Throws Error (BadSetting), which lists those that there are.
    const Function& functionNamed(std::string_view name) const;
};

/// Runs the file's top level, but none of its functions, of which it must have one. Throws Error or Stopped.
Kernel outline(const Script& script, const std::filesystem::path& path, const Limits& limits,
               const std::stop_token& stop = {});

struct Call {
    std::string function;
    std::map<std::string, std::string> arguments{}; ///< And constants, as `--arg` spells them.
    std::map<std::string, std::int64_t> dimensions{};
    std::string launchGrid{}; ///< "4,2"
    bool disablesDge = false;
    std::size_t maxInstructions = maxModuleInstructions;
    Limits limits{};
};

struct Trace {
    Module module; ///< Empty, with a `fault`, if an assertion fails or the hardware could not run it.
    std::vector<std::string> warnings{};
    bool hasRolledLoops = false; ///< The compiler of the older interface sees them as loops, and may rewrite them.
};

/// Runs one function. Throws Error, with the user's own traceback if it has one, or Stopped.
Trace trace(const Kernel& kernel, const Call& call, const Target& target, const std::stop_token& stop = {});

/// A module that has only the reason why there is none.
Module infeasibleModule(const std::string& reason, const Target& target);

} // namespace pga::nki
