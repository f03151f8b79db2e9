#include "core/readers/torch/archive.h"

#include "core/base/support/error.h"
#include "core/base/support/stop.h"

#include <fmt/format.h>
#include <zip.h>

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

namespace pga::torch {
namespace {

/// An archive without a graph, known by the name of an entry.
struct OtherArchive {
    std::string_view mark;
    std::string_view advice;
};

constexpr auto otherArchives = std::to_array<OtherArchive>({
    {"/aotinductor/",
     "this is a package compiled by AOTInductor, which holds no graph; save the exported program itself "
     "with torch.export.save(program, 'model.pt2')"},
    {"constants.pkl",
     "this is a TorchScript archive; export the model that it was made from with "
     "torch.export.save(torch.export.export(model, example_inputs), 'model.pt2')"},
    {"data.pkl",
     "this is a checkpoint from torch.save, which holds weights but no graph; load the model, and write it "
     "with torch.export.save(torch.export.export(model, example_inputs), 'model.pt2')"},
    {"model.weights.h5", "this is a Keras model; export it as ONNX, or lower it with JAX to StableHLO"},
});

/// "NAME/models/model.json", or the one name that PyTorch used up to 2.7.
bool namesAProgram(std::string_view entry)
{
    const std::filesystem::path path(entry);
    return !path.filename().string().starts_with('.')
        && ((path.parent_path().filename() == "models" && path.extension() == ".json")
            || path.filename() == "serialized_exported_program.json");
}

class Archive {
public:
    /// `makeSource` is one of libzip's functions, given all but the place for its error.
    template <typename MakeSource>
    explicit Archive(const MakeSource& makeSource)
    {
        zip_error_t error;
        zip_error_init(&error);
        zip_source_t* source = makeSource(&error);
        m_zip.reset(source != nullptr ? zip_open_from_source(source, ZIP_RDONLY, &error) : nullptr);
        const bool lacksDirectory = zip_error_code_zip(&error) == ZIP_ER_NOZIP;
        const std::string cause = zip_error_strerror(&error);
        zip_error_fini(&error);
        if (m_zip)
            return;
        zip_source_free(source);
        throw Error(ErrorKind::Malformed, "the zip archive's directory",
                    lacksDirectory ? "it is missing from the end of the file; is the file truncated?"
                                   : "it cannot be read: " + cause);
    }

    template <typename Test>
    std::vector<std::string> entries(const Test& test) const
    {
        std::vector<std::string> names;
        for (zip_int64_t index = 0; index < zip_get_num_entries(m_zip.get(), 0); ++index) {
            const char* name = zip_get_name(m_zip.get(), static_cast<zip_uint64_t>(index), ZIP_FL_ENC_RAW);
            if (name != nullptr && test(name))
                names.emplace_back(name);
        }
        return names;
    }

    std::string program(std::size_t maxBytes, const std::stop_token& stop) const
    {
        const std::string entry = programEntry();
        // Measuring first costs a second pass, but a bomb may lie about its size.
        std::size_t size = 0;
        read(entry, stop, [&](std::string_view part) {
            size += part.size();
            if (size > maxBytes)
                throw Error(ErrorKind::TooLarge, entry,
                            fmt::format("the graph unpacks to more than {} MiB", maxBytes >> 20));
        });
        std::string text;
        text.reserve(size);
        read(entry, stop, [&](std::string_view part) { text += part.substr(0, size - text.size()); });
        if (!looksLikeProgram(text))
            throw Error(ErrorKind::Malformed, entry, "this is not the JSON of an exported program");
        return text;
    }

private:
    std::string programEntry() const
    {
        const std::vector<std::string> programs = entries(namesAProgram);
        if (programs.size() == 1)
            return programs.front();
        if (!programs.empty())
            throw Error(ErrorKind::Unsupported, {},
                        "this archive holds several programs; unzip it, and open one of them:", {}, programs);
        for (const OtherArchive& other : otherArchives) {
            if (!entries([&](std::string_view name) {
                     return name.find(other.mark) != std::string_view::npos;
                 }).empty())
                throw Error(ErrorKind::UnknownFormat, {}, std::string(other.advice));
        }
        throw Error(ErrorKind::UnknownFormat, {},
                    "this zip archive is not from torch.export.save; if it holds a module, unpack it first");
    }

    template <typename Take>
    void read(const std::string& entry, const std::stop_token& stop, const Take& take) const
    {
        const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
            zip_fopen(m_zip.get(), entry.c_str(), ZIP_FL_ENC_RAW), zip_fclose);
        if (!file)
            throw Error(ErrorKind::Malformed, entry,
                        fmt::format("it cannot be unpacked: {}", zip_strerror(m_zip.get())));
        std::array<char, 1 << 16> buffer{};
        while (const zip_int64_t count = zip_fread(file.get(), buffer.data(), buffer.size())) {
            throwIfStopped(stop);
            if (count < 0)
                throw Error(ErrorKind::Malformed, entry,
                            fmt::format("it is damaged: {}", zip_file_strerror(file.get())));
            take(std::string_view(buffer.data(), static_cast<std::size_t>(count)));
        }
    }

    std::unique_ptr<zip_t, void (*)(zip_t*)> m_zip{nullptr, zip_discard};
};

Archive archiveAt(const std::filesystem::path& file)
{
    return Archive([&](zip_error_t* error) { return zip_source_file_create(file.c_str(), 0, -1, error); });
}

} // namespace

bool looksLikeArchive(std::string_view start)
{
    return start.starts_with("PK\x03\x04");
}

bool looksLikeProgram(std::string_view start)
{
    constexpr std::size_t reach = 4096;
    const std::string_view head = start.substr(0, reach);
    return head.find('{') == head.find_first_not_of(" \t\r\n\xEF\xBB\xBF")
        && head.find("\"graph_module\"") != std::string_view::npos;
}

bool looksLikeExport(std::string_view start)
{
    constexpr std::size_t firstEntryReach = 1024;
    const std::string_view head = start.substr(0, firstEntryReach);
    const auto holds = [&](std::string_view mark) { return head.find(mark) != std::string_view::npos; };
    return looksLikeProgram(start) || holds("/data/weights/") || holds("/models/")
        || holds("serialized_exported_program");
}

std::string programInArchive(std::string_view bytes, std::size_t maxBytes, const std::stop_token& stop)
{
    return Archive([&](zip_error_t* error) { return zip_source_buffer_create(bytes.data(), bytes.size(), 0, error); })
        .program(maxBytes, stop);
}

std::string programInArchiveFile(const std::filesystem::path& file, std::size_t maxBytes, const std::stop_token& stop)
{
    return archiveAt(file).program(maxBytes, stop);
}

bool holdsProgram(const std::filesystem::path& file)
{
    try {
        return !archiveAt(file).entries(namesAProgram).empty();
    } catch (const Error&) {
        return false;
    }
}

} // namespace pga::torch
