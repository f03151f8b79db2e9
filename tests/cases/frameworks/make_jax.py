"""Writes jax.json.gz: small programs in StableHLO, pretty and generic, with what XLA computes for them."""

import re

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax._src.interpreters import mlir
from jax.extend.core import Primitive
from jaxlib.mlir import ir
from jaxlib.mlir.dialects import stablehlo

from cases import case, integers, positives, reals, save

x, y, p = reals(3, 4), reals(3, 4), positives(3, 4)
cube, image = reals(2, 3, 4), reals(2, 6, 5, 4)
whole, small = integers(16, 3, 4, dtype=np.int32), integers(3, 3, 4, dtype=np.int32) + 1
rows = np.array([2, 0], np.int32)
cases = []


def add_text(name, text, inputs, outputs, check, **more):
    with mlir.make_ir_context():
        module = ir.Module.parse(text).operation
        for form, is_generic in (("pretty", False), ("generic", True)):
            printed = module.get_asm(print_generic_op_form=is_generic)
            named = {f"arg{index}": array for index, array in enumerate(inputs)}
            cases.append(case(f"{name}, {form}", printed, named, jax.tree.leaves(outputs), check, **more))


def add(name, function, *inputs, check="values"):
    lowered = jax.jit(function, keep_unused=True).trace(*inputs).lower(lowering_platforms=("tpu",))
    add_text(name, lowered.as_text(), inputs, function(*map(jnp.asarray, inputs)), check)


def add_symbolic(name, function, shapes, dims, *inputs):
    scope = jax.export.SymbolicScope(["s >= 3"])
    specs = [jax.ShapeDtypeStruct(jax.export.symbolic_shape(shape, scope=scope), array.dtype)
             for shape, array in zip(shapes, inputs)]
    text = jax.export.export(jax.jit(function), platforms=("tpu",))(*specs).mlir_module()
    add_text(name, text, inputs, function(*map(jnp.asarray, inputs)), "values", dims=dims)


def add_written(name, body, *inputs, check="values", outputs=None):
    """For what JAX never writes. `body` has the arguments %arg0 and so on, and ends with its return."""
    types = ["tensor<" + "".join(f"{size}x" for size in array.shape) + ("f32>" if array.dtype == np.float32 else "i32>")
             for array in inputs]
    arguments = ", ".join(f"%arg{index}: {kind}" for index, kind in enumerate(types))
    results = body.rsplit(":", 1)[1].strip()
    text = f"module {{ func.func @main({arguments}) -> ({results}) {{ {body} }} }}"
    add_text(name, text, inputs, run(text, inputs) if outputs is None else outputs, check)


def run(text, inputs):
    """Has XLA run a module, as the lowering of a primitive."""
    with mlir.make_ir_context():
        main = ir.Module.parse(text).body.operations[0]
        dtypes = {"f32": np.float32, "i32": np.int32, "i1": bool}
        avals = [jax.core.ShapedArray(kind.shape, dtypes[str(kind.element_type)]) for kind in main.type.results]

    def lowering(context, *operands):
        module = ir.Module.parse(text)
        types = module.body.operations[0].type.results
        name = mlir.merge_mlir_modules(context.module_context.module, "written", module,
                                       context.module_context.symbol_table)
        return mlir.func_dialect.CallOp(types, name, operands).results

    primitive = Primitive("written")
    primitive.multiple_results = True
    primitive.def_abstract_eval(lambda *_: avals)
    mlir.register_lowering(primitive, lowering)
    return jax.jit(primitive.bind)(*inputs)


def each(names, *inputs):
    add(names, lambda *a: [getattr(lax, name)(*a) for name in names.split()], *inputs)


each("abs neg sign floor ceil round exp expm1 sin cos tan tanh atan sinh cosh asinh erf erfc cbrt square is_finite", x)
each("sqrt rsqrt log log1p logistic", p)
each("asin acos atanh erf_inv", x / 2.5)
each("acosh", p + 1)
each("add sub mul div rem atan2 max min eq ne lt le gt ge", x, y)
each("pow", p, y)
each("bitwise_and bitwise_or bitwise_xor shift_left shift_right_logical shift_right_arithmetic div rem", whole, small)
add("choices", lambda a, b, i: [
    jnp.where(a > 0, a, b), lax.clamp(-1.0, a, 1.0), ~i, ~(a > 0), a.astype(jnp.int32), jnp.isinf(a), jnp.rint(a),
    jnp.maximum(a, -jnp.inf), lax.optimization_barrier((a, b)), lax.reduce_precision(a, 8, 23)], x, y, whole)
add("moves", lambda a: [
    a.reshape(4, 6), a.transpose(2, 0, 1), a[:, 1:, ::2], lax.rev(a, (0, 2)), jnp.concatenate([a, a], 1),
    lax.pad(a, 7.0, ((0, 1, 0), (-1, 0, 0), (1, 1, 2))), jnp.broadcast_to(a[:, :1], (5, 2, 3, 4)),
    lax.broadcasted_iota(jnp.int32, (2, 3), 1), a[0, 0, 0]], cube)
add("indices", lambda a, b, r, i: [
    lax.dynamic_slice(a, (r[0], 1), (1, 2)), lax.dynamic_update_slice(a, b[:1, :2], (r[0], r[1])), a[r], a[:, r],
    jnp.take_along_axis(a, i, 1), a.at[r].set(b[:2]), a.at[r, r].add(1.0), a.at[:, r].max(b[:, :2])], x, y, rows, small)
add("reductions", lambda a: [
    a.sum((0, 2)), a.max(1), a.min(), a.prod(0), (a > 0).any(1), (a > 0).all(2), a.argmax(1), a.argmin(2),
    jnp.cumsum(a, 2), jax.nn.softmax(a),
    lax.reduce((a, a), (1.0, 0.0), lambda u, v: (u[0] * v[0], u[1] + v[1]), (1,))], cube)
add("products", lambda a, c: [
    a @ a.T, jnp.einsum("bij,bkj->bik", c, c), jnp.tensordot(c, a, 2), jnp.outer(a[0], a[1])], x, cube)
add("convolutions", lambda a, w: [
    lax.conv_general_dilated(a, w, (2, 1), ((1, 0), (0, 2)), (1, 2), (2, 1), ("NHWC", "HWIO", "NCHW"), 2),
    jax.grad(lambda k: (lax.conv_general_dilated(a, k, (1, 1), "SAME", None, None, ("NHWC", "HWIO", "NHWC"), 2)
                        ** 2).sum())(w)], image, reals(2, 3, 2, 4))


def pooled(a, size, stride, padding, how=lax.max, start=-jnp.inf):
    return lax.reduce_window(a, start, how, (1, size, size, 1), (1, stride, stride, 1), padding)


add("pools", lambda a: [pooled(a, 3, 2, "SAME"), pooled(a, 2, 1, "VALID", lax.add, 0.0)], image)
add("gradients of pools", lambda a: [
    jax.grad(lambda v: (pooled(v, *window) ** 2).sum())(a)
    for window in [(2, 2, "VALID"), (3, 2, "SAME"), (3, 1, "SAME"), (2, 3, "VALID"), (2, 2, "SAME", lax.min, jnp.inf)]],
    image)
add("loops and branches", lambda a, b, r: [
    lax.fori_loop(0, 3, lambda i, s: s * b + i, a), lax.scan(lambda s, row: (s + row * b[0], s * row), b[1], a),
    lax.cond(a[0, 0] > 0, lambda: a + b, lambda: a * b), lax.switch(r[0], [jnp.sin, jnp.cos, lambda v: v * b], a),
    lax.fori_loop(0, 2, lambda i, s: lax.fori_loop(0, 2, lambda j, t: t + b * i, s), a)], x, y, rows)
add("composite", lambda a: lax.composite(lambda v, by: v * by + 1, "my.scale")(a, by=3), x)
add("ragged dots", lambda a, w, g: [
    lax.ragged_dot(a, w, g), jax.grad(lambda v, k: (lax.ragged_dot(v, k, g) ** 2).sum(), (0, 1))(a, w)],
    reals(7, 4), reals(3, 4, 2), np.array([3, 2, 2], np.int32))
add("without values", lambda a, i: [
    lax.bitcast_convert_type(a, jnp.int32), lax.population_count(i), lax.clz(i),
    lax.rng_bit_generator(i[0].astype(jnp.uint32), (2, 3)), lax.rng_uniform(0.0, 1.0, (2, 2))],
    x, whole, check="shapes")
add("approximated", lambda a: [
    jnp.sort(a), lax.top_k(a, 2), jnp.fft.fft(a).real, jnp.fft.fft(a).imag, abs(lax.complex(a, a)), lax.lgamma(a),
    lax.digamma(a), lax.nextafter(a, a), lax.linalg.triangular_solve(a[:, :3], a[:, :3])], x, check="approximated")
add_symbolic("symbolic sizes", lambda a, v, r: [
    a.reshape(-1) / a.shape[0], a[:, 1:], a[-1], jnp.pad(a, ((0, a.shape[0]), (1, 1))), jnp.cumsum(a, 1), a @ a.T,
    jnp.arange(v.shape[0]) * v, lax.dynamic_slice(a, (0, r[1]), (a.shape[0], 2)), lax.slice_in_dim(a, 1, None, 2, 1),
    jnp.concatenate([a, a]), a.mean(0), lax.conv(a[None, None], a[None, None, :1, :2], (2, 2), "SAME")],
    ["b, s", "2*b + 1", "2"], {"b": 3, "s": 4}, x, reals(7), rows)

T = "tensor<3x4xf32>"
V = "tensor<4xf32>"
S = "tensor<f32>"
add_written("tuples, if and map", f"""
    %t = stablehlo.tuple %arg0, %arg1 : tuple<{T}, {T}>
    %b = stablehlo.get_tuple_element %t[1] : (tuple<{T}, {T}>) -> {T}
    %no = stablehlo.constant dense<false> : tensor<i1>
    %c = "stablehlo.if"(%no) ({{ stablehlo.return %arg0 : {T} }}, {{ stablehlo.return %b : {T} }}) : (tensor<i1>) -> {T}
    %m = "stablehlo.map"(%c, %arg0) ({{ ^bb0(%u: {S}, %v: {S}):
        %two = stablehlo.constant dense<2.0> : {S}
        %w = stablehlo.multiply %u, %two : {S}
        %z = stablehlo.subtract %w, %v : {S}
        stablehlo.return %z : {S} }}) {{dimensions = array<i64: 0, 1>}} : ({T}, {T}) -> {T}
    %s = stablehlo.logistic %m : {T}
    return %c, %s : {T}, {T}""", x, y)
add_written("batch norms", f"""
    %i = "stablehlo.batch_norm_inference"(%arg0, %arg1, %arg1, %arg1, %arg2)
        {{epsilon = 0.1 : f32, feature_index = 1 : i64}} : ({T}, {V}, {V}, {V}, {V}) -> {T}
    %t:3 = "stablehlo.batch_norm_training"(%arg0, %arg1, %arg2)
        {{epsilon = 0.1 : f32, feature_index = 1 : i64}} : ({T}, {V}, {V}) -> ({T}, {V}, {V})
    %g:3 = "stablehlo.batch_norm_grad"(%arg0, %arg1, %t#1, %t#2, %i)
        {{epsilon = 0.1 : f32, feature_index = 1 : i64}} : ({T}, {V}, {V}, {V}, {T}) -> ({T}, {V}, {V})
    return %i, %t#0, %t#2, %g#0, %g#1 : {T}, {T}, {V}, {T}, {V}""", x, reals(4), positives(4))
add_written("older operators", f"""
    %d = stablehlo.dot %arg0, %arg1 : ({T}, {V}) -> tensor<3xf32>
    %b = stablehlo.broadcast %arg1, sizes = [3] : ({V}) -> {T}
    %i = stablehlo.reshape %arg0 : ({T}) -> tensor<1x12x1xf32>
    %k = stablehlo.reshape %arg1 : ({V}) -> tensor<4x1x1xf32>
    %c = stablehlo.convolution(%i, %k) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {{reverse = [true]}}
        {{batch_group_count = 1 : i64, feature_group_count = 1 : i64}}
        : (tensor<1x12x1xf32>, tensor<4x1x1xf32>) -> tensor<1x9x1xf32>
    return %d, %b, %c : tensor<3xf32>, {T}, tensor<1x9x1xf32>""", x, reals(4))
add_written("chlo", f"""
    %a = chlo.broadcast_add %arg0, %arg1 {{broadcast_dimensions = array<i64: 1>}} : ({T}, {V}) -> {T}
    %c = chlo.broadcast_compare %arg0, %arg1 {{comparison_direction = #chlo<comparison_direction LT>}}
        : ({T}, {V}) -> tensor<3x4xi1>
    %k = "chlo.constant_like"(%arg0) {{value = 2.5 : f32}} : ({T}) -> {T}
    %i = chlo.is_inf %a : {T} -> tensor<3x4xi1>
    return %a, %c, %k, %i : {T}, tensor<3x4xi1>, {T}, tensor<3x4xi1>""", x, reals(4))
Q = "tensor<3x4x!quant.uniform<i8:f32, 0.5:3>>"
# JAX's MLIR lacks the quantised types, so it can neither print nor run this one. Whole numbers lose nothing here.
cases.append(case("quantisation", f"""func.func @main(%arg0: {T}) -> {T} {{
    %q = stablehlo.uniform_quantize %arg0 : ({T}) -> {Q}
    %s = stablehlo.add %q, %q : {Q}
    %r = stablehlo.uniform_dequantize %s : ({Q}) -> {T}
    return %r : {T} }}""", {"arg0": whole}, [2 * whole]))
GROUPS = "replica_groups = dense<[[0]]> : tensor<1x1xi64>"
SUM = f"({{ ^bb0(%u: {S}, %v: {S}): %w = stablehlo.add %u, %v : {S} stablehlo.return %w : {S} }})"
add_written("collectives", f"""
    %a = "stablehlo.all_reduce"(%arg0) {SUM} {{{GROUPS}}} : ({T}) -> {T}
    %b = "stablehlo.all_gather"(%a) {{all_gather_dim = 0 : i64, {GROUPS}}} : ({T}) -> {T}
    %c = "stablehlo.reduce_scatter"(%b) {SUM} {{scatter_dimension = 0 : i64, {GROUPS}}} : ({T}) -> {T}
    %d = "stablehlo.all_to_all"(%c)
        {{split_dimension = 0 : i64, concat_dimension = 0 : i64, split_count = 1 : i64, {GROUPS}}} : ({T}) -> {T}
    %e = "stablehlo.collective_permute"(%d) {{source_target_pairs = dense<0> : tensor<1x2xi64>}} : ({T}) -> {T}
    %f = "stablehlo.collective_broadcast"(%e) {{{GROUPS}}} : ({T}) -> {T}
    %g = "stablehlo.async_start"(%f) ({{ ^bb0(%u: {T}):
        %v = "stablehlo.all_gather"(%u) {{all_gather_dim = 0 : i64, {GROUPS}}} : ({T}) -> {T}
        stablehlo.return %v : {T} }}) : ({T}) -> !stablehlo.future<{T}>
    %h = "stablehlo.async_done"(%g) : (!stablehlo.future<{T}>) -> {T}
    %s = stablehlo.slice %h [0:3, 0:3] : ({T}) -> tensor<3x3xf32>
    %l = stablehlo.cholesky %s, lower = true : tensor<3x3xf32>
    %p = stablehlo.partition_id : tensor<ui32>
    %r = stablehlo.replica_id : tensor<ui32>
    return %l, %p, %r : tensor<3x3xf32>, tensor<ui32>, tensor<ui32>""",
            x, check="approximated", outputs=[x[:, :3], 0, 0])
K = "!stablehlo.token"
add_written("transfers", f"""
    %t = stablehlo.create_token : {K}
    %i:2 = "stablehlo.infeed"(%t) {{infeed_config = ""}} : ({K}) -> ({V}, {K})
    %r:2 = "stablehlo.recv"(%i#1) {{channel_handle = #stablehlo.channel_handle<handle = 1, type = 3>,
        is_host_transfer = true}} : ({K}) -> ({T}, {K})
    %a = stablehlo.after_all %i#1, %r#1 : {K}
    %o = "stablehlo.outfeed"(%i#0, %a) {{outfeed_config = ""}} : ({V}, {K}) -> {K}
    %s = "stablehlo.send"(%r#0, %o) {{channel_handle = #stablehlo.channel_handle<handle = 2, type = 2>,
        is_host_transfer = true}} : ({T}, {K}) -> {K}
    %n = stablehlo.negate %arg0 : {T}
    return %n : {T}""", x, check="shapes", outputs=[x[0], x, x])

known = {kind.OPERATION_NAME for kind in vars(stablehlo).values() if hasattr(kind, "OPERATION_NAME")}
used = set(re.findall(r"stablehlo\.[\w-]+", "".join(made["model"] for made in cases)))
print("Operators in no case:", sorted(known - used))
save("jax", f"jax {jax.__version__}", cases)
