#include "core/readers/input/folder.h"

#include "core/base/support/stop.h"
#include "core/readers/input/decode.h"
#include "core/readers/input/input.h"
#include "core/readers/torch/archive.h"

#include <algorithm>
#include <array>
#include <deque>
#include <set>
#include <unistd.h>

namespace pga {
namespace {

namespace fs = std::filesystem;

constexpr int maxDepth = 8;
constexpr std::size_t probeBytes = std::size_t{64} << 10;

const Reader* readerOfFile(const fs::path& file)
{
    const std::string bytes = startOfFile(file, probeBytes);
    const std::string start = decodeStart(bytes, probeBytes);
    const Reader* reader = readerFor(start);
    // An archive lists its entries at its end.
    if (torch::looksLikeArchive(bytes))
        return torch::holdsProgram(file) ? reader : nullptr;
    return reader && !reader->isCode && (!reader->isModule || reader->isModule(start)) ? reader : nullptr;
}

/// Up to `limit` of them, sorted, since the system gives them in no order.
std::vector<fs::directory_entry> entriesOf(const fs::path& folder, std::size_t limit)
{
    std::vector<fs::directory_entry> entries;
    std::error_code unreadable;
    for (fs::directory_iterator next(folder, unreadable); next != fs::directory_iterator() && entries.size() < limit;
         next.increment(unreadable))
        entries.push_back(*next);
    std::ranges::sort(entries);
    return entries;
}

} // namespace

FolderListing findModules(const fs::path& folder, const std::stop_token& stop, std::size_t maxEntries)
{
    FolderListing listing;
    std::size_t entriesLeft = maxEntries;
    std::deque<std::pair<fs::path, int>> waiting{{folder, 0}};
    std::set<fs::path> seen;
    for (; !waiting.empty() && waiting.front().second <= maxDepth && entriesLeft > 0; waiting.pop_front()) {
        const auto [current, depth] = waiting.front();
        std::error_code ignored;
        if (!seen.insert(fs::canonical(current, ignored)).second)
            continue;
        for (const fs::directory_entry& entry : entriesOf(current, entriesLeft)) {
            throwIfStopped(stop);
            --entriesLeft;
            const bool isFolder = entry.is_directory(ignored);
            if (::access(entry.path().c_str(), isFolder ? R_OK | X_OK : R_OK) != 0)
                listing.unreadable.push_back(entry.path());
            else if (isFolder)
                waiting.emplace_back(entry.path(), depth + 1);
            else if (const Reader* reader = entry.is_regular_file(ignored) ? readerOfFile(entry.path()) : nullptr)
                listing.modules.push_back(
                    {entry.path(), reader, Bytes(static_cast<std::int64_t>(entry.file_size(ignored)))});
            else
                listing.otherFiles.push_back(entry.path());
        }
    }
    listing.isComplete = waiting.empty() && entriesLeft > 0;
    const auto isCompiled = [](const FoundModule& module) { return module.reader->isCompiled; };
    if (!std::ranges::all_of(listing.modules, isCompiled))
        std::erase_if(listing.modules, isCompiled);
    return listing;
}

bool isNamedLikeAModule(const fs::path& file)
{
    const std::string name = (file.extension() == ".gz" ? file.stem() : file.filename()).string();
    constexpr auto endings =
        std::to_array<std::string_view>({".hlo", ".hlo_module.pb", ".mlir", ".onnx", ".pt2", ".bir.json"});
    return !name.starts_with('.') && std::ranges::any_of(endings, [&](auto ending) { return name.ends_with(ending); });
}

} // namespace pga
