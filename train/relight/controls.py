"""Turns crops into a batch: it chooses --tone and --structure for each pixel, and the target that follows."""

import torch
from common import frames
from common.clips import Crops
from common.frames import Batch
from torch import Tensor

from relight.footage import NOTES, RIGHTWARD, SOURCE, STRUCTURE, TONE, VECTORS

DEFAULT_SHARE = 0.65  # of the clips have both controls at 1
MASKED_SHARE = 0.15  # have controls that vary over the picture


def control_map(dice: Tensor, is_default: Tensor, is_masked: Tensor, side: int) -> Tensor:
    """From four dice: a strength of 0 to 2, which a mask cuts into stripes of any direction and sharpness."""
    strength, turn, phase, softness = dice.unbind(-1)
    y = torch.linspace(0, 6, side, device=dice.device)[:, None, None]
    along = y * (torch.pi * turn).sin() + y.transpose(0, 1) * (torch.pi * turn).cos()
    stripes = (0.5 + (along + 2 * torch.pi * phase).sin() / (0.001 + 2 * softness**3)).clamp(0, 1)
    return torch.where(is_default, 1, (2.3 * strength - 0.3).clamp(min=0)) * torch.where(
        is_masked, stripes, 1
    )


def mirrored(pixels: Tensor) -> Tensor:
    planes = torch.arange(pixels.shape[3], device=pixels.device)
    return pixels.flip(2) * torch.where((planes == VECTORS.start) | (planes == RIGHTWARD), -1, 1)


def truest_vectors(found: Tensor, pan: Tensor) -> Tensor:
    """What flicker is measured along. The search errs most at edges, and its own vectors would hide that.

    Only a pan's true vector is known, and it does not hold for a crop that has no past or repeats a frame.
    """
    is_moved = ((found != 0) & (found.abs() < -frames.NO_PAST)).flatten(1).any(1).view(-1, 1, 1, 1)
    return torch.where(is_moved & (pan != 0).any(3, keepdim=True), pan, found)


def batch_of(crops: Crops) -> Batch:
    """Dice of all ones give the default controls, and no mirror."""
    dice = crops.dice[:, None, None, None]
    is_mirrored, (across, down) = dice[..., 10] < 0.5, crops.notes[:, None, None].split(1, 3)
    pixels = torch.where(is_mirrored, mirrored(crops.pixels), crops.pixels)
    pan = torch.cat([torch.where(is_mirrored, -across, across), down], 3)
    is_default, is_masked = dice[..., 0] > 1 - DEFAULT_SHARE, dice[..., 1] < MASKED_SHARE
    tone, structure = (
        control_map(dice[..., first : first + 4], is_default, is_masked, pixels.shape[1]) for first in (2, 6)
    )
    # The change goes onto the source as it was delivered: the model is no restorer.
    source = pixels[..., SOURCE]
    change = tone * pixels[..., TONE] + structure * pixels[..., STRUCTURE]
    target = (frames.to_rgb(source, crops.coding).clamp(0, 1) + change).clamp(0, 1)
    lanes = frames.control_lanes(tone, structure)
    notes = torch.cat([pixels[..., NOTES], truest_vectors(pixels[..., VECTORS], pan)], 3)
    return Batch(source, crops.coding, pixels[..., VECTORS], lanes, target, notes)
