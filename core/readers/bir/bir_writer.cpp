#include "core/readers/bir/bir_writer.h"

#include "core/base/support/json_reader.h"
#include "core/base/support/json_writer.h"
#include "core/base/support/name_index.h"
#include "core/base/support/utf8.h"
#include "core/readers/bir/bir_names.h"

#include <deque>
#include <unordered_map>

namespace pga {
namespace {

using namespace bir;

/// Hands out names, with a suffix where one is taken: clones and unrolled instructions share theirs.
class UniqueNames {
public:
    std::string_view claim(std::string_view text)
    {
        const std::string wanted = wellFormed(text); // Two names may differ only in what JSON cannot hold.
        std::string name = wanted;
        while (has(name))
            name = wanted + "_" + std::to_string(++m_suffixes[wanted]);
        m_taken.add(m_names.emplace_back(std::move(name)), TextId(0));
        return m_names.back();
    }

    bool has(std::string_view name) const { return m_taken.find(name).valid(); }

private:
    std::deque<std::string> m_names;
    NameIndex<TextId> m_taken;
    std::unordered_map<std::string, std::size_t> m_suffixes;
};

class BirWriter {
public:
    BirWriter(const Module& module, const TextSink& sink)
        : m_module(module)
        , m_tables(*module.tables)
        , m_sink(sink)
        , m_locationNames(module.tensors.size())
        , m_setNames(module.tensors.size())
    {
    }

    void write(std::string_view arch)
    {
        nameTensors();
        m_json.beginObject();
        m_json.raw(m_tables.keptModuleKeys.empty() ? R"("version": 2)" : m_tables.keptModuleKeys);
        if (!arch.empty())
            m_json.member("arch", arch);
        if (m_tables.modelMacs)
            m_json.member(modelMacsKey, *m_tables.modelMacs);
        if (m_tables.items != 1)
            m_json.member(itemsKey, m_tables.items);
        m_json.key("functions").beginArray().beginObject();
        m_json.member("name", m_tables.functionName).raw(m_tables.keptFunctionKeys);
        writeAllocations();
        m_json.key("blocks").beginArray().beginObject().member("name", m_tables.blockName).raw(m_tables.keptBlockKeys);
        writeInstructions();
        m_json.endObject().endArray().endObject().raw(m_tables.keptFunctions).endArray().endObject();
        m_sink(m_json.take());
    }

private:
    bool keepsItsSet(TensorId id) const
    {
        return m_module.tensors[id].set.valid() && m_module.tensors[id].piece == Tensor::whole;
    }

    /// What was loaded keeps its name; pieces give way.
    void nameTensors()
    {
        for (const TensorSet& set : m_tables.sets)
            m_sets.claim(m_tables.texts[set.name]);
        for (const bool pieces : {false, true}) {
            for (const TensorId id : m_module.tensors.ids()) {
                const Tensor& tensor = m_module.tensors[id];
                if ((tensor.piece != Tensor::whole) != pieces)
                    continue;
                m_locationNames[id] = m_locations.claim(m_module.nameOf(id));
                m_setNames[id] = keepsItsSet(id) ? m_tables.texts[m_tables.sets[tensor.set].name]
                                                 : m_sets.claim(std::string(m_locationNames[id]) + "_set");
            }
        }
    }

    void writeAllocations()
    {
        IdVector<TensorSetId, std::vector<TensorId>> members(m_tables.sets.size());
        for (const TensorId id : m_module.tensors.ids()) {
            if (keepsItsSet(id))
                members[m_module.tensors[id].set].push_back(id);
        }
        m_json.key("allocations").beginArray();
        for (const TensorId id : m_module.tensors.ids()) {
            const TensorSetId set = m_module.tensors[id].set;
            if (!keepsItsSet(id))
                writeNewSet(id);
            else if (members[set].front() == id)
                writeKeptSet(m_tables.sets[set], members[set]);
        }
        for (const TensorSet& set : m_tables.sets) {
            if (!set.hasLocations)
                writeKeptSet(set, {});
        }
        m_json.endArray();
    }

    void writeKeptSet(const TensorSet& set, std::span<const TensorId> locations)
    {
        m_line.beginObject().member("name", m_tables.texts[set.name]);
        m_line.raw(m_tables.texts[set.keptKeys]).raw(m_tables.texts[set.shapeKeys]);
        if (set.hasLocations)
            writeLocations(locations);
        endLine();
    }

    void writeNewSet(TensorId id)
    {
        const Tensor& tensor = m_module.tensors[id];
        m_line.beginObject().member("name", m_setNames[id]);
        if (tensor.set.valid()) {
            m_line.raw(m_tables.texts[m_tables.sets[tensor.set].keptKeys]);
        } else {
            m_line.member("Skind", "memory_location_set").member("dtype", nameOf(tensor.dtype));
            writeDebug(tensor.modelOperator);
        }
        m_line.member("kind", kindNames[tensor.kind]).key("tensor_shape").beginArray();
        m_line.value(tensor.rows).value(tensor.rowBytes / sizeOf(tensor.dtype)).endArray().member("partition_dim", 0);
        writeLocations({&id, 1});
        endLine();
    }

    void writeLocations(std::span<const TensorId> locations)
    {
        m_line.key("memorylocations").beginArray();
        for (std::size_t index = 0; index < locations.size(); ++index) {
            const Tensor& tensor = m_module.tensors[locations[index]];
            m_line.beginObject().member("name", m_locationNames[locations[index]]).member("tensor_id", index);
            m_line.member("type", tensor.birType.valid() ? m_tables.texts[tensor.birType] : memoryNames[tensor.memory]);
            m_line.key("dims").beginArray().value(tensor.rows).value(tensor.rowBytes).endArray();
            if (tensor.set.valid())
                m_line.raw(m_tables.texts[tensor.keptKeys]);
            else
                writeNewLocationKeys(tensor);
            m_line.endObject();
        }
        m_line.endArray();
    }

    void writeNewLocationKeys(const Tensor& tensor)
    {
        constexpr int mustAlias = 3;
        m_line.member("Skind", "memory_location").member("allocated", false);
        if (tensor.aliasOf.valid()) {
            m_line.key("alias").beginArray().beginArray().value(m_setNames[tensor.aliasOf]);
            m_line.value(m_locationNames[tensor.aliasOf]).value(mustAlias).endArray().endArray();
        }
    }

    void writeInstructions()
    {
        IdVector<InstructionId, std::string_view> names(m_module.instructions.size());
        for (const bool named : {true, false}) {
            for (const InstructionId id : names.ids()) {
                if (m_module.instructions[id].name.valid() == named) {
                    names[id] = m_instructions.claim(m_module.nameOf(id));
                    m_positions.add(names[id], id);
                }
            }
        }
        m_json.key("instructions").beginArray();
        for (const InstructionId id : names.ids())
            writeInstruction(id, names[id]);
        m_json.endArray();
    }

    void writeInstruction(InstructionId id, std::string_view name)
    {
        const Instruction& instruction = m_module.instructions[id];
        const Operation& operation = m_module.operationOf(instruction);
        m_line.beginObject().member("name", name).member("opcode", operation.opcode);
        if (operation.attribute("engine").empty())
            m_line.member("engine", birNameOf(instruction.engine));
        writeOperands("ins", m_module.inputsOf(instruction));
        if (instruction.indexCount > 0)
            writeOperands("indirection_ins",
                          m_module.operandsOf(instruction).subspan(instruction.inputCount, instruction.indexCount));
        writeOperands("outs", m_module.outputsOf(instruction));
        for (const Attribute& attribute : operation.attributes)
            m_line.key(attribute.key).raw(attribute.json);
        if (instruction.dependencies.valid())
            writeDependencies(id);
        writeDebug(instruction.modelOperator);
        endLine();
    }

    void writeOperands(std::string_view key, std::span<const Operand> operands)
    {
        m_line.key(key).beginArray();
        for (const Operand& operand : operands) {
            m_line.beginObject();
            if (operand.isAccess() && !(operand.isDynamic && operand.keptKeys.valid()))
                writeAccess(operand);
            m_line.raw(m_tables.texts[operand.keptKeys]).endObject();
        }
        m_line.endArray();
    }

    void writeAccess(const Operand& operand)
    {
        m_line.raw(R"("kind":"physical_ap")").member("memref", m_locationNames[operand.tensor]);
        m_line.member("memsetref", m_setNames[operand.tensor]).member("dtype", nameOf(operand.dtype));
        m_line.key("ap").beginArray();
        for (const Pair& pair : m_module.patternOf(operand))
            m_line.beginArray().value(pair.step).value(pair.count).endArray();
        m_line.endArray().member("offset", operand.offset);
        if (operand.isDynamic)
            m_line.raw(R"("dynamic_ap_info":{"run_time_offset":true})");
    }

    /// Leaves out the entries that a pass made untrue, by dropping their instruction or moving it later.
    void writeDependencies(InstructionId id)
    {
        const JsonDocument lists("{" + std::string(m_tables.texts[m_module.instructions[id].dependencies]) + "}");
        for (const JsonValue::Member list : lists.root().members()) {
            m_line.key(list.key).beginArray();
            for (const JsonValue entry : list.value.elements()) {
                const JsonValue name = entry.elements().empty() ? entry : *entry.elements().begin();
                const InstructionId other = m_positions.find(name.string().value_or(""));
                if (other.valid() && (other < id || list.key != "dependencies"))
                    m_line.raw(entry.text());
            }
            m_line.endArray();
        }
    }

    void writeDebug(ModelOperatorId id)
    {
        if (!id.valid())
            return;
        const ModelOperator& source = m_tables.modelOperators[id];
        m_line.key("debug");
        if (!source.debugJson.empty()) {
            m_line.raw(source.debugJson);
            return;
        }
        m_line.beginObject().member("op_name", source.name).member("op_type", source.type);
        if (source.approximated)
            m_line.member("approximated", true);
        m_line.endObject();
    }

    void endLine()
    {
        m_json.raw(m_line.endObject().take());
        m_line = JsonWriter();
        if (m_json.size() > flushBytes)
            m_sink(m_json.take());
    }

    static constexpr std::size_t flushBytes = 1 << 20;
    static constexpr int depthOfInstructionList = 6;

    const Module& m_module;
    const ModuleTables& m_tables;
    const TextSink& m_sink;
    JsonWriter m_json{depthOfInstructionList};
    JsonWriter m_line;
    UniqueNames m_locations;
    UniqueNames m_sets;
    UniqueNames m_instructions;
    NameIndex<InstructionId> m_positions;
    IdVector<TensorId, std::string_view> m_locationNames;
    IdVector<TensorId, std::string_view> m_setNames;
};

} // namespace

void writeBir(const Module& module, const TextSink& sink, std::string_view arch)
{
    BirWriter(module, sink).write(arch.empty() ? module.tables->arch : arch);
}

std::string birText(const Module& module, std::string_view arch)
{
    std::string text;
    writeBir(module, [&](std::string_view part) { text += part; }, arch);
    return text;
}

} // namespace pga
