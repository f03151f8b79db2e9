#include "core/readers/hlo/proto_parser.h"

#include "core/base/support/error.h"
#include "core/base/support/stop.h"
#include "core/readers/import/raw_elements.h"
#include "core/readers/import/text_protobuf.h"
#include "core/readers/import/wire.h"

#include <fmt/format.h>
#include <hlo_module.pb.h>

#include <algorithm>
#include <unordered_map>

namespace pga::hlo {
namespace {

constexpr std::string_view formatName = "binary HLO module";

bool isName(const std::optional<wire::Field>& field)
{
    return field && field->isDelimited && !field->bytes.empty()
        && std::ranges::none_of(field->bytes, [](char c) { return static_cast<unsigned char>(c) < ' '; });
}

/// A module has its name and its entry's name, and then computations, which open with a name too.
bool opensAsModule(std::string_view data)
{
    const std::optional<wire::Field> computation = wire::findField(data, proto::Module::kComputationsFieldNumber);
    const std::optional<wire::Field> first = wire::takeField(data);
    return isName(first) && first->number <= proto::Module::kEntryComputationNameFieldNumber && computation
        && isName(wire::findField(computation->bytes, proto::Computation::kNameFieldNumber));
}

/// The module itself. Each wrapper keeps what it wraps in its first field.
std::optional<wire::Field> findModule(std::string_view data)
{
    std::optional<wire::Field> candidate = wire::Field{.bytes = data};
    for (int wrappers = 0; wrappers <= 2 && candidate; ++wrappers) {
        if (opensAsModule(candidate->bytes))
            return candidate;
        candidate = wire::findField(candidate->bytes, 1);
    }
    return std::nullopt;
}

template <typename List>
Numbers numbersOf(const List& list, Numbers leading = {})
{
    leading.insert(leading.end(), list.begin(), list.end());
    return leading;
}

Type typeOf(const proto::Shape& shape, const Instruction& owner)
{
    const int number = shape.element_type();
    if (number == proto::BUFFER && shape.tuple_shapes_size() == 1)
        return typeOf(shape.tuple_shapes(0), owner);
    Type type{elementTypeNumbered(number), numbersOf(shape.dimensions()), numbersOf(shape.layout().minor_to_major())};
    if (std::ranges::any_of(type.dims, [](std::int64_t size) { return size < 0; }))
        throw Error(ErrorKind::Invalid, owner.place(), "a dimension has a negative size, or no size and no bound");
    if (!type.isArray() && number != proto::TUPLE && number != proto::OPAQUE_TYPE && number != proto::TOKEN)
        throw Error(ErrorKind::Unsupported, owner.place(), fmt::format("element type {} is not known", number));
    type.isBounded = std::ranges::count(shape.is_dynamic_dimension(), true) != 0;
    if (number == proto::TUPLE) {
        for (const proto::Shape& member : shape.tuple_shapes())
            type.members.push_back(typeOf(member, owner));
    }
    return type;
}

template <typename List>
std::optional<double> repeatedValueOf(const List& list)
{
    const bool uniform = std::ranges::adjacent_find(list, std::not_equal_to()) == list.end();
    return uniform ? std::optional(static_cast<double>(list[0])) : std::nullopt;
}

/// Whether `bytes` is one element of `size` bytes over and over.
bool repeats(std::string_view bytes, std::size_t size)
{
    return bytes.size() >= size && bytes.substr(size) == bytes.substr(0, bytes.size() - size);
}

std::optional<double> repeatedValueOf(const proto::Literal& literal, DType dtype)
{
    for (const std::string* bytes :
         {&literal.u8s(), &literal.s8s(), &literal.u16s(), &literal.s16s(), &literal.f16s(), &literal.bf16s()}) {
        if (repeats(*bytes, static_cast<std::size_t>(sizeOf(dtype))))
            return decodeElement(*bytes, dtype);
    }
    if (!literal.preds().empty())
        return repeatedValueOf(literal.preds());
    if (!literal.f32s().empty())
        return repeatedValueOf(literal.f32s());
    if (!literal.f64s().empty())
        return repeatedValueOf(literal.f64s());
    if (!literal.s32s().empty())
        return repeatedValueOf(literal.s32s());
    if (!literal.s64s().empty())
        return repeatedValueOf(literal.s64s());
    if (!literal.u32s().empty())
        return repeatedValueOf(literal.u32s());
    return literal.u64s().empty() ? std::nullopt : repeatedValueOf(literal.u64s());
}

void append(Instruction& instruction, Key key, const Numbers& values)
{
    if (!values.empty())
        instruction.numbers[key] = numbersOf(values, std::move(instruction.numbers[key]));
}

void readGeometry(const proto::Instruction& from, Instruction& to)
{
    for (const auto& range : from.slice_dimensions())
        append(to, Key::Slice, {range.start(), range.limit(), range.stride()});
    for (const auto& padding : from.padding_config().dimensions())
        append(to, Key::Padding, {padding.edge_padding_low(), padding.edge_padding_high(), padding.interior_padding()});
    for (const auto& window : from.window().dimensions()) {
        append(to, Key::WindowSize, {window.size()});
        append(to, Key::WindowStride, {window.stride()});
        append(to, Key::WindowPadding, {window.padding_low(), window.padding_high(), 0});
        append(to, Key::WindowBaseDilation, {window.base_dilation()});
        append(to, Key::WindowDilation, {window.window_dilation()});
    }
    const proto::DotDimensions& dot = from.has_ragged_dot_dimension_numbers()
        ? from.ragged_dot_dimension_numbers().dot_dimension_numbers()
        : from.dot_dimension_numbers();
    append(to, Key::LhsRagged, numbersOf(from.ragged_dot_dimension_numbers().lhs_ragged_dimensions()));
    append(to, Key::RhsGroup, numbersOf(from.ragged_dot_dimension_numbers().rhs_group_dimensions()));
    append(to, Key::LhsBatch, numbersOf(dot.lhs_batch_dimensions()));
    append(to, Key::RhsBatch, numbersOf(dot.rhs_batch_dimensions()));
    append(to, Key::LhsContracting, numbersOf(dot.lhs_contracting_dimensions()));
    append(to, Key::RhsContracting, numbersOf(dot.rhs_contracting_dimensions()));
    if (from.has_convolution_dimension_numbers()) {
        const proto::ConvolutionDimensions& at = from.convolution_dimension_numbers();
        append(to, Key::InputLabels,
               numbersOf(at.input_spatial_dimensions(), {at.input_batch_dimension(), at.input_feature_dimension()}));
        append(to, Key::KernelLabels,
               numbersOf(at.kernel_spatial_dimensions(),
                         {at.kernel_output_feature_dimension(), at.kernel_input_feature_dimension()}));
        append(to, Key::OutputLabels,
               numbersOf(at.output_spatial_dimensions(), {at.output_batch_dimension(), at.output_feature_dimension()}));
    }
}

void readIndexing(const proto::Instruction& from, Instruction& to)
{
    if (from.has_gather_dimension_numbers()) {
        const proto::GatherDimensions& gather = from.gather_dimension_numbers();
        append(to, Key::WindowAxes, numbersOf(gather.offset_dims()));
        append(to, Key::CollapsedAxes, numbersOf(gather.collapsed_slice_dims()));
        append(to, Key::IndexedAxes, numbersOf(gather.start_index_map()));
        append(to, Key::ArrayBatchAxes, numbersOf(gather.operand_batching_dims()));
        append(to, Key::IndexVectorAxis, {gather.index_vector_dim()});
        append(to, Key::SliceSizes, numbersOf(from.gather_slice_sizes()));
    } else if (from.has_scatter_dimension_numbers()) {
        const proto::ScatterDimensions& scatter = from.scatter_dimension_numbers();
        append(to, Key::WindowAxes, numbersOf(scatter.update_window_dims()));
        append(to, Key::CollapsedAxes, numbersOf(scatter.inserted_window_dims()));
        append(to, Key::IndexedAxes, numbersOf(scatter.scatter_dims_to_operand_dims()));
        append(to, Key::ArrayBatchAxes, numbersOf(scatter.input_batching_dims()));
        append(to, Key::IndexVectorAxis, {scatter.index_vector_dim()});
    }
}

Instruction instructionOf(const proto::Instruction& from)
{
    Instruction to{from.name(), from.opcode(), {}};
    to.type = typeOf(from.shape(), to);
    to.modelOperator = from.metadata().op_name();
    to.source = {from.metadata().source_file(), from.metadata().source_line()};
    to.stackFrame = from.metadata().stack_frame_id();
    to.detail = from.opcode() == "compare" ? from.comparison_direction() : from.custom_call_target();
    to.backendConfig = from.backend_config();
    to.hasSideEffect = from.custom_call_has_side_effect();
    if (from.has_literal() && to.type.isArray())
        to.uniformValue = repeatedValueOf(from.literal(), to.type.element->modelledAs);
    else if (from.epsilon() != 0)
        to.uniformValue = from.epsilon();

    // The binary form cannot tell an absent number from zero.
    for (const auto& [key, value] :
         {std::pair(Key::ParameterNumber, from.parameter_number()), std::pair(Key::Index, from.tuple_index()),
          std::pair(Key::FeatureIndex, from.feature_index()),
          std::pair(Key::FeatureGroupCount, from.feature_group_count()),
          std::pair(Key::BatchGroupCount, from.batch_group_count())}) {
        if (value != 0)
            append(to, key, {value});
    }
    append(to, Key::Dimensions, numbersOf(from.dimensions()));
    readGeometry(from, to);
    readIndexing(from, to);
    return to;
}

template <typename IdType>
using IdsByNumber = std::unordered_map<std::int64_t, IdType>;

template <typename IdType>
IdType resolve(const IdsByNumber<IdType>& ids, std::int64_t number, const std::string& place, std::string_view what)
{
    const auto found = ids.find(number);
    if (found == ids.end())
        throw Error(ErrorKind::Invalid, place,
                    fmt::format("{} has id {}, which is not defined before it", what, number));
    return found->second;
}

Computation computationOf(const proto::Computation& from, const IdsByNumber<ComputationId>& earlier,
                          const std::stop_token& stop)
{
    // Newer files put the computation's id in the upper half of an instruction's, but not in every reference.
    const auto local = [](std::int64_t id) { return id & 0xFFFF'FFFF; };
    Computation computation{from.name()};
    IdsByNumber<InstructionId> ids;
    for (const proto::Instruction& stored : from.instructions()) {
        throwIfStopped(stop);
        Instruction instruction = instructionOf(stored);
        const std::string place = instruction.place();
        for (const std::int64_t id : stored.operand_ids())
            instruction.operands.push_back(resolve(ids, local(id), place, "an operand"));
        for (const std::int64_t id : stored.called_computation_ids())
            instruction.callees.push_back(resolve(earlier, id, place, "a called computation"));
        ids[local(stored.id())] = computation.instructions.add(std::move(instruction));
    }
    computation.root = resolve(ids, local(from.root_id()), "computation " + from.name(), "the root");
    return computation;
}

bool isSplitOverDevices(const proto::Instruction& instruction)
{
    return instruction.sharding().type() == proto::Sharding::OTHER;
}

StackFrames stackFramesOf(const proto::StackFrames& from)
{
    StackFrames to;
    for (const std::string& name : from.file_names())
        to.files.emplace(std::ssize(to.files) + 1, name);
    for (const proto::StackFrames::Location& location : from.file_locations())
        to.locations.emplace(std::ssize(to.locations) + 1,
                             StackFrames::Location{location.file_name_id(), location.line()});
    for (const proto::StackFrames::Frame& frame : from.stack_frames())
        to.locationOfFrame.emplace(std::ssize(to.locationOfFrame) + 1, frame.file_location_id());
    return to;
}

Program programOf(const proto::Module& module, const std::stop_token& stop)
{
    Program program{.name = module.name(), .stackFrames = stackFramesOf(module.stack_frame_index())};
    const auto donate = [&](const auto& entry) {
        program.donations.push_back(
            {entry.parameter_number(), {entry.parameter_shape_index().begin(), entry.parameter_shape_index().end()}});
    };
    std::ranges::for_each(module.input_output_alias().entries(), donate);
    std::ranges::for_each(module.buffer_donor().entries(), donate);
    IdsByNumber<ComputationId> ids;
    for (const proto::Computation& computation : module.computations()) {
        const ComputationId id = program.computations.add(computationOf(computation, ids, stop));
        ids[computation.id()] = id;
        program.hasShardings =
            program.hasShardings || std::ranges::any_of(computation.instructions(), isSplitOverDevices);
        if (computation.name() == module.entry_computation_name())
            program.entry = id;
    }
    if (const auto entry = ids.find(module.entry_computation_id());
        entry != ids.end() && module.entry_computation_id() != 0)
        program.entry = entry->second;
    if (!program.entry.valid())
        throw Error(ErrorKind::Malformed, {}, "the entry computation is missing; is the file truncated?");
    return program;
}

} // namespace

bool looksLikeProto(std::string_view start)
{
    return findModule(start).has_value();
}

Program parseProto(std::string_view data, const std::stop_token& stop)
{
    const std::optional<wire::Field> found = findModule(data);
    if (!found)
        throw Error(ErrorKind::UnknownFormat, {}, fmt::format("this is not a {}", formatName));
    if (found->isCut)
        throw Error(ErrorKind::Malformed, fmt::format("byte {}", data.size()),
                    fmt::format("the file ends inside the {}; is it truncated?", formatName));
    proto::Module module;
    wire::parse(found->bytes, module, formatName);

    return programOf(module, stop);
}

bool looksLikeTextProto(std::string_view start)
{
    const std::string_view first = textproto::firstFieldIn(start);
    const bool fits = first == "hlo" || first == "hlo_module"
        || proto::Module::descriptor()->FindFieldByName(std::string(first)) != nullptr;
    return fits
        && (start.find("entry_computation_") != std::string_view::npos
            || start.find("opcode") != std::string_view::npos);
}

Program parseTextProto(std::string_view text, const std::stop_token& stop)
{
    constexpr std::string_view name = "HLO module";
    const std::string_view first = textproto::firstFieldIn(text);
    proto::Snapshot snapshot;
    if (first == "hlo")
        textproto::parse(text, snapshot, name);
    else if (first == "hlo_module")
        textproto::parse(text, *snapshot.mutable_hlo(), name);
    else
        textproto::parse(text, *snapshot.mutable_hlo()->mutable_hlo_module(), name);
    return programOf(snapshot.hlo().hlo_module(), stop);
}

} // namespace pga::hlo
