#include "core/readers/torch/targets.h"

#include <array>

namespace pga::torch {
namespace {

bool removePrefix(std::string_view& text, std::string_view prefix)
{
    const bool has = text.starts_with(prefix);
    text.remove_prefix(has ? prefix.size() : 0);
    return has;
}

bool removeSuffix(std::string_view& text, std::string_view suffix)
{
    const bool has = text.ends_with(suffix);
    text.remove_suffix(has ? suffix.size() : 0);
    return has;
}

} // namespace

Targets::Targets()
{
    for (const std::span<const Importer> table :
         {attentionOperators(), backwardOperators(), chainOperators(), elementwiseOperators(), indexingOperators(),
          matrixOperators(), movementOperators(), quantizedOperators(), recurrentOperators(), reductionOperators(),
          sourceOperators(), viewOperators(), windowOperators()}) {
        for (const Importer& importer : table) {
            for (std::string_view rest = importer.types; !rest.empty();) {
                const std::string_view type = rest.substr(0, rest.find(' '));
                m_importers[type] = &importer;
                rest.remove_prefix(std::min(type.size() + 1, rest.size()));
            }
        }
    }
}

Target Targets::operator[](std::string_view target) const
{
    removePrefix(target, "torch.ops.");
    const bool isOwn = removePrefix(target, "aten.") || removePrefix(target, "higher_order.");
    target = target.substr(0, target.find('.', isOwn ? 0 : target.find('.') + 1));
    Target result{target, target};
    std::string_view& type = result.type;
    if (removePrefix(type, "__")) { // Python's __and__ and __iand__.
        removeSuffix(type, "__");
        result.isInPlace = removePrefix(type, "i");
    } else {
        result.isInPlace = removeSuffix(type, "_");
    }
    // Each view has a twin that copies, such as permute_copy.
    const bool copies = !m_importers.contains(type) && removeSuffix(type, "_copy");
    if (const auto found = m_importers.find(type); found != m_importers.end())
        result.importer = found->second;
    result.isView = isIn(viewOperators(), result.importer) && !copies;
    return result;
}

bool isIn(std::span<const Importer> table, const Importer* importer)
{
    return std::ranges::any_of(table, [&](const Importer& one) { return &one == importer; });
}

std::string_view collectiveKindOf(const Target& target)
{
    constexpr auto kinds = std::to_array<std::pair<std::string_view, std::string_view>>({
        {"_c10d_functional.all_reduce", "AllReduce"},
        {"_c10d_functional.all_gather", "AllGather"},
        {"_c10d_functional.reduce_scatter", "ReduceScatter"},
        {"_c10d_functional.all_to_all", "AllToAll"},
        {"_c10d_functional.broadcast", "Permute"},
    });
    const auto* found =
        std::ranges::find_if(kinds, [&](const auto& kind) { return target.type.starts_with(kind.first); });
    return found == kinds.end() ? std::string_view() : found->second;
}

} // namespace pga::torch
