#pragma once

#include "core/base/ir/module.h"

#include <initializer_list>
#include <unordered_map>

namespace pga {

struct TensorSpec {
    std::string_view name{}; ///< Must be unique. If empty, one is made up: sb_i7, psum_i8, hbm_i9.
    Memory memory = Memory::Sbuf;
    TensorKind kind = TensorKind::Internal;
    DType dtype = DType::Float32;
    std::int64_t rows = partitionCount;
    std::int64_t columns = 1; ///< Elements in a row.
    TensorId aliasOf{};
};

/// Appends tensors and instructions to a new module. It checks nothing; verifyModule does.
class ModuleBuilder {
public:
    ModuleBuilder();

    /// Tensors and instructions added from now on come from this operator.
    ModelOperatorId beginModelOperator(ModelOperator modelOperator);
    void resumeModelOperator(ModelOperatorId id) { m_modelOperator = id; }

    TensorId addTensor(const TensorSpec& spec);

    /// The same opcode and attributes give the same id. This hashes text, so keep the id for use in loops.
    OperationId operation(std::string_view opcode, std::vector<Attribute> attributes = {});

    /// An access in the tensor's own type.
    Operand access(TensorId tensor, std::int64_t offset, const Pattern& pattern);
    /// `columns` adjacent elements from `firstColumn` on, in `rows` rows from `firstRow` on.
    Operand block(TensorId tensor, std::int64_t firstRow, std::int64_t rows, std::int64_t firstColumn,
                  std::int64_t columns);
    Operand whole(TensorId tensor);
    Operand immediate(double value);

    /// Without a name, it is called after its index: I-7.
    InstructionId add(OperationId operation, std::span<const Operand> inputs, std::span<const Operand> outputs,
                      Engine engine = Engine::Unassigned, std::string_view name = {});
    InstructionId add(OperationId operation, std::initializer_list<Operand> inputs,
                      std::initializer_list<Operand> outputs, Engine engine = Engine::Unassigned);

    /// For a text that recurs, such as an operand's kept keys.
    TextId internText(const std::string& text);

    /// What has been built so far, for the fields that the functions above do not reach.
    Module& module() { return m_module; }
    ModuleTables& tables() { return *m_tables; }

    Module finish() && { return std::move(m_module); }

private:
    std::shared_ptr<ModuleTables> m_tables;
    Module m_module;
    ModelOperatorId m_modelOperator;
    std::unordered_map<std::string, OperationId> m_operations;
    std::unordered_map<std::string, TextId> m_texts;
};

} // namespace pga
