#include "core/explore/suite/variants.h"

#include "core/base/support/error.h"
#include "core/explore/settings/setting_table.h"
#include "core/explore/settings/values.h"
#include "core/machine/target/target.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace pga {
namespace {

constexpr std::size_t mostVariants = 1024;

[[noreturn]] void refuseVariation(const std::string& cause)
{
    throw Error(ErrorKind::BadSetting, "--vary", cause);
}

void vary(SweepSettings& settings, const std::string& key, std::string_view value)
{
    const Setting setting = settingNamed(key);
    if (setting.kind == SettingKind::Fixed)
        refuseVariation(fmt::format("{} cannot be varied; `pga settings` lists what can", key));
    if (settings.grid.axisNamed(setting.name) != nullptr)
        refuseVariation(fmt::format("{} is an axis already", key));
    try {
        setting.set(settings, value);
    } catch (const Error& error) {
        refuseVariation(fmt::format("for {}, {}; `pga settings` lists what can vary", key, error.cause()));
    }
}

} // namespace

IdVector<VariantId, Variant> variantsOf(const SweepSettings& settings, const std::vector<std::string>& varied)
{
    IdVector<VariantId, Variant> variants(1, {.settings = settings});
    std::set<std::string> keys;
    for (const std::string& text : varied) {
        const std::size_t equals = std::min(text.find('='), text.size());
        const std::string key(separated(std::string_view(text).substr(0, equals), '=').front());
        const std::vector<std::string_view> values =
            separated(std::string_view(text).substr(std::min(equals + 1, text.size())), ',');
        if (key.empty() || std::ranges::count(values, "") > 0)
            refuseVariation(fmt::format("'{}' is not NAME=A,B, such as target=trn1,trn2 or batch=1,8", text));
        if (!keys.insert(key).second || std::set(values.begin(), values.end()).size() < values.size())
            refuseVariation(fmt::format("'{}' gives a name or a value twice", text));
        if (variants.size() * values.size() > mostVariants)
            refuseVariation(fmt::format("these make more than {} variants", mostVariants));
        IdVector<VariantId, Variant> combined;
        for (const Variant& outer : variants) {
            for (const std::string_view value : values) {
                Variant variant{fmt::format("{}{}{}={}", outer.label, outer.label.empty() ? "" : ", ", key, value),
                                outer.settings};
                vary(variant.settings, key, value);
                combined.add(std::move(variant));
            }
        }
        variants = std::move(combined);
    }
    // A bad target is the user's mistake, and not that of every module.
    for (const Variant& variant : variants) {
        validate(variant.settings);
        if (!variant.settings.target.empty())
            loadTarget(variant.settings.target);
    }
    return variants;
}

} // namespace pga
