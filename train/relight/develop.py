"""Turns the tracer's pixels into what training sees. Tensors are [shot][frame][y][x][channel]."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from relight.shots import Look
from relight.tracer import PIXEL

HINTS = 8
# Among large bare planes, true occlusion is too faint to see. Where a look asks for it, the share of the light
# that gets through is applied again, to these powers: once for what is near, and once for all.
CONTACT_DEEPENING, BROAD_DEEPENING = 2.6, 1.2
DEEPEST = 0.07  # the share of the traced light that is always left
# In a level, broad shade leaves this share of the plain light, or the far end of a dark room would be black.
LEAST_BROAD_LIGHT, MOST_LIFT = 0.2, 2
# Deep shade is made up for by more light elsewhere: in a bright picture little, lest it burn out.
REBRIGHTENING_LIMITS = (1.7, 3.5)


class Pictures(NamedTuple):
    """Colours are display codes from 0 to 1. The target is the input plus both changes."""

    plain: Tensor
    structure: Tensor  # the change that contact shadows and smooth edges make
    tone: Tensor  # the change that all broader light makes
    kept: Tensor  # 1 where nothing may change: open sky, and opaque overlays
    hints: Tensor  # what the heads that exist only in training learn, each with a spread near 1
    known: Tensor  # how far the hints can be seen through the overlay

    def target(self, tone: Tensor | float = 1, structure: Tensor | float = 1) -> Tensor:
        return (self.plain + tone * self.tone + structure * self.structure).clamp(0, 1)


def layers(pixels: Tensor) -> dict[str, Tensor]:
    names = PIXEL.names or ()
    return dict(zip(names, pixels.split([PIXEL[name].itemsize // 4 for name in names], -1), strict=True))


def blurred(x: Tensor, radius: int) -> Tensor:
    planes = x.flatten(0, 1).permute(0, 3, 1, 2)
    for size, padding in (((1, 2 * radius + 1), (0, radius)), ((2 * radius + 1, 1), (radius, 0))):
        planes = functional.avg_pool2d(planes, size, 1, padding, count_include_pad=False)
    return planes.permute(0, 2, 3, 1).reshape(x.shape)


def to_codes(light: Tensor) -> Tensor:
    light = light.clamp(0, 1)
    return torch.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def brightness(light: Tensor) -> Tensor:
    """Of each whole shot, so that exposure does not flicker; the mean is taken as the eye would."""
    return (light.clamp(min=0) ** (1 / 2.2)).mean((1, 2, 3, 4), keepdim=True) ** 2.2 + 1e-9


def baked_light(layer: dict[str, Tensor], depth: Tensor) -> Tensor:
    """The traced light over the plain, without its noise, as a light map or screen-space occlusion has it."""
    ratio = (layer["traced_light"] + 0.02) / (layer["plain_light"] + 0.02)
    # A bilateral filter by slices of depth, so that little leaks round the outline of a thing.
    phases = 2 * torch.pi * (depth / 0.6 + torch.arange(4, device=depth.device) / 4)
    slices = phases.cos().clamp(min=0) ** 4 * (layer["coverage"] + 1e-3)
    spread = [(blurred(blurred(slices * value, 2), 2) * slices).sum(-1, keepdim=True) for value in (ratio, 1)]
    return spread[0] / spread[1]


def deepened(lit: Tensor, plain: Tensor, power: Tensor, least_light: Tensor | float = 0) -> Tensor:
    """A grey factor, so that colour bleeding stays as it was traced. What is under `least_light` is lifted."""
    share = (lit.sum(-1, keepdim=True) + 1e-5) / (plain.sum(-1, keepdim=True) + 1e-5)
    return (share.clamp(0.35, 1) ** power).maximum((least_light / share).clamp(max=MOST_LIFT))


def floored(factor: Tensor) -> Tensor:
    return 1 - (1 - DEEPEST) * (1 - factor)


def hints_of(layer: dict[str, Tensor], depth: Tensor) -> Tensor:
    ratio = ((layer["traced_light"] + 0.02) / (layer["plain_light"] + 0.02)).log().clamp(-1.8, 0.6)
    reliefs = [2 * (gain * (depth - blurred(depth, radius))).tanh() for gain, radius in ((12, 8), (4, 32))]
    normal = 2 * layer["normal"] - torch.tensor([0, 0, 1], device=depth.device)
    return torch.cat(
        [normal, 2 * layer["upness"] - 0.7, *reliefs, 3 * ratio + 1, 1 - 2 * layer["coverage"]], -1
    )


def edges(normal: Tensor, depth: Tensor) -> Tensor:
    """Near 1 along creases and outlines. A plane's depth is nearly its own blur, however steep it is."""
    crease = (normal - blurred(normal, 1)).abs().sum(-1, keepdim=True)
    outline = (blurred(depth, 1) - depth).clamp(min=0)
    return (5 * crease + 30 * outline - 0.4).clamp(0, 1)


def banded(codes: Tensor, step: float) -> Tensor:
    """As a small palette shows it: few greys and fewer saturations, so that dark paint breaks into blotches."""
    grey = codes.mean(-1, keepdim=True)
    saturation = (codes - grey).norm(dim=-1, keepdim=True) + 1e-6
    snapped = (saturation / (2 * step)).round() * 2 * step
    return ((grey / step).round() * step + (codes - grey) * snapped / saturation).clamp(0, 1)


def enlarged(planes: Tensor, look: Look) -> Tensor:
    """[frame][y][x][channel], as if rendered smaller and scaled up. The changes get the picture's own blocks."""
    planes = planes.permute(0, 3, 1, 2)
    side = planes.shape[2]
    small = functional.interpolate(
        planes, round(side / look.enlargement), mode="bilinear" if look.is_smooth else "nearest-exact"
    )
    large = functional.interpolate(small, side, mode="nearest-exact" if look.is_blocky else "bilinear")
    return large.permute(0, 2, 3, 1)


def develop(pixels: Tensor, overlays: Tensor, looks: list[Look]) -> Pictures:
    """`overlays` is [shot][y][x][RGBA] bytes."""
    layer = layers(pixels.nan_to_num(0, 0, 0))  # or one degenerate ray in billions would end a run
    fields = torch.tensor(looks, dtype=torch.float32, device=pixels.device)
    look = dict(zip(Look._fields, fields.T[..., None, None, None, None], strict=True))
    overlay = overlays[:, None] / 255
    alpha = overlay[..., 3:]
    depth = layer["log_depth"] + 6 * (1 - layer["coverage"])  # the sky counts as 400 metres away

    def matched(light: Tensor) -> Tensor:
        """What keeps the plain picture's brightness, which is the artist's choice."""
        return (brightness(layer["smooth_lit"]) / brightness(light)).clamp(0.5, 2.5)

    baked, inked = torch.ones_like(depth), torch.ones_like(depth)
    for shot, its_look in enumerate(looks):  # one by one, since these take long and few shots have them
        own = slice(shot, shot + 1)
        if its_look.baked:
            baked[own] = (
                baked_light({name: x[own] for name, x in layer.items()}, depth[own]) ** its_look.baked
            )
        if its_look.outline:
            inked[own] = 1 - its_look.outline * edges(layer["normal"][own], depth[own])
    baked = baked * matched(layer["smooth_lit"] * baked)
    highlights = (
        layer["smooth_lit"][:, :, ::4, ::4].amax(-1).flatten(1).quantile(0.95, 1).view(-1, 1, 1, 1, 1)
    )
    exposure = (look["highlights"] / (highlights + 0.01)).clamp(0.3, 3) ** 0.8
    is_sky = (layer["coverage"] == 0) & (layer["aliased_added"] == layer["added"]).all(-1, keepdim=True)
    is_sky &= (layer["aliased_lit"] == 0).all(-1, keepdim=True)

    def shown(lit: Tensor, added: Tensor) -> Tensor:
        codes = to_codes(lit * exposure + added) ** look["gamma"] * inked
        codes = codes.mean(-1, keepdim=True).lerp(codes, look["saturation"])
        return (
            codes.lerp(blurred(codes, 1), look["softness"]).clamp(0, 1) * (1 - alpha)
            + overlay[..., :3] * alpha
        )

    smooth = layer["smooth_lit"] * baked
    plain = shown(
        torch.where(look["is_smooth"] > 0, smooth, layer["aliased_lit"] * baked),
        torch.where(look["is_smooth"] > 0, layer["added"], layer["aliased_added"]),
    )
    near = (layer["contact_lit"] - layer["smooth_lit"]) * baked * (1 - look["baked"])
    creases = deepened(layer["contact_lit"], layer["smooth_lit"], CONTACT_DEEPENING * look["deepening"])
    least_light = LEAST_BROAD_LIGHT * look["deepening"].clamp(max=1)
    hollows = deepened(
        layer["traced_lit"], layer["smooth_lit"], BROAD_DEEPENING * look["deepening"], least_light
    )
    light = layer["traced_lit"] * matched(layer["traced_lit"])
    deep = light * floored(creases * hollows)
    contact = shown((smooth + near) * floored(creases), layer["added"])
    headroom = (0.7 / (exposure * highlights + 1e-6)).clamp(*REBRIGHTENING_LIMITS)
    traced = shown(deep * (brightness(light) / brightness(deep)).minimum(headroom), layer["added"])
    kept = is_sky | (alpha == 1)
    structure, tone = (contact - plain) * ~kept, (traced - contact) * ~kept
    known = (1 - alpha).expand(kept.shape).clone()
    pictures = Pictures(plain, structure, tone, kept.float(), hints_of(layer, depth), known)
    for shot, its_look in enumerate(looks):
        if its_look.banding:
            plain[shot] = banded(plain[shot], its_look.banding)
        for planes in pictures if its_look.enlargement > 1 else ():
            planes[shot] = enlarged(planes[shot], its_look)
    return pictures
