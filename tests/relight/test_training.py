"""The model's shape, its schedule, and the sharing of the GPU."""

import math
import tempfile
import threading
import unittest
from contextlib import closing
from pathlib import Path

import numpy as np
import torch
from common import checkpoint, frames, loop, records
from common.network import POST, PRE, Network
from common.optimiser import Optimiser
from common.parameters import EXTRAS, Parameters
from common.video import RGB, run
from relight import overlays, recipe
from relight.__main__ import command_line
from relight.evaluate import nrfilter, squared_error
from relight.ration import Ration
from relight.recipe import FINISH, GEOMETRY, POLISH, SETTLING, Relight
from relight.shots import Brief, make_halved_shot
from relight.studio import Studio
from workshop import BUILD, small_library

SCENE = "7"  # one with much occlusion
# The imitation and nrfilter round some values to different E4M3 codes. That noise grows with a model's effect, so
# it is averaged over copies of a picture with slightly different grain. A fault would be the same in each.
COPIES = 9
LARGEST_GAP = 0.6  # codes RMS


class Training(unittest.TestCase):
    def test_the_model_is_stored_whole_within_its_limits(self) -> None:
        weights = Parameters(Relight.design, torch.device("cpu")).weights(torch.float32)
        del weights[EXTRAS]
        with tempfile.TemporaryDirectory() as model:
            records.export(weights, "display", Path(model))
            live = Path(model, "model/live.bin").read_bytes()
            info = run([str(BUILD / "nrtool"), "model", "info", model]).decode()
            as_builtin = [str(BUILD / "obj/tests/tools/builtin-hash"), f"{model}/model/live.bin"]
            self.assertRegex(info, f"hash +{run([*as_builtin, '512']).decode()}")
            with self.assertRaisesRegex(RuntimeError, "whose live blocks take"):
                run([*as_builtin, "256"])
        self.assertLess(len(live), 12e6)
        self.assertIn(" 412 GFLOP", info)  # with the fifth level, and without the ViT
        torch.testing.assert_close(records.unpack(live), weights, rtol=1e-3, atol=1e-6)

    def test_the_imitation_follows_nrfilter_where_the_fifth_level_is_padded(self) -> None:
        """The checkpoint's deep levels matter, unlike random ones. At 320 pixels, the fifth has 12 tokens for 10."""
        parameters = Parameters(Relight.design, torch.device("cpu"))
        stored = checkpoint.read(Path(recipe.__file__).with_name("checkpoint.npz"))[1]
        parameters.values.data.copy_(torch.from_numpy(stored["values"]))
        shot = make_halved_shot(SCENE, small_library(), Brief(160, overlay=overlays.nothing))
        plain = Studio(small_library(), BUILD, torch.device("cpu")).render([shot], 1).plain[0]
        picture = (255 * plain).round().byte().numpy().repeat(2, 1).repeat(2, 2)
        picture = picture ^ (np.random.default_rng(1).random((COPIES, *picture.shape[1:])) < 0.02)
        source, ones = torch.from_numpy(picture).float(), torch.ones(COPIES, 320, 320, 4)
        coding, vectors = torch.from_numpy(RGB.coding).expand(COPIES, -1), frames.NO_PAST * ones[..., :2]
        batch = frames.Batch(source, coding, vectors, ones, source, source)
        with torch.no_grad(), tempfile.TemporaryDirectory() as model:
            weights, view = parameters.weights(torch.float32), frames.look(batch, source)
            heads = [Network()(copy, weights).head for copy in view.features.split(1)]  # each takes 0.6 GB
            imitated = frames.compose(torch.cat(heads), view, batch)[1].round().byte()
            records.export(weights, "display", Path(model))
            exact = nrfilter(BUILD, model, "--route", "cpu")(picture, True)
        self.assertGreater(squared_error(exact, picture), 16)
        self.assertLess(squared_error(exact.mean(0), imitated.numpy().mean(0)) ** 0.5, LARGEST_GAP)

    def test_what_a_halved_stage_learns_is_what_the_whole_network_does(self) -> None:
        torch.manual_seed(1)
        optimiser = Optimiser(Parameters(Relight.design._replace(levels=1, extras=()), torch.device("cpu")))
        parameters, features = optimiser.parameters, torch.rand(1, 16, 16, 16) / 16
        idle = parameters.weights(torch.float32, math.inf)[PRE]["w1"]
        head = Network()(features, parameters.weights(torch.float32), is_halved=True).head
        optimiser.step(torch.autograd.grad(head.sum(), parameters.values)[0], torch.tensor([10, math.inf]))
        self.assertTrue(parameters.weights(torch.float32, math.inf)[PRE]["w1"].equal(idle))

        def doubled(x: torch.Tensor) -> torch.Tensor:
            return x.repeat_interleave(2, 1).repeat_interleave(2, 2)

        weights = parameters.weights(torch.float32)
        halved = Network()(features, weights, is_halved=True).head
        self.assertFalse(halved.allclose(head))
        torch.testing.assert_close(Network()(doubled(features), weights).head, doubled(halved))

    def test_idle_outer_blocks_are_woken_once_and_learn_faster(self) -> None:
        parameters = Parameters(Relight.design._replace(levels=1, extras=()), torch.device("cpu"))
        parameters.wake_outer_blocks()
        woken, before = parameters.values.detach().clone(), parameters.weights(torch.float32, math.inf)
        self.assertTrue(before[POST]["skip_scale"].all() and before[PRE]["proj"].all())
        parameters.wake_outer_blocks()
        self.assertTrue(parameters.values.equal(woken))
        Optimiser(parameters).step(torch.ones_like(woken), torch.tensor([1, math.inf]))
        after = parameters.weights(torch.float32, math.inf)
        outer, inner = ((after[n]["temperature"] - before[n]["temperature"]).item() for n in (PRE, 1))
        self.assertAlmostEqual(outer / inner, Relight.design.outer_pace, 1)

    def test_the_first_stage_can_end_anywhere_and_the_others_fall_from_there(self) -> None:
        for step in (1000, GEOMETRY.steps - 1):
            self.assertEqual(loop.paces(GEOMETRY, step), (GEOMETRY.pace, math.inf))
        handed_on = loop.paces(SETTLING, SETTLING.steps - 1)
        self.assertAlmostEqual(handed_on.rate, FINISH.pace, delta=0.05)
        self.assertEqual(handed_on.frozen_from, math.inf)
        self.assertLess(loop.paces(FINISH, FINISH.steps - 1).rate, 1e-4)

    def test_a_resumed_stage_follows_its_weights_but_for_those_that_are_given(self) -> None:
        small = "--variety 1 --workers 1 --memory 0.001 --compressed 0 --keeping 7"
        model = Relight(command_line().parse_args(["unused", "--build", str(BUILD), *small.split()]))
        stage, seen = POLISH._replace(steps=10, done=6, batch=1, side=64), []
        with closing(model.batches(stage, [1], torch.device("cpu"))) as batches:
            next(batches)
            compiled_for = model.weights
            for _ in zip(range(3), batches, strict=False):
                seen.append((float(compiled_for.steadiness), float(compiled_for.keeping)))
        self.assertEqual(seen, [(70, 7), (95, 7), (125, 7)])

    def test_after_its_head_start_rendering_waits_for_crops(self) -> None:
        ration = Ration(head_start=9, reuse=10)
        ration.pay(8)
        self.assertTrue(ration.is_in_head_start())
        renderer = threading.Thread(target=ration.pay, args=(8,), daemon=True)
        renderer.start()
        for crops, is_waiting in ((79, True), (2, False)):
            ration.earn(crops)
            renderer.join(0.1 if is_waiting else 60)
            self.assertEqual(renderer.is_alive(), is_waiting)
            self.assertFalse(ration.is_in_head_start())
