# mypy: disable-error-code="untyped-decorator"
"""Triton kernels for the parts of network.py, and for their gradients. fused.py launches them.

In plain PyTorch a step is bound by memory traffic, most of it in the 32-channel blocks. So each half of
such a block is one kernel, whose backward pass computes the hidden values again and does not store them.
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
def feed_forward_back(
    raw_at: Tile, w1_at: Tile, w2_at: Tile, scale_at: Tile, dy_at: Tile, draw_at: Tile, sums: Tile, tiles: int
) -> None:
    """A row of `sums` holds the gradients of w1, w2 and the scale."""
    w1, w2 = tl.load(w1_at + grid(32, 128)), tl.load(w2_at + grid(128, 32))
    scale = tl.load(scale_at + grid(1, 32)).to(tl.float32)
    dw1, dw2 = tl.zeros((128, 32), tl.float32), tl.zeros((128, 32), tl.float32)
    dscale = tl.zeros((64, 32), tl.float32)
    for tile in range(tl.program_id(0), tiles, tl.num_programs(0)):
        at = tile * 2048 + grid(64, 32)
        raw, dy = tl.load(raw_at + at).to(tl.float32), tl.load(dy_at + at)
        x = nearest(raw).to(w1.dtype)
        hidden, steepness = activated(tl.dot(x, w1))
        dw2 = tl.dot(tl.trans(hidden.to(w1.dtype)), dy, dw2)
        dhidden = (tl.dot(dy, tl.trans(w2)) * steepness).to(w1.dtype)
        dw1 = tl.dot(tl.trans(dhidden), x, dw1)
        tl.store(draw_at + at, tl.dot(dhidden, tl.trans(w1)) * slope(raw) + dy * scale)
        dscale += dy * raw
    sums += tl.program_id(0) * (2 * 4096 + 32)
    tl.store(sums + grid(32, 128), tl.trans(dw1))
    tl.store(sums + 4096 + grid(128, 32), dw2)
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
def attend_back(
    q: Tile, k: Tile, v: Tile, prior: Tile, temperature: Tile, dmixed: Tile, dtype: tl.constexpr
) -> tuple[Tile, Tile, Tile, Tile, Tile, Tile]:
    """What `attend` gives; then the gradients of q, k, v and the prior, and each query's of the temperature."""
    q_unit, k_unit = q * inverse_length(q), k * inverse_length(k)
    queries, keys = nearest(q_unit * temperature).to(dtype), nearest(k_unit).to(dtype)
    shares, steepness = shares_of(queries, keys, prior)
    parts, values = nearest(shares).to(dtype), nearest(v).to(dtype)
    mixed = tl.dot(parts, values)
    dmixed = (dmixed * slope(mixed)).to(dtype)
    dv = tl.dot(tl.trans(parts), dmixed) * slope(v)
    dshares = tl.dot(dmixed, tl.trans(values)) * slope(shares)
    dscores = (dshares - tl.sum(dshares * shares, 1)[:, None]) * steepness
    dq = tl.dot(dscores.to(dtype), keys) * slope(q_unit * temperature)
    dk = tl.dot(tl.trans(dscores.to(dtype)), queries) * slope(k_unit)
    dtemperature = tl.sum(dq * q_unit, 1)
    dq = (dq - q_unit * dtemperature[:, None]) * (inverse_length(q) * temperature)
    dk = (dk - k_unit * tl.sum(dk * k_unit, 1)[:, None]) * inverse_length(k)
    return nearest(mixed).to(dtype), dq.to(dtype), dk.to(dtype), dv.to(dtype), dscores, dtemperature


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
            _, dq, dk, dv, dscores, dtemperatures = attend_back(q, k, v, prior, temperature, dmixed, dtype)
            tl.store(out_at + at, dq, inside)
            tl.store(out_at + at + 32, dk, inside)
            tl.store(out_at + at + 64, dv, inside)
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


@triton.jit(do_not_specialize=["temperature_at", "windows", "height", "width", "left", "top"])
def narrow_attention_back(
    y_at: Tile,
    qkv_at: Tile,
    proj_at: Tile,
    scale_at: Tile,
    prior_at: Tile,
    temperature_at: Tile,
    out_at: Tile,
    dout_at: Tile,
    drms_at: Tile,
    dy_at: Tile,
    sums: Tile,
    windows: int,
    height: int,
    width: int,
    left: int,
    top: int,
) -> None:
    """A row of `sums` holds the gradients of qkv, proj, the scale, the prior and the temperature."""
    wq, wk = tl.load(qkv_at + third_of_qkv(0)), tl.load(qkv_at + third_of_qkv(1))
    wv, proj = tl.load(qkv_at + third_of_qkv(2)), tl.load(proj_at + grid(32, 32))
    scale = tl.load(scale_at + grid(1, 32)).to(tl.float32)
    prior, temperature = tl.load(prior_at + grid(64, 64)), tl.load(temperature_at)
    dwq, dwk = tl.zeros((32, 32), tl.float32), tl.zeros((32, 32), tl.float32)
    dwv, dproj = tl.zeros((32, 32), tl.float32), tl.zeros((32, 32), tl.float32)
    dscale, dprior = tl.zeros((32,), tl.float32), tl.zeros((64, 64), tl.float32)
    dtemperature = tl.zeros((64,), tl.float32)
    for window in range(tl.program_id(0), windows, tl.num_programs(0)):
        tokens, inside = window_tokens(window, height, width, left, top)
        at = tokens * 32 + grid(1, 32)
        y, out = (
            tl.load(y_at + at, inside, 0.0).to(tl.float32),
            tl.load(out_at + at, inside, 0.0).to(tl.float32),
        )
        pull = tl.load(drms_at + tokens, inside, 0.0) / (32 * root_mean_square(out))
        dout = (tl.load(dout_at + at, inside, 0.0) + out * pull).to(proj.dtype)
        dscale += tl.sum(dout * y, 0)
        x, dmixed = nearest(y).to(proj.dtype), tl.dot(dout, tl.trans(proj))
        mixed, dq, dk, dv, dscores, dtemperatures = attend_back(
            tl.dot(x, wq), tl.dot(x, wk), tl.dot(x, wv), prior, temperature, dmixed, proj.dtype
        )
        dprior += dscores
        dtemperature += dtemperatures
        dproj = tl.dot(tl.trans(mixed), dout, dproj)
        dwq, dwk = tl.dot(tl.trans(x), dq, dwq), tl.dot(tl.trans(x), dk, dwk)
        dwv = tl.dot(tl.trans(x), dv, dwv)
        dx = tl.dot(dq, tl.trans(wq), tl.dot(dk, tl.trans(wk), tl.dot(dv, tl.trans(wv))))
        tl.store(dy_at + at, dx * slope(y) + dout * scale, inside)
    sums += tl.program_id(0) * (4096 + 32 + 4096 + 1)
    tl.store(sums + third_of_qkv(0), dwq)
    tl.store(sums + third_of_qkv(1), dwk)
    tl.store(sums + third_of_qkv(2), dwv)
    tl.store(sums + 3072 + grid(32, 32), dproj)
    tl.store(sums + 4096 + tl.arange(0, 32), dscale)
    tl.store(sums + 4128 + grid(64, 64), dprior)
    tl.store(sums + 8224, tl.sum(dtemperature))
