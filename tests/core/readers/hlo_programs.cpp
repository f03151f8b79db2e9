#include "tests/core/readers/hlo_programs.h"

#include <google/protobuf/text_format.h>
#include <hlo_module.pb.h>

namespace pga::test {

std::string programWith(const std::string& body)
{
    return R"(HloModule test
sum { a = f32[] parameter(0)  b = f32[] parameter(1)  ROOT r = f32[] add(a, b) }
most { a = f32[] parameter(0)  b = f32[] parameter(1)  ROOT r = f32[] maximum(a, b) }
square { a = f32[2,3] parameter(0)  ROOT r = f32[2,3] multiply(a, a) }
below3 {
  s = (s32[], f32[2,3]) parameter(0)
  i = s32[] get-tuple-element(s), index=0
  n = s32[] constant(3)
  ROOT r = pred[] compare(i, n), direction=LT
}
double {
  s = (s32[], f32[2,3]) parameter(0)
  i = s32[] get-tuple-element(s), index=0
  v = f32[2,3] get-tuple-element(s), index=1
  one = s32[] constant(1)
  next = s32[] add(i, one)
  twice = f32[2,3] add(v, v)
  ROOT r = (s32[], f32[2,3]) tuple(next, twice)
}
ENTRY main {
  x = f32[2,3] parameter(0)
  zero = f32[] constant(0)
  first = s32[] constant(0)
  second = s32[] constant(1)
)" + body
        + "\n}\n";
}

std::string binaryProgram()
{
    hlo::proto::Module module;
    google::protobuf::TextFormat::ParseFromString(R"(name: "test" entry_computation_name: "main" entry_computation_id: 9
      computations { name: "main" id: 9 root_id: 2
        instructions { name: "x" opcode: "parameter" id: 1 shape { element_type: 11 dimensions: [2, 3] } }
        instructions { name: "y" opcode: "dot" id: 2 operand_ids: [1, 1] shape { element_type: 11 dimensions: [2, 2] }
                       dot_dimension_numbers { lhs_contracting_dimensions: 1 rhs_contracting_dimensions: 1 } } })",
                                                  &module);
    return module.SerializeAsString();
}

} // namespace pga::test
