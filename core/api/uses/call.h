#pragma once

#include "core/base/support/json_writer.h"
#include "core/explore/inspect/inspection.h"
#include "core/explore/measured/device_profile.h"
#include "core/explore/sweep/choose.h"
#include "core/explore/threads/thread_pool.h"

namespace pga::uses {

enum class Outcome : std::uint8_t {
    Positive,
    Negative, ///< Nothing is feasible.
    AllFailed, ///< No module of a suite could be swept.
};

inline Outcome outcomeOf(bool isPositive)
{
    return isPositive ? Outcome::Positive : Outcome::Negative;
}

/// What a use gives, in the forms that were asked for.
struct Report {
    Outcome outcome = Outcome::Positive;
    std::string json{};
    std::string text{};
    std::string maps{}; ///< Its heatmaps, as SVG. Empty if it has none.
    std::string file{}; ///< What there is to save: a record, a table or a page.
};

struct Progress {
    std::size_t done = 0;
    std::size_t total = 0;
    std::string text{}; ///< "3 of 64 cells"; empty once all is done.
};

/// One call of a use: its settings, what it has stated so far, and the steps that the uses have in common. The command
/// and the Python module each derive one, which only says where messages go. Its steps throw Error or Stopped.
class Call {
public:
    struct Forms {
        bool json = false;
        bool text = false;
        bool maps = false;
    };

    virtual ~Call() = default;

    // These four may be called on the executor's threads, one call at a time.
    virtual void showWarning(const std::string& warning) = 0;
    /// A remark that is no part of the result, such as why there is none.
    virtual void showNote(const std::string& note) = 0;
    virtual void showProgress(const Progress& progress) = 0;
    /// Learns of files that the call reads, which no output may replace. It may throw Error.
    virtual void spare(const std::vector<std::filesystem::path>& inputs) = 0;

    /// Loads a module, and states its warnings. A large graph goes by parts.
    Subject openAnySize(const InputSource& input);
    /// The same for a use that needs one module: the whole, or the part that the settings name.
    Subject open(const InputSource& input);
    /// Nothing unless it is a device's trace.
    std::optional<DeviceProfile> openIfMeasured(const InputSource& input);
    /// For a use that takes the module as it is, and so would heed no knob and no axis.
    void refuseKnobs() const;
    /// For a trace, or a record with its `own` settings. No model is opened that could refuse a mistyped name.
    void refuseUnknownNames(const InputSource& input, const SweepSettings& own = {}) const;

    /// Shows the warnings that are new, and keeps them and the first settings for the report.
    void state(const Subject& subject);
    void state(const std::vector<std::string>& warnings);
    /// For a sweep that has a winner. It warns if the advice is for something clearly better.
    void stateAdviceOf(const SweepResult& result);

    Executor& executor();
    SweepListener progressFor(const Grid& grid);
    /// The report gives its advice. Without a winner, this says so and gives nothing.
    std::optional<SweepResult> sweepForWinner(const Subject& module);
    /// The sweep that sweepForWinner made, unless the settings narrowed it to one level or threshold.
    const std::optional<SweepResult>& swept() const { return m_swept; }
    /// The cell that the settings name, or else that winner. With `asApplied`, it is what the advice prefers to the
    /// winner.
    std::optional<ChosenCell> chooseCell(const Subject& module, bool asApplied = false);
    /// The same, or the baseline. A kernel is taken as it is written, unless the use is about the splitter or the
    /// settings are.
    std::optional<ChosenCell> cellToInspect(const Subject& module, bool baseline, bool isOfSplitter = false);
    std::shared_ptr<const Inspection> inspectionOf(const ChosenCell& cell) const;

    /// Its JSON is one object with these members and all that was stated.
    Report reportOf(Outcome outcome, const std::function<void(JsonWriter&)>& writeMembers,
                    const std::function<std::string()>& text) const;

    SweepSettings settings{.load = {.parting = Parting::IfLarge}};
    std::size_t jobs = usualThreadCount();
    Forms wants;
    std::stop_token stop;

private:
    std::unique_ptr<Executor> m_executor;
    std::optional<SweepSettings> m_statedSettings;
    std::vector<std::string> m_warnings;
    std::optional<SweepResult> m_swept;
};

} // namespace pga::uses
