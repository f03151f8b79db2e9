#pragma once

// PGA Explorer's engine as a library: find_package(pga), then link pga::core. This is its only header.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#pragma GCC visibility push(default)

namespace pga::api {

/// Bad input, a bad setting, or a file that cannot be written. what() names the file, the place and the cause.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// What a call throws once its Cancellation is triggered.
class Cancelled : public Error {
public:
    Cancelled()
        : Error("cancelled")
    {
    }
};

/// Lets any thread end a long call early. Copies share their state.
class Cancellation {
public:
    Cancellation();
    Cancellation(const Cancellation&) = default;
    Cancellation& operator=(const Cancellation&) = default;

    void cancel() const;
    bool isCancelled() const;

private:
    friend struct CancellationAccess;
    struct State;
    std::shared_ptr<State> m_state;
};

/// For a long call.
struct Control {
    /// Gets the cells of a sweep, or the modules of a suite, that are done and that there are.
    /// It is called on the working threads, one call at a time, and may cancel.
    std::function<void(std::size_t done, std::size_t total)> progress{};
    Cancellation cancellation{};
};

/// Which float32 operators of a graph run in bfloat16, as with `--auto-cast`.
enum class AutoCast : std::uint8_t { None, Matmult, All };

/// Each member means what the `pga` option of its name does. Empty is that option's default.
struct Options {
    std::string target{}; ///< "trn1", "trn2", "trn3", or the path of a target file.
    std::map<std::string, std::int64_t> dim{};
    std::string dtype{}; ///< "bf16"
    std::string ops{}; ///< "FIRST:LAST"
    std::string function{};
    std::optional<std::int64_t> budget{}; ///< Bytes per partition.
    std::vector<std::string> skip{};
    std::uint32_t schedule = 0;
    /// Any setting by its name, as with `--set`: {"hbm_bandwidth", "2x"}, {"total", "past+seq"}.
    std::map<std::string, std::string> set{};
    /// A kernel's arguments: {"x", "bf16[512,1024]"}, {"TILES", "4"}. A kernel is Python, and opening it runs it, so a
    /// Module takes one only if this has an entry. A suite never does.
    std::map<std::string, std::string> arg{};
};

/// Each member means what the `pga` option of its name does.
struct SweepOptions {
    std::vector<std::int64_t> levels{}; ///< Bytes per partition.
    std::vector<double> thresholds{}; ///< With at most two decimals.
    std::string objective{}; ///< "cycles", "memeff", "spill", "latency" or "throughput".
    unsigned jobs = 0; ///< Threads; 0 is one for each core. The result does not depend on it.
    std::string rows{}; ///< "batch=1,2,4". A module that is opened for this needs some size for that dimension.
    std::string columns{}; ///< "hbm_bandwidth=0.5x,1x,2x"
    std::string maxLatency{}; ///< "5ms"
};

struct Axis {
    std::string name{};
    std::vector<std::string> values{};
};

struct Score {
    double memeff = -1; ///< I/O bytes over HBM bytes; -1 if infeasible.
    std::int64_t cycles = -1; ///< Simulated, at 1 GHz; -1 if infeasible.
    double timeUs = -1; ///< With the launch overhead; -1 if infeasible.
    std::int64_t hbmBytes = 0;
    std::int64_t spillBytes = 0;
    std::string reason{}; ///< Why it is infeasible; empty if it is feasible.
    bool fitsHbm = true; ///< Whether what must be in HBM at once is within a core's share.
    double itemsPerSecond = -1; ///< Of a whole chip, with a copy on each core; -1 if infeasible.
};

struct Cell {
    std::int64_t level = 0; ///< This and the next are 0 for a kernel that is scored as it is written.
    double threshold = 0;
    Score score{};
    std::map<std::string, std::string> settings{}; ///< The values of its axes. The stock cell has none.
};

struct Sweep {
    Score baseline{}; ///< The module as it is.
    Cell stock{}; ///< The cell nearest to the compiler's own settings.
    std::vector<Cell> cells{}; ///< Rows are the outer loop, columns the inner. Numbers ascend.
    std::optional<Cell> best{}; ///< Absent if no cell is feasible, and among scenarios unless there is a goal.
    std::string advice{}; ///< "winner", "stock" or "baseline"; empty if there is nothing to advise.
    std::vector<Axis> axes{}; ///< The rows, and then any columns.
    std::string headline{}; ///< What the map shows, in words.
};

/// One of the distinct parts of a graph that is taken by parts.
struct Part {
    std::string name{};
    std::int64_t repeats = 1;
    std::int64_t instructions = 0; ///< Of one repeat.
};

/// A loaded program and its target. It never changes, so copies are cheap and any number of threads may use one.
/// Its functions throw Error.
class Module {
public:
    /// Reads BIR JSON, HLO, StableHLO, ONNX, .pt2 or an NKI kernel, told apart by content. A large graph is taken by
    /// parts, and its scores are estimates.
    explicit Module(const std::filesystem::path& file, const Options& options = {}, AutoCast autoCast = AutoCast::None);
    // With no move operations there is no empty Module.
    Module(const Module&) = default;
    Module& operator=(const Module&) = default;

    /// What loading approximated or ignored.
    std::vector<std::string> warnings() const;

    /// The same program with these settings changed, such as those of a cell. It reads no file again, and shares all
    /// that does not change.
    Module with(const std::map<std::string, std::string>& settings) const;

    /// Empty unless it is taken by parts.
    std::vector<Part> parts() const;
    /// The same graph by parts, as with `--parts`, and one of them, as with `--part`.
    Module byParts() const;
    Module part(const std::string& name) const;

    /// Scores the baseline: the module as it is, with nothing split.
    Score profile() const;
    Sweep sweep(const SweepOptions& options = {}, const Control& control = {}) const;
    /// Writes one cell's module as BIR JSON, whole or not at all. It refuses to replace a file of the input, or the
    /// target. A graph is lowered whole for this, so of one that is too large for that, take a part.
    void apply(std::int64_t level, double threshold, const std::filesystem::path& output) const;

private:
    struct State;
    explicit Module(const State& state);
    std::shared_ptr<const State> m_state;
};

/// Each member means what the `pga suite` option of its name does.
struct SuiteOptions {
    Options module{};
    AutoCast autoCast = AutoCast::None;
    bool parts = false;
    SweepOptions sweep{};
    std::vector<std::string> vary{}; ///< "target=trn1,trn2"
    std::filesystem::path records{};
};

struct SuiteModule {
    std::string name{};
    std::optional<Cell> best{}; ///< Its own winner.
    std::optional<double> overOwnBest{}; ///< Its cycles in the suite's best cell, over those of its own winner.
    std::string reason{}; ///< Why it failed, and is left out of the cells; empty if it did not.
};

/// The figures are of each module's cycles over those of its stock cell, and -1 if the cell is infeasible for one.
struct SuiteCell {
    std::int64_t level = 0;
    double threshold = 0;
    double geometricMean = -1;
    double worst = -1;
    double throughput = -1; ///< The geometric mean of the throughputs, likewise.
    std::map<std::string, std::string> settings{};
};

struct Suite {
    std::vector<SuiteModule> modules{};
    std::vector<SuiteCell> cells{}; ///< In the order of Sweep::cells. Empty if every module failed.
    std::optional<SuiteCell> best{};
    std::string advice{}; ///< As in Sweep.
    std::vector<std::string> warnings{}; ///< What was left out, and after its name what each module assumed.
    std::vector<Axis> axes{};
};

/// Sweeps modules, records and folders of either on one grid. Throws Error.
Suite sweepSuite(const std::vector<std::filesystem::path>& paths, const SuiteOptions& options = {},
                 const Control& control = {});

} // namespace pga::api

#pragma GCC visibility pop
