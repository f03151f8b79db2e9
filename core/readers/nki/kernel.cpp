#include "core/readers/nki/kernel.h"

#include "core/base/ir/module_builder.h"
#include "core/base/support/error.h"
#include "core/base/support/json_writer.h"
#include "core/readers/nki/python.h"
#include "core/readers/nki/trace_reader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace pga::nki {
namespace {

namespace fs = std::filesystem;

/// The modules of `pga_tracer`, compiled in so that the programs need no files.
constexpr auto tracerModules = std::to_array<std::pair<std::string_view, std::string_view>>({
#include "tracer_modules.inc"
});

int generationOf(const Target& target)
{
    if (isArchOf("trn3", target))
        return 4;
    return isArchOf("trn2", target) ? 3 : 2;
}

/// Without a function, it asks for the outline.
std::string requestFor(const Kernel& kernel, const Call& call, const Target& target)
{
    JsonWriter json;
    json.beginObject().member("modules", std::map(tracerModules.begin(), tracerModules.end()));
    json.member("main", kernel.files.front().path.string()).key("texts").beginObject();
    for (const SourceFile& file : kernel.files)
        json.member(file.path.string(), file.text);
    json.endObject().member("function", call.function).member("launch_grid", call.launchGrid);
    json.member("import_folders", kernel.interpreter.importFolders);
    json.member("arguments", call.arguments).member("dimensions", call.dimensions);
    json.member("generation", generationOf(target)).member("sbuf_bytes", target.sbufBytes);
    json.member("most_instructions", call.maxInstructions).member("seconds", call.limits.seconds);
    return json.member("memory_bytes", call.limits.memory).endObject().take();
}

std::string textIn(JsonValue value)
{
    return std::string(value.string().value_or(""));
}

std::string placeOfFault(JsonValue fault, const Kernel& kernel)
{
    const std::int64_t line = fault["line"].integer().value_or(0);
    return line == 0 ? "" : placeIn(kernel, textIn(fault["file"]), line);
}

Error errorOf(JsonValue fault, const Kernel& kernel)
{
    const std::map<std::string, ErrorKind> kinds{
        {"lacking", ErrorKind::Unsupported}, {"limit", ErrorKind::TooLarge}, {"argument", ErrorKind::BadSetting}};
    const auto known = kinds.find(textIn(fault["kind"]));
    ErrorKind kind = known == kinds.end() ? ErrorKind::Invalid : known->second;
    kind = fault["dimensions"].elements().empty() ? kind : ErrorKind::UnboundDimension;
    std::vector<std::string> traceback;
    for (const JsonValue line : fault["traceback"].elements())
        traceback.push_back(textIn(line));
    return {kind, placeOfFault(fault, kernel), textIn(fault["cause"]), {}, traceback};
}

/// The tracer's answer: a line of JSON, and what follows it.
struct Answer {
    explicit Answer(std::string reply)
        : bytes(std::move(reply))
        , header(bytes.substr(0, bytes.find('\n')))
    {
    }

    JsonValue operator[](std::string_view key) const { return header.root()[key]; }
    std::string_view words() const { return std::string_view(bytes).substr(bytes.find('\n') + 1); }

    std::string bytes;
    JsonDocument header;
};

Function functionIn(JsonValue json)
{
    const auto isSet = [](JsonValue flag) { return flag.flag().value_or(false); };
    Function function{textIn(json["name"]), isSet(json["is_kernel"]), isSet(json["is_own"])};
    for (const JsonValue each : json["parameters"].elements())
        function.parameters.push_back(
            {textIn(each["name"]), textIn(each["value"]), isSet(each["is_argument"]), isSet(each["is_required"])});
    return function;
}

bool startsAsPython(std::string_view line)
{
    return line.starts_with("import ") || (line.starts_with("from ") && line.find(" import ") != std::string::npos);
}

} // namespace

bool looksLikeScript(std::string_view start)
{
    constexpr std::size_t reach = std::size_t{64} << 10;
    start = start.substr(0, reach);
    if (start.find('\0') != std::string_view::npos)
        return false;
    for (std::size_t line = 0; line < start.size();) {
        const std::size_t end = std::min(start.find_first_of("\r\n", line), start.size());
        const std::string_view text = start.substr(line, end - line);
        if (startsAsPython(text.substr(std::min(text.find_first_not_of(" \t"), text.size()))))
            return true;
        line = end + 1;
    }
    return false;
}

const Parameter* Function::parameterNamed(std::string_view wanted) const
{
    const auto found = std::ranges::find(parameters, wanted, &Parameter::name);
    return found == parameters.end() ? nullptr : &*found;
}

const Function& Kernel::functionNamed(std::string_view name) const
{
    if (const auto named = std::ranges::find(functions, name, &Function::name); named != functions.end())
        return *named;
    int most = 0;
    for (const Function& function : functions)
        most = std::max(most, function.likelihood());
    std::vector<const Function*> likeliest;
    std::vector<std::string_view> names;
    for (const Function& function : functions) {
        if (function.likelihood() == most) {
            likeliest.push_back(&function);
            names.push_back(function.name);
        }
    }
    if (name.empty() && likeliest.size() == 1 && likeliest.front()->isKernel)
        return *likeliest.front();
    throw Error(ErrorKind::BadSetting, {},
                fmt::format("{}; choose one with --function: {}",
                            name.empty() ? "it has no one kernel" : fmt::format("no function is named '{}'", name),
                            fmt::join(names, ", ")));
}

Kernel outline(const Script& script, const fs::path& path, const Limits& limits, const std::stop_token& stop)
{
    const fs::path main = fs::absolute(path).lexically_normal();
    Kernel kernel{.files = {{main, main.filename().string(), script.text}}, .interpreter = script.interpreter};
    const Answer answer(
        runTracer(kernel.interpreter.program, requestFor(kernel, {.limits = limits}, targetForArch({})), stop));
    if (answer["fault"].exists())
        throw errorOf(answer["fault"], kernel);
    for (const auto& [file, text] : answer["texts"].members()) {
        if (file != main)
            kernel.files.push_back({file, textIn(answer["names"][file]), textIn(text)});
    }
    std::ranges::sort(std::span(kernel.files).subspan(1), {}, &SourceFile::name);
    for (const JsonValue function : answer["functions"].elements())
        kernel.functions.push_back(functionIn(function));
    if (kernel.functions.empty())
        throw Error(ErrorKind::Invalid, {}, "this Python file has no function, and so no NKI kernel");
    return kernel;
}

Trace trace(const Kernel& kernel, const Call& call, const Target& target, const std::stop_token& stop)
{
    const Answer answer(runTracer(kernel.interpreter.program, requestFor(kernel, call, target), stop));
    if (const JsonValue fault = answer["fault"]; fault["kind"].string() == "infeasible")
        return {infeasibleModule(reasonAt(placeOfFault(fault, kernel), textIn(fault["cause"])), target)};
    if (answer["fault"].exists())
        throw errorOf(answer["fault"], kernel);
    Trace traced = readTrace(answer.header.root(), answer.words(), kernel, call, target, stop);
    for (const JsonValue file : answer["files"].elements()) {
        if (std::ranges::count(kernel.files, fs::path(textIn(file)), &SourceFile::path) == 0)
            traced.warnings.push_back(fmt::format("{} is imported by a name that is worked out, so no record covers it",
                                                  fs::path(textIn(file)).filename().string()));
    }
    return traced;
}

Module infeasibleModule(const std::string& reason, const Target& target)
{
    ModuleBuilder builder;
    builder.tables().arch = target.arch;
    builder.tables().fault = reason;
    return std::move(builder).finish();
}

} // namespace pga::nki
