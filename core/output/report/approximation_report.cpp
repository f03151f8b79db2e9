#include "core/output/report/approximation_report.h"

#include "core/explore/record/members.h"
#include "core/explore/sweep/summary.h"
#include "core/output/report/text_report.h"

namespace pga {

std::string approximationText(const ModuleStats& stats, const Score& score, std::string_view whose)
{
    const std::string note = approximationNote(stats, score, whose);
    return note.empty() ? note : notesText({note});
}

void writeApproximation(JsonWriter& json, const ModuleStats& stats, const Score& score, std::string_view key)
{
    json.key(key).beginObject().member("share",
                                       score.feasible() ? std::optional(score.approximatedShare()) : std::nullopt);
    writeApproximatedOperators(json.key("operators"), stats);
    json.endObject();
}

} // namespace pga
