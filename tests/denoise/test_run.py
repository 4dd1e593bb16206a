"""The command, and what it stores."""

from unittest import mock

import torch
from bench import BUILD, SIDE, SOURCE, InFolder, call, write_picture
from common import checkpoint, loop, records
from common.optimiser import Optimiser
from common.parameters import Parameters
from common.recipe import Design
from common.video import run
from denoise import __main__ as command
from denoise import export
from denoise.recipe import Denoiser

EDITION_2, EDITION_3 = (SOURCE / f"models/denoise-{edition}.bin" for edition in (2, 3))


class Runs(InFolder):
    def test_a_run_on_pairs_pauses_goes_on_and_gives_a_model(self):
        pair = (write_picture(self.folder / "noisy.png", noise=8), write_picture(self.folder / "clean.png"))
        options = ["--pairs", *pair, "--build", BUILD, "--side", SIDE, "--batch", 1, "--steps", 2]
        first, second = self.folder / "first", self.folder / "second"
        with mock.patch.object(loop.Run, "must_stop", lambda self: self.progress.step >= 1):
            log = call(command.main, first, *options)
        self.assertIn("finds no GPU", log)
        self.assertIn("step 1: paused", log)
        resumed = ["--resume-from", first / loop.COMPACT, "--held-out-pairs", *pair]
        self.assertRegex(call(command.main, second, *options, *resumed), r"step 2: held out.*pairs 30\.")
        self.assertEqual(checkpoint.read(second / loop.FULL)[0].step, 2)
        self.assertNotEqual(*((folder / "model/live.bin").read_bytes() for folder in (first, second)))
        self.assertRegex(
            run([str(BUILD / "nrtool"), "model", "info", str(second)]).decode(), "signal +unclamped"
        )

    def test_the_repository_s_checkpoint_ends_the_schedule_with_the_shipped_weights(self):
        clean, model = write_picture(self.folder / "clean.png"), self.folder / "model"
        stored = SOURCE / "train/denoise/checkpoint.npz"
        log = call(command.main, model, clean, "--side", SIDE, "--resume-from", stored)
        self.assertIn(f"step {sum(stage.steps for stage in Denoiser.stages)}: done", log)
        self.assertEqual((model / "model/live.bin").read_bytes(), EDITION_3.read_bytes())

    def test_a_checkpoint_is_exported_with_the_signal_that_it_learnt_with(self):
        optimiser = Optimiser(Parameters(Denoiser.design, torch.device("cpu")))
        for stated, wanted in ((None, "coded"), ("unclamped", "unclamped")):
            progress = checkpoint.Progress("denoise", 1, None, 1, 0, stated)
            checkpoint.save(self.folder / "a.npz", progress, optimiser, compact=False)
            call(export.main, self.folder / "a.npz", self.folder / wanted)
            self.assertIn(f'"{wanted}"', (self.folder / wanted / "manifest.json").read_text())

    def test_a_stage_freezes_the_large_values_first_and_ends_with_the_model_that_is_exported(self):
        parameters = Parameters(Design(levels=1, controls=()), torch.device("cpu"))
        optimiser, stage = Optimiser(parameters), Denoiser.stages[0]._replace(steps=100)
        matrices = parameters.values.detach()[: parameters.matrix_size]
        moved_shares = []
        for step in (50, 92, 99):
            paces, before = loop.paces(stage, step), matrices.clone()
            optimiser.step(torch.randn_like(parameters.values), torch.tensor(paces))
            moved = matrices != before
            self.assertTrue((before[moved].abs() < paces.frozen_from).all())
            moved_shares.append(moved.float().mean().item())
            trained = parameters.weights(torch.float32, paces.frozen_from)[0]["w1"]
            self.assertEqual(trained.equal(parameters.weights(torch.float32)[0]["w1"]), step == 99)
        self.assertTrue(moved_shares[0] > 0.99 > moved_shares[1] > moved_shares[2] == 0, moved_shares)

    def test_a_new_level_starts_without_effect(self):
        weights = records.unpack(EDITION_2.read_bytes())
        parameters = Parameters(Denoiser.design, torch.device("cpu"))
        parameters.adopt(weights)
        adopted = parameters.weights(torch.float32)
        for block, parts in weights.items():
            for name, value in parts.items():
                self.assertTrue(torch.allclose(adopted[block][name], value, 2**-8, 1e-6), (block, name))
        self.assertFalse(adopted[24]["up"].any())
