// Most modules of a compile cache are tiny, and a few are huge. The tiny ones are swept side by side, one on each
// thread. Those that turn out larger wait, and then have all the threads in turn. So memory is that of one large sweep.

#include "core/output/suite/suite_sweep.h"

#include "core/base/support/stop.h"
#include "core/explore/sweep/sweep.h"
#include "core/output/record/record_file.h"
#include "core/output/suite/record_shelf.h"
#include "core/output/suite/suite_plan.h"

#include <mutex>

namespace pga {
namespace {

constexpr std::size_t mostInstructionsIfSmall = 20'000;
constexpr std::size_t mostBytesIfSmall = std::size_t{8} << 20;

/// The modules that have the same bytes and the same variant.
struct Identicals {
    std::vector<SuiteModuleId> modules;
    std::string sha256;
    bool isSmall = false; ///< As far as is known.
    bool isDone = false;
};

struct Finished {
    std::shared_ptr<const ModuleOutcome> outcome{};
    SuiteModule::Origin origin = SuiteModule::Origin::Swept;
    std::string record{}; ///< Its text, if records are kept.
    std::vector<std::string> warnings{};
    std::string failure{};
};

Finished resumedFrom(const Record& record)
{
    return {std::make_shared<const ModuleOutcome>(record.overview, record.result), SuiteModule::Origin::Record,
            recordText(record)};
}

class SuiteSweeper {
public:
    SuiteSweeper(SuiteResult& result, const RecordShelf& shelf, const SuiteListener& listener)
        : m_result(result)
        , m_shelf(shelf)
        , m_listener(listener)
    {
    }

    void run(Executor& executor, const std::stop_token& stop)
    {
        std::vector<Identicals> groups = groupIdenticals(stop);
        const auto sweepIfSmall = [&](std::size_t index, const std::stop_token& halt) {
            SerialExecutor alone;
            if (groups[index].isSmall)
                settle(groups[index], alone, halt);
        };
        executor.forEach(groups.size(), sweepIfSmall, stop);
        for (Identicals& group : groups) {
            throwIfStopped(stop);
            if (!group.isDone)
                settle(group, executor, stop);
        }
    }

private:
    std::vector<Identicals> groupIdenticals(const std::stop_token& stop)
    {
        std::vector<Identicals> groups;
        std::map<std::pair<std::string, VariantId>, std::size_t> places;
        std::optional<Input> input;
        for (const SuiteModuleId id : m_result.modules.ids()) {
            const SuiteModule& module = m_result.modules[id];
            if (module.isDone())
                continue;
            throwIfStopped(stop);
            try {
                if (!input || input->path != module.path) {
                    input.reset();
                    input = readRegularFile(module.path, stop);
                }
            } catch (const Error& error) {
                finish({{id}}, {.failure = reasonOf(error)});
                continue;
            }
            const auto [place, isNew] = places.try_emplace({input->sha256, module.variant}, groups.size());
            const bool isByParts = m_result.variants[module.variant].settings.load.parting == Parting::Always;
            if (isNew)
                groups.push_back({{}, input->sha256, input->content.size() <= mostBytesIfSmall && !isByParts});
            groups[place->second].modules.push_back(id);
        }
        return groups;
    }

    static Input readRegularFile(const std::filesystem::path& path, const std::stop_token& stop)
    {
        if (std::error_code missing; path == "-" || std::filesystem::is_other(path, missing))
            throw Error(ErrorKind::Unreadable, {}, "a suite reads each file twice, so it takes no pipe");
        return readInput(path, stop);
    }

    /// A group that was taken for small, and is not, is left for later.
    void settle(Identicals& group, Executor& executor, const std::stop_token& stop)
    {
        Finished finished;
        try {
            finished = sweepFirstOf(group, executor, stop);
        } catch (const Stopped&) {
            throw;
        } catch (const std::exception& failure) {
            const auto* error = dynamic_cast<const Error*>(&failure);
            if (std::exchange(group.isSmall, false) && (error == nullptr || error->kind() == ErrorKind::TooLarge))
                return;
            finished.failure = reasonOf(failure);
        }
        group.isDone = true;
        finish(group, finished);
    }

    Finished sweepFirstOf(const Identicals& group, Executor& executor, const std::stop_token& stop) const
    {
        const SuiteModuleId id = group.modules.front();
        const SuiteModule& module = m_result.modules[id];
        SweepSettings settings = m_result.variants[module.variant].settings;
        if (const std::optional<Record> record = m_shelf.find(group.sha256, settings))
            return resumedFrom(*record);

        SweepListener listener;
        std::size_t cells = 0;
        if (group.isSmall) {
            // Well below where loops are folded, so that the module is the same under either setting.
            settings.load.maxInstructions = std::min(settings.load.maxInstructions / 8, mostInstructionsIfSmall);
            settings.load.parting = Parting::Whole;
        } else if (m_listener.moduleAdvanced) {
            m_listener.moduleAdvanced(id, 0);
            listener.cellScored = [&](CellId, const Cell&) { m_listener.moduleAdvanced(id, ++cells); };
        }
        const Subject subject = openSubject(readInput(module.path, stop), settings, stop);
        if (const std::optional<Record> record = m_shelf.find(subject))
            return resumedFrom(*record);
        SweepResult result = settings.emptyResult();
        sweep(subject, result, executor, listener, stop);
        throwIfStopped(stop);
        return {.outcome = std::make_shared<const ModuleOutcome>(subject.overview, result),
                .record = m_shelf.exists() ? recordText(makeRecord(subject, result, stop)) : "",
                .warnings = subject.warnings()};
    }

    void finish(const Identicals& group, const Finished& finished)
    {
        for (const SuiteModuleId id : group.modules) {
            SuiteModule& module = m_result.modules[id];
            if (!finished.record.empty())
                m_shelf.keep(module.file, m_result.variants[module.variant].label, finished.record);
            const bool isCopy = id != group.modules.front() && finished.origin == SuiteModule::Origin::Swept;
            const std::scoped_lock lock(m_mutex);
            if (finished.outcome)
                module.setOutcome(finished.outcome, isCopy ? SuiteModule::Origin::IdenticalFile : finished.origin);
            else
                module.failure = finished.failure;
            for (const std::string& warning : finished.warnings) {
                if (m_listener.warned && !isCopy)
                    m_listener.warned(id, warning);
            }
            if (m_listener.moduleDone)
                m_listener.moduleDone(id, module);
        }
    }

    SuiteResult& m_result;
    const RecordShelf& m_shelf;
    const SuiteListener& m_listener;
    std::mutex m_mutex; // Guards the listener, and the outcomes that it may read.
};

} // namespace

void sweepSuite(SuiteResult& result, const std::filesystem::path& records, Executor& executor,
                const SuiteListener& listener, const std::stop_token& stop)
{
    const RecordShelf shelf(records, result.grid, stop);
    SuiteSweeper(result, shelf, listener).run(executor, stop);
}

} // namespace pga
