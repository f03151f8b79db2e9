// The module pga._engine. It passes only text, and the package around it makes Python's values of that. Its interface
// is in pga/_engine.pyi.

#include "core/api/python/background_call.h"
#include "core/api/uses/uses.h"
#include "core/base/support/enum_names.h"
#include "core/base/support/printable.h"
#include "core/explore/record/record_file.h"
#include "core/explore/settings/axes.h"
#include "core/explore/settings/setting_table.h"
#include "core/explore/settings/values.h"
#include "core/output/report/json_report.h"
#include "core/output/report/settings_report.h"

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

namespace py = pybind11;
using namespace py::literals;

namespace pga::python {
namespace {

using Texts = std::vector<std::pair<std::string, std::string>>;
/// A name, and the bytes unless that is a path.
using Given = std::pair<std::string, std::optional<std::string>>;

constexpr auto errorKindNames =
    enumNames<ErrorKind>("unreadable", "unwritable", "unknown_format", "malformed", "invalid", "unsupported",
                         "too_large", "unbound_dimension", "bad_setting");

py::object pathText(const std::string& path)
{
    return py::module_::import("os").attr("fsdecode")(py::bytes(path));
}

[[noreturn]] void raiseInPython(const std::exception& failure)
{
    const std::string message = printableLines(textOf(failure));
    if (const auto* error = dynamic_cast<const Error*>(&failure)) {
        const py::object type = py::module_::import("pga.errors").attr("Error");
        const py::object raised = type(message, errorKindNames[error->kind()], pathText(error->file()),
                                       printable(error->place()), printable(error->cause()));
        PyErr_SetObject(type.ptr(), raised.ptr());
    } else {
        PyErr_SetString(dynamic_cast<const std::bad_alloc*>(&failure) ? PyExc_MemoryError : PyExc_RuntimeError,
                        message.c_str());
    }
    throw py::error_already_set();
}

template <typename Action>
auto withPythonErrors(const Action& action)
{
    try {
        return action();
    } catch (const std::exception& failure) {
        raiseInPython(failure);
    }
}

/// In the order of the command's flags: a name can be told from a dimension only once the arguments are known.
void applyTexts(SweepSettings& settings, const Texts& texts)
{
    GridFlags grid;
    const std::map<std::string_view, std::string*> gridTexts{
        {"rows", &grid.rows}, {"columns", &grid.columns}, {"levels", &grid.levels}, {"thresholds", &grid.thresholds}};
    constexpr std::string_view argumentMark = "arg.";
    for (const auto& [name, text] : texts) {
        if (name.starts_with(argumentMark))
            bindArgument(settings, name.substr(argumentMark.size()) + '=' + text);
    }
    for (const auto& [name, text] : texts) {
        if (gridTexts.contains(name))
            *gridTexts.at(name) = text;
        else if (!name.starts_with(argumentMark))
            assign(settings, {name, text});
    }
    settings.grid = gridOf(grid, settings.load);
}

std::optional<std::string> tableNameOf(const std::string& name)
{
    const Setting setting = settingNamed(name);
    return setting.dimension.empty() && setting.parameter.empty() ? std::optional(setting.name) : std::nullopt;
}

InputSource sourceOf(Given given)
{
    return {std::move(given.first),
            given.second ? std::make_shared<const std::string>(*std::move(given.second)) : nullptr};
}

uses::SuiteInputs inputsOf(std::vector<Given> sources, std::vector<std::string> varied, std::string records)
{
    uses::SuiteInputs inputs{.varied = std::move(varied), .records = std::move(records)};
    for (Given& given : sources)
        inputs.sources.push_back(sourceOf(std::move(given)));
    return inputs;
}

std::unique_ptr<BackgroundCall> makeCall(const Texts& texts, std::optional<std::int64_t> jobs,
                                         const std::string& python, const std::vector<std::string>& importFolders)
{
    return withPythonErrors([&] {
        auto call = std::make_unique<BackgroundCall>();
        applyTexts(call->settings, texts);
        if (jobs)
            call->jobs = parseJobs(std::to_string(*jobs));
        if (!python.empty())
            call->settings.load.interpreter.program = python;
        call->settings.load.interpreter.importFolders = importFolders;
        return call;
    });
}

py::dict endingOf(BackgroundCall& call)
{
    const BackgroundCall::Ending& ending = call.finish();
    withPythonErrors([&] {
        if (ending.failure)
            std::rethrow_exception(ending.failure);
    });
    py::list warnings;
    for (const std::string& warning : ending.warnings)
        warnings.append(printable(warning));
    py::list spared;
    for (const std::filesystem::path& path : ending.spared)
        spared.append(pathText(path));
    const uses::Report report = ending.report.value_or(uses::Report());
    return py::dict("json"_a = report.json, "text"_a = report.text, "maps"_a = report.maps,
                    "file"_a = py::bytes(report.file), "all_failed"_a = report.outcome == uses::Outcome::AllFailed,
                    "note"_a = printable(ending.note), "warnings"_a = warnings, "spared"_a = spared);
}

void save(const std::string& path, const std::string& content, const std::vector<std::string>& spared, bool isRecord)
{
    withPythonErrors([&] {
        refuseToOverwrite(path, {spared.begin(), spared.end()});
        if (!isRecord)
            refuseToOverwriteRecord(path);
        writeFile(path, content);
    });
}

void addUses(py::class_<BackgroundCall>& type)
{
    type.def(
        "sweep",
        [](BackgroundCall& call, Given input, bool record, std::int64_t schedules, const std::string& compiled) {
            call.start([=, &call, source = sourceOf(std::move(input))] {
                const auto count = parseWholeNumber(std::to_string(schedules), 0, maxSchedules);
                return uses::sweepUse(
                    call, source,
                    {.records = record, .schedules = static_cast<std::size_t>(count), .compiled = compiled});
            });
        },
        "input"_a, "record"_a, "schedules"_a, "compiled"_a);
    type.def(
        "profile",
        [](BackgroundCall& call, Given input) {
            call.start([&call, source = sourceOf(std::move(input))] { return uses::profileUse(call, source); });
        },
        "input"_a);
    type.def(
        "inspect",
        [](BackgroundCall& call, Given input, bool baseline, bool listsAll, bool triesRemedies) {
            call.start([=, &call, source = sourceOf(std::move(input))] {
                return uses::inspectUse(call, source, {baseline, listsAll, triesRemedies});
            });
        },
        "input"_a, "baseline"_a, "lists_all"_a, "tries_remedies"_a);
    type.def(
        "suite",
        [](BackgroundCall& call, std::vector<Given> given, std::vector<std::string> varied, std::string records) {
            call.start([&call, inputs = inputsOf(std::move(given), std::move(varied), std::move(records))] {
                return uses::Report(uses::suiteUse(call, inputs));
            });
        },
        "inputs"_a, "varied"_a, "records"_a);
    type.def(
        "report",
        [](BackgroundCall& call, std::vector<Given> given, std::vector<std::string> varied, std::string records,
           std::optional<Given> against) {
            call.start([&call, inputs = inputsOf(std::move(given), std::move(varied), std::move(records)),
                        earlier = against ? std::optional(sourceOf(*std::move(against))) : std::nullopt] {
                return uses::pageUse(call, inputs, earlier);
            });
        },
        "inputs"_a, "varied"_a, "records"_a, "against"_a);
}

void define(py::module_& module)
{
    module.attr("version") = PGA_VERSION;
    module.def("setting_table", [] { return jsonReport(writeSettingTable); });
    module.def("table_name_of", tableNameOf, "name"_a);
    module.def("default_sbuf_bytes", [] { return targetForArch({}).sbufBytes.value; });
    module.def("save", save, "path"_a, "content"_a, "spared"_a, "is_record"_a);

    py::class_<BackgroundCall> type(module, "Call");
    type.def(py::init(&makeCall), "settings"_a, "jobs"_a, "python"_a, "import_folders"_a);
    addUses(type);
    type.def("fileno", &BackgroundCall::descriptor);
    type.def("progress", [](const BackgroundCall& call) {
        const uses::Progress progress = call.progress();
        return std::pair(progress.done, progress.total);
    });
    type.def("stop", [](BackgroundCall& call) { call.finish(); });
    type.def("ending", endingOf);
}

} // namespace
} // namespace pga::python

PYBIND11_MODULE(_engine, module)
{
    pga::python::define(module);
}
