#include "core/readers/hlo/text_parser.h"

#include "core/base/support/stop.h"
#include "core/readers/hlo/text_values.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_map>

namespace pga::hlo {
namespace {

/// The attributes that name one computation, each with its place among the callees.
using CalleeSlot = std::pair<std::string_view, std::size_t>;
constexpr auto calleeSlots = std::to_array<CalleeSlot>({{"to_apply", 0},
                                                        {"calls", 0},
                                                        {"body", 0},
                                                        {"condition", 1},
                                                        {"select", 0},
                                                        {"scatter", 1},
                                                        {"true_computation", 0},
                                                        {"false_computation", 1}});

bool sameDimensions(const Type& a, const Type& b)
{
    return !b.isStated || (a.dims == b.dims && std::ranges::equal(a.members, b.members, sameDimensions));
}

/// Where a shape is left out.
bool atOpcode(Scanner scanner)
{
    if (!scanner.atName() || atType(scanner))
        return false;
    const std::string_view opcode = scanner.name({});
    return scanner.touches('(') && opcode != "parameter" && opcode != "constant";
}

/// Whether a computation takes and gives what `signature` says: "{(f32[8], s32[])->f32[8]}".
bool hasSignature(const Computation& computation, Scanner signature)
{
    signature.expect("{");
    const Type parameters = parseType(signature);
    signature.expect("->");
    std::size_t count = 0;
    for (const Instruction& instruction : computation.instructions) {
        if (instruction.opcode != "parameter")
            continue;
        const auto number = static_cast<std::size_t>(instruction.number(Key::ParameterNumber, 0));
        if (number >= parameters.members.size() || !sameDimensions(parameters.members[number], instruction.type))
            return false;
        ++count;
    }
    return count == parameters.members.size()
        && sameDimensions(parseType(signature), computation.instructions[computation.root].type);
}

class Parser {
public:
    Parser(std::string_view text, std::stop_token stop)
        : m_scanner(text)
        , m_stop(std::move(stop))
    {
    }

    Program parse()
    {
        if (m_scanner.acceptWord("HloModule")) {
            m_program.name = m_scanner.rawValue();
            readAttributes();
        }
        do {
            parseSourceTables(m_scanner, m_program.stackFrames);
            parseComputation();
            parseSourceTables(m_scanner, m_program.stackFrames);
        } while (!m_scanner.atEnd());
        if (!m_program.entry.valid())
            chooseEntry();
        return std::move(m_program);
    }

private:
    struct Scope {
        Computation computation;
        std::unordered_map<std::string_view, InstructionId> names{};
    };

    /// XLA takes the last computation. But a dump that was cut between two computations looks the same, and its
    /// header gives it away.
    void chooseEntry()
    {
        m_program.entry = ComputationId(m_program.computations.size() - 1);
        if (m_signature ? !hasSignature(m_program.computations[m_program.entry], *m_signature)
                        : !m_program.donations.empty())
            m_scanner.failExpecting("the ENTRY computation");
        m_program.entryIsAssumed = m_program.computations.size() > 1;
    }

    void readAttributes()
    {
        while (m_scanner.accept(",")) {
            const std::string_view name = m_scanner.name("an attribute");
            m_scanner.expect("=");
            if (name == "entry_computation_layout")
                m_signature = m_scanner;
            if (name == "input_output_alias" || name == "buffer_donor")
                readDonations();
            else
                m_scanner.rawValue();
        }
    }

    /// "{ {0}: (2, {1}, may-alias), ... }" for aliases, and "{ (2, {1}), ... }" for donors.
    void readDonations()
    {
        m_scanner.expect("{");
        while (!m_scanner.accept("}")) {
            if (m_scanner.peek() == '{') {
                m_scanner.bracketed();
                m_scanner.expect(":");
            }
            m_scanner.expect("(");
            Donation donation{m_scanner.integer()};
            m_scanner.expect(",");
            m_scanner.expect("{");
            while (!m_scanner.accept("}")) {
                donation.path.push_back(m_scanner.integer());
                m_scanner.accept(",");
            }
            if (m_scanner.accept(","))
                m_scanner.name("the kind of an alias");
            m_scanner.expect(")");
            m_scanner.accept(",");
            m_program.donations.push_back(std::move(donation));
        }
    }

    void parseComputation()
    {
        const std::size_t start = m_scanner.offset();
        if (m_scanner.acceptWord("HloModule"))
            m_scanner.failAt(start, ErrorKind::Unsupported, "a second module starts here; give each its own file");
        const bool isEntry = m_scanner.acceptWord("ENTRY");
        if (isEntry && m_program.entry.valid())
            m_scanner.failAt(start, ErrorKind::Invalid, "there is a second ENTRY computation");
        const std::string_view name = m_scanner.name("a computation");
        if (m_scanner.peek() == '(') {
            m_scanner.bracketed();
            m_scanner.expect("->");
            parseType(m_scanner);
        }
        const ComputationId id = parseBody(name);
        if (!m_computations.emplace(name, id).second)
            m_scanner.failAt(start, ErrorKind::Invalid, fmt::format("computation {} is defined twice", name));
        if (isEntry)
            m_program.entry = id;
        readAttributes();
    }

    ComputationId parseBody(std::string_view name)
    {
        Scope scope{{std::string(name)}};
        m_scanner.expect("{");
        InstructionId last;
        do {
            const bool isRoot = m_scanner.acceptWord("ROOT");
            last = parseNamedInstruction(scope);
            if (isRoot)
                scope.computation.root = last;
        } while (!m_scanner.accept("}"));
        if (!scope.computation.root.valid())
            scope.computation.root = last;
        return m_program.computations.add(std::move(scope.computation));
    }

    InstructionId parseNamedInstruction(Scope& scope)
    {
        const std::size_t start = m_scanner.offset();
        const std::size_t line = m_scanner.line();
        const std::string_view name = m_scanner.name("an instruction or '}'");
        m_scanner.expect("=");
        Type type = atOpcode(m_scanner) ? Type{.isStated = false} : parseType(m_scanner);
        Instruction instruction{std::string(name), std::string(m_scanner.name("an operator")), std::move(type)};
        instruction.line = line;
        parseArguments(scope, instruction);
        while (m_scanner.accept(","))
            parseAttribute(instruction);
        if (std::ranges::count(instruction.callees, ComputationId()) != 0)
            m_scanner.failAt(start, ErrorKind::Malformed,
                             fmt::format("{} names only one of its two computations", name));

        const InstructionId id = add(scope, std::move(instruction));
        if (!scope.names.emplace(name, id).second)
            m_scanner.failAt(start, ErrorKind::Invalid, fmt::format("instruction {} is defined twice", name));
        return id;
    }

    InstructionId add(Scope& scope, Instruction instruction)
    {
        throwIfStopped(m_stop);
        if (++m_instructionCount > maxInstructions)
            m_scanner.failAt(m_scanner.offset(), ErrorKind::TooLarge,
                             fmt::format("the module has more than {} instructions", maxInstructions));
        return scope.computation.instructions.add(std::move(instruction));
    }

    void parseArguments(Scope& scope, Instruction& instruction)
    {
        if (instruction.opcode == "constant" && m_scanner.peek() == '(') {
            const std::string_view literal = m_scanner.bracketed();
            instruction.uniformValue = uniformValueOf(literal.substr(1, literal.size() - 2));
            return;
        }
        m_scanner.expect("(");
        if (instruction.opcode == "parameter") {
            instruction.numbers[Key::ParameterNumber] = {m_scanner.integer()};
        } else if (m_scanner.peek() != ')') {
            do
                instruction.operands.push_back(parseOperand(scope, instruction));
            while (m_scanner.accept(","));
        }
        m_scanner.expect(")");
    }

    InstructionId parseOperand(Scope& scope, const Instruction& user)
    {
        std::optional<Type> stated;
        if (atType(m_scanner))
            stated = parseType(m_scanner);
        const std::size_t start = m_scanner.offset();
        const std::string_view name = m_scanner.name("an operand");
        if (stated && m_scanner.touches('(')) {
            // Hand-written modules nest instructions: add(x, f32[] constant(1)).
            Instruction nested{user.name, std::string(name), std::move(*stated)};
            nested.line = user.line;
            descend([&] { parseArguments(scope, nested); });
            return add(scope, std::move(nested));
        }

        const auto found = scope.names.find(name);
        if (found == scope.names.end())
            m_scanner.failAt(start, ErrorKind::Invalid,
                             fmt::format("{} uses {}, which is not defined before it", user.name, name));
        if (stated && !sameDimensions(*stated, scope.computation.instructions[found->second].type))
            m_scanner.failAt(start, ErrorKind::Invalid,
                             fmt::format("{} is given another shape here than where it is defined", name));
        return found->second;
    }

    void parseAttribute(Instruction& instruction)
    {
        const std::string_view name = m_scanner.name("an attribute");
        m_scanner.expect("=");
        if (const auto* slot = std::ranges::find(calleeSlots, name, &CalleeSlot::first); slot != calleeSlots.end()) {
            instruction.callees.resize(std::max(instruction.callees.size(), slot->second + 1));
            instruction.callees[slot->second] = parseCallee(instruction);
        } else if (name == "branch_computations") {
            m_scanner.expect("{");
            do
                instruction.callees.push_back(parseCallee(instruction));
            while (m_scanner.accept(","));
            m_scanner.expect("}");
        } else if (name == "sharding") {
            m_program.hasShardings = splitsOverDevices(m_scanner.rawValue()) || m_program.hasShardings;
        } else {
            parseAttributeValue(m_scanner, name, instruction);
        }
    }

    ComputationId parseCallee(const Instruction& caller)
    {
        if (m_scanner.peek() == '{') {
            ComputationId written;
            descend([&] { written = parseBody(caller.name); });
            return written;
        }
        const std::size_t start = m_scanner.offset();
        const std::string_view name = m_scanner.name("a computation");
        const auto found = m_computations.find(name);
        if (found == m_computations.end())
            m_scanner.failAt(start, ErrorKind::Invalid,
                             fmt::format("{} calls {}, which is not defined before it", caller.name, name));
        return found->second;
    }

    template <typename Parse>
    void descend(const Parse& parseInner)
    {
        if (++m_depth > maxNesting)
            m_scanner.failAt(m_scanner.offset(), ErrorKind::TooLarge,
                             fmt::format("instructions nest more than {} deep", maxNesting));
        parseInner();
        --m_depth;
    }

    Scanner m_scanner;
    std::stop_token m_stop;
    Program m_program;
    std::unordered_map<std::string_view, ComputationId> m_computations;
    std::size_t m_instructionCount = 0;
    int m_depth = 0;
    std::optional<Scanner> m_signature; // Where the header states the entry's.
};

} // namespace

bool looksLikeText(std::string_view start)
{
    try {
        Scanner scanner(start);
        if (scanner.acceptWord("HloModule") || scanner.acceptWord("ENTRY"))
            return true;
        // The header is optional, so the text may open with any computation.
        scanner.name({});
        if (scanner.peek() == '(')
            return !scanner.bracketed().empty() && scanner.accept("->") && atType(scanner);
        scanner.expect("{");
        scanner.acceptWord("ROOT");
        scanner.name({});
        return scanner.accept("=") && atType(scanner);
    } catch (const Error&) {
        return false;
    }
}

Program parseText(std::string_view text, const std::stop_token& stop)
{
    return Parser(text, stop).parse();
}

} // namespace pga::hlo
