#include "app/cli/commands.h"
#include "core/base/support/printable.h"
#include "core/explore/inspect/event_queries.h"
#include "core/output/report/inspection_report.h"
#include "core/output/report/operator_report.h"
#include "core/output/report/program_report.h"
#include "core/output/report/text_report.h"

#include <fmt/format.h>

namespace pga::cli {
namespace {

struct CodeFlags {
    std::string name;
    bool isTensor = false;
    bool baseline = false;
    bool asProgram = false;
};

struct TitledListing {
    std::string_view kind;
    std::string name;
    std::string details;
    Listing listing;
};

TitledListing titledListingOf(const Inspection& inspection, ModelOperatorId id)
{
    const ModelOperator& source = inspection.sourceOf(id);
    std::string details;
    for (const std::string& part :
         {source.type, inspection.shapesOf(id), source.scope, source.sourceLine, inspection.mergedInto(id)})
        details += part.empty() ? "" : (details.empty() ? "" : "; ") + part;
    return {"operator", inspection.nameOf(id), details, listingOf(inspection, id)};
}

/// Frameworks give many operators one name, so there may be several.
std::vector<TitledListing> listingsFor(const Inspection& inspection, const CodeFlags& flags)
{
    if (flags.name.empty() && !flags.isTensor && !inspection.operators.costliest.empty())
        return {titledListingOf(inspection, inspection.operators.costliest.front())};
    std::vector<TitledListing> listings;
    for (const ModelOperatorId id : inspection.operators.costliest) {
        const bool wasMerged = std::ranges::count(inspection.sourceOf(id).mergedNames, flags.name) > 0;
        if (!flags.isTensor && (inspection.nameOf(id) == flags.name || wasMerged))
            listings.push_back(titledListingOf(inspection, id));
    }
    if (!listings.empty())
        return listings;
    const Module& untouched = inspection.study.module();
    for (const TensorId id : untouched.tensors.ids()) {
        if (untouched.nameOf(id) == flags.name)
            return {{"tensor", flags.name, inspection.reasonFor(id), listingOf(inspection, id)}};
    }
    const Module& fused = *inspection.module;
    if (const InstructionId id = instructionNamed(fused, flags.name); id.valid() && !flags.isTensor)
        return {titledListingOf(inspection, inspection.operators.rowOf(fused.instructions[id].modelOperator))};
    return {};
}

ExitStatus runCode(Invocation& invocation, const CodeFlags& flags)
{
    if (flags.asProgram && (flags.isTensor || !flags.name.empty()))
        throw Error(ErrorKind::BadSetting, "--program", "it lists everything, so leave out NAME and --tensor");
    const auto inspection = invocation.chosenRun(flags.baseline);
    if (!inspection)
        return ExitStatus::Negative;
    if (flags.asProgram) {
        const auto text = [&] { return programText(*inspection->module, inspection->program); };
        invocation.report([&](JsonWriter& json) { writeRunMembers(json.member("program", text()), *inspection); },
                          text);
        return ExitStatus::Done;
    }
    const std::vector<TitledListing> listings = listingsFor(*inspection, flags);
    if (listings.empty()) {
        throw Error(ErrorKind::BadSetting, {},
                    fmt::format("no {} is named '{}'; `pga inspect --all` lists them",
                                flags.isTensor ? "tensor" : "operator with instructions, tensor or instruction",
                                flags.name),
                    invocation.file);
    }
    const auto writeMembers = [&](JsonWriter& json) {
        writeRunMembers(json, *inspection);
        json.key("listings").beginArray();
        for (const TitledListing& each : listings) {
            writeListingMembers(json.beginObject().member("kind", each.kind).member("name", each.name), *inspection,
                                each.listing);
            json.endObject();
        }
        json.endArray();
    };
    invocation.report(writeMembers, [&] {
        std::string text = overviewText(inspection->study.overview());
        for (const auto& [kind, name, details, listing] : listings) {
            text += fmt::format("\nThe {} {} in {}{}\n\n{}", kind, printable(name), inspection->label(),
                                details.empty() ? "" : ": " + printable(details), listingText(*inspection, listing));
        }
        return text;
    });
    return ExitStatus::Done;
}

} // namespace

void addCodeCommand(Invocation& invocation)
{
    const auto flags = std::make_shared<CodeFlags>();
    Arguments arguments = invocation.addSweepCommand(
        "code", "List the instructions of an operator or a tensor, before and after split and fuse",
        [&invocation, flags] { return runCode(invocation, *flags); });
    arguments.addPositional(
        "NAME", "An operator, a tensor, or one of an operator's instructions (default: the costliest operator)",
        flags->name, false);
    arguments.addFlag("--tensor", "Take NAME for a tensor, even if an operator has that name", flags->isTensor);
    arguments.addFlag("--program", "List all that each engine runs, in its order, with the waits and the addresses",
                      flags->asProgram);
    arguments.addFlag("--baseline", baselineHelp, flags->baseline);
}

} // namespace pga::cli
