#include "core/explore/load/dimensions.h"

#include "core/base/support/ascii.h"
#include "core/readers/import/size_formula.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace pga {
namespace {

std::vector<std::string> unboundIn(const std::string& formula, const Sizes& sizes)
{
    std::vector<std::string> symbols = symbolsIn(formula);
    std::erase_if(symbols, [&](const std::string& symbol) { return sizes.contains(symbol); });
    return symbols;
}

} // namespace

std::int64_t sizeByFormula(const std::string& formula, const Sizes& sizes, const std::string& place)
{
    if (const std::vector<std::string> unbound = unboundIn(formula, sizes); !unbound.empty()) {
        throw Error(ErrorKind::BadSetting, place,
                    fmt::format("'{}' is not a whole number, and '{}' is no dimension with a size to follow", formula,
                                unbound.front()));
    }
    const double size = valueOfSizeFormula(formula, [&](std::string_view symbol) {
                            return sizes.at(std::string(symbol));
                        }).value_or(-1);
    if (size < 0 || size > static_cast<double>(maxDimension) || size != std::floor(size)) {
        throw Error(ErrorKind::BadSetting, place,
                    fmt::format("'{}' does not come to a whole number from 0 to {}", formula, maxDimension));
    }
    return static_cast<std::int64_t>(size);
}

Sizes sizesOf(const LoadOptions& options)
{
    Sizes sizes = options.dimensions;
    for (auto left = options.followers; !left.empty();) {
        // If none is ready, the first says what it lacks.
        auto next =
            std::ranges::find_if(left, [&](const auto& entry) { return unboundIn(entry.second, sizes).empty(); });
        next = next == left.end() ? left.begin() : next;
        const std::int64_t size = sizeByFormula(next->second, sizes, "--dim " + next->first);
        sizes[next->first] = size;
        left.erase(next);
    }
    return sizes;
}

void settleDimensions(const Model& model, LoadOptions& options, std::vector<std::string>& warnings)
{
    const Reader& reader = *model.reader;
    if (model.kernel)
        return;
    if (!options.arguments.empty()) {
        throw Error(ErrorKind::BadSetting, {},
                    fmt::format("it has no argument '{}', since it is {} and no kernel",
                                options.arguments.begin()->first, reader.name));
    }
    const std::vector<std::string>& offered = model.choices.dimensions;
    std::set<std::string> known = model.otherDimensions;
    known.insert(offered.begin(), offered.end());
    const auto addSymbolsOfKnownFollowers = [&] {
        const std::size_t before = known.size();
        for (const auto& [name, formula] : options.followers) {
            for (const std::string& symbol : known.contains(name) ? symbolsIn(formula) : std::vector<std::string>())
                known.insert(symbol);
        }
        return known.size() > before;
    };
    while (addSymbolsOfKnownFollowers()) { }

    bool hasWarned = false;
    const auto isDropped = [&](const auto& binding) {
        const std::string& name = binding.first;
        if (known.contains(name) || options.dropsUnknownNames)
            return !known.contains(name);
        if (reader.namesDimensions || !offered.empty() || options.insistsOnDimensions)
            throw noSuchDimension(name, offered, &reader);
        if (!std::exchange(hasWarned, true))
            warnings.push_back(fmt::format("--dim does not apply to {}, and is ignored", reader.name));
        return true;
    };
    std::erase_if(options.followers, isDropped);
    std::erase_if(options.dimensions, isDropped);
}

bool isBatchName(std::string_view name)
{
    const std::string lower = lowerCase(name);
    return lower == "b" || lower == "bs" || lower == "batch" || lower == "batch_size" || lower == "batchsize";
}

std::string dynamicExportOf(const Reader& reader, const std::string& name, int axis)
{
    // The line is there to be copied, so the name in it must be a plain word.
    const bool isPlain =
        std::ranges::all_of(name, [](unsigned char c) { return c == '_' || (c < 0x80 && std::isalnum(c) != 0); });
    return fmt::format(fmt::runtime(reader.dynamicExport), fmt::arg("name", isPlain ? name : "size"),
                       fmt::arg("axis", axis), fmt::arg("before", axis == 0 ? "" : "_, "));
}

Error noSuchDimension(const std::string& name, const std::vector<std::string>& dimensions, const Reader* reader)
{
    std::string cause = fmt::format("no dimension is named '{}'", name);
    std::vector<std::string> details;
    if (!dimensions.empty()) {
        cause += fmt::format("; those that there are: '{}'", fmt::join(dimensions, "', '"));
    } else if (reader != nullptr && reader->dynamicExport.empty()) {
        cause += ", since all sizes are fixed";
    } else {
        cause += ", since all sizes are fixed; leave it out, or export the model with that one dynamic";
        if (reader != nullptr) {
            const bool isSequence = lowerCase(name).find("seq") != std::string::npos;
            cause += fmt::format(". For the {} axis of the input x:", isSequence ? "second" : "first");
            details.push_back(dynamicExportOf(*reader, name, isSequence ? 1 : 0));
        }
    }
    details.emplace_back("`pga settings` lists the settings that are no dimensions.");
    return {ErrorKind::BadSetting, {}, cause, {}, details};
}

} // namespace pga
