#pragma once

#include "core/lower/tile/lower.h"
#include "tests/core/oracles/graph_interpreter.h"

#include <functional>

namespace pga::test {

const Target& trn1();

Module lowered(const Graph& graph, const LowerOptions& options = {}, const std::stop_token& stop = {});

/// How the lowered module departs from the graph or from the hardware's rules; empty if it does not. It must also
/// compute the same once it is split into small pieces and fused.
/// With a seed other than 0, each operator and each layer gets a candidate at random, and not the cheapest. With an
/// odd one, sections end at random too.
std::string faultOf(const Graph& graph, const Target& target = trn1(), std::uint32_t seed = 0);
/// The same for a graph that has been through all rewrites.
std::string faultOfLowering(const Graph& simplified, const NamedValues& given, const Target& target,
                            std::uint32_t seed);

std::int64_t countTensors(const Module& module, Memory memory, TensorKind kind);
std::int64_t countInstructions(const Module& module, const std::function<bool(const Operation&)>& isCounted);
std::int64_t countOpcode(const Module& module, std::string_view opcode);
std::int64_t countTransposes(const Module& module);

} // namespace pga::test

#define VERIFY_FAITHFUL(...) QCOMPARE(QString::fromStdString(pga::test::faultOf(__VA_ARGS__)), QString())
