#include "ui/inspector/tensor_tables.h"

#include "core/explore/inspect/search_words.h"
#include "ui/inspector/descriptions.h"
#include "ui/text.h"

namespace pga {
namespace {

Table::Column piecesColumn()
{
    return {u"Pieces"_s, u"How many this level gives. They are grey where the split is refused."_s, 5, true};
}

Table::Column duplicationColumn()
{
    return {u"Dup."_s, u"Duplication: the elements written to all pieces, over those with each write counted once."_s,
            4, true};
}

std::vector<Table::Column> tensorColumns()
{
    return {{u"Skip"_s, u"Tick to keep a tensor whole in every cell (--skip), and sweep again."_s, 4},
            {u"Tensor"_s, u"Its name in the untouched module."_s, 19, false, true},
            {u"Operator"_s, u"The type of the model operator that it comes from."_s, 13},
            {u"In"_s, u"Where it lies in this cell. An arrow shows that the split moved it."_s, 9},
            {u"Size"_s, u"Before the split, over all partitions."_s, 9, true},
            piecesColumn(),
            duplicationColumn(),
            {u"HBM"_s, u"Its traffic to and from HBM, spills included."_s, 9, true},
            {u"Spills"_s, u"Its saves and reloads for want of SBUF."_s, 9, true},
            {u"Critical"_s, u"The part of the critical path on which an instruction or a spill touches it."_s, 8, true},
            {u"Reason"_s, u"What the splitter did with it, and why."_s, 20}};
}

Table::Entry tensorEntry(const Inspection& inspection, TensorId id, TensorColumn column)
{
    const Module& module = inspection.study.module();
    const Tensor& tensor = module.tensors[id];
    const auto& [decision, acceptingLevel, costs] = inspection.tensors[id];
    const TensorCosts& largest = inspection.tensorIndex.largestCosts();
    switch (column) {
    case TensorColumn::Name:
        return {toQString(module.nameOf(id))};
    case TensorColumn::Operator: {
        const ModelOperator& source = inspection.sourceOf(tensor.modelOperator);
        return {toQString(source.type.empty() ? source.name : source.type),
                toQString(operatorLabelOf(module, tensor.modelOperator))};
    }
    case TensorColumn::Memory:
        return {decision.split() && !tensor.onChip() ? u"HBM→SBUF"_s : toQString(nameOf(tensor.memory))};
    case TensorColumn::Size:
        return bytesEntry(tensor.bytes());
    case TensorColumn::Pieces:
        return {.text = decision.figures ? QString::number(decision.figures->pieces) : QString(),
                .isFaint = !decision.split()};
    case TensorColumn::Duplication:
        return {.text = decision.figures ? QString::number(decision.figures->duplication.factor(), 'f', 2) : QString(),
                .isFaint = !decision.split()};
    case TensorColumn::Hbm:
        return bytesEntry(costs.hbmBytes, largest.hbmBytes);
    case TensorColumn::Spill:
        return bytesEntry(costs.spillBytes, largest.hbmBytes, true);
    case TensorColumn::Critical:
        return shareEntry(costs.criticalCycles, inspection.score.cycles, largest.criticalCycles);
    case TensorColumn::Reason:
        break;
    }
    return {.text = toQString(inspection.reasonFor(id)), .isFaint = decision.verdict == Verdict::NotConsidered};
}

} // namespace

void listTensors(Table& table, const std::shared_ptr<const Inspection>& inspection, std::vector<TensorId> tensors)
{
    const auto ids = std::make_shared<const std::vector<TensorId>>(std::move(tensors));
    const auto tensorAt = [ids](int row) { return (*ids)[static_cast<std::size_t>(row)]; };
    table.rows = static_cast<int>(ids->size());
    table.toolTipAt = [=](int row) {
        return tensorAt(row).valid() ? describeTensor(*inspection, tensorAt(row)) : QString();
    };
    table.selectionAt = [=](int row) { return Selection::of(*inspection, tensorAt(row)); };
    table.rowOf = [ids](const Selection& selection) { return rowAmong(*ids, selection.tensor); };
}

Table tableOfTensors(const std::shared_ptr<const Inspection>& inspection, const TensorQuery& query)
{
    Table table{tensorColumns()};
    if (!inspection)
        return table;
    listTensors(table, inspection, inspection->tensorIndex.find(*inspection, query));
    table.entryAt = [inspection, selectionAt = table.selectionAt](int row, int section) -> Table::Entry {
        const TensorId id = selectionAt(row).tensor;
        if (section >= sectionOf(TensorColumn::Name))
            return tensorEntry(*inspection, id, static_cast<TensorColumn>(section - sectionOf(TensorColumn::Name)));
        const Verdict verdict = inspection->tensors[id].decision.verdict;
        return {.exact = verdict == Verdict::Skipped ? u"yes"_s : QString(),
                .isTicked = isSkippable(verdict) ? std::optional(verdict == Verdict::Skipped) : std::nullopt};
    };
    return table;
}

Table tableOfDecisions(const std::shared_ptr<const Record>& record, PlanId plan, std::string_view search)
{
    struct Row {
        const std::string* name;
        CutId cut;
    };
    const SearchWords words(search);
    const auto rows = std::make_shared<std::vector<Row>>();
    for (const TensorGroup& group : record->plans.groups) {
        for (const std::string& name : group.names) {
            if (words.occurIn({name}))
                rows->push_back({&name, group.cuts[plan]});
        }
    }
    std::ranges::stable_partition(*rows, [](const Row& row) { return row.cut.valid(); });
    const auto entryAt = [record, rows](int index, int column) -> Table::Entry {
        const Row& row = (*rows)[static_cast<std::size_t>(index)];
        const Cut cut = row.cut.valid() ? record->plans.cuts[row.cut] : Cut();
        const std::array<QString, 5> texts{
            toQString(*row.name), QString::number(cut.pieces), QString::number(cut.duplication, 'f', 2),
            QString::number(cut.largestPiece.value),
            row.cut.valid() ? u"split, in SBUF"_s : u"left whole here, and split in another cell"_s};
        const bool isFigure = column > 0 && column + 1 < std::ssize(texts);
        return {.text = isFigure && !row.cut.valid() ? QString() : texts[static_cast<std::size_t>(column)],
                .isFaint = !row.cut.valid()};
    };
    return {{{u"Tensor"_s, u"Its name in the untouched module."_s, 40},
             piecesColumn(),
             duplicationColumn(),
             {u"Largest piece"_s, u"In bytes per partition."_s, 12, true},
             {u"Decision"_s, u"A record keeps the decisions, and not their reasons."_s, 20}},
            static_cast<int>(rows->size()),
            entryAt};
}

} // namespace pga
