#pragma once

namespace pga::test {

/// Two dense layers in float32, with the names, scopes and a source line that a framework would give them.
constexpr const char* denseModel = R"(HloModule dense
ENTRY e {
  x = f32[512,1024] parameter(0)
  w1 = f32[1024,2048] parameter(1)
  w2 = f32[2048,256] parameter(2)
  up = f32[512,2048] dot(x, w1), lhs_contracting_dims={1}, rhs_contracting_dims={0},
    metadata={op_name="block/up/dot" source_file="src/net.py" source_line=7}
  act = f32[512,2048] tanh(up), metadata={op_name="block/up/tanh"}
  down = f32[512,256] dot(act, w2), lhs_contracting_dims={1}, rhs_contracting_dims={0},
    metadata={op_name="block/down/dot"}
  ROOT out = f32[512,256] exponential(down), metadata={op_name="head/exp"}
})";

/// In neuron-explorer's format, with its rows out of order. From the trigger at 1000, the Tensor engine is busy for 600
/// ns, Scalar for 400 and DMA for 800, and the last packet ends after 2500. The second core only keeps house.
constexpr const char* deviceProfile = R"({
"summary": [{"instance_type": "trn2.3xlarge", "total_time": 1.2e-5, "hbm_read_bytes": 3000, "hbm_write_bytes": 500}],
"metadata": [{"is_simulation": false, "num_physical_cores": 2}],
"instruction": [
  {"subgraph": "sg00", "subgroup": "Tensor", "opcode": "MATMUL", "timestamp": 2200, "duration": 400},
  {"subgraph": "sg00", "subgroup": "Tensor", "opcode": "MATMUL", "timestamp": 2000, "duration": 400},
  {"subgraph": "sg00", "subgroup": "Tensor", "opcode": "LDWEIGHTS", "timestamp": 1900, "duration": 100},
  {"subgraph": "sg00", "subgroup": "Scalar", "opcode": "ACTIVATE", "timestamp": 2600, "duration": 400},
  {"subgraph": "sg00", "subgroup": "Sync", "opcode": "DMA_DIRECT2D", "timestamp": 1000, "duration": 500},
  {"subgraph": "sg01", "subgroup": "Vector", "opcode": "DRAIN", "timestamp": 9000, "duration": 50}],
"dma": [
  {"timestamp": 3100, "duration": 400, "aggregated": "no", "queue_type": "hardware_dynamic"},
  {"timestamp": 1500, "duration": 300, "aggregated": "no", "queue_type": "hardware_dynamic"},
  {"timestamp": 1600, "duration": 300, "aggregated": "no", "queue_type": "hardware_dynamic"},
  {"timestamp": 1500, "duration": 7000, "aggregated": "yes", "queue_type": "hardware_dynamic"},
  {"timestamp": 50, "duration": 1200, "aggregated": "no", "queue_type": "instruction"}]
})";

} // namespace pga::test
