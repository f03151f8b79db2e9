#include "core/readers/nki/trace_reader.h"

#include "core/base/ir/module_builder.h"
#include "core/base/ir/verify_module.h"
#include "core/base/support/error.h"
#include "core/base/support/stop.h"
#include "core/readers/nki/placement.h"

#include <fmt/format.h>

#include <cstring>
#include <unordered_map>

namespace pga::nki {
namespace {

[[noreturn]] void refuseTrace()
{
    throw Error(ErrorKind::Malformed, {}, "the trace is damaged; the kernel may have written to its pipe");
}

class Words {
public:
    explicit Words(std::string_view bytes)
        : m_bytes(bytes)
    {
    }

    bool empty() const { return m_bytes.empty(); }

    std::int64_t next()
    {
        std::int64_t word = 0;
        if (m_bytes.size() < sizeof word)
            refuseTrace();
        std::memcpy(&word, m_bytes.data(), sizeof word);
        m_bytes.remove_prefix(sizeof word);
        return word;
    }

    std::size_t nextBelow(std::size_t limit) { return below(limit, next()); }

    static std::size_t below(std::size_t limit, std::int64_t word)
    {
        if (word < 0 || std::cmp_greater_equal(word, limit))
            refuseTrace();
        return static_cast<std::size_t>(word);
    }

private:
    std::string_view m_bytes;
};

std::vector<JsonValue> listOf(JsonValue array, std::size_t least = 0)
{
    std::vector<JsonValue> list;
    for (const JsonValue element : array.elements())
        list.push_back(element);
    if (list.size() < least)
        refuseTrace();
    return list;
}

DType dtypeIn(JsonValue name)
{
    const std::optional<DType> dtype = dtypeNamed(name.string().value_or(""));
    if (!dtype)
        refuseTrace();
    return *dtype;
}

std::string nameOfFile(const Kernel& kernel, const std::filesystem::path& file)
{
    const auto found = std::ranges::find(kernel.files, file, &SourceFile::path);
    if (found != kernel.files.end())
        return found->name;
    return file.filename().string();
}

class TraceReader {
public:
    TraceReader(JsonValue header, const Kernel& kernel, const Call& call)
        : m_names(listOf(header["names"]))
    {
        for (const JsonValue site : header["sites"].elements())
            addSite(listOf(site, 4), kernel);
        for (const JsonValue operation : header["operations"].elements())
            addOperation(listOf(operation, 2), call.disablesDge);
        for (const JsonValue pattern : header["patterns"].elements())
            addPattern(listOf(pattern, 3));
        for (const JsonValue value : header["immediates"].elements())
            m_immediates.push_back(
                m_builder.immediate(value.number() ? *value.number() : std::stod(std::string(*value.string()))));
    }

    ModuleBuilder& builder() { return m_builder; }
    const Places& places() const { return m_places; }
    const std::string& placeOf(std::int64_t site)
    {
        const auto& sites = m_builder.tables().modelOperators;
        return sites[ModelOperatorId(Words::below(sites.size(), site))].name;
    }

    void readTensors(Words words)
    {
        while (!words.empty()) {
            const std::int64_t site = words.next();
            Declared tensor{site < 0 ? ModelOperatorId() : siteIn(site)};
            tensor.spec.name = m_names[words.nextBelow(m_names.size())].string().value_or("");
            tensor.spec.memory = static_cast<Memory>(words.nextBelow(3));
            tensor.spec.kind = static_cast<TensorKind>(words.nextBelow(4));
            tensor.spec.dtype = dtypeIn(m_names[words.nextBelow(m_names.size())]);
            tensor.spec.rows = words.next();
            tensor.spec.columns = words.next();
            tensor.place = {words.next(), Bytes(words.next())};
            if (tensor.spec.rows < 1 || tensor.spec.columns > maxTensorBytes / 8 / tensor.spec.rows)
                throw Error(ErrorKind::TooLarge, "tensor " + std::string(tensor.spec.name),
                            "it is past the limit on size");
            if (m_declared.emplace_back(tensor).spec.kind != TensorKind::Internal)
                tensorOf(m_declared.back());
        }
    }

    /// Gives the reason if an access leaves its tensor.
    std::string readInstruction(Words& words)
    {
        const auto [operation, staticOperation] = m_operations[words.nextBelow(m_operations.size())];
        const ModelOperatorId site = siteIn(words.next());
        const auto engine = static_cast<Engine>(words.nextBelow(static_cast<std::size_t>(Engine::All)));
        const std::size_t inputs = words.nextBelow(maxOperands);
        m_operands.resize(inputs + words.nextBelow(maxOperands));
        for (Operand& operand : m_operands) {
            operand = readOperand(words);
            if (const std::string fault = operand.isAccess() ? faultOfAccess(m_builder.module(), operand) : "";
                !fault.empty())
                return reasonAt(placeOf(site.value),
                                fmt::format("an access to {} {}", m_builder.module().nameOf(operand.tensor), fault));
        }
        m_builder.resumeModelOperator(site);
        m_builder.add(engine == Engine::Unassigned ? staticOperation : operation, std::span(m_operands).first(inputs),
                      std::span(m_operands).subspan(inputs), engine);
        return {};
    }

private:
    static constexpr std::size_t maxOperands = 16;

    /// It joins the module when it is first used.
    struct Declared {
        ModelOperatorId site;
        TensorSpec spec{};
        Place place{};
        TensorId id{};
    };

    ModelOperatorId siteIn(std::int64_t word)
    {
        return ModelOperatorId(Words::below(m_builder.tables().modelOperators.size(), word));
    }

    void addSite(const std::vector<JsonValue>& site, const Kernel& kernel)
    {
        const std::filesystem::path file(site[0].string().value_or(""));
        const std::int64_t line = site[1].integer().value_or(0);
        m_builder.beginModelOperator({.name = placeIn(kernel, file, line),
                                      .type = std::string(site[3].string().value_or("")),
                                      .scope = std::string(site[2].string().value_or("")),
                                      .sourceLine = fmt::format("{}:{}", nameOfFile(kernel, file), line)});
    }

    /// With --disable-dge, the compiler writes the descriptors of each transfer that leaves the choice to it.
    void addOperation(const std::vector<JsonValue>& json, bool disablesDge)
    {
        const std::string_view opcode = json[0].string().value_or("");
        std::vector<Attribute> attributes;
        for (const auto& [key, value] : json[1].members())
            attributes.push_back({std::string(key), value.text()});
        const OperationId own = m_builder.operation(opcode, attributes);
        const Operation& operation = m_builder.tables().operations[own];
        const bool becomesStatic = disablesDge && operation.opClass == OpClass::Dma && !operation.isIndirect
            && operation.attribute("dge_type").empty();
        attributes.push_back(Attribute::text("dge_type", "None"));
        m_operations.emplace_back(own, becomesStatic ? m_builder.operation(opcode, attributes) : own);
    }

    void addPattern(const std::vector<JsonValue>& json)
    {
        Pattern pattern;
        for (const JsonValue pair : std::span(json).subspan(2)) {
            const std::vector<JsonValue> numbers = listOf(pair, 2);
            pattern.append({numbers[0].integer().value_or(0), numbers[1].integer().value_or(0)});
        }
        m_patterns.push_back({.pattern = m_builder.module().patterns.intern(pattern),
                              .dtype = dtypeIn(json[0]),
                              .isDynamic = json[1].flag().value_or(false)});
    }

    /// The second tensor that is called "acc" becomes "acc.1".
    TensorId tensorOf(Declared& tensor)
    {
        if (tensor.id.valid())
            return tensor.id;
        const std::string base(tensor.spec.name);
        std::string name = base;
        while (!m_uses.try_emplace(name, 0).second)
            name = fmt::format("{}.{}", base, ++m_uses[base]);
        TensorSpec spec = tensor.spec;
        spec.name = name;
        m_builder.resumeModelOperator(tensor.site);
        tensor.id = m_builder.addTensor(spec);
        if (tensor.place.address != Bytes(-1))
            m_places.emplace_back(tensor.id, tensor.place);
        return tensor.id;
    }

    Operand readOperand(Words& words)
    {
        const std::int64_t tensor = words.next();
        const std::int64_t offset = words.next();
        const std::int64_t pattern = words.next();
        if (tensor < 0)
            return m_immediates[Words::below(m_immediates.size(), offset)];
        Operand operand = m_patterns[Words::below(m_patterns.size(), pattern)];
        operand.tensor = tensorOf(m_declared[Words::below(m_declared.size(), tensor)]);
        operand.offset = offset;
        return operand;
    }

    ModuleBuilder m_builder;
    std::vector<JsonValue> m_names;
    std::vector<std::pair<OperationId, OperationId>> m_operations; // As it is, and if its engine is left open.
    std::vector<Operand> m_patterns; // Each lacks only a tensor and an offset.
    std::vector<Operand> m_immediates;
    std::vector<Declared> m_declared;
    std::unordered_map<std::string, std::size_t> m_uses;
    Places m_places;
    std::vector<Operand> m_operands;
};

} // namespace

std::string placeIn(const Kernel& kernel, const std::filesystem::path& file, std::int64_t line)
{
    return fmt::format("{}line {}", file == kernel.files.front().path ? "" : nameOfFile(kernel, file) + ", ", line);
}

std::string reasonAt(const std::string& place, std::string_view cause)
{
    return place.empty() ? std::string(cause) : fmt::format("at {}, {}", place, cause);
}

Trace readTrace(JsonValue header, std::string_view words, const Kernel& kernel, const Call& call, const Target& target,
                const std::stop_token& stop)
{
    TraceReader reader(header, kernel, call);
    const std::size_t tensorBytes =
        Words::below(words.size() + 1, header["tensor_words"].integer().value_or(-1) * std::int64_t{8});
    reader.readTensors(Words(words.substr(0, tensorBytes)));
    for (Words rest(words.substr(tensorBytes)); !rest.empty();) {
        throwIfStopped(stop);
        if (const std::string reason = reader.readInstruction(rest); !reason.empty())
            return {infeasibleModule(reason, target)};
    }
    if (const auto [tensor, cause] = misplacedAmong(reader.places(), reader.builder().module(), target); tensor.valid())
        return {infeasibleModule(
            reasonAt(reader.placeOf(reader.builder().module().tensors[tensor].modelOperator.value), cause), target)};
    joinOverlapping(reader.builder().module(), reader.places());

    std::vector<std::string> warnings;
    for (const JsonValue warning : header["warnings"].elements()) {
        const std::vector<JsonValue> parts = listOf(warning, 2);
        warnings.push_back(reasonAt(reader.placeOf(parts[1].integer().value_or(-1)), parts[0].string().value_or("")));
    }
    for (const SourceFile& file : kernel.files) {
        ModuleTables& tables = reader.builder().tables();
        const auto liesInIt = [&](const ModelOperator& site) { return site.sourceLine.starts_with(file.name + ':'); };
        if (std::ranges::any_of(tables.modelOperators, liesInIt))
            tables.sources.push_back({file.name, file.text});
    }
    reader.builder().tables().arch = target.arch;
    return {std::move(reader.builder()).finish(), std::move(warnings),
            header["has_rolled_loops"].flag().value_or(false)};
}

} // namespace pga::nki
