#include "core/base/support/json_reader.h"
#include "core/base/support/json_writer.h"
#include "core/explore/record/field.h"
#include "core/explore/record/record_file.h"
#include "core/explore/settings/axes.h"
#include "core/explore/settings/setting_table.h"
#include "core/readers/input/decode.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace pga {
namespace {

/// Enough to reach "format" even if a tool has sorted the keys, so that it follows the cells.
constexpr std::size_t probeBytes = std::size_t{1} << 20;

std::string readSha256(const Field& field)
{
    std::string hash = field.text();
    field.require(hash.size() == 64 && hash.find_first_not_of("0123456789abcdef") == std::string::npos,
                  "64 lower-case hexadecimal digits");
    return hash;
}

Bytes readByteCount(const Field& field)
{
    return Bytes(field.integer());
}

Threshold readThreshold(const Field& field)
{
    const double hundredths = field.number() * 100;
    field.require(std::abs(hundredths) < 1e15 && std::abs(hundredths - std::round(hundredths)) < 1e-6,
                  "a number with at most two decimals");
    return {std::llround(hundredths)};
}

Knobs readKnobs(const Field& field)
{
    if (field["level"].isNull())
        return {};
    return {readByteCount(field["level"]), readThreshold(field["threshold"])};
}

template <typename Value>
std::vector<Value> readAxis(const Field& field, Value (*read)(const Field&))
{
    std::vector<Value> values;
    for (const Field& entry : field.list())
        values.push_back(read(entry));
    return values;
}

LoadOptions readLoadOptions(const Field& settings)
{
    LoadOptions load;
    for (const std::string_view name : settings["dim"].keys())
        load.dimensions[std::string(name)] = settings["dim"][name].integer();
    if (const Field type = settings["dtype"]; !type.isNull()) {
        load.floatType = dtypeNamed(type.text());
        type.require(load.floatType.has_value(), "the name of a type, or null");
    }
    if (const Field mode = settings["auto_cast"]; mode.exists()) {
        const std::optional<AutoCast> named = autoCastNamed(mode.text());
        mode.require(named.has_value(), "none, matmult or all");
        load.autoCast = named.value_or(AutoCast::None);
    }
    if (const Field range = settings["ops"]; !range.isNull()) {
        const std::vector<Field> ends = range.list(2);
        load.operators = {ends[0].count(), ends[1].count()};
    }
    if (!settings["function"].isNull())
        load.function = settings["function"].text();
    if (settings["part"].isGiven())
        load.part = settings["part"].text();
    load.isKernel = settings["arg"].exists();
    for (const std::string_view name : load.isKernel ? settings["arg"].keys() : std::vector<std::string_view>())
        load.arguments[std::string(name)] = settings["arg"][name].text();
    return load;
}

Point readPoint(const Field& field)
{
    Point point;
    for (const std::string_view name : field.keys())
        point.push_back({std::string(name), field[name].spelling()});
    return point;
}

Grid readAxes(const Field& field, const LoadOptions& load)
{
    const std::vector<Field> axes = field.list();
    field.require(axes.size() == 1 || axes.size() == 2, "a list of one or two axes");
    Grid grid;
    for (std::size_t index = 0; index < axes.size(); ++index) {
        const Setting setting = settingNamed(axes[index]["name"].text(), load);
        Axis& axis = index == 0 ? grid.rows : grid.columns;
        axis = {setting.name, {}, setting.kind, setting.stage};
        for (const Field& value : axes[index]["values"].list())
            axis.values.push_back(value.spelling());
    }
    return grid;
}

SweepSettings readSettings(const Field& root)
{
    const Field field = root["settings"];
    const std::optional<Objective> objective = objectiveNames.find(field["objective"].text());
    field["objective"].require(objective.has_value(), "the name of an objective");
    SweepSettings settings{
        .load = readLoadOptions(field),
        .target = root["target"].text(),
        .schedule = field["schedule"].count(),
        .limits = {readByteCount(field["budget"]), field["skip"].texts()},
        .grid = Grid::ofKnobs(readAxis(field["levels"], readByteCount), readAxis(field["thresholds"], readThreshold)),
        .goal = *objective};
    if (field["axes"].exists())
        settings.grid = readAxes(field["axes"], settings.load);
    const Point others = field["set"].exists() ? readPoint(field["set"]) : Point();
    try {
        for (const Assignment& other : others)
            assign(settings, other);
        settings.load.insistsOnDimensions = false;
        validate(settings);
    } catch (const Error& error) {
        throw Error(ErrorKind::Malformed, "settings." + error.place(), "the record is damaged: " + error.cause());
    }
    return settings;
}

/// An older record has the measures that its stock cell has. Those that came with a later format stay 0.
void readFigures(const Field& root, const Field& field, Measure::Part part, std::int64_t least, Cell& cell)
{
    std::vector<const Measure*> measures = recordedMeasures(part);
    if (root["format_version"].integer() < recordFormatVersion)
        std::erase_if(measures, [&](const Measure* measure) { return !root["stock"][measure->key].exists(); });
    for (const Measure* measure : measures) {
        if (measure->source.write)
            measure->source.write(cell, field[measure->key].integer(least));
    }
    for (const Measure* measure : measures) {
        const Field figure = field[measure->key];
        if (measure->source.write == nullptr && std::abs(figure.number() - measure->numberIn(cell)) >= 1e-9)
            figure.require(false, measure->textIn(cell) + ", as the other figures give");
    }
}

Score readScore(const Field& root, const Field& field, const Overview& overview)
{
    Cell cell{.score = {.isOfKernel = overview.isKernel()}};
    if (field["reason"].exists())
        cell.score.reason = field["reason"].text();
    readFigures(root, field, Measure::Part::Score, cell.score.feasible() ? 0 : -1, cell);
    if (const std::size_t parts = overview.parts.size(); parts > 1 && cell.score.feasible()) {
        for (const Field& cycles : field["part_cycles"].list(parts))
            cell.score.partCycles.emplace_back(cycles.integer(0, cell.score.cycles.value));
    }
    return cell.score;
}

void requireKnobs(const Field& field, Knobs knobs)
{
    field.require(readKnobs(field) == knobs,
                  fmt::format("the cell of level {} and threshold {}", knobs.level.value, knobs.threshold.factor()));
}

/// Before format 3, a whole module lists no parts.
std::vector<Field> partsIn(const Field& root)
{
    return root["parts"].exists() ? root["parts"].list() : std::vector<Field>();
}

/// `root` is the record, or a cell that has a module of its own.
Overview readOverview(const Field& root, SweepSettings settings)
{
    const Field module = root["module"];
    Overview overview{.stats = {.instructions = module["instructions"].count(),
                                .tensors = module["tensors"].count(),
                                .macs = module["macs"].integer(),
                                .ioBytes = Bytes(module["io_bytes"].integer())},
                      .premises = {std::move(settings),
                                   root["warnings"].exists() ? root["warnings"].texts() : std::vector<std::string>()},
                      .isLowered = module["lowered"].flag(),
                      .parts = {},
                      .cutBytes = module["cut_bytes"].exists() ? readByteCount(module["cut_bytes"]) : Bytes()};
    if (module["approximated"].exists()) {
        for (const Field& entry : module["approximated"].list())
            overview.stats.approximated.push_back({entry["name"].text(), entry["type"].text()});
    }
    constexpr std::int64_t mostRepeats = std::int64_t{1} << 42;
    for (const Field& part : partsIn(root))
        overview.parts.add({part["name"].text(), part["repeats"].integer(1, mostRepeats), part["sliced"].flag(),
                            part["instructions"].count()});
    if (overview.parts.empty())
        overview.parts.add({.instructions = overview.stats.instructions});
    overview.premises.settings.load.parting = overview.isByParts() ? Parting::Always : Parting::Whole;
    return overview;
}

Cell readCell(const Field& root, const Field& field, const Record& record, Knobs knobs,
              std::shared_ptr<const Overview> overview)
{
    requireKnobs(field, knobs);
    Cell cell{.knobs = knobs,
              .score = readScore(root, field, overview ? *overview : record.overview),
              .plan = field["plan"].index(record.plans.planCount)};
    field["module"].require(overview || !cell.score.feasible(), "an object");
    cell.overview = std::move(overview);
    readFigures(root, field, Measure::Part::Cell, 0, cell);
    return cell;
}

/// The cell that a field with "settings", or on a grid of the knobs with those, stands for.
CellId readCellId(const Field& field, const Grid& grid)
{
    const CellId id = grid.cellWith(grid.isOfKnobs() ? pointOf(readKnobs(field)) : readPoint(field["settings"]));
    field.require(id.valid(), "one of the cells");
    return id;
}

SweepResult readScores(const Field& root, const Record& record)
{
    SweepResult result(record.settings().grid, record.settings().goal);
    const Grid& grid = result.grid;
    const auto common = std::make_shared<const Overview>(record.overview);
    result.baseline = readScore(root, root["baseline"], record.overview);
    result.stock = readCell(root, root["stock"], record, record.settings().stockKnobsOn(grid), common);
    if (root["stock"]["settings"].exists())
        result.stockId = readCellId(root["stock"], grid);

    const std::vector<Field> cells = root["cells"].list(grid.size());
    for (const CellId id : grid.cells()) {
        const Field& field = cells[id.value];
        SweepSettings settings = settingsAt(record.settings(), grid.pointOf(id));
        const Knobs knobs = settings.knobs();
        if (!grid.isOfKnobs())
            field.require(readCellId(field, grid) == id, "the " + result.labelOf(id, "cell"));
        std::shared_ptr<const Overview> overview = grid.changesModule() ? nullptr : common;
        if (grid.changesModule() && field["module"].exists()) {
            settings.target = field["target"].text();
            overview = std::make_shared<const Overview>(readOverview(field, std::move(settings)));
        }
        result.cells[id] = readCell(root, field, record, knobs, std::move(overview));
    }
    return result;
}

PlanTable readPlans(const Field& root, const Grid& grid)
{
    PlanTable table{.planCount = root["plans"].count(grid.size() + 1)};
    for (const Field& cut : root["cuts"].list())
        table.cuts.add({cut["pieces"].count(), cut["duplication"].number(), Bytes(cut["largest_piece"].integer())});
    for (const Field& field : root["tensors"].list()) {
        TensorGroup& group = table.groups.emplace_back();
        group.names = field["names"].texts();
        for (const Field& cut : field["cut_by_plan"].list(table.planCount))
            group.cuts.add(cut.isNull() ? CutId() : CutId(cut.index(table.cuts.size())));
    }
    return table;
}

/// They share the time of one cell, so no sum of them can overflow.
std::vector<OperatorTime> readOperators(const Field& list, Cycles run)
{
    std::vector<OperatorTime> times;
    for (const Field& field : list.list()) {
        OperatorTime& time =
            times.emplace_back(OperatorTime{field["name"].text(), field["type"].text(), field["scope"].text(),
                                            Cycles(field["cycles"].integer(0, run.value))});
        run -= time.cycles;
        const auto partOf = [&](const Field& part) {
            return Cycles(part.exists() ? part.integer(0, time.cycles.value) : 0);
        };
        for (const Cause cause : allCauses)
            time.by[cause] = partOf(field["causes"][causeKeys[cause]]);
        for (std::size_t lane = 0; lane < laneCount; ++lane)
            time.on[lane] = partOf(field["lanes"][nameOf(static_cast<Lane>(lane))]);
    }
    return times;
}

Sensitivity readSensitivity(const Field& field, const SweepResult& result)
{
    Sensitivity sensitivity{.schedules = static_cast<std::size_t>(field["schedules"].integer(1, maxSchedules))};
    sensitivity.winsOverStock = field["wins_over_stock"].count(sensitivity.schedules);
    for (const Field& cell : field["cells"].list(result.grid.size())) {
        requireKnobs(cell, result.cells[sensitivity.cells.nextId()]->knobs);
        sensitivity.cells.add({Cycles(cell["min_cycles"].integer(-1)), Cycles(cell["median_cycles"].integer(-1)),
                               Cycles(cell["max_cycles"].integer(-1)), cell["wins"].count(sensitivity.schedules)});
    }
    return sensitivity;
}

TargetStamp readTargetStamp(const Field& root)
{
    const std::string sha256 = readSha256(root["target_sha256"]);
    if (root["format_version"].integer() == 1)
        return stampOfFormat1(sha256);
    const Field coversProse = root["target_sha256_covers_prose"];
    return {sha256, root["target_is_built_in"].flag(), coversProse.exists() && coversProse.flag()};
}

RecordedWinner readWinner(const Field& root, const SweepResult& result)
{
    const Field best = root["best"];
    RecordedWinner winner{readCellId(best, result.grid)};
    best.require(result.cells[winner.cell]->score.feasible(), "a feasible cell");
    if (const Field applied = best["applied"]; applied.exists()) {
        applied.require(adviceNames.find(applied.text()).has_value(), "winner, stock or baseline");
        winner.applied = *adviceNames.find(applied.text());
    }
    const std::string sha256 = readSha256(best["module_sha256"]);
    const bool isOwn = winner.applied == Advice::Winner && result.grid.changesModule();
    for (const Field& part : partsIn(isOwn ? root["cells"].list()[winner.cell.value] : root))
        winner.partSha256.add(readSha256(part["module_sha256"]));
    if (winner.partSha256.empty())
        winner.partSha256.add(sha256);
    // Format 2 hashed the hash of a lone part once more.
    if (root["format_version"].integer() > 2)
        best["module_sha256"].require(sha256 == winner.moduleSha256(), "what the hashes of the parts give");
    return winner;
}

Record readMembers(const Field& root)
{
    Record record{.modelVersion = root["model_version"].integer(),
                  .inputSha256 = readSha256(root["input_sha256"]),
                  .target = readTargetStamp(root),
                  .overview = readOverview(root, readSettings(root))};
    if (const Axis* targets = record.settings().grid.axisNamed("target")) {
        for (const Field& stamp : root["axis_targets"].list(targets->values.size()))
            record.axisTargets.push_back({readSha256(stamp["sha256"]), stamp["is_built_in"].flag()});
    }
    if (const Field name = root["module"]["name"]; name.exists())
        record.modelName = name.text();
    for (const Field& file : root["imports"].exists() ? root["imports"].list() : std::vector<Field>())
        record.imports[file["name"].text()] = readSha256(file["sha256"]);
    record.plans = readPlans(root, record.settings().grid);
    record.result = readScores(root, record);
    if (!root["best"].isNull())
        record.winner = readWinner(root, record.result);
    if (root["operators"].exists())
        record.operators = readOperators(root["operators"], winningScoreOf(record.result).cycles);
    if (const Field sensitivity = root["sensitivity"]; sensitivity.isGiven())
        record.sensitivity = readSensitivity(sensitivity, record.result);
    return record;
}

bool namesTheFormat(std::string_view text)
{
    return text.substr(0, probeBytes).find(jsonString(recordFormatName)) != std::string_view::npos;
}

[[noreturn]] void refuseForeign()
{
    throw Error(ErrorKind::UnknownFormat, {}, "this is not a record; `pga sweep FILE --record RUN.json` writes one");
}

JsonDocument parseJson(std::string text)
{
    if (text.empty())
        throw Error(ErrorKind::Unreadable, {}, "the file is empty");
    const bool wasRecord = namesTheFormat(text);
    try {
        return JsonDocument(std::move(text));
    } catch (const Error& error) {
        if (!wasRecord)
            refuseForeign();
        throw Error(ErrorKind::Malformed, error.place(), "the record is damaged: " + error.cause());
    }
}

} // namespace

Record parseRecord(std::string text)
{
    const JsonDocument document = parseJson(decodeContent(std::move(text)));
    if (document.root()["format"].string() != recordFormatName)
        refuseForeign();
    const Field root(document.root(), {});
    if (const std::int64_t version = root["format_version"].integer(1); version > recordFormatVersion)
        throw Error(ErrorKind::Unsupported, {},
                    fmt::format("the record has format version {}, and this program reads up to {}; use a newer one",
                                version, recordFormatVersion));
    return readMembers(root);
}

Record readRecord(const std::filesystem::path& path)
{
    return readRecord(InputSource{path});
}

Record readRecord(const InputSource& source)
{
    try {
        return parseRecord(source.bytes ? *source.bytes : readFile(source.name));
    } catch (const Error& error) {
        throw error.inFile(source.name);
    }
}

bool isRecordFile(const std::filesystem::path& path)
{
    return isRecord({path});
}

bool isRecord(const InputSource& source)
{
    return namesTheFormat(decodeStart(source.start(probeBytes), probeBytes));
}

void refuseToOverwriteRecord(const std::filesystem::path& output)
{
    if (isRecordFile(output))
        throw Error(ErrorKind::BadSetting, {}, "this would overwrite a record; choose another name", output.string());
}

} // namespace pga
