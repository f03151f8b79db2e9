#include "core/output/report/compiled_report.h"

#include "core/base/support/printable.h"
#include "core/output/report/json_report.h"
#include "core/output/report/text_report.h"

#include <fmt/format.h>

namespace pga {

void writeCompiledMember(JsonWriter& json, const CompiledComparison& comparison)
{
    writeScoreMembers(json.key("compiled").beginObject(), comparison.score);
    json.member("file", comparison.file).member("target", comparison.target).member("headline", comparison.headline);
    json.key("operators").beginArray();
    for (const auto& [name, ours, compiled, ourBytes, compiledBytes] : comparison.operators) {
        json.beginObject().member("name", name).member("critical_cycles", compiled).member("hbm_bytes", compiledBytes);
        json.member("our_critical_cycles", ours).member("our_hbm_bytes", ourBytes).endObject();
    }
    json.endArray().member("notes", comparison.notes).endObject();
}

std::string compiledText(const CompiledComparison& comparison)
{
    constexpr std::size_t listed = 8;
    std::vector<std::vector<std::string>> rows{{"differs most", "our cycles", "compiled", "our HBM bytes", "compiled"}};
    for (const auto& gap : std::span(comparison.operators).first(std::min(comparison.operators.size(), listed))) {
        rows.push_back({gap.name, std::to_string(gap.ours.value), std::to_string(gap.compiled.value),
                        std::to_string(gap.ourBytes.value), std::to_string(gap.compiledBytes.value)});
    }
    return fmt::format("Beside {}:\n{}\n\n{}{}\n{}", printable(comparison.file), printable(comparison.headline),
                       scoresText({{"compiled", comparison.score}}),
                       rows.size() > 1 ? "\n" + tableText(rows, "nrrrr") : "", notesText(comparison.notes));
}

} // namespace pga
