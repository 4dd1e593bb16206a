"""Clips, and the batches that are made of them."""

import unittest

import numpy as np
import torch
from common import clips, frames, video
from common.clips import DICE, Crops
from common.frames import Batch
from relight import delivery, footage, overlays
from relight.controls import batch_of, truest_vectors
from relight.develop import Pictures
from relight.dice import Dice
from relight.studio import Studio
from torch import Tensor
from workshop import BUILD, STOCK, small_library


def batch_with(dice: Tensor) -> Batch:
    """Of a mid grey, which tone makes redder by 0.1 and structure makes less green by 0.1."""
    pixels = torch.zeros(len(dice), 16, 16, footage.PLANES)
    pixels[..., footage.SOURCE] = 127.5
    pixels[..., footage.TONE.start], pixels[..., footage.STRUCTURE.start + 1] = 0.1, -0.1
    coding = torch.from_numpy(video.RGB.coding).expand(len(dice), -1)
    return batch_of(Crops(pixels, coding, 0 * dice[:, :2], dice))


class Controls(unittest.TestCase):
    def test_the_defaults_give_the_whole_change(self) -> None:
        batch = batch_with(torch.ones(1, DICE))
        self.assertTrue((batch.controls[..., :2] == 1).all())
        torch.testing.assert_close(batch.target, torch.tensor([0.6, 0.4, 0.5]).expand(1, 16, 16, 3))

    def test_each_pixel_follows_what_the_network_is_told(self) -> None:
        batch = batch_with(torch.rand(200, DICE, generator=torch.Generator().manual_seed(1)))
        tone, structure, _, _ = batch.controls.unbind(3)
        torch.testing.assert_close(batch.target[..., 0], 0.5 + 0.1 * tone)
        torch.testing.assert_close(batch.target[..., 1], 0.5 - 0.1 * structure)
        for control in (tone, structure):
            self.assertTrue(control.min() == 0 and 1.8 < control.max() <= 2)
            self.assertGreater(control.std((1, 2)).max(), 0.3)

    def test_a_mirror_turns_the_vectors_and_the_normals_too(self) -> None:
        pixels = torch.rand(1, 4, 4, footage.PLANES).expand(2, -1, -1, -1)
        dice = torch.ones(2, DICE)
        dice[1, 10] = 0
        batch = batch_of(Crops(pixels, torch.from_numpy(video.RGB.coding).expand(2, -1), dice[:, :2], dice))
        for field, negated in ((batch.target, []), (batch.vectors, [0]), (batch.notes, [2, -2])):
            wanted = field[0].flip(1)
            wanted[..., negated] *= -1
            torch.testing.assert_close(field[1], wanted)

    def test_flicker_follows_a_pan_s_true_vector_where_the_past_is_moved(self) -> None:
        searched = [15, 2, frames.NO_PAST, frames.NO_PAST]
        found = torch.tensor([searched, searched, [0] * 4, [frames.NO_PAST] * 4]).view(4, 1, 2, 2)
        vectors = truest_vectors(found, torch.tensor([[16, 0], [0, 0], [16, 0], [16, 0]]).view(4, 1, 1, 2))
        self.assertEqual(vectors[0].flatten().tolist(), [16, 0, 16, 0])
        self.assertTrue(vectors[1:].equal(found[1:]))


class Clips(unittest.TestCase):
    def test_the_vectors_of_a_pan_lead_to_the_same_change(self) -> None:
        plan = footage.Plan(STOCK, 64, 8, 0, 1, compressed_share=0, overlay=overlays.nothing)
        studio, moved, unmoved = Studio(small_library(), BUILD, torch.device("cpu")), 0.0, 0.0
        # Several, since so small a crop can be a bare wall, in which no motion shows.
        for seed in [[number] for number in range(8, 20) if footage.kind_of(plan, [number]) == "pan"]:
            clip, label = footage.make_clip(studio, plan, seed)
            tone, vectors = clip[..., footage.TONE].float(), clip[1:, ..., footage.VECTORS]
            past, has_past = frames.sample_past(tone[:-1], vectors)
            self.assertGreater(has_past.float().mean(), 0.8)
            moved += float(((tone[1:] - past) * has_past).abs().mean())
            unmoved += float(((tone[1:] - tone[:-1]) * has_past).abs().mean())
            hints, true = clip[..., footage.NOTES].float(), torch.from_numpy(label.notes).expand_as(vectors)
            past, has_past = frames.sample_past(hints[:-1], true)
            self.assertFalse(((hints[1:] - past) * has_past)[:, 1:-1, 1:-1].any())
        self.assertLess(moved, unmoved / 4)

    def test_a_changing_light_scales_the_scenery_and_its_change_alike(self) -> None:
        clip = torch.full((12, 1, 2, footage.PLANES), 100.0)
        clip[:, :, 0, footage.KEPT] = 0
        for seed in range(4):
            changed = footage.with_changing_light(clip, Dice(seed))
            scenery = changed[:, 0, 0]
            self.assertTrue(50 <= scenery[:, 0].min() <= 90 and scenery[:, 0].max() == 100)
            for planes in (footage.TONE, footage.STRUCTURE):
                torch.testing.assert_close(scenery[:, planes].round(), scenery[:, footage.SOURCE])
            self.assertTrue(changed[:, :, 1].equal(clip[:, :, 1]))

    def test_padding_mirrors_as_nrfilter_does(self) -> None:
        clip = torch.arange(1.0, 401).view(1, 20, 20, 1).repeat(1, 1, 1, footage.PLANES)
        padded = footage.padded(clip, 1, Dice(1))[0]
        height, width = ((padded[..., footage.KNOWN] > 0).any(axis).sum() for axis in (1, 0))
        self.assertLess(max(height, width), 20)
        wanted = np.pad(clip[0, :height, :width, 0], ((0, 20 - height), (0, 20 - width)), "reflect")
        np.testing.assert_array_equal(padded[..., 0], wanted)

    def test_no_clip_is_shown_again_while_another_is_unseen(self) -> None:
        ring, random = clips.Ring((2, 1, 1, 1), 40, torch.device("cpu")), np.random.default_rng(1)
        for _ in range(2):  # the second time, the ring has wrapped round
            for _ in range(30):
                ring.add(torch.zeros(1), clips.Label(video.RGB.coding, np.zeros(1)))
            fresh = list(range(ring.count - 30, ring.count))
            self.assertCountEqual([ring.least_seen(random) for _ in fresh], fresh)
        stream = clips.follow(ring, random, is_fresh_first=True)
        ring.add(torch.zeros(1), clips.Label(video.RGB.coding, np.ones(1)))
        self.assertEqual(next(stream)[2], 1)

    def test_an_overlay_weighs_more_than_sky_unless_it_hides_all(self) -> None:
        known = torch.tensor([[0.0, 1, 1], [0, 0, 0]]).view(2, 1, 1, 3, 1)
        kept = torch.tensor([[1.0, 1, 0], [1, 1, 1]]).view(known.shape)
        weights = footage.weighted_kept(Pictures(kept, kept, kept, kept, kept, known))
        wanted = [[footage.OVERLAY_WEIGHT, 1, 0], [footage.SCREEN_WEIGHT] * 3]
        np.testing.assert_allclose(weights.view(2, 3), wanted)

    def test_every_delivery_keeps_the_colours(self) -> None:
        rgb = np.broadcast_to(np.array([200, 60, 120], np.uint8), (2, 16, 16, 3))
        for seed, share, wanted in (
            (1, 0, video.RGB),
            (3, 0, video.Format(video.BT709)),
            (3, 1, video.JPEG),
            (5, 1, video.Format(video.BT601)),
        ):
            form, codes = delivery.degraded(rgb, Dice(seed), share)
            self.assertEqual(form, wanted)
            np.testing.assert_allclose(255 * (codes - form.zero) @ form.to_rgb, rgb, atol=5)
