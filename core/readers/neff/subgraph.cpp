#include "core/readers/neff/subgraph.h"

#include "core/base/support/error.h"

#include <fmt/format.h>

namespace pga::neff {

JsonValue parseMember(const Archive& archive, const std::string& path, std::deque<JsonDocument>& documents)
{
    const std::string& text = archive.require(path);
    try {
        return documents.emplace_back(text).root();
    } catch (const Error& error) {
        throw Error(error.kind(), error.place().empty() ? path : path + ", " + error.place(), error.cause());
    }
}

Subgraph::Subgraph(const Archive& archive, const std::string& definitionPath)
    : m_path(definitionPath)
    , m_name(definitionPath.substr(0, definitionPath.rfind('/')))
    , m_definition(parseMember(archive, definitionPath, m_documents))
{
    for (const auto& [engine, key] : engines)
        addStream(archive, engine, std::string(key));
    if (m_streams.empty())
        throw Error(ErrorKind::Malformed, m_path, "it names the instructions of no engine");
}

void Subgraph::addStream(const Archive& archive, Engine engine, const std::string& key)
{
    const auto pathOf = [&](JsonValue file) {
        const JsonValue first = file.isArray() && !file.elements().empty() ? *file.elements().begin() : file;
        return first.string() ? fmt::format("{}/{}", m_name, *first.string()) : std::string();
    };
    const std::string described = pathOf(m_definition[key]);
    const JsonValue description = described.empty() ? JsonValue() : parseMember(archive, described, m_documents);
    for (const JsonValue entry : description["dma"].elements()) {
        for (const std::string_view queueKey : {"queue", "instance_name"}) {
            if (const std::optional<std::string_view> queue = entry[queueKey].string())
                m_blocks.try_emplace({*queue, entry["id"].integer().value_or(0)}, entry);
        }
    }
    const std::string path =
        pathOf(m_definition[key + "_instr"].exists() ? m_definition[key + "_instr"] : description["instr"]);
    if (path.empty())
        return;
    const std::string_view code = archive.require(path);
    if (code.size() % Word::size != 0)
        throw Error(ErrorKind::Malformed, path,
                    fmt::format("its {} bytes are no whole number of instructions of {}", code.size(), Word::size));
    m_streams.push_back(
        {engine, path, code, pathOf(m_definition[key + "_asm_dbg"]), pathOf(m_definition[key + "_dbg"])});
}

std::size_t Subgraph::work() const
{
    std::size_t count = 0;
    for (const Stream& stream : m_streams) {
        for (std::size_t index = 0; index < stream.size(); ++index)
            count += opcodeOf(Word(stream.code, index)[0]).role < Role::Housekeeping ? 1 : 0;
    }
    return count;
}

JsonValue Subgraph::block(std::string_view queue, std::int64_t id) const
{
    const auto found = m_blocks.find({queue, id});
    return found == m_blocks.end() ? JsonValue() : found->second;
}

std::optional<std::int64_t> Subgraph::semaphoreOf(std::string_view queue) const
{
    const JsonValue described = m_definition["dma_queue"][queue];
    const auto set = described["semaphore_set"].elements();
    return (set.empty() ? described["semaphore"] : *set.begin()).integer();
}

std::string_view Subgraph::indirectQueue() const
{
    for (const auto [name, queue] : m_definition["dma_queue"].members()) {
        if (queue["indirect_memcpy"].flag() == true)
            return name;
    }
    return "qIndirect";
}

std::uint32_t Subgraph::enginesOf(std::string_view queue) const
{
    constexpr std::int64_t all = 16;
    return static_cast<std::uint32_t>(
        std::clamp<std::int64_t>(m_definition["dma_queue"][queue]["num_queues"].integer().value_or(all), 1, all));
}

} // namespace pga::neff
