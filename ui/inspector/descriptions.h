#pragma once

#include "core/explore/inspect/inspection.h"

#include <QString>

namespace pga {

// Plain text for tool tips and labels. None of it is markup.

/// With a capital first letter.
QString sentenceOf(const std::string& text);

QString describeTensor(const Inspection& inspection, TensorId tensor);
QString describeEvent(const Inspection& inspection, EventId id);
QString describeStay(const Inspection& inspection, StayId id);
QString describeOperator(const Inspection& inspection, ModelOperatorId id);
/// One line, with its share of the run and what limits it.
QString operatorInBrief(const Inspection& inspection, ModelOperatorId id);
/// Of an operator or of a group of them, with where their critical cycles go.
QString describeCosts(const Inspection& inspection, const OperatorCosts& costs);
QString describeRange(const Inspection& inspection, Cycles from, Cycles until);
/// Its busy time, its part of the critical path and of the lower bound, and what it waits for.
QString describeLane(const Inspection& inspection, Lane lane);
/// Who has how much of it.
QString describeCriticalPath(const Inspection& inspection);

} // namespace pga
