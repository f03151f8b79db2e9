#include "core/readers/onnx/proto_parser.h"

#include "core/base/support/error.h"
#include "core/base/support/stop.h"
#include "core/readers/import/raw_elements.h"
#include "core/readers/import/text_protobuf.h"
#include "core/readers/import/wire.h"
#include "core/readers/onnx/origins.h"

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <charconv>

namespace pga::onnx {
namespace {

namespace proto = ::onnx;

constexpr std::string_view formatName = "ONNX model";
constexpr std::int64_t maxKeptElements = 8192;
/// Float arrays longer than this are weights, and never sizes.
constexpr std::int64_t maxKeptReals = 64;

// Fields that came after libonnx 1.12.
constexpr int nodeOverloadField = 8;
constexpr int nodeMetadataField = 9;
constexpr int functionDefaultsField = 11;
constexpr int functionOverloadField = 13;

template <typename Message>
std::vector<std::string> newerFields(const Message& message, int number)
{
    std::vector<std::string> found;
    for (int index = 0; index < message.unknown_fields().field_count(); ++index) {
        const google::protobuf::UnknownField& field = message.unknown_fields().field(index);
        if (field.number() == number && field.type() == google::protobuf::UnknownField::TYPE_LENGTH_DELIMITED)
            found.push_back(field.length_delimited());
    }
    return found;
}

template <typename Message>
std::string newerText(const Message& message, int number)
{
    const std::vector<std::string> found = newerFields(message, number);
    return found.empty() ? std::string() : found.back();
}

std::string domainOf(const std::string& stated)
{
    return stated == "ai.onnx" ? std::string() : stated;
}

template <typename List>
std::optional<std::int64_t> standardOpset(const List& imports)
{
    for (const proto::OperatorSetIdProto& import : imports) {
        if (domainOf(import.domain()).empty())
            return import.version();
    }
    return std::nullopt;
}

Elements rawElements(std::string_view bytes, DType dtype, bool isDouble)
{
    const std::size_t size = isDouble ? sizeof(double) : static_cast<std::size_t>(sizeOf(dtype));
    Elements elements;
    while (const std::optional<double> element = isDouble ? decodeDouble(bytes) : decodeElement(bytes, dtype)) {
        elements.push_back(*element);
        bytes.remove_prefix(size);
    }
    return elements;
}

Elements listedElements(const proto::TensorProto& from, DType dtype)
{
    Elements elements(from.float_data().begin(), from.float_data().end());
    elements.insert(elements.end(), from.double_data().begin(), from.double_data().end());
    elements.insert(elements.end(), from.int64_data().begin(), from.int64_data().end());
    elements.insert(elements.end(), from.uint64_data().begin(), from.uint64_data().end());
    for (const std::int32_t word : from.int32_data()) {
        // Narrow floats are listed by their bits.
        const std::string bits{static_cast<char>(word), static_cast<char>(word >> 8)};
        if (const std::optional<double> element = isFloat(dtype) ? decodeElement(bits, dtype) : word)
            elements.push_back(*element);
    }
    return elements;
}

/// What reading a model may call on.
struct Parsing {
    const ReadBeside& readBeside;
    const std::stop_token& stop;
};

/// The `size` bytes of a tensor that lies in a file of its own. Empty if they cannot be had.
std::string externalBytesOf(const proto::TensorProto& from, std::size_t size, const Parsing& parsing)
{
    std::string location;
    std::size_t offset = 0;
    for (const proto::StringStringEntryProto& entry : from.external_data()) {
        if (entry.key() == "location")
            location = entry.value();
        else if (entry.key() == "offset")
            std::from_chars(entry.value().data(), entry.value().data() + entry.value().size(), offset);
    }
    return parsing.readBeside ? parsing.readBeside(location, offset, size) : std::string();
}

Tensor tensorOf(const proto::TensorProto& from, const Parsing& parsing)
{
    Tensor tensor{from.data_type(), {from.dims().begin(), from.dims().end()}};
    const ElementType* type = elementTypeNumbered(from.data_type());
    const bool isDouble = from.data_type() == proto::TensorProto::DOUBLE;
    const std::int64_t count = productOf(tensor.dims);
    const bool isExternal = from.data_location() == proto::TensorProto::EXTERNAL;
    if (isExternal)
        externalBytesOf(from, 0, parsing);
    if (!type || (!type->sameSize && !isDouble) || count > (isFloat(type->modelledAs) ? maxKeptReals : maxKeptElements))
        return tensor;
    const auto size =
        static_cast<std::size_t>(std::max<std::int64_t>(count, 0) * (isDouble ? 8 : sizeOf(type->modelledAs)));
    Elements elements = from.has_raw_data() || isExternal
        ? rawElements(isExternal ? externalBytesOf(from, size, parsing) : from.raw_data(), type->modelledAs, isDouble)
        : listedElements(from, type->modelledAs);
    if (std::ssize(elements) == count)
        tensor.elements = std::move(elements);
    return tensor;
}

Tensor tensorOf(const proto::SparseTensorProto& from, const Parsing& parsing)
{
    // For the files that they name.
    tensorOf(from.values(), parsing);
    tensorOf(from.indices(), parsing);
    return {from.values().data_type(), {from.dims().begin(), from.dims().end()}};
}

/// Exporters write an unknown size in many ways, and some write a known one as text.
Dimension dimensionOf(const proto::TensorShapeProto::Dimension& from)
{
    const std::string& symbol = from.dim_param();
    std::int64_t size = from.dim_value();
    const auto [end, error] = std::from_chars(symbol.data(), symbol.data() + symbol.size(), size);
    if (from.has_dim_value() || (error == std::errc() && end == symbol.data() + symbol.size()))
        return size == -1 ? Dimension() : Dimension{size};
    return symbol == "?" || symbol == "None" ? Dimension() : Dimension{std::nullopt, symbol};
}

Declaration declarationOf(const proto::TypeProto& type)
{
    const auto& tensor = (type.has_optional_type() ? type.optional_type().elem_type() : type).tensor_type();
    Declaration declaration{tensor.elem_type()};
    if (tensor.has_shape()) {
        declaration.dims.emplace();
        for (const auto& dimension : tensor.shape().dim())
            declaration.dims->push_back(dimensionOf(dimension));
    }
    return declaration;
}

Body bodyOf(const proto::GraphProto& from, const Parsing& parsing);

Attribute attributeOf(const proto::AttributeProto& from, const Parsing& parsing)
{
    Attribute attribute{{from.ints().begin(), from.ints().end()},
                        {from.floats().begin(), from.floats().end()},
                        {from.strings().begin(), from.strings().end()}};
    // Writers that follow proto3 leave out a zero.
    if (from.type() == proto::AttributeProto::INT || (!from.has_type() && from.has_i()))
        attribute.integers = {from.i()};
    if (from.type() == proto::AttributeProto::FLOAT || (!from.has_type() && from.has_f()))
        attribute.reals = {from.f()};
    if (from.has_s())
        attribute.texts.push_back(from.s());
    if (from.has_t())
        attribute.tensor = tensorOf(from.t(), parsing);
    if (from.has_sparse_tensor())
        attribute.tensor = tensorOf(from.sparse_tensor(), parsing);
    if (from.has_g())
        attribute.body = std::make_shared<const Body>(bodyOf(from.g(), parsing));
    for (std::int64_t& integer : attribute.integers)
        integer = std::clamp(integer, -maxInteger, maxInteger);
    attribute.reference = from.ref_attr_name();
    return attribute;
}

template <typename List>
std::vector<Operation> operationsOf(const List& nodes, const Parsing& parsing)
{
    std::vector<Operation> operations;
    for (const proto::NodeProto& from : nodes) {
        throwIfStopped(parsing.stop);
        Operation operation{from.name(),
                            domainOf(from.domain()),
                            from.op_type(),
                            newerText(from, nodeOverloadField),
                            {from.input().begin(), from.input().end()},
                            {from.output().begin(), from.output().end()}};
        if (operation.name.empty())
            operation.name = from.output().empty() || from.output(0).empty() ? from.op_type() : from.output(0);
        for (const proto::AttributeProto& attribute : from.attribute())
            operation.attributes[attribute.name()] = attributeOf(attribute, parsing);
        for (const std::string& bytes : newerFields(from, nodeMetadataField)) {
            if (proto::StringStringEntryProto entry; entry.ParseFromString(bytes))
                readOrigin(entry.key(), entry.value(), operation.origin);
        }
        operations.push_back(std::move(operation));
    }
    return operations;
}

Body bodyOf(const proto::GraphProto& from, const Parsing& parsing)
{
    Body body{.operations = operationsOf(from.node(), parsing)};
    for (const proto::ValueInfoProto& input : from.input())
        body.inputs.push_back(input.name());
    for (const proto::ValueInfoProto& output : from.output())
        body.outputs.push_back(output.name());
    for (const auto* list : {&from.input(), &from.output(), &from.value_info()}) {
        for (const proto::ValueInfoProto& value : *list) {
            if (Declaration& declaration = body.declarations[value.name()]; !declaration.dims)
                declaration = declarationOf(value.type());
        }
    }
    for (const proto::TensorProto& tensor : from.initializer())
        body.initializers[tensor.name()] = tensorOf(tensor, parsing);
    for (const proto::SparseTensorProto& tensor : from.sparse_initializer())
        body.initializers[tensor.values().name()] = tensorOf(tensor, parsing);
    putInOrder(body);
    inheritOrigins(body.operations);
    return body;
}

LocalFunction functionOf(const proto::FunctionProto& from, const Parsing& parsing)
{
    LocalFunction function{{{from.input().begin(), from.input().end()},
                            {from.output().begin(), from.output().end()},
                            operationsOf(from.node(), parsing)}};
    function.opset = standardOpset(from.opset_import());
    for (const std::string& bytes : newerFields(from, functionDefaultsField)) {
        proto::AttributeProto attribute;
        wire::parse(bytes, attribute, "default of a function's attribute");
        function.defaults[attribute.name()] = attributeOf(attribute, parsing);
    }
    putInOrder(function.body);
    return function;
}

} // namespace

bool looksLikeModel(std::string_view start)
{
    bool hasVersion = false;
    bool hasMore = false;
    bool isOld = false;
    bool hasGraph = false;
    while (const std::optional<wire::Field> field = wire::takeField(start)) {
        const bool isVersion = field->number == proto::ModelProto::kIrVersionFieldNumber;
        if (field->isDelimited == (isVersion || field->number == proto::ModelProto::kModelVersionFieldNumber))
            break;
        hasVersion = hasVersion || (isVersion && field->value >= 1 && field->value < 100);
        isOld = isOld || (isVersion && field->value < 3);
        hasGraph = hasGraph || field->number == proto::ModelProto::kGraphFieldNumber;
        hasMore = hasMore || (field->isDelimited && field->number <= proto::ModelProto::kOpsetImportFieldNumber);
    }
    // TensorFlow's SavedModel opens with a version of 1 too.
    return hasVersion && hasMore && (hasGraph || !isOld);
}

bool looksLikeTextModel(std::string_view start)
{
    const std::string first(textproto::firstFieldIn(start));
    return proto::ModelProto::descriptor()->FindFieldByName(first) != nullptr
        && (start.find("ir_version") != std::string_view::npos || start.find("op_type") != std::string_view::npos);
}

std::string binaryFormOf(std::string_view text)
{
    proto::ModelProto model;
    textproto::parse(text, model, formatName);
    return model.SerializeAsString();
}

Model parseModel(std::string_view data, const ReadBeside& readBeside, const std::stop_token& stop)
{
    const Parsing parsing{readBeside, stop};
    proto::ModelProto from;
    wire::parse(data, from, formatName, wire::UnknownFields::Keep);
    if (!from.has_graph())
        throw Error(ErrorKind::Malformed, {}, "the ONNX model has no graph; is the file truncated?");
    Model model{.graph = bodyOf(from.graph(), parsing),
                .opset = standardOpset(from.opset_import()),
                .name = from.graph().name()};
    for (const proto::FunctionProto& function : from.functions()) {
        const std::string overload = newerText(function, functionOverloadField);
        model.functions[functionKey(domainOf(function.domain()), function.name(), overload)] =
            functionOf(function, parsing);
    }
    return model;
}

} // namespace pga::onnx
