# mypy: disable-error-code="untyped-decorator"
"""Triton kernels for the parts of network.py, and for their gradients. fused.py launches them.

In plain PyTorch a step is bound by memory traffic, most of it in the 32-channel blocks. So each half of
such a block is one kernel, and its backward pass computes the hidden values again and does not store them.
A program loops over many tiles, and leaves its share of the weights' gradients in its own row of `sums`.
"""

import triton
import triton.language as tl
from triton.language import tensor as Tile


@triton.jit
def nearest(x: Tile) -> Tile:
    x = tl.clamp(x, -448.0, 448.0)
    power = (x.to(tl.int32, bitcast=True) & 0x7F800000).to(tl.float32, bitcast=True)
    large = tl.maximum(power, 0.015625) * 1572864.0
    return (x + large) - large


@triton.jit
def slope(x: Tile) -> Tile:
    """Of `nearest`, as network.rounded defines it. The root is faster than a division."""
    ratio = tl.abs(nearest(x)) * tl.rsqrt(x * x)
    return tl.where(tl.abs(x) > 0.001953125, tl.where(tl.abs(x) <= 448.0, ratio, 0.0), 1.0)


@triton.jit
def activated(x: Tile) -> tuple[Tile, Tile]:
    """The rounded activation, and its slope."""
    bounded = tl.clamp(x, -4.0, 4.0)
    gate = bounded * (0.447265625 - 0.055908203125 * tl.abs(bounded)) + 0.89453125
    return nearest(x * gate), slope(x * gate) * (gate + x * (0.447265625 - 0.11181640625 * tl.abs(bounded)))


@triton.jit
def grid(rows: tl.constexpr, columns: tl.constexpr) -> Tile:
    return tl.arange(0, rows)[:, None] * columns + tl.arange(0, columns)[None, :]


@triton.jit
def pointwise(x_at: Tile, gradient_at: Tile, out_at: Tile, size: int, activate: tl.constexpr) -> None:
    """Rounds, after the activation if asked to. With a gradient, it takes that back through the same."""
    at = tl.program_id(0) * 1024 + tl.arange(0, 1024)
    x = tl.load(x_at + at, at < size).to(tl.float32)
    if activate:
        out, steepness = activated(x)
    else:
        out, steepness = nearest(x), slope(x)
    if gradient_at is not None:
        out = steepness * tl.load(gradient_at + at, at < size)
    tl.store(out_at + at, out, at < size)


@triton.jit(do_not_specialize=["tokens"])
def scaled_sum(
    x_at: Tile,
    scale_at: Tile,
    branch_at: Tile,
    out_at: Tile,
    rms_at: Tile,
    tokens: int,
    channels: tl.constexpr,
    rows: tl.constexpr,
    rounds: tl.constexpr,
) -> None:
    """x * scale, plus any branch. With `rms_at`, also each token's root mean square."""
    token = tl.program_id(0) * rows + grid(rows, 1)
    at, inside = token * channels + grid(1, channels), token < tokens
    out = tl.load(x_at + at, inside, 0.0).to(tl.float32) * tl.load(scale_at + grid(1, channels)).to(
        tl.float32
    )
    if branch_at is not None:
        out += tl.load(branch_at + at, inside, 0.0).to(tl.float32)
    if rms_at is not None:
        tl.store(rms_at + token, tl.sqrt(tl.sum(out * out, 1) / channels + 1e-12)[:, None], inside)
    if rounds:
        out = nearest(out)
    tl.store(out_at + at, out, inside)


@triton.jit(do_not_specialize=["tokens"])
def scaled_sum_back(
    x_at: Tile,
    scale_at: Tile,
    branch_at: Tile,
    dout_at: Tile,
    drms_at: Tile,
    dx_at: Tile,
    dbranch_at: Tile,
    sums: Tile,
    tokens: int,
    channels: tl.constexpr,
    rows: tl.constexpr,
    rounds: tl.constexpr,
) -> None:
    """A row of `sums` is the scale's gradient."""
    scale = tl.load(scale_at + grid(1, channels)).to(tl.float32)
    dscale = tl.zeros((rows, channels), tl.float32)
    for tile in range(tl.program_id(0), tl.cdiv(tokens, rows), tl.num_programs(0)):
        token = tile * rows + grid(rows, 1)
        at, inside = token * channels + grid(1, channels), token < tokens
        x = tl.load(x_at + at, inside, 0.0).to(tl.float32)
        dout = tl.load(dout_at + at, inside, 0.0).to(tl.float32)
        if branch_at is not None:
            out = x * scale + tl.load(branch_at + at, inside, 0.0).to(tl.float32)
            if rounds:
                dout *= slope(out)
            if drms_at is not None:
                inverse_rms = tl.rsqrt(tl.sum(out * out, 1) / channels + 1e-12)[:, None]
                dout += out * (tl.load(drms_at + token, inside, 0.0) * inverse_rms / channels)
            tl.store(dbranch_at + at, dout, inside)
        tl.store(dx_at + at, dout * scale, inside)
        dscale += dout * x
    tl.store(sums + tl.program_id(0) * channels + tl.arange(0, channels), tl.sum(dscale, 0))


@triton.jit
def feed_forward(raw_at: Tile, w1_at: Tile, w2_at: Tile, scale_at: Tile, y_at: Tile, tiles: int) -> None:
    w1, w2 = tl.load(w1_at + grid(32, 128)), tl.load(w2_at + grid(128, 32))
    scale = tl.load(scale_at + grid(1, 32)).to(tl.float32)
    for tile in range(tl.program_id(0), tiles, tl.num_programs(0)):
        at = tile * 2048 + grid(64, 32)
        raw = tl.load(raw_at + at).to(tl.float32)
        hidden, _ = activated(tl.dot(nearest(raw).to(w1.dtype), w1))
        tl.store(y_at + at, tl.dot(hidden.to(w1.dtype), w2) + raw * scale)


@triton.jit
def experts_back(x: Tile, dy: Tile, w1: Tile, w2: Tile, dw1: Tile, dw2: Tile) -> tuple[Tile, Tile, Tile]:
    """For some of the hidden channels: the gradient of x, and the sums with this tile's share added."""
    hidden, steepness = activated(tl.dot(x, w1))
    dhidden = (tl.dot(dy, tl.trans(w2)) * steepness).to(w1.dtype)
    dw2 = tl.dot(tl.trans(hidden.to(w1.dtype)), dy, dw2)
    return tl.dot(dhidden, tl.trans(w1)), tl.dot(tl.trans(dhidden), x, dw1), dw2


@triton.jit
def feed_forward_back(
    raw_at: Tile, w1_at: Tile, w2_at: Tile, scale_at: Tile, dy_at: Tile, draw_at: Tile, sums: Tile, tiles: int
) -> None:
    """A row of `sums` holds the gradients of w1, w2 and the scale.

    The hidden channels go in two halves, since all at once do not fit in the registers.
    """
    columns, rows = grid(32, 1) * 128 + grid(1, 64), grid(64, 32)
    w1_low, w1_high = tl.load(w1_at + columns), tl.load(w1_at + 64 + columns)
    w2_low, w2_high = tl.load(w2_at + rows), tl.load(w2_at + 2048 + rows)
    scale = tl.load(scale_at + grid(1, 32)).to(tl.float32)
    dw1_low, dw1_high = tl.zeros((64, 32), tl.float32), tl.zeros((64, 32), tl.float32)
    dw2_low, dw2_high = tl.zeros((64, 32), tl.float32), tl.zeros((64, 32), tl.float32)
    dscale = tl.zeros((64, 32), tl.float32)
    for tile in range(tl.program_id(0), tiles, tl.num_programs(0)):
        at = tile * 2048 + rows
        raw, dy = tl.load(raw_at + at).to(tl.float32), tl.load(dy_at + at)
        x = nearest(raw).to(dy.dtype)
        dx_low, dw1_low, dw2_low = experts_back(x, dy, w1_low, w2_low, dw1_low, dw2_low)
        dx_high, dw1_high, dw2_high = experts_back(x, dy, w1_high, w2_high, dw1_high, dw2_high)
        tl.store(draw_at + at, (dx_low + dx_high) * slope(raw) + dy * scale)
        dscale += dy * raw
    sums += tl.program_id(0) * (2 * 4096 + 32)
    tl.store(sums + columns, tl.trans(dw1_low))
    tl.store(sums + 64 + columns, tl.trans(dw1_high))
    tl.store(sums + 4096 + rows, dw2_low)
    tl.store(sums + 6144 + rows, dw2_high)
    tl.store(sums + 8192 + tl.arange(0, 32), tl.sum(dscale, 0))


@triton.jit
def window_tokens(window: int, height: int, width: int, left: int, top: int) -> tuple[Tile, Tile]:
    """Columns of the 64 tokens' places in the tensor, and of whether they lie inside it."""
    across, down = (width + left + 7) // 8, (height + top + 7) // 8
    x = window % across * 8 - left + grid(64, 1) % 8
    y = window // across % down * 8 - top + grid(64, 1) // 8
    picture = window // (across * down)
    return (picture * height + y) * width + x, (x >= 0) & (x < width) & (y >= 0) & (y < height)


@triton.jit
def inverse_length(v: Tile) -> Tile:
    return tl.rsqrt(tl.sum(v * v, 1) + 1e-6)[:, None]


@triton.jit
def shares_of(q: Tile, k: Tile, prior: Tile) -> tuple[Tile, Tile]:
    """The softmax; and the exponential's slope, over the same total."""
    exponent = (tl.dot(q, tl.trans(k)) + prior) * 1.4375 - 5.375
    bounded = tl.clamp(exponent, -14.0, 3.21875)
    # Powers of two joined by straight lines are what a float's bits give, when read as a number.
    bits = (bounded * 8388608.0 + 127 * 8388608.0).to(tl.int32)
    e = bits.to(tl.float32, bitcast=True)
    inverse_total = (1.0 / tl.sum(e, 1))[:, None]
    power = (bits & 0x7F800000).to(tl.float32, bitcast=True)
    return e * inverse_total, tl.where(bounded == exponent, power * (1.4375 * inverse_total), 0.0)


@triton.jit
def attend(q: Tile, k: Tile, v: Tile, prior: Tile, temperature: Tile, dtype: tl.constexpr) -> Tile:
    queries = nearest(q * inverse_length(q) * temperature).to(dtype)
    shares, _ = shares_of(queries, nearest(k * inverse_length(k)).to(dtype), prior)
    return nearest(tl.dot(nearest(shares).to(dtype), nearest(v).to(dtype))).to(dtype)


@triton.jit
def mix_back(
    q: Tile, k: Tile, v: Tile, prior: Tile, temperature: Tile, dmixed: Tile, dtype: tl.constexpr
) -> tuple[Tile, Tile, Tile, Tile, Tile]:
    """What `attend` gives; then the gradients of the rounded queries, keys and values, and of the prior."""
    queries = nearest(q * inverse_length(q) * temperature).to(dtype)
    keys, values = nearest(k * inverse_length(k)).to(dtype), nearest(v).to(dtype)
    shares, steepness = shares_of(queries, keys, prior)
    parts = nearest(shares).to(dtype)
    mixed = tl.dot(parts, values)
    dmixed = (dmixed * slope(mixed)).to(dtype)
    dshares = tl.dot(dmixed, tl.trans(values)) * slope(shares)
    dscores = (dshares - tl.sum(dshares * shares, 1)[:, None]) * steepness
    dqueries, dkeys = tl.dot(dscores.to(dtype), keys), tl.dot(tl.trans(dscores.to(dtype)), queries)
    return nearest(mixed).to(dtype), dqueries, dkeys, tl.dot(tl.trans(parts), dmixed), dscores


@triton.jit
def unit_back(v: Tile, length: Tile, drounded: Tile) -> tuple[Tile, Tile]:
    """Of v scaled to `length` and rounded: the gradient of v, and each token's of the length."""
    unit = v * inverse_length(v)
    dscaled = drounded * slope(unit * length)
    dlength = tl.sum(dscaled * unit, 1)
    return (dscaled - unit * dlength[:, None]) * (inverse_length(v) * length), dlength


@triton.jit(do_not_specialize=["temperature_at", "windows", "height", "width", "left", "top", "heads"])
def attention(
    t_at: Tile,
    prior_at: Tile,
    temperature_at: Tile,
    dmixed_at: Tile,
    out_at: Tile,
    sums: Tile,
    windows: int,
    height: int,
    width: int,
    left: int,
    top: int,
    heads: int,
) -> None:
    """Of a wide block; the grid's second axis is the head. With `dmixed_at`, the output is the gradient of t,
    and a row of `sums` holds those of all priors and then of all temperatures."""
    head = tl.program_id(1)
    dtype: tl.constexpr = t_at.dtype.element_ty
    prior, temperature = tl.load(prior_at + head * 4096 + grid(64, 64)), tl.load(temperature_at + head)
    dprior, dtemperature = tl.zeros((64, 64), tl.float32), tl.zeros((64,), tl.float32)
    for window in range(tl.program_id(0), windows, tl.num_programs(0)):
        tokens, inside = window_tokens(window, height, width, left, top)
        at, mixed_at = (tokens * heads + head) * 96 + grid(1, 32), (tokens * heads + head) * 32 + grid(1, 32)
        q = tl.load(t_at + at, inside, 0.0).to(tl.float32)
        k = tl.load(t_at + at + 32, inside, 0.0).to(tl.float32)
        v = tl.load(t_at + at + 64, inside, 0.0).to(tl.float32)
        if dmixed_at is None:
            tl.store(out_at + mixed_at, attend(q, k, v, prior, temperature, dtype), inside)
        else:
            dmixed = tl.load(dmixed_at + mixed_at, inside, 0.0)
            _, dqueries, dkeys, dvalues, dscores = mix_back(q, k, v, prior, temperature, dmixed, dtype)
            dq, dtemperatures = unit_back(q, temperature, dqueries)
            dk = unit_back(k, 1.0, dkeys)[0]
            tl.store(out_at + at, dq, inside)
            tl.store(out_at + at + 32, dk, inside)
            tl.store(out_at + at + 64, dvalues * slope(v), inside)
            dprior += dscores
            dtemperature += dtemperatures
    if dmixed_at is not None:
        sums += tl.program_id(0) * heads * 4097
        tl.store(sums + head * 4096 + grid(64, 64), dprior)
        tl.store(sums + heads * 4096 + head, tl.sum(dtemperature))


@triton.jit
def third_of_qkv(third: tl.constexpr) -> Tile:
    return grid(32, 1) * 96 + third * 32 + grid(1, 32)


@triton.jit
def root_mean_square(out: Tile) -> Tile:
    return tl.sqrt(tl.sum(out * out, 1) / 32 + 1e-12)[:, None]


@triton.jit(do_not_specialize=["temperature_at", "windows", "height", "width", "left", "top"])
def narrow_attention(
    y_at: Tile,
    qkv_at: Tile,
    proj_at: Tile,
    scale_at: Tile,
    prior_at: Tile,
    temperature_at: Tile,
    out_at: Tile,
    rms_at: Tile,
    windows: int,
    height: int,
    width: int,
    left: int,
    top: int,
) -> None:
    """The second half of a 32-channel block, and the root mean square of each token's output."""
    wq, wk = tl.load(qkv_at + third_of_qkv(0)), tl.load(qkv_at + third_of_qkv(1))
    wv, proj = tl.load(qkv_at + third_of_qkv(2)), tl.load(proj_at + grid(32, 32))
    scale = tl.load(scale_at + grid(1, 32)).to(tl.float32)
    prior, temperature = tl.load(prior_at + grid(64, 64)), tl.load(temperature_at)
    for window in range(tl.program_id(0), windows, tl.num_programs(0)):
        tokens, inside = window_tokens(window, height, width, left, top)
        y = tl.load(y_at + tokens * 32 + grid(1, 32), inside, 0.0).to(tl.float32)
        x = nearest(y).to(proj.dtype)
        mixed = attend(tl.dot(x, wq), tl.dot(x, wk), tl.dot(x, wv), prior, temperature, proj.dtype)
        out = tl.dot(mixed, proj) + y * scale
        tl.store(out_at + tokens * 32 + grid(1, 32), out, inside)
        tl.store(rms_at + tokens, root_mean_square(out), inside)


@triton.jit
def penalty_back(out_at: Tile, drms_at: Tile, dout_at: Tile, total_at: Tile) -> None:
    """Adds to the output's gradient what comes by way of its root mean square."""
    tokens = tl.program_id(0) * 64 + grid(64, 1)
    at = tokens * 32 + grid(1, 32)
    out = tl.load(out_at + at).to(tl.float32)
    pull = tl.load(drms_at + tokens) / (32 * root_mean_square(out))
    tl.store(total_at + at, tl.load(dout_at + at) + out * pull)


@triton.jit(do_not_specialize=["temperature_at", "windows", "height", "width", "left", "top"])
def narrow_mix_back(
    y_at: Tile,
    qkv_at: Tile,
    proj_at: Tile,
    prior_at: Tile,
    temperature_at: Tile,
    dout_at: Tile,
    middle_at: Tile,
    sums: Tile,
    windows: int,
    height: int,
    width: int,
    left: int,
    top: int,
) -> None:
    """The part of narrow_attention's gradient that needs windows. In one kernel with the rest, registers spill.

    A token of `middle` gets the first four results of `mix_back`. A row of `sums` is the prior's gradient.
    """
    wq, wk = tl.load(qkv_at + third_of_qkv(0)), tl.load(qkv_at + third_of_qkv(1))
    wv, proj = tl.load(qkv_at + third_of_qkv(2)), tl.load(proj_at + grid(32, 32))
    prior, temperature = tl.load(prior_at + grid(64, 64)), tl.load(temperature_at)
    dprior = tl.zeros((64, 64), tl.float32)
    for window in range(tl.program_id(0), windows, tl.num_programs(0)):
        tokens, inside = window_tokens(window, height, width, left, top)
        at, middle = tokens * 32 + grid(1, 32), middle_at + tokens * 128 + grid(1, 32)
        x = nearest(tl.load(y_at + at, inside, 0.0).to(tl.float32)).to(proj.dtype)
        dmixed = tl.dot(tl.load(dout_at + at, inside, 0.0), tl.trans(proj))
        mixed, dqueries, dkeys, dvalues, dscores = mix_back(
            tl.dot(x, wq), tl.dot(x, wk), tl.dot(x, wv), prior, temperature, dmixed, proj.dtype
        )
        dprior += dscores
        tl.store(middle, mixed, inside)
        tl.store(middle + 32, dqueries, inside)
        tl.store(middle + 64, dkeys, inside)
        tl.store(middle + 96, dvalues, inside)
    tl.store(sums + tl.program_id(0) * 4096 + grid(64, 64), dprior)


@triton.jit(do_not_specialize=["temperature_at"])
def narrow_tokens_back(
    y_at: Tile,
    qkv_at: Tile,
    scale_at: Tile,
    temperature_at: Tile,
    dout_at: Tile,
    middle_at: Tile,
    dy_at: Tile,
    sums: Tile,
    tiles: int,
) -> None:
    """The rest. A row of `sums` holds the gradients of qkv, proj, the scale and the temperature."""
    wq, wk = tl.load(qkv_at + third_of_qkv(0)), tl.load(qkv_at + third_of_qkv(1))
    wv, temperature = tl.load(qkv_at + third_of_qkv(2)), tl.load(temperature_at)
    scale = tl.load(scale_at + grid(1, 32)).to(tl.float32)
    dwq, dwk = tl.zeros((32, 32), tl.float32), tl.zeros((32, 32), tl.float32)
    dwv, dproj = tl.zeros((32, 32), tl.float32), tl.zeros((32, 32), tl.float32)
    dscale, dtemperature = tl.zeros((64, 32), tl.float32), tl.zeros((64,), tl.float32)
    for tile in range(tl.program_id(0), tiles, tl.num_programs(0)):
        at, middle = tile * 2048 + grid(64, 32), middle_at + (tile * 64 + grid(64, 1)) * 128 + grid(1, 32)
        y, dout = tl.load(y_at + at).to(tl.float32), tl.load(dout_at + at)
        x = nearest(y).to(wq.dtype)
        dq, dtemperatures = unit_back(tl.dot(x, wq), temperature, tl.load(middle + 32))
        dk, _ = unit_back(tl.dot(x, wk), 1.0, tl.load(middle + 64))
        dv = tl.load(middle + 96) * slope(tl.dot(x, wv))
        dq, dk, dv = dq.to(wq.dtype), dk.to(wq.dtype), dv.to(wq.dtype)
        dtemperature += dtemperatures
        dscale += dout * y
        dproj = tl.dot(tl.trans(tl.load(middle)), dout, dproj)
        dwq, dwk = tl.dot(tl.trans(x), dq, dwq), tl.dot(tl.trans(x), dk, dwk)
        dwv = tl.dot(tl.trans(x), dv, dwv)
        dx = tl.dot(dq, tl.trans(wq), tl.dot(dk, tl.trans(wk), tl.dot(dv, tl.trans(wv))))
        tl.store(dy_at + at, dx * slope(y) + dout * scale)
    sums += tl.program_id(0) * (4096 + 32 + 1)
    tl.store(sums + third_of_qkv(0), dwq)
    tl.store(sums + third_of_qkv(1), dwk)
    tl.store(sums + third_of_qkv(2), dwv)
    tl.store(sums + 3072 + grid(32, 32), dproj)
    tl.store(sums + 4096 + tl.arange(0, 32), tl.sum(dscale, 0))
    tl.store(sums + 4128, tl.sum(dtemperature))
