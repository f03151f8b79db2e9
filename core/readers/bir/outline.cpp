#include "core/readers/bir/outline.h"

#include "core/base/support/stop.h"

#include <array>
#include <map>
#include <utility>

namespace pga::bir {
namespace {

/// Parsed, this much stays within the processor's second-level cache.
constexpr std::size_t batchBytes = std::size_t{64} << 10;

// The brackets that are open in {"functions": [{"blocks": [{"instructions": [
constexpr std::size_t inModule = 1;
constexpr std::size_t inFunction = 3;
constexpr std::size_t inBlock = 5;

class Outliner {
public:
    Outliner(std::string_view file, std::stop_token stop)
        : m_file(file)
        , m_stop(std::move(stop))
    {
    }

    Outline run() &&
    {
        std::size_t depth = 0;
        std::array<char, inBlock + 1> opened{};
        std::array<std::string_view, inBlock + 1> lastString; // At an opening bracket, this is its key.
        const auto opensLongList = [&] {
            const std::string_view path = std::string_view(&opened[1], inBlock).substr(0, depth);
            if (depth > inBlock || lastString[inModule] != "functions")
                return false;
            return (path == "{[{" && lastString[inFunction] == "allocations")
                || (path == "{[{[{" && lastString[inFunction] == "blocks" && lastString[inBlock] == "instructions");
        };
        for (std::size_t at = 0; at < m_file.size(); ++at) {
            const char character = m_file[at];
            if (character == '"') {
                const std::size_t first = at + 1;
                at = closingQuote(first);
                if (depth <= inBlock)
                    lastString[depth] = m_file.substr(first, at - first);
            } else if (character == '[' && opensLongList()) {
                at = setAside(at + 1);
            } else if (character == '[' || character == '{') {
                if (++depth <= inBlock)
                    opened[depth] = character;
            } else if (character == ']' || character == '}') {
                --depth;
            }
        }
        if (m_outline.batches.empty())
            return {};
        m_outline.text += m_file.substr(m_copied);
        return std::move(m_outline);
    }

private:
    std::size_t closingQuote(std::size_t at) const
    {
        while (at < m_file.size() && m_file[at] != '"')
            at += m_file[at] == '\\' ? 2 : 1;
        return std::min(at, m_file.size());
    }

    /// Batches the list that starts at `first`, and gives the place of its closing bracket.
    std::size_t setAside(std::size_t first)
    {
        m_outline.text += m_file.substr(m_copied, first - m_copied);
        std::size_t depth = 1;
        std::size_t at = first;
        for (; at < m_file.size(); ++at) {
            const char character = m_file[at];
            if (character == '"') {
                at = closingQuote(at + 1);
            } else if (character == '[' || character == '{') {
                ++depth;
            } else if (character == ']' || character == '}') {
                if (--depth == 0)
                    break;
            } else if (depth == 1 && character == ',' && at - first >= batchBytes) {
                addBatch(std::exchange(first, at + 1), at);
                m_outline.text += ',';
            }
        }
        m_copied = std::min(at, m_file.size());
        addBatch(first, m_copied);
        return at;
    }

    /// A blank one gets no number, so that a stray comma stays a fault.
    void addBatch(std::size_t first, std::size_t end)
    {
        throwIfStopped(m_stop);
        const std::string_view batch = m_file.substr(first, end - first);
        if (batch.find_first_not_of(" \t\r\n") == std::string_view::npos)
            return;
        m_outline.text += std::to_string(m_outline.batches.size());
        m_outline.batches.push_back(batch);
    }

    std::string_view m_file;
    std::stop_token m_stop;
    Outline m_outline;
    std::size_t m_copied = 0; ///< The file up to here is in the outline.
};

using AppendEntry = std::function<void(JsonValue)>;

/// Appends `value`. If it is an object, `lists` take over for the entries of the lists that they name.
void appendWithLists(std::string& json, JsonValue value, const std::map<std::string_view, AppendEntry>& lists)
{
    if (!value.isObject()) {
        value.appendTo(json);
        return;
    }
    json += '{';
    for (const JsonValue::Member member : value.members()) {
        if (!lists.contains(member.key) || !member.value.isArray()) {
            member.appendTo(json);
            continue;
        }
        json.append(json.back() == '{' ? "\"" : ",\"").append(member.key).append("\":[");
        for (const JsonValue entry : member.value.elements())
            lists.at(member.key)(entry);
        json += ']';
    }
    json += '}';
}

} // namespace

bool forEachElement(JsonValue entry, std::span<const std::string_view> batches,
                    const std::function<bool(JsonValue)>& visit)
{
    const auto number = static_cast<std::size_t>(entry.integer().value_or(-1));
    if (number >= batches.size())
        return visit(entry);
    const JsonDocument batch("[" + std::string(batches[number]) + "]");
    bool goesOn = true;
    for (const JsonValue element : batch.root().elements())
        goesOn = goesOn && visit(element);
    return goesOn;
}

void appendFunction(std::string& json, JsonValue function, std::span<const std::string_view> batches)
{
    const auto separate = [&] { json += json.back() == '[' ? "" : ","; };
    const auto appendElement = [&](JsonValue element) {
        separate();
        element.appendTo(json);
        return true;
    };
    const AppendEntry appendBatch = [&](JsonValue entry) { forEachElement(entry, batches, appendElement); };
    const AppendEntry appendBlock = [&](JsonValue block) {
        separate();
        appendWithLists(json, block, {{"instructions", appendBatch}});
    };
    appendWithLists(json, function, {{"allocations", appendBatch}, {"blocks", appendBlock}});
}

Outline outlineOf(std::string_view file, const std::stop_token& stop)
{
    return Outliner(file, stop).run();
}

} // namespace pga::bir
