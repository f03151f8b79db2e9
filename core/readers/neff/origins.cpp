#include "core/readers/neff/origins.h"

#include "core/base/support/error.h"
#include "core/base/support/json_reader.h"
#include "core/readers/import/wire.h"

#include <fmt/format.h>
#include <neuron.pb.h>

#include <unordered_map>

namespace pga::neff {
namespace {

using Entry = neuron::DebugLevel::Entry;

constexpr std::size_t longestName = 256;

std::string_view attributeOf(const Entry& entry, std::string_view key)
{
    for (const neuron::DebugLevel::Attribute& attribute : entry.attributes()) {
        if (attribute.key() == key)
            return std::string_view(attribute.value()).substr(0, 4 * longestName);
    }
    return {};
}

std::string_view briefNameOf(const Entry& entry)
{
    return std::string_view(entry.name()).substr(0, longestName);
}

class Level {
public:
    Level() = default;
    explicit Level(const neuron::DebugLevel& message)
        : m_message(&message)
    {
        m_byId.reserve(static_cast<std::size_t>(message.entries_size()));
        for (const Entry& entry : message.entries())
            m_byId.try_emplace(entry.id(), &entry);
    }

    const auto& entries() const { return m_message->entries(); }

    /// The entry of this level that one below comes from; null if there is none.
    const Entry* originOf(const Entry* below) const
    {
        const auto found = below == nullptr || below->origins().empty() ? m_byId.end() : m_byId.find(below->origins(0));
        return found == m_byId.end() ? nullptr : found->second;
    }

private:
    const neuron::DebugLevel* m_message = &neuron::DebugLevel::default_instance();
    std::unordered_map<std::int64_t, const Entry*> m_byId;
};

/// From "%add.7 = add(%p0, %p1)". The framework's name for it is its operator's, "_", and "add.7".
ModelOperator operatorOfHlo(const Entry& hlo, const Entry* framework)
{
    const std::string_view text = briefNameOf(hlo).substr(hlo.name().starts_with('%') ? 1 : 0);
    const std::string_view name = text.substr(0, text.find(" = "));
    const std::string_view call = text.substr(std::min(name.size() + 3, text.size()));
    std::string_view scope = framework ? briefNameOf(*framework) : "";
    if (scope.size() > name.size() && scope.ends_with(name))
        scope.remove_suffix(name.size() + 1);
    const std::string_view file = attributeOf(hlo, "source_file");
    return {.name = std::string(name),
            .type = std::string(call.substr(0, call.find('('))),
            .scope = std::string(scope),
            .sourceLine = file.empty() ? "" : fmt::format("{}:{}", file, attributeOf(hlo, "source_line"))};
}

} // namespace

class Origins::Levels {
public:
    Levels(const Archive& archive, std::string_view subgraph, ModuleBuilder& builder)
        : m_archive(archive)
        , m_builder(builder)
        , m_penguin(sharedLevel("penguin", subgraph))
        , m_hlo(sharedLevel("hlo", subgraph))
        , m_kernelFile(kernelFile())
    {
        addHloOperators(sharedLevel("pttf", subgraph));
    }

    std::vector<Origin> ofEngine(std::string_view assembly, std::string_view backend)
    {
        const Level instructions(parsed(backend));
        std::vector<Origin> origins;
        for (const Entry& entry : parsed(assembly).entries()) {
            const Entry* bir = instructions.originOf(&entry);
            origins.push_back(bir ? Origin{std::string(briefNameOf(*bir)), operatorOf(*bir)} : Origin());
        }
        return origins;
    }

    const std::vector<std::string>& damaged() const { return m_damaged; }

private:
    const neuron::DebugLevel& parsed(std::string_view member)
    {
        const std::string_view bytes = m_archive.find(member);
        auto* message = google::protobuf::Arena::CreateMessage<neuron::DebugLevel>(&m_arena);
        // An entry can take two bytes in a file, and takes a hundred in memory.
        if (!wire::hasAtMostFields(bytes, maxModuleInstructions)
            || !message->ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
            m_damaged.emplace_back(member);
            message->Clear();
        }
        return *message;
    }

    /// The levels above BIR lie in one folder, and end with their subgraph's number in six digits.
    Level sharedLevel(std::string_view level, std::string_view subgraph)
    {
        const std::string stem = fmt::format("debug_info/debug_info_{}.dbg", level);
        const std::string own =
            fmt::format("{}_sg{:0>6}", stem, subgraph.substr(std::min<std::size_t>(2, subgraph.size())));
        return Level(parsed(m_archive.members.contains(own) ? own : stem));
    }

    /// Empty unless the NEFF has just one kernel.
    std::string kernelFile()
    {
        std::vector<std::string_view> paths;
        for (const auto& [path, bytes] : m_archive.members) {
            if (path.ends_with(".klir.debuginfo.json"))
                paths.emplace_back(path);
        }
        if (paths.size() != 1)
            return {};
        try {
            const JsonDocument document(m_archive.require(paths.front()));
            for (const JsonValue core : document.root().elements()) {
                for (const JsonValue item : core["info"].elements()) {
                    if (const std::optional<std::string_view> file = item["func"]["file"].string())
                        return std::string(file->substr(0, 4 * longestName));
                }
            }
        } catch (const Error&) {
            m_damaged.emplace_back(paths.front());
        }
        return {};
    }

    /// All of them, with their operands, so that the graph shows also those that were merged into others.
    void addHloOperators(const Level& framework)
    {
        for (const Entry& entry : m_hlo.entries()) {
            if (entry.name().starts_with('%') && !m_ofHlo.contains(entry.id()))
                m_ofHlo[entry.id()] = m_builder.beginModelOperator(operatorOfHlo(entry, framework.originOf(&entry)));
        }
        auto& outlines = m_builder.tables().outlines;
        outlines.resize(m_ofHlo.size());
        for (const Entry& entry : m_hlo.entries()) {
            const ModelOperatorId user = operatorOfId(entry.id());
            for (const std::int64_t operand : entry.operands()) {
                if (const ModelOperatorId producer = operatorOfId(operand); user.valid() && producer < user)
                    outlines[user].inputs.push_back({.producer = producer});
            }
        }
    }

    ModelOperatorId operatorOfId(std::int64_t hloId) const
    {
        const auto found = m_ofHlo.find(hloId);
        return found == m_ofHlo.end() ? ModelOperatorId() : found->second;
    }

    ModelOperatorId operatorOf(const Entry& bir)
    {
        if (const std::string_view line = attributeOf(bir, "kernel_line"); !line.empty()) {
            return named({.name = fmt::format("kernel line {}", line),
                          .sourceLine = m_kernelFile.empty() ? "" : fmt::format("{}:{}", m_kernelFile, line)});
        }
        const Entry* penguin = m_penguin.originOf(&bir);
        if (const Entry* hlo = m_hlo.originOf(penguin); hlo != nullptr && operatorOfId(hlo->id()).valid())
            return operatorOfId(hlo->id());
        // It reads "float32<128 x 512> $49[i]": a statement before unrolling, with the shape of its tile.
        const std::string_view statement = penguin ? briefNameOf(*penguin) : "";
        return penguin ? named({.name = fmt::format("statement {}", penguin->id()),
                                .type = std::string(statement.substr(0, statement.find(" $")))})
                       : ModelOperatorId();
    }

    ModelOperatorId named(ModelOperator described)
    {
        ModelOperatorId& id = m_named[described.name];
        if (!id.valid())
            id = m_builder.beginModelOperator(std::move(described));
        return id;
    }

    const Archive& m_archive;
    ModuleBuilder& m_builder;
    std::vector<std::string> m_damaged;
    google::protobuf::Arena m_arena;
    Level m_penguin;
    Level m_hlo;
    std::string m_kernelFile;
    std::unordered_map<std::int64_t, ModelOperatorId> m_ofHlo;
    std::unordered_map<std::string, ModelOperatorId> m_named;
};

Origins::Origins(const Archive& archive, std::string_view subgraph, ModuleBuilder& builder)
    : m_levels(std::make_unique<Levels>(archive, subgraph, builder))
{
}

Origins::~Origins() = default;

std::vector<Origin> Origins::ofEngine(std::string_view assembly, std::string_view backend)
{
    return m_levels->ofEngine(assembly, backend);
}

const std::vector<std::string>& Origins::damaged() const
{
    return m_levels->damaged();
}

} // namespace pga::neff
