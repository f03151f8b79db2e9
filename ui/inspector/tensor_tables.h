#pragma once

#include "core/explore/inspect/tensor_table.h"
#include "core/explore/record/record.h"
#include "ui/inspector/table.h"

namespace pga {

/// The first section has the check boxes. The others follow it, in the order of TensorColumn.
constexpr int sectionOf(TensorColumn column)
{
    return static_cast<int>(column) + 1;
}

/// With no inspection it has only its columns.
Table tableOfTensors(const std::shared_ptr<const Inspection>& inspection, const TensorQuery& query);

/// The tensors that some cell of a record splits, with what one plan makes of them. Those that it splits come first.
Table tableOfDecisions(const std::shared_ptr<const Record>& record, PlanId plan, std::string_view search);

/// Fills in the parts of a table whose rows are these tensors.
void listTensors(Table& table, const std::shared_ptr<const Inspection>& inspection, std::vector<TensorId> tensors);

} // namespace pga
