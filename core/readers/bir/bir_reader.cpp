#include "core/readers/bir/bir_reader.h"

#include "core/base/support/json_syntax.h"
#include "core/base/support/stop.h"
#include "core/readers/bir/bir_fields.h"
#include "core/readers/bir/bir_names.h"
#include "core/readers/bir/instruction_reader.h"
#include "core/readers/bir/outline.h"

#include <algorithm>

namespace pga {
namespace {

using namespace bir;

bool doesWork(JsonValue function, std::span<const std::string_view> batches)
{
    const auto isIdle = [](JsonValue instruction) {
        const std::string opcode(instruction["opcode"].string().value_or(""));
        return opcode == "Call" || Operation(opcode, {}).opClass == OpClass::Control;
    };
    for (const JsonValue block : function["blocks"].elements()) {
        for (const JsonValue entry : block["instructions"].elements()) {
            if (!forEachElement(entry, batches, isIdle))
                return true;
        }
    }
    return false;
}

std::size_t chooseFunction(const std::vector<JsonValue>& functions, const std::vector<std::string>& names,
                           const std::string& wanted, std::span<const std::string_view> batches)
{
    if (functions.empty())
        throw Error(ErrorKind::Invalid, {}, "the module has no function");
    const auto works = [&](JsonValue function) { return doesWork(function, batches); };
    if (wanted.empty())
        return static_cast<std::size_t>(std::ranges::find_if(functions, works) - functions.begin()) % names.size();
    const auto found = std::ranges::find(names, wanted);
    if (found == names.end()) {
        std::string list;
        for (const std::string& name : names)
            list += (list.empty() ? "" : ", ") + name;
        throw Error(ErrorKind::BadSetting, {}, "no function is named '" + wanted + "'; the module has " + list);
    }
    return static_cast<std::size_t>(found - names.begin());
}

std::string membersExcept(JsonValue object, std::initializer_list<std::string_view> known)
{
    std::string members;
    for (const JsonValue::Member member : object.members()) {
        if (std::ranges::find(known, member.key) == known.end())
            member.appendTo(members);
    }
    return members;
}

void readFunction(JsonValue function, std::span<const std::string_view> batches, ModuleBuilder& builder,
                  const BirOptions& options, const std::stop_token& stop)
{
    ModuleTables& tables = builder.tables();
    tables.functionName = function["name"].string().value_or(tables.functionName);
    tables.keptFunctionKeys = membersExcept(function, {"name", "allocations", "blocks"});
    if (const auto blocks = listField("blocks", function["blocks"]); !blocks.empty()) {
        tables.blockName = (*blocks.begin())["name"].string().value_or(tables.blockName);
        tables.keptBlockKeys = membersExcept(*blocks.begin(), {"name", "instructions"});
    }
    AllocationReader allocations(builder, function["allocations"], batches);
    InstructionReader(builder, allocations, options.maxInstructions, stop).readBlocks(function["blocks"], batches);
}

Module readModule(std::string text, std::span<const std::string_view> batches, const BirOptions& options,
                  const std::stop_token& stop, std::vector<std::string>* functionNames)
{
    const JsonDocument document(std::move(text));
    const JsonValue root = document.root();
    if (!root["functions"].isArray() && root["instruction"].isArray() && root["summary"].exists()) {
        throw Error(ErrorKind::UnknownFormat, {},
                    "this is a device profile; open its kernel's module, and then compare that with the profile");
    }
    if (!root["functions"].isArray())
        throw Error(ErrorKind::UnknownFormat, "top level",
                    "this JSON is not a BIR module: it has no list of 'functions'");

    std::vector<JsonValue> functions;
    std::vector<std::string> names;
    for (const JsonValue function : root["functions"].elements()) {
        functions.push_back(function);
        names.emplace_back(function["name"].string().value_or(""));
    }
    if (functionNames)
        *functionNames = names;
    const std::size_t chosen = chooseFunction(functions, names, options.function, batches);

    ModuleBuilder builder;
    ModuleTables& tables = builder.tables();
    tables.arch = root["arch"].string().value_or("");
    tables.modelMacs = root[modelMacsKey].integer();
    tables.items = std::clamp<std::int64_t>(root[itemsKey].integer().value_or(1), 1, maxItems);
    tables.keptModuleKeys = membersExcept(root, {"arch", "functions", modelMacsKey, itemsKey});
    for (std::size_t index = 0; index < functions.size(); ++index) {
        if (index == chosen)
            continue;
        throwIfStopped(stop);
        tables.keptFunctions += tables.keptFunctions.empty() ? "" : ",";
        appendFunction(tables.keptFunctions, functions[index], batches);
    }
    within("function", functions[chosen], chosen,
           [&] { readFunction(functions[chosen], batches, builder, options, stop); });
    return std::move(builder).finish();
}

} // namespace

Module readBir(std::string_view text, const BirOptions& options, const std::stop_token& stop,
               std::vector<std::string>* functionNames)
{
    Outline outline = outlineOf(text, stop);
    if (outline.batches.empty())
        return readModule(std::string(text), {}, options, stop, functionNames);
    try {
        return readModule(std::move(outline.text), outline.batches, options, stop, functionNames);
    } catch (const Error&) {
        // A fault of syntax is placed by line and column, which only the whole text can give.
        checkedJson(text);
        throw;
    }
}

} // namespace pga
