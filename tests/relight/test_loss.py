"""Each cost, on pictures for which it is known."""

import unittest

import torch
from common import frames, video
from relight import loss
from relight.develop import HINTS
from relight.recipe import FULL_SIZE, POLISHING
from torch import Tensor

SHAPE = (1, 64, 64, 3)
WEIGHTS = FULL_SIZE


def shadow(left: int) -> Tensor:
    effect = torch.zeros(SHAPE)
    effect[:, :, left : left + 8] = -0.2
    return effect


def flicker(memory: Tensor, recalled: Tensor, has_past: Tensor) -> Tensor:
    return loss.flicker(loss.drift_of(memory, recalled, has_past))


def shaded_batch(deepening: float = 0) -> frames.Batch:
    """Mid grey with no past, which should get a shadow."""
    source, coding = torch.full(SHAPE, 127.5), torch.from_numpy(video.RGB.coding)[None]
    notes = torch.zeros(1, 64, 64, 5 + HINTS)
    notes[..., -3], notes[..., -2:] = deepening, frames.NO_PAST
    vectors, controls = notes[..., -2:].clone(), torch.ones(1, 64, 64, 4)
    return frames.Batch(source, coding, vectors, controls, 0.5 + shadow(16), notes)


def whole_loss(head: Tensor, batch: frames.Batch, weights: loss.Weights, history: Tensor | None = None):
    """And the result's codes."""
    view = frames.look(batch, torch.zeros(1, 64, 64, 3 + loss.MEMORY) if history is None else history)
    extras = {name: torch.zeros(shape) for name, shape in loss.HEADS}
    decoded = [torch.zeros(1, 1, 1, shape[0]) for _, shape in loss.HEADS]
    result = frames.Result(*frames.compose(head, view, batch), view, decoded, extras)
    return loss.loss(result, batch, weights)[0], result.codes


class Costs(unittest.TestCase):
    def test_boldness_deepens_a_shadow_whose_place_is_uncertain(self) -> None:
        def best_depth(boldness: float) -> float:
            wanted = torch.cat([shadow(16), shadow(32)])
            effects = {tenths / 10: tenths / 10 * wanted.mean(0, keepdim=True) for tenths in range(21)}
            costs = {
                depth: float(
                    (loss.fidelity(effect - wanted) + boldness * loss.timidity(effect, wanted)).sum()
                )
                for depth, effect in effects.items()
            }
            return min(costs, key=costs.__getitem__)

        self.assertEqual(best_depth(0), 1)
        self.assertGreater(best_depth(min(weights.boldness for weights in POLISHING.values())), 1)

    def test_a_shadow_of_full_strength_is_not_timid_wherever_it_lies(self) -> None:
        self.assertEqual(loss.timidity(shadow(16), shadow(32)), 0)
        self.assertGreater(loss.timidity(shadow(32) / 2, shadow(32)), 1e-4)

    def test_only_kept_pixels_are_trespassed_on(self) -> None:
        is_shaded = (shadow(16)[..., :1] < 0).float()
        self.assertLess(loss.trespass(shadow(16), 1 - is_shaded), 1e-9)
        faint = shadow(16) / 25  # two codes
        self.assertGreater(loss.trespass(faint, is_shaded), 3 * loss.fidelity(faint))

    def test_severity_prefers_many_faint_changes_to_one_deep_one(self) -> None:
        kept, deep = torch.ones(1, 64, 64, 1), shadow(16)
        spread = (deep + shadow(24) + shadow(32) + shadow(40)) / 4
        lenient, severe = (
            float(loss.trespass(deep, kept, severity) / loss.trespass(spread, kept, severity))
            for severity in (0, 1)
        )
        self.assertAlmostEqual(lenient, 1, delta=0.1)
        self.assertGreater(severe, 2)

    def test_flicker_needs_a_past_of_the_same_thing(self) -> None:
        def memory(error: float, grey: float) -> Tensor:
            return torch.tensor([error, error, error, grey]).expand(1, 8, 8, 4)

        now, everywhere = memory(0.1, 0.5), torch.ones(1, 8, 8, 1, dtype=torch.bool)
        self.assertLess(flicker(now, now, everywhere), 1e-12)
        self.assertAlmostEqual(float(flicker(now, memory(0, 0.5), everywhere)), 0.1**2 + 0.1 / 255, 5)
        self.assertLess(flicker(now, memory(0, 0.5), ~everywhere), 1e-12)
        self.assertLess(flicker(now, memory(0, 0.2), everywhere), 1e-6)

    def test_the_tracer_s_noise_is_little_flicker(self) -> None:
        still, everywhere = torch.zeros(1, 64, 64, 4), torch.ones(1, 64, 64, 1, dtype=torch.bool)
        step = torch.tensor([10 / 255] * 3 + [0])
        signs = torch.randn(still.shape, generator=torch.Generator().manual_seed(1)).sign()
        noise, pulse = (flicker(still + change, still, everywhere) for change in (signs * step, step))
        self.assertLess(noise, pulse / 5)

    def test_only_what_varies_within_two_pixels_is_jagged(self) -> None:
        self.assertAlmostEqual(float(loss.jaggedness(shadow(16))), 0)
        self.assertAlmostEqual(float(loss.jaggedness(shadow(17))), 0.1**2 * 4 / 64)

    def test_sparkle_pulls_in_a_pan_and_hardly_among_the_tracer_s_noise(self) -> None:
        def pull(noise: float) -> float:
            change = noise * torch.randn(1, 64, 64, 4, generator=torch.Generator().manual_seed(1))
            change[..., 3], change[0, 0, 0, 0] = 0, 4 / 255
            drift = loss.drift_of(change.requires_grad_(), torch.zeros_like(change), torch.ones(1, 64, 64, 1))
            cost = loss.sparkle(drift)
            return float(torch.autograd.grad(cost, change)[0][0, 0, 0, 0])

        self.assertGreater(pull(0), 20 * pull(6 / 255))

    def test_boldness_counts_only_where_the_shade_is_deepened(self) -> None:
        def cost(boldness: float, deepening: float) -> float:
            weights = WEIGHTS._replace(boldness=boldness)
            return float(whole_loss(torch.zeros(1, 64, 64, 4), shaded_batch(deepening), weights)[0])

        self.assertEqual(cost(1, deepening=0), cost(0, deepening=1))
        self.assertGreater(cost(1, deepening=1), cost(0, deepening=1))

    def test_emphasis_weighs_only_levels(self) -> None:
        def cost(emphasis: float, deepening: float) -> float:
            weights = WEIGHTS._replace(emphasis=emphasis, hints=0, edges=0)
            return float(whole_loss(torch.zeros(1, 64, 64, 4), shaded_batch(deepening), weights)[0])

        self.assertEqual(cost(3, deepening=0), cost(1, deepening=0))
        self.assertAlmostEqual(cost(3, deepening=1) / cost(1, deepening=1), 3, 5)

    def test_a_dark_level_s_error_counts_for_more_and_no_other_scene_s_does(self) -> None:
        def cost(grey: float, deepening: float) -> float:
            batch = shaded_batch(deepening)
            batch = batch._replace(source=torch.full(SHAPE, 255 * grey), target=grey + shadow(16) / 4)
            return float(whole_loss(torch.zeros(1, 64, 64, 4), batch, WEIGHTS)[0])

        self.assertAlmostEqual(cost(0.1, deepening=0), cost(0.5, deepening=0), 2)
        self.assertGreater(cost(0.1, deepening=1), cost(0.5, deepening=1) + 0.5)
        self.assertEqual(cost(0.1, deepening=2), cost(0.1, deepening=1))

    def test_flicker_counts_less_in_fast_motion(self) -> None:
        vectors = 16 * torch.tensor([[0.0, 0], [1, 0], [0, -3], [40, 40]]).view(4, 1, 1, 2)
        torch.testing.assert_close(loss.slowness(vectors), torch.tensor([1, 0.9, 0.5, loss.LEAST_SLOWNESS]))

    def test_flicker_is_felt_where_the_search_finds_no_past(self) -> None:
        def cost(vector: float) -> float:
            batch, history = shaded_batch(), torch.zeros(1, 64, 64, 3 + loss.MEMORY)
            batch.notes[..., -2:], history[..., -1] = vector, 0.5
            return float(whole_loss(torch.zeros(1, 64, 64, 4), batch, WEIGHTS, history)[0])

        self.assertGreater(cost(0), cost(frames.NO_PAST) + 1)

    def test_descending_the_whole_loss_reaches_the_target(self) -> None:
        batch, head = shaded_batch(), torch.zeros(1, 64, 64, 4, requires_grad=True)
        optimiser = torch.optim.Rprop([head])
        for _ in range(80):
            cost, codes = whole_loss(head, batch, WEIGHTS)
            optimiser.zero_grad()
            cost.backward()
            optimiser.step()
        self.assertLess(frames.error(codes, batch).abs().max(), 1 / 255)
