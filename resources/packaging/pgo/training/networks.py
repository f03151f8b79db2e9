"""Networks of the usual kinds and widths, a few layers deep. The tests' programs are too small to need tiling."""
from hlo import Module, Value


def along_rows(net: Module, how: str, x: Value) -> Value:
    last = len(x.dims) - 1
    return net.spread(net.reduce(how, x, last), x.dims, range(last))


def per_channel(net: Module, opcode: str, x: Value, axis: int) -> Value:
    return net.each(opcode, x, net.spread(net.parameter(x.dims[axis]), x.dims, [axis]))


def dense(net: Module, x: Value, features: int) -> Value:
    return per_channel(net, "add", net.dot(x, net.parameter(x.dims[2], features), ([2], [0])), 2)


def layer_norm(net: Module, x: Value) -> Value:
    centred = net.each("subtract", x, net.each("divide", along_rows(net, "add", x), x.dims[2]))
    variance = net.each("divide", along_rows(net, "add", net.each("multiply", centred, centred)), x.dims[2])
    return per_channel(net, "multiply", net.each("multiply", centred, net.each("rsqrt", variance)), 2)


def softmax(net: Module, x: Value) -> Value:
    powers = net.each("exponential", net.each("subtract", x, along_rows(net, "maximum", x)))
    return net.each("divide", powers, along_rows(net, "add", powers))


def attention(net: Module, x: Value, head_size: int, cached: int) -> Value:
    batch, tokens, features = x.dims
    heads = features // head_size

    def project(past: int) -> Value:
        split = net.op("reshape", [batch, tokens, heads, head_size], [dense(net, x, features)])
        new = net.op("transpose", [batch, heads, tokens, head_size], [split], "dimensions={0,2,1,3}")
        return net.op("concatenate", [batch, heads, past + tokens, head_size],
                      [net.parameter(batch, heads, past, head_size), new], "dimensions={2}") if past else new

    by_head = ([0, 1], [0, 1])
    scores = net.each("multiply", net.dot(project(0), project(cached), ([3], [3]), by_head), head_size ** -0.5)
    mixed = net.dot(softmax(net, per_channel(net, "add", scores, 3)), project(cached), ([3], [2]), by_head)
    by_token = net.op("transpose", [batch, tokens, heads, head_size], [mixed], "dimensions={0,2,1,3}")
    return dense(net, net.op("reshape", x.dims, [by_token]), features)


def transformer(dtype: str, layers: int, dims: tuple[int, int, int], head_size: int, cached: int = 0) -> str:
    """`dims` are batch, tokens and features. `cached` counts earlier tokens."""
    net = Module(dtype)
    x = net.parameter(*dims)
    for layer in range(layers):
        net.scope = f"layer_{layer}"
        x = net.each("add", x, attention(net, layer_norm(net, x), head_size, cached))
        wide = dense(net, layer_norm(net, x), 4 * dims[2])
        x = net.each("add", x, dense(net, net.each("multiply", wide, net.each("logistic", wide)), dims[2]))
    net.scope = "head"
    return net.text(dense(net, layer_norm(net, x), 8000))


def convolution(net: Module, x: Value, channels: int, size: int, stride: int = 1, groups: int = 1) -> Value:
    batch, inputs, side, _ = x.dims
    pad = f"{size // 2}_{size // 2}"
    y = net.op("convolution", [batch, channels, side // stride, side // stride],
               [x, net.parameter(channels, inputs // groups, size, size)],
               f"window={{size={size}x{size} stride={stride}x{stride} pad={pad}x{pad}}}",
               "dim_labels=bf01_oi01->bf01", f"feature_group_count={groups}")
    return net.each("maximum", per_channel(net, "add", per_channel(net, "multiply", y, 1), 1), 0)


def image_classifier(batch: int, side: int, depthwise: bool) -> str:
    net = Module("f32")
    x = convolution(net, net.parameter(batch, 3, side, side), 48, 5, stride=2)
    x = net.op("reduce-window", [batch, 48, side // 4, side // 4], [x, net.identity("maximum")],
               "window={size=1x1x2x2 stride=1x1x2x2}", "to_apply=by_maximum")
    for stage, channels in enumerate((96, 192, 384)):
        net.scope = f"stage_{stage}"
        x = convolution(net, x, channels, 3, stride=2 if stage else 1)
        inner = convolution(net, x, 2 * channels, 1)
        inner = convolution(net, inner, 2 * channels, 3, groups=2 * channels if depthwise else 1)
        x = net.each("add", x, convolution(net, inner, channels, 1))
    net.scope = "head"
    return net.text(softmax(net, net.dot(net.reduce("add", x, 2, 3), net.parameter(384, 1000), ([1], [0]))))


def training_step(layers: int, rows: int, features: int) -> str:
    """Activations stay live until the backward pass, so it spills."""
    net = Module("f32")
    weights = [net.parameter(features, features) for _ in range(layers)]
    values = [net.parameter(rows, features)]
    for weight in weights:
        values.append(net.each("tanh", net.dot(values[-1], weight, ([1], [0]))))
    gradient = net.each("subtract", softmax(net, values[-1]), net.parameter(rows, features))
    updated = []
    for weight, before, after in reversed(list(zip(weights, values, values[1:]))):
        gradient = net.each("subtract", gradient, net.each("multiply", gradient, net.each("multiply", after, after)))
        updated.append(net.each("subtract", weight, net.each("multiply", net.dot(before, gradient, ([0], [0])), 0.01)))
        gradient = net.dot(gradient, weight, ([1], [1]))
    return net.text(*updated)


def networks() -> dict[str, str]:
    return {"encoder": transformer("f32", 3, (2, 384, 640), 64),
            "prefill": transformer("bf16", 4, (1, 1024, 1536), 128),
            "decode": transformer("bf16", 3, (4, 1, 1024), 128, cached=511),
            "residual": image_classifier(2, 192, depthwise=False),
            "depthwise": image_classifier(1, 256, depthwise=True),
            "training_step": training_step(4, 4096, 768)}
