#pragma once

#include "core/base/support/json_reader.h"
#include "core/readers/neff/archive.h"
#include "core/readers/neff/opcodes.h"

#include <deque>

namespace pga::neff {

/// Throws Error (Malformed), which names the member.
JsonValue parseMember(const Archive& archive, const std::string& path, std::deque<JsonDocument>& documents);

/// The program of one physical core, as its `def.json` lays it out. The archive must outlive it.
class Subgraph {
public:
    struct Stream {
        Engine engine = Engine::Sync;
        std::string path{};
        std::string_view code{};
        std::string assemblyDebug{}; ///< The paths of its two debug members.
        std::string backendDebug{};

        std::size_t size() const { return code.size() / Word::size; }
    };

    /// Throws Error.
    Subgraph(const Archive& archive, const std::string& definitionPath);

    /// "sg00"
    const std::string& name() const { return m_name; }
    const std::string& path() const { return m_path; }
    const std::vector<Stream>& streams() const { return m_streams; }
    /// The tensors in HBM, by name.
    JsonValue variables() const { return m_definition["var"]; }
    /// The instructions that are more than housekeeping.
    std::size_t work() const;

    /// The static descriptors that a trigger names; absent if there are none.
    JsonValue block(std::string_view queue, std::int64_t id) const;
    /// The semaphore that a block signals if it names none.
    std::optional<std::int64_t> semaphoreOf(std::string_view queue) const;
    /// The queue of the transfers that go by indices.
    std::string_view indirectQueue() const;
    /// How many DMA engines serve a queue. Each adds one to a block's semaphore.
    std::uint32_t enginesOf(std::string_view queue) const;

private:
    void addStream(const Archive& archive, Engine engine, const std::string& key);

    std::string m_path;
    std::string m_name;
    std::deque<JsonDocument> m_documents;
    JsonValue m_definition;
    std::vector<Stream> m_streams;
    std::map<std::pair<std::string_view, std::int64_t>, JsonValue> m_blocks;
};

} // namespace pga::neff
