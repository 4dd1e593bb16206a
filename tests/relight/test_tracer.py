"""The tracer, against light that can be worked out by hand."""

import math
import unittest

import numpy as np
from numpy.testing import assert_allclose
from relight.dice import Dice, Triple
from relight.scene import ORIGIN, WHITE, Scene, all_over
from relight.shots import trace_on_host
from relight.things import put
from relight.tracer import Records
from relight.views import Camera, bare_view
from workshop import small_library

BLACK = (0.0, 0.0, 0.0)
NARROW = 1e4  # a focal length at which a few pixels all see one point


def floor_scene() -> Scene:
    scene = Scene(Dice(1), small_library(), asset_share=0)
    scene.add("cube", (0, -1, 0), (200, 1, 200), all_over(WHITE))
    return scene


def traced(
    scene: Scene, eye: Triple, focal_length: float, side: int, rounds: int, **fields: object
) -> Records:
    """Looks at the origin, under an even white sky, with rays of the longest reach."""
    view, (x, y, z) = bare_view(), eye
    view["sky_tilt"], view["reach"], view["tail"] = 0, 1e9, 1
    for name, value in fields.items():
        view[name] = value
    Camera(np.array(eye), math.atan2(-x, -z), math.atan2(-y, math.hypot(x, z)), focal_length).aim(
        view, 0, side
    )
    return trace_on_host(scene.library, view, scene.posed(0), side, rounds)


def light_at_origin(scene: Scene, **fields: object) -> Records:
    return np.array(traced(scene, (0, 0.3, 0.5), NARROW, 4, 32, **fields)["traced_lit"].mean((0, 1)))


class Light(unittest.TestCase):
    def test_a_white_furnace_hides_everything(self) -> None:
        scene = floor_scene()
        for role in ("prop", "furniture", "vehicle", "figure", "plant", "plant"):
            put(scene, role, (scene.dice.either_way(2), 0, scene.dice.either_way(2)))
        scene.materials = {
            all_over(WHITE)._replace(density=1 + index): index for index in scene.materials.values()
        }
        pixels = traced(scene, (0, 5, 7), 30, 24, 1, bounces=3)
        self.assertGreater(pixels["normal"].std((0, 1)).min(), 0.1)
        assert_allclose(pixels["traced_lit"], pixels["coverage"][..., None].repeat(3, 2), atol=1e-5)

    def test_a_square_plate_hides_its_form_factor(self) -> None:
        for half in (0.5, 1, 3):
            scene = floor_scene()
            scene.add("cube", (0, 1, 0), (2 * half, 0.001, 2 * half), all_over(BLACK))
            sine = half / math.hypot(half, 1)
            assert_allclose(light_at_origin(scene), 1 - 4 / math.pi * sine * math.atan(sine), atol=0.01)

    def test_a_ball_of_triangles_hides_its_solid_angle(self) -> None:
        scene = floor_scene()
        scene.add(scene.library.shapes["ball"][-1], (0, 0.5, 0), (2, 2, 2), all_over(BLACK))
        assert_allclose(light_at_origin(scene), 1 - (1 / 1.5) ** 2, atol=0.015)

    def test_a_red_wall_fills_half_the_sky_with_red(self) -> None:
        scene = floor_scene()
        scene.add("cube", (0, 0, -0.52), (100, 100, 1), all_over((1, 0, 0)))
        assert_allclose(light_at_origin(scene, bounces=1), (1, 0.5, 0.5), atol=0.015)

    def test_nothing_beyond_the_reach_counts(self) -> None:
        scene = floor_scene()
        scene.add("cube", (0, 1, 0), (20, 1, 20), all_over(BLACK))
        pixels_to_the_ceiling = NARROW / math.hypot(0.3, 0.5)
        assert_allclose(light_at_origin(scene, reach=0.9 * pixels_to_the_ceiling), 1, atol=1e-5)
        self.assertLess(light_at_origin(scene, reach=9 * pixels_to_the_ceiling).max(), 0.1)

    def test_a_glowing_card_is_a_lamp_unless_it_is_a_sprite(self) -> None:
        for is_cutout, expected in ((False, 2.5), (True, 1)):
            scene = floor_scene()
            white = all_over((9, 9, 9), scene.library.textures["snow"][0])  # the albedo stops at 1
            scene.add("card", (0, -1, -0.02), (100, 100, 1), white._replace(glow=1, is_cutout=is_cutout))
            assert_allclose(light_at_origin(scene, bounces=1), expected, atol=0.05)

    def test_a_painted_shadow_is_in_both_pictures_and_ends_at_its_radius(self) -> None:
        for distance, expected in ((0.2, 0.25), (0.75, 0.625), (1.1, 1)):
            blob = {"blob_centre": (distance, 0, 0), "blob_radius": 1}
            pixels = traced(floor_scene(), (0, 0.3, 0.5), NARROW, 2, 1, **blob)
            assert_allclose([pixels["smooth_lit"], pixels["traced_lit"]], expected, atol=1e-3)

    def test_a_backdrop_fades_to_its_nadir_only_below_the_horizon(self) -> None:
        scene = Scene(Dice(1), small_library(), asset_share=0)
        scene.add("cube", (50, 0, 0), WHITE, all_over(WHITE))
        air = {"backdrop": scene.library.textures["snow"][0], "nadir": (0, 1, 0), "nadir_steepness": 4}
        down, up = (traced(scene, (0, y, 1), NARROW, 1, 1, **air)["added"][0, 0] for y in (1, -1))
        assert_allclose(down, (0, 1, 0), atol=1e-6)
        self.assertGreater(up.min(), 0.6)

    def test_the_sun_follows_the_cosine_and_casts_a_shadow(self) -> None:
        sun = {"ambient": 0, "colour": 1, "source": (0.6, 0.8, 0), "has_shadows": 1, "bounces": 1}
        scene = floor_scene()
        scene.add("cube", (-1.5, 2, 0), (1, 0.01, 1), all_over(BLACK))
        assert_allclose(light_at_origin(scene, **sun), 0.8, atol=1e-4)
        scene.add("cube", (1.5, 2, 0), (1, 0.01, 1), all_over(BLACK))
        assert_allclose(light_at_origin(scene, **sun), 0, atol=1e-4)


class Geometry(unittest.TestCase):
    def test_the_hierarchy_finds_the_nearest_box(self) -> None:
        random, side = np.random.default_rng(1), 16
        scene = Scene(Dice(1), small_library(), asset_share=0)
        for at, size in zip(random.uniform(-4, 4, (200, 3)), random.uniform(0.2, 1, (200, 3)), strict=True):
            scene.add("cube", tuple(at), tuple(size), all_over(WHITE), tuple(random.uniform(0, 6, 3)))
        pixels = traced(scene, (0, 0, 12), 20, side, 1)

        # Every box against each of a pixel's eight rays.
        places = np.array([(edge, edge * 5 % 8) for edge in range(8)]) / 8 + 1 / 16 - side / 2
        y, x = np.indices((side, side))[..., None]
        rays = np.stack(np.broadcast_arrays(x + places[:, 0], -y - places[:, 1], -20), -1)
        rays /= np.linalg.norm(rays, axis=-1, keepdims=True)
        nearest = np.full(rays.shape[:3], np.inf)
        for box in scene.posed(0)[1]:
            origin, local = box["to_local"] @ ((0, 0, 12) - box["position"]), rays @ box["to_local"].T
            planes = [(corner - origin) / local for corner in ((-0.5, 0, -0.5), (0.5, 1, 0.5))]
            enters, leaves = np.minimum(*planes).max(-1), np.maximum(*planes).min(-1)
            nearest = np.minimum(nearest, np.where(enters <= leaves, enters, np.inf))
        self.assertTrue(0.2 < pixels["coverage"].mean() < 0.8)
        assert_allclose(pixels["coverage"], np.isfinite(nearest).mean(2))
        assert_allclose(pixels["log_depth"], np.log(np.nan_to_num(nearest, posinf=1)).mean(2), atol=1e-4)

    def test_a_body_moves_at_its_speed(self) -> None:
        scene = Scene(Dice(1), small_library(), asset_share=0)
        scene.begin((1, 0, 0), yaw=math.pi / 2)
        scene.set_going(speed=3, spin=0)
        scene.add("cube", ORIGIN, WHITE, all_over(WHITE))
        assert_allclose(scene.posed(0.5)[1]["position"], [(2.5, 0, 0)], atol=1e-6)
