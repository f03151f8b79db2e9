#pragma once

#include "core/readers/import/composer.h"

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// An ONNX model as its file states it, less its weights.
namespace pga::onnx {

constexpr std::int64_t newestOpset = 26;
/// For graphs within operators, and for calls within calls.
constexpr int maxNesting = 64;

struct ElementType {
    std::string_view name;
    DType modelledAs = DType::Float32;
    bool sameSize = true; ///< Whether `modelledAs` takes as many bits.

    bool hasFourBits() const { return name == "int4" || name == "uint4"; }
};

/// For a TensorProto.DataType. Null for strings, and for numbers that name no type.
const ElementType* elementTypeNumbered(std::int64_t number);

struct Tensor {
    std::int64_t elementType = 0;
    Dims dims{};
    std::optional<Elements> elements{}; ///< Only where they are in the file, and few enough to be sizes or indices.
};

struct Dimension {
    std::optional<std::int64_t> size{};
    std::string symbol{}; ///< Empty if there is a size, or if the dimension has no name.
};

/// What the file says about a value.
struct Declaration {
    std::int64_t elementType = 0; ///< Zero for what is not a tensor.
    std::optional<std::vector<Dimension>> dims{}; ///< Nothing if not even the rank is stated.
};

struct Body;

/// A single number or text is a list of one.
struct Attribute {
    Dims integers{};
    Elements reals{};
    std::vector<std::string> texts{};
    std::optional<Tensor> tensor{};
    std::shared_ptr<const Body> body{};
    std::string reference{}; ///< In a function: the caller's attribute that this one stands for.
};

template <typename Entry>
using ByName = std::map<std::string, Entry, std::less<>>;

/// Where a node comes from in the program that was exported. Either part may be empty.
struct Origin {
    std::string scope{};
    std::string sourceLine{};
};

struct Operation {
    std::string name; ///< The node's, or else its first output's.
    std::string domain; ///< Empty for the standard operators.
    std::string type;
    std::string overload{};
    std::vector<std::string> inputs{}; ///< An omitted one is empty, here and in `outputs`.
    std::vector<std::string> outputs{};
    ByName<Attribute> attributes{};
    Origin origin{};

    /// The inputs that are given, and the outer values that its graphs use.
    std::vector<std::string_view> needs() const;
};

/// A graph, or the inside of a function.
struct Body {
    std::vector<std::string> inputs{};
    std::vector<std::string> outputs{};
    std::vector<Operation> operations{};
    ByName<Tensor> initializers{};
    ByName<Declaration> declarations{};
    std::vector<std::string> captures{}; ///< Names that it uses but does not define.
};

/// Puts producers before their users, moving as little as it can, and finds the captures.
/// Throws Error (Invalid) for a cycle, or a value with two producers.
void putInOrder(Body& body);

struct LocalFunction {
    Body body;
    ByName<Attribute> defaults{};
    std::optional<std::int64_t> opset{};
};

std::string functionKey(std::string_view domain, std::string_view name, std::string_view overload);

struct Model {
    Body graph;
    std::optional<std::int64_t> opset{}; ///< The version of the standard operators.
    ByName<LocalFunction> functions{}; ///< By functionKey().
    std::string name{};
};

} // namespace pga::onnx
