"""A shot is everything that one seed decides: a scene in motion, its overlay, and how a game would show it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from relight import courses, halls, levels, overlays, views
from relight.dice import Dice
from relight.library import Library
from relight.places import PLACES, Place, void, voxels
from relight.scene import Scene
from relight.tracer import PIXEL, Records

FRAMES_PER_SECOND = (10, 24, 30, 60, 60)  # the first stands for fast play
PROBE_SIDE, CAMERA_ATTEMPTS = 6, 12
EMPTY = 0.25  # the fault of a view that is nearly all sky
LEVELS: dict[Callable[[Scene], Place], int] = {
    halls.hall: 17,
    halls.court: 16,
    levels.sectors: 4,
    levels.blocks: 23,
    courses.course: 16,
    courses.islands: 10,
    courses.arena: 6,
    courses.piste: 5,
    courses.showroom: 3,
}


class Look(NamedTuple):
    """What develop.py makes of the tracer's pixels."""

    is_smooth: float = 1  # the input is anti-aliased
    baked: float = 0  # the share of the traced light that the input has already, in logarithms
    highlights: float = 0.6  # the linear level that exposure aims the brightest surfaces at
    gamma: float = 1
    saturation: float = 1
    softness: float = 0  # below 0 it sharpens
    outline: float = 0  # how dark the lines along edges are, as in CAD and cel shading
    enlargement: float = 1  # from the resolution that the game rendered at
    is_blocky: float = 0  # that enlargement repeats pixels
    deepening: float = 0  # how far the target's shade goes beyond the traced: see develop.deepened
    banding: float = 0  # the step between a palette's greys, in codes from 0 to 1


class Shot(NamedTuple):
    views: Records  # one for each frame, as for the next two
    nodes: list[Records]
    instances: list[Records]
    overlay: NDArray[np.uint8]
    look: Look


class Brief(NamedTuple):
    """What is asked of shots."""

    side: int
    frames: int = 1
    asset_share: float | None = None  # of the things that come from the pack; else any
    overlay: overlays.Kind | None = None  # else any
    level_share: float = 0  # the chance of one of LEVELS


def trace_on_host(
    library: Library, view: Records, pose: tuple[Records, Records], side: int, rounds: int
) -> Records:
    pixels = np.zeros((1, side, side), PIXEL)
    world = [array.ctypes.data for array in (*library.world, *pose)]
    library.tracer.render(world, view.ctypes.data, pixels.shape, rounds, pixels.ctypes.data)
    return pixels[0, ...]


def faults_of(camera: views.Camera, library: Library, pose: tuple[Records, Records], side: int) -> float:
    """Judges a view from a few pixels: it should not be empty, blocked, inside something, or a few planes."""
    view = views.bare_view()
    shrink = PROBE_SIDE / side
    camera._replace(focal_length=camera.focal_length * shrink).aim(view, 0, PROBE_SIDE)
    view["reach"] *= shrink
    pixels = trace_on_host(library, view, pose, PROBE_SIDE, 1)
    solid = pixels[pixels["coverage"] == 1]
    if len(solid) < pixels.size / 4:
        return EMPTY
    is_blocked = (solid["log_depth"] < np.log(1.5)) | (solid["traced_light"] < 0.1)
    has_edge = np.linalg.norm(solid["normal"], axis=1) < 0.98  # the mean of unlike normals is short
    dullness = max(0.2 - 0.7 * has_edge.sum() / pixels.size, 0)
    return float(max(2 * is_blocked.mean() - 0.1, 0) + dullness)


def find_camera(scene: Scene, place: Place, pose: tuple[Records, Records], side: int) -> views.Camera:
    # Some bare walls and wide skies must be seen too, since they are where a model invents shading.
    # A player sees them often.
    tolerance = scene.dice.choices([0, 0.2, EMPTY], [55, 35, 10] if place.stands else [85, 9, 6])[0]
    tried = []
    for _ in range(CAMERA_ATTEMPTS):
        camera = (
            views.player_camera(scene, place) if place.stands else views.choose_camera(scene, place, side)
        )
        tried.append((faults_of(camera, scene.library, pose, side), camera))
        if tried[-1][0] <= tolerance:
            break
    return min(tried, key=lambda entry: entry[0])[1]


def choose_look(dice: Dice, is_pale: bool) -> Look:
    is_bright = dice.chance(0.7 if is_pale else 0.12)
    return Look(
        is_smooth=dice.chance(0.5),
        baked=dice.uniform(0.4, 1) if dice.chance(0.12) else 0,
        highlights=dice.uniform(0.75, 1.2) if is_bright else dice.log_uniform(0.12, 1.1),
        gamma=dice.log_uniform(0.85, 1.25),
        saturation=dice.uniform(0.8, 1.3),
        softness=dice.uniform(-0.3, 0.6) if dice.chance(0.3) else 0,
        outline=dice.uniform(0.4, 1) if dice.chance(0.05) else 0,
        enlargement=dice.log_uniform(1.3, 4) if dice.chance(0.15) else 1,
        is_blocky=dice.chance(0.5),
    )


def level_look(dice: Dice, place: Place) -> Look:
    """Old games are often dark, and shown larger than they were rendered."""
    look = choose_look(dice, is_pale=False)
    if place.is_paletted:
        look = Look(is_smooth=0, is_blocky=look.is_blocky, banding=dice.uniform(3, 9) / 255)
    baked = look.baked * dice.chance(0.4)  # where it is common, every painted shadow is taken for it
    return look._replace(
        is_smooth=look.is_smooth * dice.chance(0.5),
        baked=baked,
        highlights=dice.log_uniform(*place.highlights),
        enlargement=dice.log_uniform(1.3, 3.5) if dice.chance(0.75 if place.is_paletted else 0.2) else 1,
        deepening=place.deepening * (1 - baked),
    )


def make_shot(seed: str, library: Library, brief: Brief) -> Shot:
    dice = Dice(seed)
    is_level = Dice(f"level {seed}").chance(brief.level_share)
    kinds = overlays.OVER_LEVELS if is_level else overlays.KINDS
    kind = brief.overlay or dice.choices(list(kinds), list(kinds.values()))[0]
    overlay = np.array(overlays.painted(kind, dice, library, brief.side))
    scene = Scene(
        dice, library, dice.choice([0, 0, 0.2, 0.5, 0.9]) if brief.asset_share is None else brief.asset_share
    )
    shares = LEVELS if is_level else PLACES
    places = [place for place in shares if not (brief.asset_share == 1 and place is voxels)]
    is_hidden = overlay[..., 3].min() == 255
    place = (void if is_hidden else dice.choices(places, [shares[place] for place in places])[0])(scene)
    rate = dice.choice(FRAMES_PER_SECOND)
    poses = [scene.posed(frame / rate) for frame in range(brief.frames)]
    view = views.bare_view()
    (views.set_level_light if is_level else views.set_light)(view, dice, place)
    views.set_air(view, scene, place)
    camera = find_camera(scene, place, poses[0], brief.side)
    look = level_look(dice, place) if is_level else choose_look(dice, scene.is_clay or scene.snow is not None)
    frames = np.repeat(view, brief.frames)
    for frame in range(brief.frames):
        camera.aim(frames[frame, ...], frame / rate, brief.side)
        frames["seed"][frame] = dice.getrandbits(31)
    return Shot(frames, [nodes for nodes, _ in poses], [instances for _, instances in poses], overlay, look)


def make_halved_shot(seed: str, library: Library, brief: Brief) -> Shot:
    """Renders much like the means of 2x2 pixels of a shot of twice the side, for a quarter of the work."""
    shot = make_shot(seed, library, brief._replace(side=2 * brief.side))
    for length in ("focal_length", "left", "top", "reach"):
        shot.views[length] /= 2
    shot.views["texture_bias"] = np.maximum(shot.views["texture_bias"] / 2 - 0.3, -1)
    look = shot.look._replace(
        is_smooth=1,
        softness=shot.look.softness / 4,
        outline=shot.look.outline / 2,
        enlargement=max(shot.look.enlargement / 2, 1),
    )
    return shot._replace(overlay=np.array(Image.fromarray(shot.overlay).reduce(2)), look=look)
