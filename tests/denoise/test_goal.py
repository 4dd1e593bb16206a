"""What the network is asked for."""

import unittest

import torch
from bench import SIDE
from common import frames
from common.clips import DICE, Crops
from common.video import BT601, RGB, Format
from denoise import goal
from denoise.makers import Notes


def batch_of(source, truth, form, dice, **facts):
    count = len(dice)
    vectors = torch.full((SIDE, SIDE, 2), float(frames.NO_PAST))
    pixels = torch.cat([source, truth, vectors], 2).expand(count, -1, -1, -1)
    coding, notes = (torch.tensor(field).float().expand(count, -1) for field in (form.coding, Notes(**facts)))
    return goal.to_batch(Crops(pixels, coding, notes, dice), has_strengths=True)


class Goals(unittest.TestCase):
    def setUp(self):
        torch.manual_seed(1)

    def test_each_pixel_follows_the_strength_that_its_lanes_tell(self):
        truth = 128 + 2 * torch.randn(SIDE, SIDE, 3)
        source = truth + 10 * torch.randn(SIDE, SIDE, 3)
        batch = batch_of(source, truth, RGB, torch.rand(128, DICE))
        strength = batch.controls[..., 1:2]
        self.assertGreater(strength.std((1, 2, 3)).max(), 0.1)
        gentle, hard = ((strength <= 1).expand_as(batch.target), (strength > 1.5).expand_as(batch.target))
        wanted = source + strength * (truth - source)
        self.assertLess((255 * batch.target - wanted)[gentle].abs().max(), 0.01)
        self.assertLess((255 * batch.target[hard]).std(), 0.6 * truth.std())

    def test_compression_is_undone_only_above_a_strength_of_1(self):
        source, truth = torch.full((SIDE, SIDE, 3), 100.0), torch.full((SIDE, SIDE, 3), 110.0)
        batch = batch_of(source, truth, RGB, torch.rand(16, DICE), is_on_request=True)
        strength = batch.controls[..., 1:2]
        self.assertTrue(strength.min() < 0.5 and strength.max() > 1.5)
        self.assertLess((255 * batch.target - 100 - 10 * (strength - 1).relu()).abs().max(), 0.01)

    def test_a_head_far_below_black_is_pulled_back(self):
        form = Format(BT601)
        black = torch.tensor(form.zero).expand(SIDE, SIDE, 3)
        batch = batch_of(black + 10 * torch.randn(SIDE, SIDE, 3), black, form, torch.ones(1, DICE))
        head = torch.full((1, SIDE, SIDE, 4), -2.0, requires_grad=True)
        view = frames.look(batch, torch.zeros(1, SIDE, SIDE, 3))
        loss = goal.loss(frames.Result(*frames.compose(head, view, batch), view, [], {}), batch)
        (gradient,) = torch.autograd.grad(loss, head)
        self.assertTrue((gradient[..., :3] < 0).all())
