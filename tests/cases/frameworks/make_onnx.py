"""Writes onnx.json.gz: ONNX Runtime's own operators and ONNX's newest, with what ONNX Runtime computes for them."""

import base64

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from cases import case, integers, positives, reals, save

cases = []


class Constant:
    """An input that ONNX Runtime, or a shape, needs as an initializer."""

    def __init__(self, array):
        self.array = np.asarray(array)


def add(name, *inputs, outputs=1, check="values", expected=None, **attributes):
    """`name` starts with the operator, with "ms:" for one of com.microsoft. An omitted input is None."""
    kind = name.split()[0]
    names = ["" if given is None else f"in{index}" for index, given in enumerate(inputs)]
    results = [f"out{index}" for index in range(outputs)]
    node = helper.make_node(kind.removeprefix("ms:"), names, results,
                            domain="com.microsoft" if kind.startswith("ms:") else "", **attributes)
    constants = {key: given.array for key, given in zip(names, inputs) if isinstance(given, Constant)}
    fed = {key: np.asarray(given) for key, given in zip(names, inputs) if key and key not in constants}
    graph = helper.make_graph(
        [node], "case",
        [helper.make_tensor_value_info(key, helper.np_dtype_to_tensor_dtype(a.dtype), a.shape)
         for key, a in fed.items()],
        [helper.make_empty_tensor_value_info(key) for key in results],
        [numpy_helper.from_array(array, key) for key, array in constants.items()])
    is_newest = kind in ("CumProd", "BitCast")
    opsets = [helper.make_opsetid("", 26 if is_newest else 24), helper.make_opsetid("com.microsoft", 1)]
    data = helper.make_model(graph, opset_imports=opsets, ir_version=10).SerializeToString()
    if expected is None and kind.startswith("ms:"):
        expected = onnxruntime.InferenceSession(data).run(None, fed)
    elif expected is None:
        expected = ReferenceEvaluator(data).run(None, fed)
    # The graph leaves rounding to the conversion, so a quantised result may be off by one.
    slack = {"slack": 1} if expected[0].dtype == np.uint8 else {}
    cases.append(case(name, base64.b64encode(data).decode(), fed | constants, expected, check, base64=True, **slack))


def quantised(*shape):
    """Bytes, their scale and their zero point."""
    return integers(40, *shape, dtype=np.uint8) + 100, Constant(np.float32(0.05)), Constant(np.uint8(120))


def result(scale):
    return Constant(np.float32(scale)), Constant(np.uint8(100))


tokens, other, vector = reals(2, 3, 8), reals(2, 3, 8), reals(8)
query, key, value, past = reals(2, 4, 3, 4), reals(2, 2, 5, 4), reals(2, 2, 5, 4), reals(2, 2, 2, 4)
cosines, sines, positions = reals(8, 2), reals(8, 2), integers(8, 2, 3)

add("Attention with grouped heads", query, key, value)
add("Attention of tokens", tokens, other, other * 2, q_num_heads=2, kv_num_heads=2, scale=0.3)
add("Attention causal", query, key, value, is_causal=1)
add("Attention with a cache", query, key, value, None, past, past * 2, outputs=3, is_causal=1)
add("Attention with a mask of truths", query, key, value, reals(3, 5) > -1.5)
add("Attention with a short mask and lengths", query, key, value, reals(2, 1, 3, 4), None, None, np.array([3, 4]))
add("Attention capped", query, key, value, softcap=1.5)
for mode in (0, 1, 3):
    add(f"Attention giving scores {mode}", query, key, value, reals(3, 7), past, past, outputs=4,
        qk_matmul_output_mode=mode)
add("RotaryEmbedding", query, cosines, sines, positions)
add("RotaryEmbedding interleaved", query, cosines, sines, positions, interleaved=1)
add("RotaryEmbedding of tokens, in part", tokens, reals(2, 3, 1), reals(2, 3, 1), num_heads=2, rotary_embedding_dim=2)
add("TensorScatter", key, past, np.array([1, 3]))
add("CumProd", tokens, Constant(1), exclusive=1, reverse=1)
add("BitCast", tokens, to=onnx.TensorProto.INT32, check="shapes")
add("RMSNormalization", tokens, vector)
add("Swish", tokens, alpha=1.5)

add("ms:RotaryEmbedding", tokens, positions, cosines, sines)
add("ms:RotaryEmbedding from an offset", tokens, np.array([2]), cosines, sines, interleaved=1)
add("ms:Attention", tokens, reals(8, 24) / 4, reals(24), np.array([2, 3], np.int32), num_heads=2)
add("ms:Attention with a cache", tokens, reals(8, 24) / 4, reals(24), None, reals(2, 2, 2, 2, 4), outputs=2,
    num_heads=2, unidirectional=1)
add("ms:MultiHeadAttention", tokens, other, other * 2, reals(24), np.array([[1, 1, 0], [1, 1, 1]], np.int32),
    reals(2, 2, 3, 3), num_heads=2)
add("ms:MultiHeadAttention with a cache", tokens, other, other * 2, None, None, None, past, past * 2, outputs=3,
    num_heads=2)
for name, more in {"": {}, " capped, in a window": {"softcap": 2.0, "local_window_size": 2}}.items():
    add("ms:GroupQueryAttention" + name, reals(1, 3, 16), reals(1, 3, 8), reals(1, 3, 8), None, None,
        np.array([2], np.int32), np.int32(3), outputs=3, num_heads=2, kv_num_heads=1, **more)
add("ms:GroupQueryAttention packed, rotary, with a cache", reals(1, 1, 64), None, None, reals(1, 1, 2, 16),
    reals(1, 1, 2, 16), np.array([2], np.int32), np.int32(3), reals(4, 8), reals(4, 8), outputs=3, num_heads=2,
    kv_num_heads=1, do_rotary=1)
add("ms:EmbedLayerNormalization", integers(5, 2, 3, dtype=np.int32), integers(2, 2, 3, dtype=np.int32), reals(5, 8),
    reals(4, 8), reals(2, 8), vector, reals(8), np.array([[1, 1, 0], [1, 1, 1]], np.int32), outputs=2)
add("ms:SkipLayerNormalization", tokens, other, vector, reals(8), reals(8))
add("ms:SkipSimplifiedLayerNormalization", tokens, other, vector, reals(8))
add("ms:FastGelu", tokens, vector)
add("ms:BiasGelu", tokens, vector)
add("ms:QuickGelu", tokens, alpha=1.5)
add("ms:FusedMatMul", tokens, other, transB=1, alpha=0.5)
add("ms:FusedMatMul with its batch inside", reals(3, 2, 4), reals(2, 4, 5), transBatchA=1)
add("ms:TransposeMatMul", tokens, other, transA=1)
add("ms:FusedGemm", tokens[0], other[0], reals(3), transB=1, activation="LeakyRelu", activation_alpha=0.3)
add("ms:FusedConv", reals(1, 2, 4, 4), reals(3, 2, 3, 3), reals(3), pads=[1] * 4, activation="Clip",
    activation_params=[-1.0, 2.0])
add("ms:FusedConv with a sum", reals(1, 2, 4, 4), reals(3, 2, 1, 1), reals(3), reals(1, 3, 4, 4), activation="Relu")
add("ms:QLinearAdd", *quantised(2, 4), *quantised(4), *result(0.04))
add("ms:QLinearMul", *quantised(2, 4), *quantised(2, 4), *result(0.02))
add("ms:QLinearSigmoid", *quantised(2, 4), *result(0.01))
add("ms:QLinearLeakyRelu", *quantised(2, 4), *result(0.02), alpha=0.2)
add("ms:QLinearSoftmax", *quantised(2, 4), Constant(np.float32(1 / 256)), Constant(np.uint8(0)), axis=-1, opset=13)
add("ms:QLinearAveragePool", *quantised(1, 2, 4, 4), *result(0.02), kernel_shape=[2, 2])
add("ms:QLinearGlobalAveragePool", *quantised(1, 3, 3, 2), *result(0.01), channels_last=1)
add("ms:QLinearConcat", *result(0.02), *quantised(2, 4), *quantised(2, 3), axis=1)
add("ms:QGemm", *quantised(2, 4), *quantised(3, 4), integers(400, 3, dtype=np.int32), *result(0.03), transB=1)
add("ms:DynamicQuantizeMatMul", (np.arange(8, dtype=np.float32) % 4 * 85).reshape(2, 4), *quantised(4, 3), reals(3))
add("ms:MatMulIntegerToFloat", quantised(2, 4)[0], quantised(4, 3)[0], np.float32(0.1), positives(3), np.uint8(110),
    np.uint8(120), reals(3))
for name, points in {"": None, " with zero points": integers(256, 3, 1, dtype=np.uint8)}.items():
    add("ms:MatMulNBits" + name, reals(2, 32), integers(256, 3, 2, 8, dtype=np.uint8), positives(3, 2), points,
        K=32, N=3, bits=4, block_size=16)

# ONNX Runtime has the next two only for GPUs, so their results follow from their definitions.
add("ms:BiasAdd", tokens, vector, other, expected=[tokens + vector + other])
grouped = reals(1, 3, 3, 2, 4)
normal = (grouped - grouped.mean((1, 2, 4), keepdims=True)) / grouped.std((1, 2, 4), keepdims=True)
affine = normal.reshape(1, 3, 3, 8) * vector + vector[::-1]
add("ms:GroupNorm", grouped.reshape(1, 3, 3, 8), vector, vector[::-1], groups=2, activation=1,
    expected=[affine / (1 + np.exp(-affine))])

add("ms:Inverse", reals(3, 3), check="approximated")
add("ms:MoE", tokens[0], reals(3, 2), reals(2, 4, 8), None, reals(2, 8, 4), k=1, check="approximated",
    expected=[tokens[0]])
add("ms:QMoE", tokens[0], reals(3, 2), integers(256, 2, 4, 4, dtype=np.uint8), positives(2, 4), None,
    integers(256, 2, 8, 2, dtype=np.uint8), positives(2, 8), k=1, check="approximated", expected=[tokens[0]])
save("onnx", f"onnx {onnx.__version__}, onnxruntime {onnxruntime.__version__}", cases)
