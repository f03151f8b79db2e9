// Most of the device's instructions are one step each. A matmul is two, a load of its weights and the product, and in
// float32 it is those twice over. They become one Matmult here, which waits for all that its parts wait for:
//
//     LDWEIGHTS wait S8 >= 16;  MATMUL;  LDWEIGHTS wait S4 >= 2;  MATMUL signal S5
//     Matmult wait S8 >= 16, S4 >= 2 signal S5

#include "core/readers/neff/decoder.h"

#include "core/base/support/error.h"
#include "core/base/support/stop.h"
#include "core/readers/neff/operands.h"
#include "core/readers/neff/origins.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

namespace pga::neff {
namespace {

constexpr std::size_t deviceSemaphores = 256;

// The modes of a wait, and of a signal. A signal comes when the inputs are read, or with a bit more at the end.
constexpr unsigned waitsForEqual = 1;
constexpr unsigned waitsForMore = 4;
constexpr unsigned waitsForAtLeast = 5;
constexpr unsigned addsOne = 3;
constexpr unsigned addsValue = 5;
constexpr unsigned atTheEnd = 0x10;

using Tally = std::map<std::string, std::size_t>;

std::string textOf(const Tally& tally)
{
    std::vector<std::string> parts;
    for (const auto& [name, count] : tally)
        parts.push_back(fmt::format("{} of {}", count, name));
    return fmt::to_string(fmt::join(parts, ", "));
}

class Decoder {
public:
    Decoder(const Archive& archive, const Subgraph& subgraph, const DecodeOptions& options, ModuleBuilder& builder,
            Program& program)
        : m_subgraph(subgraph)
        , m_options(options)
        , m_builder(builder)
        , m_program(program)
        , m_operands(subgraph, builder, program.residencies)
        , m_origins(archive, subgraph.name(), builder)
    {
        builder.resumeModelOperator({});
        for (std::size_t index = 0; index < deviceSemaphores; ++index)
            program.semaphores.add(fmt::format("S{}", index));
    }

    std::vector<std::string> run() &&
    {
        std::size_t words = 0;
        for (const Subgraph::Stream& stream : m_subgraph.streams())
            words += stream.size();
        refusePastLimit(words);
        for (const Subgraph::Stream& stream : m_subgraph.streams())
            decodeStream(stream);
        return warnings();
    }

private:
    void refusePastLimit(std::size_t instructions) const
    {
        if (instructions > m_options.maxInstructions)
            throw Error(ErrorKind::TooLarge, {},
                        fmt::format("the NEFF has more than the limit of {} instructions", m_options.maxInstructions));
    }

    void decodeStream(const Subgraph::Stream& stream)
    {
        m_engine = stream.engine;
        const std::vector<Origin> origins = m_origins.ofEngine(stream.assemblyDebug, stream.backendDebug);
        m_builder.resumeModelOperator({});
        for (std::size_t index = 0; index < stream.size(); ++index) {
            throwIfStopped(m_options.stop);
            const Origin unnamed{origins.size() == stream.size() && !origins[index].name.empty()
                                     ? std::string()
                                     : fmt::format("{}-{}", nameOf(m_engine), index)};
            m_origin = unnamed.name.empty() ? &origins[index] : &unnamed;
            try {
                decodeWord(Word(stream.code, index));
            } catch (const Error& error) {
                throw Error(error.kind(), fmt::format("{}, instruction {}", stream.path, index), error.cause());
            }
        }
        m_origin = nullptr;
        m_weights.reset();
        m_isHalfDone = false;
        synchronise({});
    }

    void decodeWord(const Word& word)
    {
        const Opcode& opcode = opcodeOf(word[0]);
        addWait(word, 4, 8);
        const Signal signal = signalOf(word, 6, 8);
        if (opcode.name == "EVENT_SEMAPHORE") {
            addWait(word, 32, 36);
            synchronise(signalOf(word, 34, 40));
        }
        switch (opcode.role) {
        case Role::Work:
        case Role::Register:
        case Role::Unknown:
            run(addWork(word, opcode), signal);
            return;
        case Role::LoadWeights:
            m_weights = m_operands.onChip(word, opcode.layout.inputs[0], word[opcode.layout.partitionsOffset]);
            break;
        case Role::Matmul:
            addMatmul(word, opcode, signal);
            return;
        case Role::StaticTrigger:
            addBlock(word, signal);
            return;
        case Role::DynamicTrigger:
            addDynamicTransfer(word, signal);
            return;
        case Role::IndirectTransfer:
            addIndirectTransfer(word, signal);
            return;
        case Role::ControlFlow:
            ++m_notFollowed[nameOf(opcode)];
            break;
        case Role::Housekeeping:
            break;
        }
        synchronise(signal);
    }

    void addWait(const Word& word, std::size_t offset, std::size_t valueOffset)
    {
        const unsigned mode = word[offset];
        const auto value = word.at<std::uint32_t>(valueOffset);
        if (mode == waitsForAtLeast || mode == waitsForEqual || mode == waitsForMore)
            m_waits.push_back(
                {SemaphoreId(word[offset + 1]), mode == waitsForMore ? std::max(value, value + 1) : value});
        else if (mode != 0)
            ++m_notFollowed[fmt::format("wait mode {}", mode)];
    }

    Signal signalOf(const Word& word, std::size_t offset, std::size_t valueOffset)
    {
        const unsigned mode = word[offset] & ~atTheEnd;
        if (mode == addsOne || mode == addsValue)
            return signalTo(word[offset + 1], mode == addsOne ? 1 : word.at<std::uint32_t>(valueOffset));
        if (word[offset] != 0)
            ++m_notFollowed[fmt::format("signal mode {}", word[offset])];
        return {};
    }

    static Signal signalTo(std::size_t semaphore, std::uint32_t amount)
    {
        return amount == 0 ? Signal() : Signal{SemaphoreId(semaphore), amount};
    }

    static Signal signalOfQueue(std::optional<std::int64_t> semaphore, std::uint32_t amount)
    {
        if (semaphore && (*semaphore < 0 || std::cmp_greater_equal(*semaphore, deviceSemaphores)))
            throw Error(ErrorKind::Invalid, {},
                        fmt::format("its transfer signals semaphore {}, which no core has", *semaphore));
        return semaphore ? signalTo(static_cast<std::size_t>(*semaphore), amount) : Signal();
    }

    /// It takes the waits so far.
    void addStep(Step step)
    {
        step.engine = m_engine;
        m_program.add(step, m_waits);
        m_waits.clear();
    }

    void run(InstructionId instruction, Signal signal) { addStep({.instruction = instruction, .signal = signal}); }

    /// Waits with no signal after them can go with the next step, and only need one of their own at the end.
    void synchronise(Signal signal)
    {
        if (signal.semaphore.valid() || (m_origin == nullptr && !m_waits.empty()))
            addStep({.action = Action::Synchronise, .signal = signal});
    }

    InstructionId addInstruction(OperationId operation, std::span<const Operand> inputs,
                                 std::span<const Operand> results)
    {
        refusePastLimit(m_builder.module().instructions.size() + 1);
        const InstructionId id = m_builder.add(operation, inputs, results, m_engine, m_origin->name);
        m_builder.module().instructions[id].modelOperator = m_origin->modelOperator;
        return id;
    }

    /// `variant` tells apart the operations of one opcode, and `attributesOf` gives their attributes.
    template <typename AttributesOf>
    OperationId operationOf(const Opcode& opcode, unsigned variant, std::string_view birName,
                            const AttributesOf& attributesOf)
    {
        OperationId& id = m_operations[{opcode.code, variant, birName}];
        if (!id.valid()) {
            std::vector<Attribute> attributes = attributesOf();
            attributes.push_back(Attribute::text(std::string(deviceOpcodeKey), nameOf(opcode)));
            id = m_builder.operation(birName.empty() ? nameOf(opcode) : std::string(birName), std::move(attributes));
        }
        return id;
    }

    InstructionId addApproximated(const Opcode& opcode)
    {
        ++m_approximated[nameOf(opcode)];
        return addInstruction(operationOf(opcode, 0, {}, [] { return std::vector<Attribute>(); }), {}, {});
    }

    InstructionId addWork(const Word& word, const Opcode& opcode)
    {
        const Layout& layout = opcode.layout;
        std::array<Operand, 3> operands;
        std::size_t count = 0;
        bool isUnderstood = opcode.role != Role::Unknown;
        for (const AccessField field : {layout.inputs[0], layout.inputs[1], layout.result}) {
            if (field.offset == 0)
                continue;
            const std::optional<Operand> operand = m_operands.onChip(word, field, word[layout.partitionsOffset]);
            isUnderstood = isUnderstood && operand;
            operands[count++] = operand.value_or(Operand());
        }
        if (!isUnderstood)
            return addApproximated(opcode);
        const unsigned arithmetic = layout.operatorOffset == 0 ? 0 : word[layout.operatorOffset];
        const OperationId operation = operationOf(opcode, arithmetic, opcode.birName, [&] {
            std::vector<Attribute> attributes;
            if (!operatorNumbered(arithmetic).empty())
                attributes.push_back(Attribute::text("op", operatorNumbered(arithmetic)));
            if (!opcode.birFlag.empty())
                attributes.push_back(Attribute::flag(std::string(opcode.birFlag), true));
            return attributes;
        });
        const std::size_t inputs = count - (layout.result.offset == 0 ? 0 : 1);
        return addInstruction(operation, std::span(operands).first(inputs),
                              std::span(operands).subspan(inputs, count - inputs));
    }

    void addMatmul(const Word& word, const Opcode& opcode, Signal signal)
    {
        const bool isTranspose = word[34] != 0;
        const std::optional<Operand> moving = m_operands.onChip(word, opcode.layout.inputs[0], word[38]);
        const bool isHalf = moving && moving->dtype == DType::Float32 && !isTranspose;
        m_starts = (word[43] & 1U) != 0 || (m_isHalfDone && m_starts);
        m_isHalfDone = isHalf && !m_isHalfDone;
        if (m_isHalfDone) {
            synchronise(signal);
            return;
        }
        const std::optional<Operand> result =
            m_operands.onChip(word, {48, 3, 32}, word[39], isTranspose ? std::nullopt : std::optional(DType::Float32));
        const std::optional<Operand> weights = std::exchange(m_weights, {});
        if (!moving || !result) {
            run(addApproximated(opcode), signal);
            return;
        }
        const Module& module = m_builder.module();
        const auto widthOf = [&](const Operand& operand) {
            return module.patternOf(operand).elements() / module.patternOf(operand)[0].count;
        };
        const bool isDoubled = isFloat8(moving->dtype) && widthOf(*moving) == 2 * widthOf(*result);
        const unsigned variant = (m_starts ? 1U : 0U) + (isTranspose ? 2U : 0U) + (isDoubled ? 4U : 0U);
        const OperationId operation = operationOf(opcode, variant, opcode.birName, [&] {
            std::vector attributes{Attribute::flag("start_tensor_calc", m_starts),
                                   Attribute::flag("is_transpose", isTranspose)};
            if (isDoubled)
                attributes.push_back(Attribute::text("perf_mode", "DoubleRow"));
            return attributes;
        });
        // Without a load before it, a matmul keeps the weights of the last.
        const std::array inputs{*moving, weights.value_or(Operand())};
        run(addInstruction(operation, std::span(inputs).first(weights ? 2 : 1), std::array{*result}), signal);
    }

    QueueId queueNamed(std::string_view name)
    {
        const auto [entry, isNew] = m_queues.try_emplace(std::string(name), m_program.queues.nextId());
        if (isNew)
            m_program.queues.add(entry->first);
        return entry->second;
    }

    Step transferOf(const Opcode& opcode, std::span<const Operand> sources, const Operand& destination, bool transposes)
    {
        const Module& module = m_builder.module();
        const Tensor& from = module.tensors[sources.front().tensor];
        const Tensor& to = module.tensors[destination.tensor];
        std::string_view birName = "DMACopy";
        if (from.onChip() != to.onChip() && !transposes)
            birName = to.onChip() ? "Load" : "Save";
        const OperationId operation = operationOf(opcode, transposes ? 1 : 0, birName, [&] {
            return transposes ? std::vector{Attribute::text("mode", "Transpose")} : std::vector<Attribute>();
        });
        Step step{.action = Action::Transfer,
                  .instruction = addInstruction(operation, sources, std::array{destination})};
        const auto isScratch = [](const Tensor& tensor) {
            return !tensor.onChip() && tensor.kind == TensorKind::Internal;
        };
        if (isScratch(from) || isScratch(to))
            step.spill =
                m_program.spills.add({isScratch(to) ? destination.tensor : sources.front().tensor, isScratch(to)});
        return step;
    }

    /// The last transfer gives `done`.
    void trigger(Action action, Signal own, std::vector<Step> transfers, std::string_view queue, Signal done)
    {
        // What is loaded was there from the start, so a load can only be waiting for its place.
        const Step& first = transfers.front();
        const Module& module = m_builder.module();
        const bool loads =
            module.operationOf(module.instructions[first.instruction]).opcode == "Load" && !first.spill.valid();
        for (Wait& wait : m_waits)
            wait.isForSpace = loads;
        addStep({.action = action, .instruction = first.instruction, .spill = first.spill, .signal = own});
        transfers.back().signal = done;
        for (Step& transfer : transfers) {
            transfer.queue = queueNamed(queue);
            addStep(transfer);
        }
    }

    void addBlock(const Word& word, Signal signal)
    {
        constexpr std::size_t mostQueues = 256;
        const std::string_view queue = word.text(12, 32);
        const auto id = word.at<std::uint32_t>(48);
        const JsonValue block = m_subgraph.block(queue, id);
        std::vector<Step> transfers;
        for (const JsonValue descriptor : block["desc"].elements()) {
            std::vector<Operand> sources;
            for (const JsonValue source : descriptor["from_arr"].elements())
                sources.push_back(m_operands.ofDescriptor(source, "from"));
            if (sources.empty())
                sources.push_back(m_operands.ofDescriptor(descriptor, "from"));
            transfers.push_back(transferOf(opcodeOf(word[0]), sources, m_operands.ofDescriptor(descriptor, "to"),
                                           descriptor["transpose_op"].exists()));
        }
        if (transfers.empty())
            throw Error(ErrorKind::Invalid, {},
                        fmt::format("it triggers block {} of the queue '{}', which has no descriptors", id, queue));
        const std::optional<std::int64_t> semaphore =
            block["semaphore"].exists() ? block["semaphore"].integer() : m_subgraph.semaphoreOf(queue);
        if (m_queues.size() > mostQueues)
            throw Error(ErrorKind::TooLarge, {}, fmt::format("the NEFF uses more than {} DMA queues", mostQueues));
        trigger(Action::StaticTrigger, signal, std::move(transfers), queue,
                signalOfQueue(semaphore, m_subgraph.enginesOf(queue)));
    }

    std::string dynamicQueue() const { return fmt::format("q{}Dynamic", nameOf(m_engine)); }

    void addDynamicTransfer(const Word& word, Signal signal)
    {
        constexpr unsigned transposing = 0x40;
        const std::array source{m_operands.ofDynamicTransfer(word, 16, typeNumbered(word[62]))};
        const Operand destination = m_operands.ofDynamicTransfer(word, 40, typeNumbered(word[63]));
        trigger(Action::Trigger, signal,
                {transferOf(opcodeOf(word[0]), source, destination, (word[23] & transposing) != 0)}, dynamicQueue(),
                signalTo(word[13], word[14]));
    }

    /// Each DMA engine of its queue signals twice: for the indices, and for the data.
    void addIndirectTransfer(const Word& word, Signal signal)
    {
        const auto [direct, indexed] = m_operands.ofIndirectTransfer(word);
        const bool saves = word[60] != 0;
        const std::string_view queue = m_subgraph.indirectQueue();
        trigger(Action::Trigger, signal,
                {transferOf(opcodeOf(word[0]), std::array{saves ? direct : indexed}, saves ? indexed : direct, false)},
                queue, signalOfQueue(m_subgraph.semaphoreOf(queue), 2 * m_subgraph.enginesOf(queue)));
    }

    /// What is not replayed, such as a collective or another core, has its own signals. Waits for those must go.
    std::size_t dropWaitsForOthers()
    {
        std::set<SemaphoreId> signalled;
        for (const Step& step : m_program.steps)
            signalled.insert(step.signal.semaphore);
        Lists<StepId, Wait> kept;
        for (const StepId id : m_program.steps.ids()) {
            for (const Wait& wait : m_program.waits[id]) {
                if (signalled.contains(wait.semaphore))
                    kept.append(wait);
            }
            kept.closeList();
        }
        return std::exchange(m_program.waits, kept).valueCount() - kept.valueCount();
    }

    std::vector<std::string> warnings()
    {
        std::vector<std::string> all;
        if (!m_approximated.empty())
            all.push_back("some instructions are not understood, and are approximated as the shortest of their engine: "
                          + textOf(m_approximated));
        if (!m_notFollowed.empty())
            all.push_back("the replay goes straight through, and takes these to do nothing: " + textOf(m_notFollowed));
        if (const std::size_t dropped = m_options.hasOtherCore || !all.empty() ? dropWaitsForOthers() : 0; dropped > 0)
            all.push_back(
                fmt::format("{} waits are for work that is not replayed, and are taken to be met at once", dropped));
        if (m_operands.overreaching() > 0)
            all.push_back(fmt::format("{} transfers reach past their tensor in HBM, and are replayed as they are",
                                      m_operands.overreaching()));
        for (const std::string& member : m_origins.damaged())
            all.push_back(member + " is damaged, so the operators that it would name are missing");
        return all;
    }

    const Subgraph& m_subgraph;
    const DecodeOptions& m_options;
    ModuleBuilder& m_builder;
    Program& m_program;
    Operands m_operands;
    Origins m_origins;
    std::map<std::tuple<std::uint8_t, unsigned, std::string_view>, OperationId> m_operations;
    std::map<std::string, QueueId> m_queues;

    Tally m_approximated;
    Tally m_notFollowed;

    // Of the stream that is being decoded.
    Engine m_engine = Engine::Sync;
    const Origin* m_origin = nullptr; // Null at its end.
    std::vector<Wait> m_waits;
    std::optional<Operand> m_weights;
    bool m_isHalfDone = false; // The first half of a float32 matmul has gone by.
    bool m_starts = false; // The matmul overwrites its bank.
};

} // namespace

std::vector<std::string> decode(const Archive& archive, const Subgraph& subgraph, const DecodeOptions& options,
                                ModuleBuilder& builder, Program& program)
{
    return Decoder(archive, subgraph, options, builder, program).run();
}

} // namespace pga::neff
