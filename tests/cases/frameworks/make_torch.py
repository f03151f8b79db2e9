"""Writes torch.json.gz: small programs as torch.export saves them, with what PyTorch computes for them."""

import io
import json
import zipfile

import numpy as np
import torch
import torch.ao.quantization.fx._decomposed  # noqa: F401 (it defines quantized_decomposed)
import torch.nn.functional as F
from torch._higher_order_ops import map as map_rows, scan, while_loop
from torch._higher_order_ops.out_dtype import out_dtype

from cases import case, integers, positives, reals, save

aten, quantized = torch.ops.aten, torch.ops.quantized_decomposed
x, y, p = reals(3, 4), reals(3, 4), positives(3, 4)
cube, image, volume = reals(2, 3, 4), reals(2, 4, 6, 5), reals(1, 2, 4, 4, 4)
whole, divisor, mask = integers(16, 3, 4) - 5, integers(4, 3, 4) + 1, integers(2, 3, 4).astype(bool)
places = np.argsort(reals(3, 4), axis=1)[:, :2]
rows = np.array([2, 0])
programs = []


def add(name, function, *inputs, check="values", dynamic=None):
    programs.append((name, function, inputs, check, dynamic))


def each(names, *inputs):
    add(names, lambda *a: [getattr(torch, name)(*a) for name in names.split()], *inputs)


each("abs neg sign floor ceil round trunc frac exp exp2 expm1 erf erfc sin cos tan atan sinh cosh tanh asinh square", x)
each("relu sigmoid isnan isinf isfinite isneginf isposinf selu celu nan_to_num clone", x)
each("reciprocal sqrt rsqrt log log1p log2 log10", p)
each("asin acos atanh erfinv", x / 2.5)
each("acosh", p + 1)
each("add sub mul div atan2 maximum minimum eq ne lt le gt ge fmod remainder floor_divide rsub max min", x, y)
each("bitwise_and bitwise_or bitwise_xor div fmod remainder floor_divide", whole, divisor)
each("bitwise_left_shift bitwise_right_shift", whole, divisor)
each("logical_and logical_or logical_xor", mask, mask[:1])
each("sum prod mean amax amin max min argmax argmin var std count_nonzero tril triu t flatten", x)
each("any all logical_not bitwise_not", mask)
each("zeros_like ones_like", x)
add("scalars", lambda a, i: [
    aten.add.Scalar(a, 2, 3), aten.sub.Scalar(a, 2), aten.mul.Scalar(a, 3), aten.div.Scalar(a, 4), 1 - a, 2 / a, 2 ** a,
    a ** 2, a ** 3, aten.div.Scalar_mode(a, 0.3, rounding_mode="floor"), torch.div(a, 0.3, rounding_mode="trunc"),
    a % 0.7, torch.fmod(a, 0.7), a == 0, a != 0, a < 1, a <= 1, a > 1, a >= 1, i > 2.5, i * 0.5, i & 6, i | 6, i ^ 6,
    ~i, torch.add(a, i, alpha=2), a.abs() ** a, a.to(torch.int32), a.type_as(i)], x, whole)
add("activations", lambda a, w: [
    F.gelu(a), F.silu(a), F.mish(a), F.softplus(a, 2), F.logsigmoid(a), F.leaky_relu(a, 0.2), F.elu(a, 0.5), F.glu(a),
    F.relu6(a * 4), F.hardtanh(a), F.hardsigmoid(a), F.hardswish(a), F.threshold(a, 0.5, 7), F.prelu(a, w),
    F.dropout(a, 0.5, False), aten.native_dropout(a, 0.5, False)[0]], x, reals(4))
add("choices", lambda a, b, m: [
    torch.where(m, a, b), torch.where(m, a, 0.0), a.masked_fill(m, float("-inf")), a.clamp(-1, 1), a.clamp(min=0),
    a.clamp(b, b + 1), a.clamp_max(0.5), torch.lerp(a, b, 0.3), torch.addcmul(a, b, b, value=2),
    torch.addcdiv(a, b, a), a.masked_scatter(m, b), a.masked_scatter(m[:, :1].expand(3, 4), b)], x, y, mask)
add("sources", lambda a: [
    torch.arange(5), torch.arange(2, 9, 3), torch.arange(0, 1, 0.25), torch.linspace(1, 2, 5), torch.full((2, 2), 3.0),
    torch.eye(3), a.new_ones(2), a.new_zeros(2), torch.full_like(a, 2), torch.scalar_tensor(4), aten.fill(a, 2),
    a.tril(-1), a.triu(2), F.one_hot((a > 0).long(), 3)], x)
add("views", lambda a: [
    a.view(4, 6), a.permute(2, 0, 1).reshape(8, 3), a.transpose(0, 2), a.mT, a.movedim(0, 2), a[:, None], a[1],
    a[..., -1], a[:, 1:, ::2], a[:, -2:], a.narrow(2, 1, 2), a[:1].squeeze(0), a[:1, :1].squeeze((0, 1)), a.detach(),
    a[:, :1].expand(2, 5, 4), a.unflatten(2, (2, 2)), *a.chunk(2, 2), *a.split([1, 2], 1), *a.unbind(1), aten.alias(a),
    a.diagonal(1, 1, 2), a.diagonal(-1, 1, 2), a.as_strided((4, 6), (1, 4)), a.as_strided((3, 3), (2, 1), 1),
    a.unfold(2, 2, 2), a.unfold(2, 2, 1), a.unfold(2, 3, 1), aten.permute_copy(a, [1, 0, 2]),
    a.mT.as_strided((6, 4), (4, 1))], cube)
add("copies", lambda a, b: [
    torch.cat([a, b], -1), torch.stack([a, b], 1), a.repeat(2, 1, 3), a.repeat_interleave(2, 0), a.flip(1),
    a.repeat_interleave(2), a.roll((1, -1), (0, 1)), a.roll(5), a.slice_scatter(b[:, :2], 1, 0, 4, 2),
    a.diff(prepend=b), a.select_scatter(b[0], 0, 1), aten.copy(a, b[0]),
    *torch.meshgrid(a[0], b[:, 0], indexing="xy"), *torch.broadcast_tensors(a, b[0])], x, y)
add("pads", lambda a, v: [
    F.pad(a, (1, 2, 0, -1), value=3), *[F.pad(a, (1, 2, 2, 0), m) for m in ("reflect", "replicate", "circular")],
    aten.reflection_pad1d(a[0], (1, 2)), aten.reflection_pad2d(a, (1, 0, 0, 1)), aten.reflection_pad3d(v, [1] * 6),
    aten.replication_pad2d(a, (1, 0, 0, 1)), aten.replication_pad3d(v, [1] * 6)], image, volume)
add("shuffles", lambda a: [
    F.pixel_shuffle(a, 2), F.pixel_unshuffle(a[..., :4], 2), F.channel_shuffle(a, 2), F.unfold(a, (2, 3), 1, 1, 2),
    F.fold(a.reshape(2, 12, 10)[..., :6], (4, 5), (2, 3), padding=(0, 1), stride=2)], image)
add("gathers", lambda a, c, i, r: [
    F.embedding(r, a), a.index_select(1, r), a.gather(1, i), a.take_along_dim(i, 1), a[r], a[:, r], a[r, r],
    a[r[:, None], r], c[:, r, r], c[r // 2, :, r], c[:, r[None], r[:, None]]], x, cube, places, rows)
add("scatters", lambda a, b, i, r, m: [
    a.scatter(1, i, b), a.scatter(1, i, 9.0), a.scatter_add(1, i // 2, b), a.index_put((r,), b[:2]),
    a.index_put((r, r), b[0, :2], True), a.index_put((m,), b[0, 0]), a.index_copy(1, r, b[:, :2]),
    a.index_add(0, r, b[:2], alpha=2), a.index_fill(1, r, 5.0),
    *[a.scatter_reduce(1, i // 2, b, how, include_self=own) for how in ("sum", "prod", "mean", "amax", "amin")
      for own in (True, False)]], x, y, places, rows, mask)
add("bags", lambda a, i: [F.embedding_bag(i, a, mode=mode) for mode in ("sum", "mean", "max")] + [
    aten._embedding_bag(a, i.flatten(), torch.arange(0, 8, 4))[0]], x, integers(3, 2, 4))
add("reductions", lambda a, m: [
    a.sum((0, 2)), a.sum(-1, keepdim=True), a.mean(1), a.prod(1), a.amax((0, 1)), *a.max(1), *a.min(-1, True),
    a.argmax(1), a.argmin(0, True), m.any(1), m.any((0, 1)), m.all(0), a.var(1, False), a.var(1, correction=2),
    *torch.std_mean(a, 2), a.norm(dim=1), a.norm(1), a.norm(3, 2), a.norm(float("inf"), 0), F.normalize(a), a.cumsum(1),
    a.cumprod(-1), a.logsumexp(2), a.softmax(1), a.log_softmax(-1), torch.cdist(a, a[:, :2] + 1),
    aten._cdist_forward(a, a + 1, 1.0, None), a.histc(4, -1, 1)], cube, mask)
add("norms", lambda a, w, b, v: [
    F.layer_norm(a, (6, 5)), F.layer_norm(a[..., :4], (4,), w, b), F.rms_norm(a[..., :4], (4,), w, 1e-3),
    F.group_norm(a, 2, w, b), F.instance_norm(a, weight=w), F.batch_norm(a, b, v, w, b), F.batch_norm(a, b, v),
    F.batch_norm(a, None, None, w, b, True), *aten.native_layer_norm(a, [5], None, None, 1e-5),
    *aten.native_group_norm(a, w, b, 2, 4, 30, 2, 1e-5), torch._weight_norm(a, w.view(1, 4, 1, 1), 1)],
    image, reals(4), reals(4), positives(4))
add("training batch norm", lambda a, m, v: aten._native_batch_norm_legit_functional(
    a, None, None, m, v, True, 0.1, 1e-5), image, reals(4), positives(4))
add("losses", lambda a, b, t: [
    F.mse_loss(a, b), F.l1_loss(a, b, reduction="sum"), F.cross_entropy(a, t), F.cross_entropy(a, b.softmax(1)),
    F.nll_loss(a, t, reduction="none")], x, y, integers(4, 3))
add("products", lambda a, b, c, v: [
    a @ b.T, c @ b.T, c @ c.mT, a @ v, v @ v, torch.bmm(c, c.mT), F.linear(c, a, v[:3]), torch.outer(v, a[0]),
    torch.addmm(v[:3], a, b.T, beta=2, alpha=3), torch.baddbmm(v[:3], c, c.mT), torch.tensordot(c, a, 2),
    torch.einsum("bij,kj->bik", c, a)], x, y, cube, reals(4))
add("grouped product", lambda a, w, o: torch._grouped_mm(a.bfloat16(), w.bfloat16(), o.int()).float(),
    integers(3, 7, 8), integers(3, 3, 8, 8), np.array([3, 5, 7]))
add("attention", lambda q, k, m: [
    F.scaled_dot_product_attention(q, q, q), F.scaled_dot_product_attention(q[:, :2], k, k, is_causal=True),
    F.scaled_dot_product_attention(q, k, k, m, scale=0.3, enable_gqa=True),
    F.scaled_dot_product_attention(q[0, :2], k[0], k[0], m > -1.5),
    F.scaled_dot_product_attention(q[None, :, :2], k[None], k[None], m)],
    reals(2, 4, 3, 4), reals(2, 2, 5, 4), reals(3, 5))
add("lstm", lambda a, h, *w: [
    part.flatten() for part in torch.lstm(a, (h, h * 2), w, True, 1, 0.0, False, True, True)],
    cube, reals(2, 2, 2), *[reals(*shape) for shape in [(8, 4), (8, 2), (8,), (8,)] * 2])
add("gru", lambda a, h, *w: torch.gru(a, h, w, False, 2, 0.0, False, False, False),
    cube, reals(2, 3, 2), reals(6, 4), reals(6, 2), reals(6, 2), reals(6, 2))
add("convolutions", lambda a, w, b, v: [
    F.conv2d(a, w, b, 2, 1, groups=2), F.conv2d(a[0, :2], w, padding="same", dilation=(1, 2)),
    F.conv1d(a[:, :2, 0], w[:, :, 0]), F.conv3d(v, w[:, :, None]), F.conv_transpose2d(a, w, b, 2, 1, 1, 2)],
    image, reals(4, 2, 2, 3), reals(4), volume)
add("pools", lambda a, v: [
    F.max_pool2d(a, 2), F.max_pool2d(a, 3, 2, 1, ceil_mode=True), F.max_pool1d(a[0], 2, 1, dilation=2),
    F.max_pool3d(v, 2), F.avg_pool2d(a, 3, 2, 1), F.avg_pool2d(a, 3, 2, 1, count_include_pad=False), F.avg_pool3d(v, 2),
    F.avg_pool2d(a, 2, divisor_override=3), F.avg_pool1d(a[0], 2), F.adaptive_avg_pool2d(a, 1),
    F.adaptive_avg_pool2d(a, (3, 5)), F.adaptive_avg_pool1d(a[0], 1), F.adaptive_avg_pool3d(v, 2),
    F.adaptive_max_pool2d(a, (2, 1)), F.interpolate(a, scale_factor=2)], image, volume)
add("gradients of convolutions", lambda a, w, g, t: [
    *aten.convolution_backward(g, a, w, [4], [2, 2], [1, 1], [1, 1], False, [0, 0], 2, [True] * 3),
    *aten.convolution_backward(t, g, w, [4], [2, 2], [1, 1], [1, 1], True, [0, 0], 2, [True, True, False])[:2]],
    image, reals(4, 2, 2, 3), reals(2, 4, 4, 3), reals(2, 4, 6, 5))
add("gradients of pools", lambda a, g: [
    aten.avg_pool2d_backward(g, a, [3, 3], [2, 2], [1, 1], False, False, None),
    aten._adaptive_avg_pool2d_backward(g[..., :1], a),
    aten.max_pool2d_with_indices_backward(g, a, [3, 3], [2, 2], [1, 1], [1, 1], False,
                                          F.max_pool2d(a, 3, 2, 1, return_indices=True)[1])], image, reals(2, 4, 3, 3))
add("gradients of norms", lambda a, g, w, r: [
    *aten.native_layer_norm_backward(g, a, [5], *aten.native_layer_norm(a, [5], w, w, 1e-5)[1:], w, w, [True] * 3),
    *aten.native_group_norm_backward(g, a, *aten.native_group_norm(a, w[:4], w[:4], 2, 4, 30, 2, 1e-5)[1:], w[:4],
                                     2, 4, 30, 2, [True] * 3),
    aten.embedding_dense_backward(g[0, 0, :2], r, 4, -1, False)], image, reals(2, 4, 6, 5), reals(5), rows)
add("resampling", lambda a: [
    F.interpolate(a, (9, 7), mode=mode) for mode in ("nearest", "bilinear", "bicubic")
] + [F.adaptive_avg_pool2d(a, (4, 7))], image, check="shapes")
add("without values", lambda a: [
    torch.rand(2, 3), torch.randn(2), torch.empty(2, 2), torch.empty_strided((2, 2), (1, 2)), F.dropout(a, 0.5, True),
    a.clone().resize_(4, 3)], x, check="shapes")
add("approximated", lambda a, i, g: [
    *a.sort(), *a.topk(2), torch.randperm(4), F.pdist(a), torch.fft.rfft(a).abs(), (a > -9).nonzero(),
    F.grid_sample(i, g, align_corners=False), F.max_pool2d(i, 2, return_indices=True)[1], torch.lgamma(a)],
    x, image, reals(2, 3, 3, 2), check="approximated")


def writes(a, b, r):
    z = a * 1
    before, row, turned = z + 0, z[1], z.t()
    row.add_(b[0])
    turned[::2, 1:] *= 2
    z.view(2, 6)[1, 3].fill_(9)
    z.diagonal().fill_(5)
    z[r] = b[:2]
    z.chunk(2, 1)[1].relu_()
    turned.contiguous().zero_()
    turned.reshape(12).zero_()
    torch.atan2(b[0], b[1], out=z[2])
    truth = z > 0
    truth &= b > 0
    return before, z, row + 0, truth


def changes_inputs(cache, new, r, count):
    cache.index_copy_(0, r, new[:2])
    with torch.no_grad():
        count[1:].add_(1)
    return cache.sum(0)


def under_autocast(a, b):
    with torch.autocast("cpu", torch.bfloat16):
        return F.linear(a, b).float()


def attended(gradient, *heads):
    """The arguments of attention's backward pass."""
    results = aten._scaled_dot_product_flash_attention_for_cpu(*map(torch.tensor, heads), 0.0, True)
    return gradient, *heads, *(result.numpy() for result in results)


def on_complex(function):
    """The first two inputs, and the complex results, travel as pairs of reals."""
    def run(a, b, real):
        results = function(torch.view_as_complex(a), torch.view_as_complex(b), real)
        return [torch.view_as_real(z.resolve_conj()) if z.is_complex() else z for z in results]
    return run


def complex_writes(a, b):
    z = torch.zeros_like(a)
    z[:, :2] = b[:, 2:]
    z.T[3] += a[:, 0]
    z.imag[0] *= 2
    return z


add("writes in place", writes, x, y, rows)
add("changed inputs", changes_inputs, x, y, rows, reals(3))
add("autocast", under_autocast, whole.astype(np.float32), divisor.astype(np.float32))
add("cond", lambda a, b: [torch.cond(t, lambda u, v: u + v, lambda u, v: u * v, (a, b))
                          for t in (a.max() > 0, a.max() < 0)], x, y)
add("while_loop", lambda a, b: while_loop(lambda i, s: i < 3, lambda i, s: (i + 1, s * b),
                                          (torch.zeros((), dtype=torch.int64), a))[1], x, y)
add("scan", lambda a, b: scan(lambda s, r: (s + r * b[0], s * r), b[1].clone(), a), x, y)
add("map", lambda a, b: map_rows(lambda r, w: r * w, a, b[0]), x, y)
add("item", lambda a: a * a[0, 0].item(), x)
batch, half = torch.export.Dim("batch"), torch.export.Dim("half", min=2)
add("dynamic sizes", lambda a, b: [
    a.reshape(-1, 2)[: a.numel() // 4] / a.shape[0], torch.cat([a, b], 1), torch.arange(a.shape[1] // 2) + a.stride(0),
    torch.cond(a.shape[0] > 4, torch.sin, torch.cos, (a,))],
    x, y, dynamic=[{0: batch, 1: 2 * half}, {0: batch}])
add("sizes that agree", lambda a, b: [a.sum(0), b * 2],
    x, y, dynamic=[{0: batch, 1: 2 * half}, {0: torch.export.Dim("rows")}])

add("more products", lambda a, b, c, v: [
    torch.addbmm(v[:3], c, c.mT, beta=2, alpha=3), torch.addr(a, b[:, 0], v, alpha=2), torch.vdot(v, a[0]),
    torch.inner(c, b), torch.inner(v[0], b), torch.linalg.vecdot(a, c, dim=1), torch.kron(a, b[:2]), torch.kron(v, a),
    F.bilinear(a[:, :3], b, c, v[:2]), aten._trilinear(a[:, :3], c, b, [1, 3], [0], [1, 2], [2, 3]),
    torch.linalg.multi_dot([a, b.T, a, v]), torch.linalg.multi_dot([v, b.T, a]), aten.chain_matmul([a, b.T, a]),
    *[torch.linalg.matrix_power(c[..., :3], n) for n in (0, 1, 2, 5)], aten._addmm_activation(v[:3], a, b.T),
    *[F.affine_grid(c[:, :2, :3], [2, 1, 3, 4], corners) for corners in (True, False)]], x, y, cube, reals(4))
add("matmuls in disguise", lambda a, b, c: [
    torch.linalg.matrix_exp(c[..., :3] / 3), torch.cdist(a, c, compute_mode="use_mm_for_euclid_dist"),
    aten._euclidean_dist(a, b), aten._compute_linear_combination(c, a[:, :2])], x, y, cube)
add("wider results", lambda a, b: [
    out_dtype(aten.mm.default, torch.int32, a, b.T), out_dtype(aten.linear.default, torch.int32, a, b, None)],
    whole.astype(np.int8), divisor.astype(np.int8))
add("grouped columns", lambda a, w, o: torch._grouped_mm(a.bfloat16(), w.bfloat16(), o.int()).float(),
    integers(3, 2, 8, 8), integers(3, 8, 16), np.array([8, 16]))
add("more convolutions", lambda a, w, c, k: [
    aten.thnn_conv2d(a, w, [2, 3], k[0, :, 0], [2, 1], [1, 0]), aten.slow_conv_transpose2d(a, w, [2, 3], None, [2, 1]),
    torch.conv_tbc(c, k, k[0, 0], 1)], image, reals(4, 4, 2, 3), cube, reals(2, 4, 3))
add("lstm for the cpu", lambda a, wi, wh, b, h: aten.mkldnn_rnn_layer(
    a, wi, wh, b, b * 2, h, h * 2, True, [], 2, 2, 1, True, False, False, False)[:3],
    cube, reals(8, 4), reals(8, 2), reals(8), reals(3, 2))
add("cells", lambda a, h, wi, wh, b: [
    *torch.lstm_cell(a, (h, h * 2), wi, wh, b, b * 2), torch.gru_cell(a, h, wi[:6], wh[:6], b[:6], b[2:]),
    torch.gru_cell(a, h, wi[:6], wh[:6]), torch.rnn_tanh_cell(a, h, wi[:2], wh[:2], b[:2], b[2:4]),
    torch.rnn_relu_cell(a, h, wi[:2], wh[:2])], x, reals(3, 2), reals(8, 4), reals(8, 2), reals(8))
add("rnn", lambda a, h, *w: torch.rnn_relu(a, h, w, True, 1, 0.0, False, False, False),
    cube, reals(1, 3, 2), reals(2, 4), reals(2, 2), reals(2), reals(2))
add("lstm with a projection", lambda a, h, c, *w: [
    part.flatten() for part in torch.lstm(a, (h, c), w, False, 1, 0.0, False, False, False)],
    cube, reals(1, 3, 2), reals(1, 3, 3), reals(12, 4), reals(12, 2), reals(2, 3))
add("fused attention", lambda a, w, b, o, m: [
    *aten._native_multi_head_attention(a, a, a, 4, 2, w, b, o, b[:4]),
    aten._transformer_encoder_layer_fwd(a, 4, 2, w, b, o, b[:4], False, False, 1e-5, b[:4], b[4:8], b[8:], b[:4],
                                        w, b, w.T.contiguous(), b[:4]),
    aten._transformer_encoder_layer_fwd(a, 4, 2, w, b, o, b[:4], True, True, 1e-5, b[:4], b[4:8], b[8:], b[:4],
                                        w, b, w.T.contiguous(), b[:4], m, 1)],
    cube, reals(12, 4) / 2, reals(12), reals(4, 4), np.array([[False, False, True], [False, True, False]]))
add("gradients of attention", lambda g, q, k, v, o, s: aten._scaled_dot_product_flash_attention_for_cpu_backward(
    g, q, k, v, o, s, 0.0, True), *attended(*[reals(2, 2, 3, 4) for _ in range(4)]))
add("packed weights", lambda a, w, s: aten._weight_int8pack_mm(a, w, s),
    reals(3, 16), integers(9, 4, 16, dtype=np.int8) - np.int8(4), reals(4))
add("packed halves", lambda a, w, s: aten._weight_int4pack_mm_for_cpu(a, w, 32, s),
    reals(3, 64), integers(256, 16, 32, dtype=np.uint8), reals(2, 16, 2), check="shapes")
int8 = (-128, 127, torch.int8)
add("quantisation", lambda a, i, s, z: [
    quantized.quantize_per_tensor(a, 0.03, 2, -20, 20, torch.int8), quantized.dequantize_per_tensor(i, 0.5, 2, *int8),
    quantized.quantize_per_tensor.tensor(a, s[0], z[0], *int8),
    quantized.dequantize_per_tensor.tensor(i, s[0], z[0], *int8),
    quantized.quantize_per_channel(a, s[:3], z[:3], 0, *int8),
    quantized.dequantize_per_channel(i, s[:4], z[:4], 1, *int8),
    quantized.dequantize_per_channel(i, s[:3], None, 0, *int8),
    quantized.quantize_per_token(a, s[:3, None], z[:3, None], *int8),
    quantized.dequantize_per_token(i, s[:3, None], z[:3, None], *int8, torch.float32),
    quantized.quantize_per_channel_group(a, s.view(3, 2), z.view(3, 2), *int8, 2),
    quantized.dequantize_per_channel_group(i, s.view(3, 2), z.view(3, 2), *int8, 2, torch.float32),
    torch.fake_quantize_per_tensor_affine(a, 0.03, 2, -20, 20)],
    x, whole.astype(np.int8), positives(6) / 20, integers(7, 6) - 3)
add("choosing scales", lambda a: [
    *quantized.choose_qparams.tensor(a, -128, 127, 1e-6, torch.int8),
    *quantized.choose_qparams_symmetric.tensor(a, -128, 127, 1e-6, torch.int8),
    *quantized.choose_qparams_per_token(a, torch.int8), *quantized.choose_qparams_per_token_asymmetric(a, torch.int8)],
    x * 100)
add("complex arithmetic", on_complex(lambda a, b, r: [
    a + b, a - 2j, r + a, 1 - a, -a, a * b, a * r, a * (1 + 2j), a / b, r / b, a / 2, a.reciprocal(), a.abs(),
    a.angle(), a.exp(), a.log(), a.sqrt(), a ** 2, a ** b, a.square(), a.sgn(), a.conj(), a.real, a.imag, a == a,
    a != b, torch.polar(r.abs(), r), torch.complex(r, r * 2), r.to(torch.complex64), torch.where(r > 0, a, b),
    a.sum(1), a.mean(), a.cumsum(0), a.norm(dim=1), torch.ones_like(a), torch.full_like(a, 2 + 1j)]),
    reals(3, 4, 2), reals(3, 4, 2), x)
add("complex movement", on_complex(lambda a, b, r: [
    a.T, a.mH, a[1], a[:, -3::2], a.reshape(2, 6), a[:1].expand(5, 4), *a.chunk(2, -1), a.flip(-1), a.roll(1, -1),
    torch.cat([a, b, r], -1), torch.stack([a, b], -1), F.pad(a, (1, 0)), a[(r[0] > 0).long()], complex_writes(a, b)]),
    reals(3, 4, 2), reals(3, 4, 2), x)
add("complex products", on_complex(lambda a, b, r: [
    a @ b.T, F.linear(a, b, a[0, :3]), torch.addmm(a[:, :3], a, b.T, beta=2), torch.einsum("ij,kj->ki", a, b),
    torch.vdot(a[0], b[0]), torch.outer(a[0], b[1]), F.conv1d(a[None], b[None, :, :2], a[0, :1]),
    torch.linalg.multi_dot([a, b.T, a]), torch.einsum("ij,kj,kl->il", a, b, a), torch.matrix_power(a[:, :3], 3)]),
    reals(3, 4, 2), reals(3, 4, 2), x)


class Program(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, *a):
        return self.function(*a)


def without_traces(value):
    if isinstance(value, dict):
        return {key: {} if key == "metadata" else without_traces(member) for key, member in value.items()}
    return [without_traces(element) for element in value] if isinstance(value, list) else value


def graph_of(exported):
    file = io.BytesIO()
    torch.export.save(exported, file)
    archive = zipfile.ZipFile(file)
    entry = next(name for name in archive.namelist() if name.endswith("models/model.json"))
    return json.dumps(without_traces(json.loads(archive.read(entry))), separators=(",", ":"))


def cases_of(name, function, inputs, check, dynamic):
    def tensors():
        return tuple(torch.tensor(array) for array in inputs)

    exported = torch.export.export(Program(function), tensors(), dynamic_shapes=dynamic and (tuple(dynamic),))
    more = {}
    if dynamic:
        inputs, more = (reals(5, 6), reals(5, 4)), {"dims": {"batch": 5, "a_0.1": 6}}
    given = tensors()
    outputs = torch.utils._pytree.tree_leaves(function(*given))
    outputs += [after for after, before in zip(given, inputs) if not np.array_equal(after, before)]
    named = dict(zip(exported.graph_signature.user_inputs, inputs))
    arrays = [output.numpy() for output in outputs]
    yield case(name, graph_of(exported), named, arrays, check, **more)
    yield case(name + ", core", graph_of(exported.run_decompositions()), named, arrays, check, **more)


def core_operators():
    for schema in torch._C._jit_get_all_schemas():
        packet = getattr(aten, schema.name[6:], None) if schema.name.startswith("aten::") else None
        operator = getattr(packet, schema.overload_name or "default", None)
        if operator is not None and torch.Tag.core in operator.tags:
            yield schema.name[6:]


cases = [made for program in programs for made in cases_of(*program)]
texts = "".join(made["model"] for made in cases)
print("Core operators in no case:", sorted({name for name in core_operators() if f"aten.{name}." not in texts}))
save("torch", f"torch {torch.__version__}", cases)
