#include "core/machine/target/target.h"

#include "core/base/support/ascii.h"
#include "core/base/support/error.h"
#include "core/base/support/files.h"
#include "core/base/support/json_reader.h"
#include "core/base/support/json_writer.h"
#include "core/machine/target/constants.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

namespace pga {
namespace {

constexpr std::int64_t formatVersion = 1;

constexpr auto builtinTexts = std::to_array<std::string_view>({
#include "builtin_targets.inc"
});

/// Reads constants by name, and notices those that nobody asked for.
class Constants {
public:
    /// Each is the top level of a target file.
    Constants(JsonValue file, JsonValue defaults)
        : m_object(file["constants"])
        , m_defaults(defaults)
    {
    }

    std::int64_t get(std::string_view key, std::int64_t least, std::int64_t most)
    {
        const bool isStated = m_object[key].exists();
        const JsonValue entry = isStated ? m_object[key] : m_defaults["constants"][key];
        const std::optional<std::int64_t> value = (entry.isObject() ? entry["value"] : entry).integer();
        if (!value || *value < least || *value > most)
            fail(key,
                 fmt::format("its value must be {}a whole number from {} to {}", isStated ? "" : "given, as ", least,
                             most));
        if (isStated)
            m_stated[key] = *value;
        else
            m_warnings.push_back(fmt::format("the target does not set '{}', so it is {}, as on {}", key, *value,
                                             *m_defaults["name"].string()));
        return *value;
    }

    const std::map<std::string_view, std::int64_t>& stated() const { return m_stated; }
    const std::vector<std::string>& warnings() const { return m_warnings; }

    void refuseOthers() const
    {
        for (const JsonValue::Member member : m_object.members()) {
            if (!m_stated.contains(member.key))
                fail(member.key, "there is no such constant");
        }
    }

private:
    [[noreturn]] static void fail(std::string_view key, const std::string& cause)
    {
        throw Error(ErrorKind::Invalid, "constant '" + std::string(key) + "'", cause);
    }

    JsonValue m_object;
    JsonValue m_defaults;
    std::map<std::string_view, std::int64_t> m_stated;
    std::vector<std::string> m_warnings;
};

void readConstants(Constants& constants, Target& target)
{
    for (const Constant& constant : targetConstants()) {
        // A transfer's latency includes its trigger.
        const std::int64_t least = constant.key == "dma_latency"
            ? std::max(target.dmaTrigger, target.dmaTriggerOnGpSimd).value
            : constant.least;
        if (constant.isInFiles())
            constant.access.write(target, static_cast<double>(constants.get(constant.key, least, constant.most)));
    }
    constants.refuseOthers();
}

std::optional<Target> builtinTarget(std::string_view name)
{
    for (const std::string_view text : builtinTexts) {
        Target target = parseTarget(std::string(text));
        if (name == target.name || name == target.arch || std::ranges::count(target.otherNames, name) > 0)
            return target;
    }
    return std::nullopt;
}

std::optional<Target> looselyNamedTarget(std::string_view text)
{
    std::string name = lowerCase(text);
    std::erase_if(name, [](char c) { return c == ' ' || c == '-'; });
    return builtinTarget(name.ends_with("large") ? name.substr(0, name.find('.')) : name);
}

std::string_view defaultsFor(std::string_view arch)
{
    const auto hasArch = [&](std::string_view text) {
        return JsonDocument(std::string(text)).root()["arch"].string() == arch;
    };
    const auto* found = std::ranges::find_if(builtinTexts, hasArch);
    return found == builtinTexts.end() ? builtinTexts.front() : *found;
}

/// Records hold the hash of this text, so its form must stay.
std::string identityOf(const Target& target, const Constants& constants)
{
    JsonWriter json;
    json.beginObject().member("arch", target.arch).key("constants").beginObject();
    for (const auto& [key, value] : constants.stated())
        json.member(key, value);
    return json.endObject().member("name", target.name).endObject().take();
}

std::string listOfBuiltins()
{
    std::string list;
    for (const std::string& name : builtinTargetNames())
        list += (list.empty() ? "" : ", ") + name;
    return list;
}

/// Compact JSON with its keys in order.
std::string sortedText(JsonValue value)
{
    if (!value.isObject())
        return value.text();
    std::map<std::string_view, JsonValue> members;
    for (const auto [key, member] : value.members())
        members.emplace(key, member);
    std::string text = "{";
    for (const auto& [key, member] : members) {
        text += text.size() > 1 ? "," : "";
        appendJsonString(text, key);
        text += ":" + sortedText(member);
    }
    return text + "}";
}

} // namespace

std::vector<std::string> builtinTargetNames()
{
    std::vector<std::string> names;
    names.reserve(builtinTexts.size());
    for (const std::string_view text : builtinTexts)
        names.push_back(parseTarget(std::string(text)).name);
    return names;
}

Target loadTarget(const std::string& nameOrPath)
{
    if (std::optional<Target> target = builtinTarget(nameOrPath))
        return *std::move(target);
    if (std::error_code unused; !std::filesystem::exists(nameOrPath, unused)) {
        if (std::optional<Target> target = looselyNamedTarget(nameOrPath))
            return *std::move(target);
        throw Error(ErrorKind::BadSetting, "--target",
                    "'" + nameOrPath + "' is neither a file nor one of " + listOfBuiltins());
    }
    try {
        Target target = parseTarget(readFile(nameOrPath));
        target.file = nameOrPath;
        return target;
    } catch (const Error& error) {
        throw error.inFile(nameOrPath);
    }
}

bool namesBuiltinTarget(std::string_view name)
{
    return builtinTarget(name) || looselyNamedTarget(name);
}

Target targetForArch(std::string_view arch)
{
    if (std::optional<Target> target = builtinTarget(arch.empty() ? "trn1" : arch))
        return *std::move(target);
    throw Error(ErrorKind::Unsupported, "arch",
                "there is no target for '" + std::string(arch) + "'; with --target choose a target file or one of "
                    + listOfBuiltins());
}

bool isArchOf(std::string_view arch, const Target& target)
{
    const std::optional<Target> builtin = builtinTarget(arch);
    return (builtin ? builtin->arch : arch) == target.arch;
}

std::string unitOfConstant(std::string_view key)
{
    static const JsonDocument first{std::string(builtinTexts.front())};
    return std::string(first.root()["constants"][key]["unit"].string().value_or(constantWithKey(key)->ownUnit));
}

bool isBuiltin(const Target& target)
{
    const std::optional<Target> builtin = builtinTarget(target.name);
    return builtin && builtin->identity == target.identity;
}

Target parseTarget(std::string text)
{
    const JsonDocument document(std::move(text));
    const JsonValue root = document.root();
    if (!root["constants"].isObject() || !root["name"].string())
        throw Error(ErrorKind::UnknownFormat, "top level",
                    "this is not a target file: it needs a 'name' and 'constants'");
    if (root["format"].integer() != formatVersion)
        throw Error(ErrorKind::Unsupported, "format", "this version reads only target files of format 1");

    Target target;
    target.name = *root["name"].string();
    target.arch = root["arch"].string().value_or("");
    for (const JsonValue name : root["other_names"].elements())
        target.otherNames.emplace_back(name.string().value_or(target.name));
    target.description = sortedText(root);
    const JsonDocument defaults{std::string(defaultsFor(target.arch))};
    Constants constants(root, defaults.root());
    readConstants(constants, target);
    target.identity = identityOf(target, constants);
    target.warnings = constants.warnings();
    return target;
}

} // namespace pga
