#include "core/output/report/parts_report.h"

#include "core/base/support/figures.h"
#include "core/explore/record/members.h"
#include "core/output/report/text_report.h"

#include <fmt/format.h>

namespace pga {

void writePartsMember(JsonWriter& json, const Overview& overview, const Score& score)
{
    if (!overview.isByParts())
        return;
    json.key("parts").beginArray();
    for (const PartId id : overview.parts.ids()) {
        writeOutlineMembers(json.beginObject(), overview.parts[id]);
        json.member("share", shareOf(id, score)).endObject();
    }
    json.endArray();
}

std::string partsText(const Overview& overview, const Score& score)
{
    if (!overview.isByParts())
        return {};
    std::vector<std::vector<std::string>> rows{{"share", "repeats", "", "instructions", "part, for --part"}};
    for (const PartId id : costliestParts(overview, score)) {
        const PartOutline& part = overview.parts[id];
        const std::optional<double> share = shareOf(id, score);
        rows.push_back({share ? figure::percent(*share) : "", std::to_string(part.repeats),
                        part.isSlice ? "slices" : "", std::to_string(part.instructions), part.name});
    }
    return "\n" + tableText(rows, "rrlrl");
}

} // namespace pga
