#pragma once

#include "core/readers/import/imported_graph.h"
#include "core/readers/input/load_options.h"
#include "core/readers/neff/read_neff.h"
#include "core/readers/nki/kernel.h"

#include <stop_token>
#include <variant>

namespace pga {

/// The names in a file that a loading option can refer to. A reader notes them before it can fail for want of one.
struct Offers {
    std::vector<std::string> dimensions{}; ///< Every symbolic dimension that needs a value, bound or not.
    std::vector<std::string> functions{};
    std::map<std::string, std::int64_t> exampleSizes{}; ///< What a dimension is taken to be if it is not bound.
};

/// What a reader works with.
struct Reading {
    std::string_view content; ///< Decoded.
    const LoadOptions& options;
    Offers& offers;
    const ReadBeside& readBeside; ///< Empty if the content comes from no file.
    std::stop_token stop;
};

/// One format that opens. Detection, loading, folders, messages, help and file dialogs all go by the table of these.
struct Reader {
    /// Tiles, a graph that is still to be lowered, the real compiler's program, or a kernel that is still to be run.
    using Content = std::variant<Module, ImportedGraph, neff::Compiled, nki::Script>;

    std::string_view name; ///< For users: "BIR JSON".
    std::string_view filePatterns; ///< For a file dialog. The content, and never the name, picks the reader.
    bool isBinary = false;
    bool isCompiled = false; ///< It is made from a module, and so is none of its own in a folder that has others.
    bool isCode = false; ///< Opening it runs it, so it counts as a module only where the user names it.
    bool namesDimensions = false; ///< Without that, only the trips of its loops can be bound.
    bool takesFunction = false;
    /// A line of Python that exports a model with one axis open; see dynamicExportOf. Empty for tiles.
    std::string_view dynamicExport{};
    /// From the first part of decoded content.
    bool (*recognises)(std::string_view start);
    /// A stricter test for a file that merely lies in a folder; null if the first one will do.
    bool (*isModule)(std::string_view start) = nullptr;
    /// Throws Error or Stopped.
    Content (*read)(const Reading& reading);
    /// Asks for all that `read` would of other files, and names those that it would not read. Null if there are none.
    void (*visitOtherFiles)(std::string_view content, const ReadBeside& readBeside,
                            const std::stop_token& stop) = nullptr;
};

std::span<const Reader> readers();

/// Null if none recognises it.
const Reader* readerFor(std::string_view start);

/// The same, but throws Error (Unreadable or UnknownFormat), which says what the content seems to be.
const Reader& requireReader(std::string_view start);

/// Their names in a sentence: "A, B or C".
std::string readableFormats();

} // namespace pga
