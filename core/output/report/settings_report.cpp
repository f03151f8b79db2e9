#include "core/output/report/settings_report.h"

#include "core/explore/settings/setting_table.h"
#include "core/output/report/text_report.h"

#include <fmt/format.h>

namespace pga {
namespace {

constexpr auto settingKindNames = enumNames<SettingKind>("choice", "scenario", "fixed");

} // namespace

void writeSettingTable(JsonWriter& json)
{
    json.key("settings").beginArray();
    for (const Setting& setting : settingTable()) {
        json.beginObject().member("name", setting.name).member("kind", settingKindNames[setting.kind]);
        json.member("usual_values", setting.usualValues).member("unit", setting.unit).member("help", setting.help);
        json.endObject();
    }
    json.endArray();
}

std::string settingTableText()
{
    std::vector<std::vector<std::string>> own{{"setting", "kind", "usual values", ""}};
    std::vector<std::vector<std::string>> constants{{"target constant"}};
    std::vector<Target> targets;
    for (const std::string& name : builtinTargetNames())
        constants[0].push_back(targets.emplace_back(loadTarget(name)).name);
    for (const Setting& setting : settingTable()) {
        const Constant* constant = constantWithKey(setting.name);
        if (constant == nullptr) {
            own.push_back(
                {setting.name, std::string(settingKindNames[setting.kind]), setting.usualValues, setting.help});
            continue;
        }
        constants.push_back({setting.name});
        for (const Target& target : targets)
            constants.back().push_back(fmt::format("{:g}", constant->access.read(target)));
        constants.back().push_back(setting.unit);
    }
    return tableText(own, "llll") + '\n' + tableText(constants, 'l' + std::string(targets.size(), 'r') + 'l') + '\n'
        + notesText({"A map over choices has a winner. One over scenarios has a best cell only for --max-latency or "
                     "--objective. What is fixed cannot be an axis.",
                     "Target constants are scenarios. Each takes a number, or a multiple of the target's own such as "
                     "2x or 0.5x.",
                     "Any other name is a symbolic dimension of the model, which is a scenario too."});
}

} // namespace pga
