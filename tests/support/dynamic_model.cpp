#include "tests/support/dynamic_model.h"

#include <google/protobuf/text_format.h>
#include <onnx/onnx_pb.h>

namespace pga::test {

std::string dynamicModel()
{
    ::onnx::ModelProto model;
    google::protobuf::TextFormat::ParseFromString(R"(ir_version: 8 opset_import { version: 17 } graph {
        input { name: "x" type { tensor_type { elem_type: 1
            shape { dim { dim_param: "batch" } dim { dim_param: "seq" } dim { dim_value: 256 } } } } }
        input { name: "cache" type { tensor_type { elem_type: 1
            shape { dim { dim_param: "batch" } dim { dim_param: "total" } dim { dim_value: 64 } } } } }
        initializer { name: "w1" data_type: 1 dims: 256 dims: 1024 }
        initializer { name: "w2" data_type: 1 dims: 1024 dims: 256 }
        node { name: "up" op_type: "MatMul" input: "x" input: "w1" output: "wide" }
        node { name: "act" op_type: "Tanh" input: "wide" output: "active" }
        node { name: "down" op_type: "MatMul" input: "active" input: "w2" output: "y" }
        node { name: "age" op_type: "Tanh" input: "cache" output: "aged" }
        output { name: "y" } output { name: "aged" } })",
                                                  &model);
    for (::onnx::TensorProto& weights : *model.mutable_graph()->mutable_initializer()) {
        for (int index = 0; index < 256 * 1024; ++index)
            weights.add_float_data(static_cast<float>(index % 7));
    }
    return model.SerializeAsString();
}

} // namespace pga::test
