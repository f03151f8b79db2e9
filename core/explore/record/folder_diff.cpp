#include "core/explore/record/diff.h"
#include "core/explore/record/record_file.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace pga {
namespace {

namespace fs = std::filesystem;

/// Every JSON file counts, so that a record that was emptied or cut short cannot drop out of a comparison unseen.
std::set<std::string> recordsIn(const fs::path& folder)
{
    std::set<std::string> names;
    try {
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
            if (entry.path().extension() == ".json" && !entry.is_directory())
                names.insert(entry.path().lexically_relative(folder).generic_string());
        }
    } catch (const fs::filesystem_error& error) {
        throw Error(ErrorKind::Unreadable, {}, "cannot be read as a folder: " + error.code().message(),
                    folder.string());
    }
    if (names.empty())
        throw Error(ErrorKind::Unreadable, {}, "this folder holds no records (*.json)", folder.string());
    return names;
}

} // namespace

std::vector<std::string> FolderDiff::warnings() const
{
    std::vector<std::string> all;
    for (const Pair& pair : pairs) {
        for (const std::string& warning : pair.diff.warnings)
            all.push_back(pair.name + ", " + warning);
    }
    return all;
}

std::optional<double> FolderDiff::geometricMean() const
{
    double logSum = 0;
    double count = 0;
    for (const Pair& pair : pairs) {
        if (const std::optional<double> ratio = pair.diff.winner.cyclesRatio()) {
            logSum += std::log(*ratio);
            ++count;
        }
    }
    return count > 0 ? std::optional(std::exp(logSum / count)) : std::nullopt;
}

const FolderDiff::Pair* FolderDiff::worstPair() const
{
    const auto regressionOf = [](const Pair& pair) {
        const ScoreChange* worst = pair.diff.worstRegression();
        return worst ? worst->regression() : 0;
    };
    const auto worst = std::ranges::max_element(pairs, {}, regressionOf);
    return worst != pairs.end() && regressionOf(*worst) > 0 ? &*worst : nullptr;
}

bool FolderDiff::exceeds(Tolerance tolerance) const
{
    return !onlyBefore.empty() || (!onlyAfter.empty() && !tolerance.regressionsOnly)
        || std::ranges::any_of(pairs, [&](const Pair& pair) { return pair.diff.exceeds(tolerance); });
}

FolderDiff diffFolders(const fs::path& before, const fs::path& after)
{
    const std::set<std::string> earlier = recordsIn(before);
    std::set<std::string> later = recordsIn(after);
    FolderDiff diff;
    for (const std::string& name : earlier) {
        const Record record = readRecord(before / name);
        if (later.erase(name) > 0)
            diff.pairs.push_back({name, diffRecords(record, readRecord(after / name))});
        else
            diff.onlyBefore.push_back(name);
    }
    for (const std::string& name : later) {
        readRecord(after / name);
        diff.onlyAfter.push_back(name);
    }
    return diff;
}

} // namespace pga
