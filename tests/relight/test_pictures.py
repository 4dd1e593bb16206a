"""What training is shown."""

import unittest
from unittest import mock

import numpy as np
import torch
from common.network import pool
from relight import halls, overlays, things, views
from relight.develop import Pictures, banded, deepened, enlarged
from relight.dice import Dice
from relight.scene import ORIGIN, Scene
from relight.shots import LEVELS, Brief, Look, Shot, make_halved_shot, make_shot
from relight.studio import Studio
from workshop import BUILD, small_library

SIDE = 24


def small_shots(seeds: range, brief: Brief) -> list[Shot]:
    shots = [make_shot(str(seed), small_library(), brief) for seed in seeds]
    for shot in shots:
        for length in ("focal_length", "reach"):  # so that a few pixels show as much as a real crop
            shot.views[length] *= SIDE / 512
        for edge in ("left", "top"):
            shot.views[edge] = (shot.views[edge] + SIDE / 2) * SIDE / 512 - SIDE / 2
    return shots


def rendered(seeds: range, overlay: overlays.Kind | None = None, frames: int = 1) -> Pictures:
    shots = small_shots(seeds, Brief(SIDE, frames, overlay=overlay))
    return Studio(small_library(), BUILD, torch.device("cpu")).render(shots, rounds=1)


class Pairs(unittest.TestCase):
    def test_scenes_are_finite_relit_and_keep_their_skies(self) -> None:
        pictures = rendered(range(24), overlays.nothing)
        self.assertTrue(all(field.isfinite().all() for field in pictures))
        change = pictures.target() - pictures.plain
        self.assertGreater((change.square().mean((1, 2, 3, 4)).sqrt() > 2 / 255).sum(), 18)
        self.assertGreater(pictures.kept.sum(), SIDE**2 / 4)
        self.assertEqual((change * (pictures.kept == 1)).abs().max(), 0)
        self.assertTrue(pictures.target(tone=0, structure=0).equal(pictures.plain))

    def test_only_levels_have_deeper_shade_than_was_traced(self) -> None:
        studio = Studio(small_library(), BUILD, torch.device("cpu"))
        for share in (0, 1):
            shots = small_shots(range(12), Brief(SIDE, overlay=overlays.nothing, level_share=share))
            physical = [shot._replace(look=shot.look._replace(deepening=0)) for shot in shots]
            asked, traced = (studio.render(some, rounds=1) for some in (shots, physical))
            self.assertTrue(asked.plain.equal(traced.plain))
            self.assertEqual(((asked.target() - asked.plain) * (asked.kept == 1)).abs().max(), 0)
            strength = (asked.target() - asked.plain).norm() / (traced.target() - traced.plain).norm()
            self.assertTrue(1.3 < strength < 3 if share else strength == 1, strength)

    def test_nothing_in_a_level_reaches_the_horizon_where_it_would_pass_for_sky(self) -> None:
        for place in LEVELS:
            for seed in range(8):
                scene = Scene(Dice(seed), small_library(), asset_share=0)
                self.assertTrue(place(scene).stands)
                sizes = 1 / np.linalg.norm(scene.posed(0)[1]["to_local"], axis=2)
                self.assertLess(sizes.max(), 60, place.__name__)

    def test_a_court_shows_the_sky_that_a_hall_hides(self) -> None:
        studio = Studio(small_library(), BUILD, torch.device("cpu"))
        skies = []
        for place in (halls.hall, halls.court):
            with mock.patch.dict(LEVELS, {place: 1}, clear=True):
                shots = small_shots(range(24), Brief(SIDE, overlay=overlays.nothing, level_share=1))
            skies.append(float(studio.render(shots, rounds=1).kept.mean()))
        self.assertGreater(skies[1], 0.03 + 3 * skies[0])

    def test_a_rolled_camera_tilts_the_horizon_and_keeps_its_aim(self) -> None:
        level, rolled = views.bare_view(), views.bare_view()
        for view, roll in ((level, 0), (rolled, 0.3)):
            views.Camera(np.zeros(3), yaw=1, rise=0, focal_length=500, roll=roll).aim(view, 0, SIDE)
        axes = np.array([rolled[name] for name in ("right", "up", "forward")])
        np.testing.assert_allclose(axes @ axes.T, np.eye(3), atol=1e-6)
        np.testing.assert_array_equal(rolled["forward"], level["forward"])
        np.testing.assert_allclose([level["right"][1], rolled["right"][1]], [0, np.sin(0.3)], atol=1e-6)

    def test_no_thing_is_empty_since_it_may_be_all_that_a_scene_has(self) -> None:
        scene = Scene(Dice(1), small_library(), asset_share=0)
        for role in [*things.MAKERS] * 300:
            scene.pieces.clear()
            things.put(scene, role, ORIGIN)
            self.assertTrue(scene.pieces, role)

    def test_menus_art_and_photographs_stay(self) -> None:
        for kind in (overlays.menu, overlays.flat_art, overlays.photograph):
            pictures = rendered(range(4), kind)
            self.assertTrue(pictures.target().equal(pictures.plain), kind.__name__)

    def test_a_halved_shot_shows_the_same(self) -> None:
        studio = Studio(small_library(), BUILD, torch.device("cpu"))
        for seed in "abc":
            whole, halved = (
                studio.render([make(seed, small_library(), Brief(side, overlay=overlays.display))], 1).plain[
                    0
                ]
                for make, side in ((make_shot, 64), (make_halved_shot, 32))
            )
            in_place, beside = ((pool(whole).roll(x, 2) - halved).square().mean() for x in (0, 1))
            self.assertLess(in_place, beside / 2)

    def test_an_enlarged_picture_stays_in_place(self) -> None:
        ramp = torch.arange(12.0).view(1, 1, 12, 1).expand(1, 12, 12, 1)
        blocks, smooth = (enlarged(ramp, Look(enlargement=3, is_blocky=flag))[0, 0, :, 0] for flag in (1, 0))
        torch.testing.assert_close(blocks, torch.tensor([1.0, 4, 7, 10]).repeat_interleave(3))
        torch.testing.assert_close(smooth[1:-1], ramp[0, 0, 1:-1, 0])

    def test_deepening_lifts_what_is_nearly_black_already(self) -> None:
        lit = torch.tensor([[1.0], [0.8], [0.3], [0.05]])
        left = lit * deepened(lit, torch.ones_like(lit), torch.tensor(2.0), least_light=0.12)
        torch.testing.assert_close(left[:, 0], torch.tensor([1, 0.8**3, 0.12, 0.1]), atol=1e-4, rtol=0)

    def test_a_palette_breaks_a_dark_ramp_into_few_colours_near_its_own(self) -> None:
        ramp, step = torch.linspace(0, 1, 200)[:, None] * torch.tensor([0.25, 0.18, 0.1]), 6 / 255
        shown = (255 * banded(ramp, step)).round()
        self.assertLess(len(shown.unique(dim=0)), 15)
        self.assertLess((shown / 255 - ramp).abs().max(), 1.5 * step)
        self.assertTrue(((shown[:, 0] == shown[:, 2]) & (shown[:, 0] > 0)).any())  # brown that turned grey

    def test_displays_and_effects_cover_some_and_leave_most(self) -> None:
        for kind in (overlays.display, overlays.instruments, overlays.first_person, overlays.effects):
            covers = [
                np.array(overlays.painted(kind, Dice(seed), small_library(), 512))[..., 3].mean() / 255
                for seed in range(20)
            ]
            self.assertTrue(0.02 < np.mean(covers) < 0.3, kind.__name__)

    def test_a_seed_decides_all_whatever_else_is_in_the_batch(self) -> None:
        alone, among = rendered(range(2, 3), overlays.nothing, 2), rendered(range(3), overlays.nothing, 2)
        torch.testing.assert_close(alone.target()[0], among.target()[2])
