#include "core/output/report/chrome_trace.h"

#include "core/base/support/json_writer.h"
#include "core/explore/settings/settings_text.h"
#include "core/output/report/json_report.h"

namespace pga {
namespace {

// Tracks are threads of one process, numbered in the order in which they are shown.
constexpr std::size_t operatorTrack = 1;
constexpr std::size_t criticalTrack = 2;
constexpr std::size_t firstLaneTrack = 3;
static_assert(indexOf(Lane::Dma) + 1 == laneCount, "the DMA lane's further tracks follow it");

/// Perfetto drops a slice that crosses another on its track, and transfers on different DMA engines do. So each goes on
/// the first of these tracks that is free.
class TransferTracks {
public:
    /// Transfers must come in order of start. Tracks count from 0.
    std::size_t take(const Event& transfer)
    {
        const auto isFree = [&](Cycles busyUntil) { return busyUntil <= transfer.start; };
        const auto track = static_cast<std::size_t>(std::ranges::find_if(m_busyUntil, isFree) - m_busyUntil.begin());
        m_busyUntil.resize(std::max(m_busyUntil.size(), track + 1));
        m_busyUntil[track] = transfer.end;
        return track;
    }

    std::size_t size() const { return m_busyUntil.size(); }

private:
    std::vector<Cycles> m_busyUntil;
};

/// The format's unit.
double microseconds(Cycles cycles)
{
    return ratio(cycles, Cycles(1000));
}

/// What both kinds of trace are written with.
class TrackWriter {
protected:
    explicit TrackWriter(const TextSink& sink)
        : m_sink(sink)
    {
    }

    JsonWriter& begin(std::string_view name, std::string_view phase)
    {
        if (m_json.size() > 1 << 20)
            m_sink(m_json.take());
        return m_json.beginObject().member("name", name).member("ph", phase).member("pid", 1);
    }

    JsonWriter& beginSlice(std::string_view name, std::size_t track, Cycles from, Cycles until)
    {
        return begin(name, "X")
            .member("tid", track)
            .member("ts", microseconds(from))
            .member("dur", microseconds(until - from));
    }

    template <typename Value>
    void endWithArgument(std::string_view key, const Value& value)
    {
        m_json.key("args").beginObject().member(key, value).endObject().endObject();
    }

    void nameTrack(std::size_t track, std::string_view name)
    {
        begin("thread_name", "M").member("tid", track);
        endWithArgument("name", name);
        begin("thread_sort_index", "M").member("tid", track);
        endWithArgument("sort_index", track);
    }

    void nameLanes()
    {
        for (std::size_t lane = 0; lane < laneCount; ++lane)
            nameTrack(firstLaneTrack + lane, nameOf(static_cast<Lane>(lane)));
    }

    JsonWriter& json() { return m_json; }
    void finish() { m_sink(m_json.endArray().endObject().take()); }

private:
    const TextSink& m_sink;
    JsonWriter m_json{2};
};

class ProfileWriter : TrackWriter {
public:
    ProfileWriter(const DeviceProfile& profile, const TextSink& sink)
        : TrackWriter(sink)
        , m_profile(profile)
    {
    }

    void write()
    {
        json().beginObject().member("displayTimeUnit", "ns").key("traceEvents").beginArray();
        begin("process_name", "M");
        endWithArgument("name", m_profile.file + ", measured on " + m_profile.deviceName());
        nameLanes();
        for (std::size_t lane = 0; lane < laneCount; ++lane) {
            for (const DeviceProfile::Bar& bar : m_profile.tracks[lane].bars)
                beginSlice(bar.opcode, firstLaneTrack + lane, bar.start, bar.end).endObject();
        }
        finish();
    }

private:
    const DeviceProfile& m_profile;
};

class TraceWriter : TrackWriter {
public:
    TraceWriter(const Inspection& inspection, const TextSink& sink)
        : TrackWriter(sink)
        , m_inspection(inspection)
        , m_module(*inspection.module)
    {
    }

    void write()
    {
        writePremiseMembers(json().beginObject().member("displayTimeUnit", "ns").key("otherData").beginObject(),
                            m_inspection.study.premises());
        json().endObject().key("traceEvents").beginArray();
        writeTrackNames();
        for (const OperatorSpan& span : m_inspection.timeline.operatorSpans) {
            if (span.modelOperator.valid())
                beginSlice(operatorLabelOf(m_module, span.modelOperator), operatorTrack, span.from, span.until)
                    .endObject();
        }
        for (const Event& event : m_inspection.timeline.events)
            writeEvent(event);
        for (std::size_t track = 1; track < m_transfers.size(); ++track)
            nameTrack(firstLaneTrack + indexOf(Lane::Dma) + track, "DMA " + std::to_string(track + 1));
        writeSbufCounter();
        finish();
    }

private:
    void writeTrackNames()
    {
        begin("process_name", "M");
        endWithArgument("name",
                        m_inspection.label() + ", simulated " + settingsPhrase(m_inspection.study.premises().settings));
        nameTrack(operatorTrack, "Model operator");
        nameTrack(criticalTrack, "Critical path");
        nameLanes();
    }

    void writeEvent(const Event& event)
    {
        const std::string_view title = titleOf(event, m_module);
        const std::size_t further = event.lane == Lane::Dma ? m_transfers.take(event) : 0;
        // The triggers of different engines may cross, so each goes with its engine.
        const Lane lane = event.lane == Lane::DmaTrigger ? laneOf(event.engine) : event.lane;
        beginSlice(title, firstLaneTrack + indexOf(lane) + further, event.start, event.end);
        json().key("args").beginObject().member("instruction", m_module.nameOf(event.instruction));
        if (const ModelOperatorId id = m_module.instructions[event.instruction].modelOperator; id.valid())
            json().member("operator", m_module.nameOf(id));
        if (const TensorId tensor = m_inspection.subjectOf(event); tensor.valid())
            json().member("tensor", m_inspection.study.module().nameOf(tensor));
        if (event.hbmBytes > Bytes())
            json().member("hbm_bytes", event.hbmBytes);
        if (event.approximated)
            json().member("approximated", true);
        json().member("waited_for", nameOf(event.cause)).endObject().endObject();

        if (event.critical > Cycles()) {
            beginSlice(title, criticalTrack, event.start, event.start + event.critical);
            endWithArgument("lane", nameOf(event.lane));
        }
    }

    void writeSbufCounter()
    {
        std::vector<std::pair<Cycles, Bytes>> steps;
        for (const Trace::Stay& stay : m_inspection.memory.stays()) {
            steps.emplace_back(stay.from, stay.residency.size);
            steps.emplace_back(stay.until, Bytes() - stay.residency.size);
        }
        std::ranges::sort(steps);
        Bytes inUse;
        for (std::size_t index = 0; index < steps.size(); ++index) {
            const auto [time, change] = steps[index];
            inUse += change;
            if (index + 1 < steps.size() && steps[index + 1].first == time)
                continue;
            begin("SBUF in use", "C").member("ts", microseconds(time));
            endWithArgument("bytes per partition", inUse);
        }
    }

    const Inspection& m_inspection;
    const Module& m_module;
    TransferTracks m_transfers;
};

} // namespace

void writeChromeTrace(const Inspection& inspection, const TextSink& sink)
{
    TraceWriter(inspection, sink).write();
}

void writeChromeTrace(const DeviceProfile& profile, const TextSink& sink)
{
    ProfileWriter(profile, sink).write();
}

} // namespace pga
