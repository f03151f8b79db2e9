#include "core/readers/neff/read_neff.h"

#include "core/base/support/error.h"
#include "core/readers/neff/decoder.h"

#include <fmt/format.h>

#include <list>

namespace pga::neff {
namespace {

/// Two physical cores make the widest logical one. This leaves room for older files, which are cut into more.
constexpr std::size_t mostSubgraphs = 64;

/// Its work stands in the module as one instruction that no step runs, so that reports name it as approximated.
void noteOtherCore(const Subgraph& other, const Subgraph& replayed, ModuleBuilder& builder, Compiled& result)
{
    builder.beginModelOperator({.name = other.name(), .type = "another core's work", .approximated = true});
    builder.add(builder.operation("OtherCore"), {}, {});
    result.warnings.push_back(
        fmt::format("only the core of {} is replayed. That of {} has {} instruction{} of its own; it is taken to end "
                    "no later, and its traffic is left out",
                    replayed.name(), other.name(), other.work(), other.work() == 1 ? "" : "s"));
}

} // namespace

Compiled read(std::string_view bytes, std::size_t maxInstructions, const std::stop_token& stop)
{
    const Archive archive = unpack(bytes, stop);
    std::deque<JsonDocument> documents;
    const std::string contentsPath = "kelf-0.json";
    const JsonValue contents = parseMember(archive, contentsPath, documents);
    std::list<Subgraph> subgraphs;
    for (const JsonValue graph : contents["graphs"].elements()) {
        const std::string path(graph["definition"].string().value_or(""));
        if (path.empty() || subgraphs.size() == mostSubgraphs
            || std::ranges::count(subgraphs, path, &Subgraph::path) > 0)
            throw Error(ErrorKind::Malformed, contentsPath,
                        "it must list up to 64 graphs, each with a definition of its own");
        subgraphs.emplace_back(archive, path);
    }
    if (subgraphs.empty())
        throw Error(ErrorKind::Malformed, contentsPath, "it lists no graph");
    const Subgraph& busiest = *std::ranges::max_element(subgraphs, {}, &Subgraph::work);
    const auto alsoWorks = [&](const Subgraph& other) { return &other != &busiest && other.work() > 0; };

    Compiled result;
    ModuleBuilder builder;
    ModuleTables& tables = builder.tables();
    tables.arch = contents["target"].string().value_or("");
    tables.functionName = busiest.name();
    const JsonValue info =
        archive.find("info.json").empty() ? JsonValue() : parseMember(archive, "info.json", documents);
    tables.compiledBy = {std::string(info["tool_version"].string().value_or("")), std::string(archive.uuid())};
    result.warnings = decode(archive, busiest, {maxInstructions, std::ranges::any_of(subgraphs, alsoWorks), stop},
                             builder, result.program);
    for (const Subgraph& other : subgraphs) {
        if (alsoWorks(other))
            noteOtherCore(other, busiest, builder, result);
    }
    result.module = std::move(builder).finish();
    return result;
}

} // namespace pga::neff
