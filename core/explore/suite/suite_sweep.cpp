// Most modules of a compile cache are tiny, and a few are huge. The tiny ones are swept side by side, one on each
// thread. Those that turn out larger wait, and then have all the threads in turn. So memory is that of one large sweep.

#include "core/explore/suite/suite_sweep.h"

#include "core/base/support/stop.h"
#include "core/explore/record/record_file.h"
#include "core/explore/suite/record_shelf.h"
#include "core/explore/suite/suite_plan.h"
#include "core/explore/sweep/sweep.h"

#include <mutex>

#include <fmt/format.h>

namespace pga {
namespace {

constexpr std::size_t mostInstructionsIfSmall = 20'000;
constexpr std::size_t mostBytesIfSmall = std::size_t{8} << 20;

/// The modules that have the same input and the same variant.
struct Identicals {
    std::vector<SuiteModuleId> modules;
    bool isSmall = false; ///< As far as is known.
    bool isDone = false;
};

struct Finished {
    std::shared_ptr<const ModuleOutcome> outcome{};
    SuiteModule::Origin origin = SuiteModule::Origin::Swept;
    std::string record{}; ///< Its text, if records are kept.
    std::vector<std::filesystem::path> copies{}; ///< Where the folder has that record already.
    std::string failure{};
};

Finished resumedFrom(std::vector<std::filesystem::path> copies)
{
    const Record record = readRecord(copies.front());
    return {std::make_shared<const ModuleOutcome>(record.overview, record.result), SuiteModule::Origin::Record,
            recordText(record), std::move(copies)};
}

/// For the names of the suite's settings that one module lacks.
void warnOfDroppedNames(SuiteModule& module, const SweepSettings& given)
{
    const SweepSettings& applied = module.outcome->premises.settings;
    const SweepSettings bound = withAxesBound(given);
    for (const auto& [name, size] : bound.load.dimensions) {
        if (!applied.load.dimensions.contains(name))
            module.warnings.push_back(fmt::format("it has no dimension '{}', and is swept without", name));
    }
    for (const std::string& name : given.limits.skip) {
        if (std::ranges::count(applied.limits.skip, name) == 0)
            module.warnings.push_back(fmt::format("it has no tensor '{}' to skip, and is swept without", name));
    }
}

class SuiteSweeper {
public:
    SuiteSweeper(SuiteResult& result, RecordShelf& shelf, const SuiteListener& listener)
        : m_result(result)
        , m_shelf(shelf)
        , m_listener(listener)
    {
    }

    void run(Executor& executor, const std::stop_token& stop)
    {
        std::vector<Identicals> groups = groupIdenticals();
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
    /// Those that are still to be swept, or that were finished before their records were asked for.
    std::vector<Identicals> groupIdenticals() const
    {
        std::vector<Identicals> groups;
        std::map<std::pair<std::string, VariantId>, std::size_t> places;
        for (const SuiteModuleId id : m_result.modules.ids()) {
            const SuiteModule& module = m_result.modules[id];
            const bool lacksRecord =
                m_shelf.exists() && module.variant.valid() && module.outcome && module.record.empty();
            if (module.isDone() && !lacksRecord)
                continue;
            const auto [place, isNew] = places.try_emplace({module.input.sha256, module.variant}, groups.size());
            const LoadOptions& load = m_result.variants[module.variant].settings.load;
            // How large the modules of other cells are is not known before they are made.
            if (isNew)
                groups.push_back({{},
                                  module.inputBytes <= mostBytesIfSmall && load.parting != Parting::Always
                                      && load.part.empty() && !m_result.grid().changesModule()});
            groups[place->second].modules.push_back(id);
        }
        return groups;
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
        finish(group, std::move(finished));
    }

    /// The variants of a file follow each other, and share what does not differ between them.
    std::shared_ptr<Evaluator> evaluatorFor(const SuiteModule& module, const SweepSettings& settings,
                                            const std::stop_token& stop)
    {
        std::unique_lock lock(m_mutex);
        if (m_latest && m_latestInput == module.input.sha256 && m_latest->servesFor(settings))
            return m_latest;
        m_latest.reset();
        lock.unlock();
        auto evaluator = std::make_shared<Evaluator>(module.source.read(stop), settings, stop);
        lock.lock();
        m_latest = evaluator;
        m_latestInput = module.input.sha256;
        return evaluator;
    }

    Finished sweepFirstOf(const Identicals& group, Executor& executor, const std::stop_token& stop)
    {
        const SuiteModuleId id = group.modules.front();
        const SuiteModule& module = m_result.modules[id];
        SweepSettings settings = m_result.variants[module.variant].settings;
        if (auto copies = m_shelf.find(module.input.sha256, settings); !copies.empty())
            return resumedFrom(std::move(copies));

        SweepListener listener;
        std::size_t cells = 0;
        if (group.isSmall) {
            settings.load.maxInstructions = std::min(settings.load.maxInstructions, mostInstructionsIfSmall);
            settings.load.parting = Parting::Whole;
        } else if (m_listener.moduleAdvanced) {
            m_listener.moduleAdvanced(id, 0);
            listener.cellScored = [&](CellId, const Cell&) { m_listener.moduleAdvanced(id, ++cells); };
        }
        const Subject subject = evaluatorFor(module, settings, stop)->open(settings, stop);
        if (auto copies = m_shelf.find(subject); !copies.empty())
            return resumedFrom(std::move(copies));
        const bool isScored = module.outcome && subject.input.sha256 == module.input.sha256;
        SweepResult result = isScored ? module.outcome->result : SweepResult(settings.grid, settings.goal);
        sweep(subject, result, executor, listener, stop);
        throwIfStopped(stop);
        return {.outcome = std::make_shared<const ModuleOutcome>(subject.overview, result),
                .record = m_shelf.exists() ? recordText(makeRecord(subject, result, stop)) : ""};
    }

    /// Each module gets one record. One that is there under any name serves, so that a suite of the records has no more
    /// than this suite does.
    void keepRecord(SuiteModule& module, Finished& finished)
    {
        std::vector<std::filesystem::path>& copies = finished.copies;
        const Variant& variant = m_result.variants[module.variant];
        const auto own = std::ranges::find(copies, m_shelf.placeFor(module, variant));
        try {
            if (copies.empty())
                module.record = m_shelf.keep(module, variant, finished.record);
            else
                module.record = own == copies.end() ? copies.front() : *own;
            std::erase(copies, module.record);
        } catch (const Error& error) {
            module.warnings.push_back(std::string("its record is not kept: ") + error.what());
        }
    }

    void finish(const Identicals& group, Finished finished)
    {
        for (const SuiteModuleId id : group.modules) {
            SuiteModule module = m_result.modules[id];
            const bool isCopy = id != group.modules.front() && finished.origin == SuiteModule::Origin::Swept;
            module.failure = finished.failure;
            if (finished.outcome) {
                module.setOutcome(finished.outcome, isCopy ? SuiteModule::Origin::IdenticalFile : finished.origin);
                warnOfDroppedNames(module, m_result.variants[module.variant].settings);
            }
            if (!finished.record.empty())
                keepRecord(module, finished);
            const std::scoped_lock lock(m_mutex);
            m_result.modules[id] = std::move(module);
            if (m_listener.moduleDone)
                m_listener.moduleDone(id, m_result.modules[id]);
        }
    }

    SuiteResult& m_result;
    RecordShelf& m_shelf;
    const SuiteListener& m_listener;
    std::mutex m_mutex; // Guards the listener, the outcomes that it may read, and the next two.
    std::shared_ptr<Evaluator> m_latest;
    std::string m_latestInput;
};

} // namespace

void sweepSuite(SuiteResult& result, const std::filesystem::path& records, Executor& executor,
                const SuiteListener& listener, const std::stop_token& stop)
{
    RecordShelf shelf(records, result, stop);
    SuiteSweeper(result, shelf, listener).run(executor, stop);
}

} // namespace pga
