"""The light, the air and the camera of a scene: the fields of tracer.VIEW."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from relight.dice import Dice
from relight.places import Place
from relight.scene import Scene
from relight.tracer import NO_TEXTURE, VIEW, Records

REACH = 300  # pixels: about as far as the network sees with four levels
LEVEL_REACH = 420  # things are larger in a level, since the eye is among them
SKYLINE_SHARE = 0.25  # of outdoor cameras look at or over the horizon, to learn that the sky must stay
Vector = NDArray[np.float64]


def bare_view() -> Records:
    """Even white light, a black sky and no fog, with the settings of the traced picture."""
    view = np.zeros((), VIEW)
    view["source"], view["ambient"], view["face_shades"], view["backdrop"] = (0, 1, 0), 1, 1, NO_TEXTURE
    view["sky_tilt"], view["reach"], view["bounces"], view["tail"] = (0.3, 0.38, 0.5), REACH, 2, 0.3
    return view


def direction(yaw: float, rise: float) -> Vector:
    return np.array([math.sin(yaw) * math.cos(rise), math.sin(rise), math.cos(yaw) * math.cos(rise)])


def set_light(view: Records, dice: Dice, place: Place) -> None:
    direct = dice.uniform(0, 0.1) if dice.chance(0.13) else dice.uniform(0.2, 0.75)
    warmth = dice.uniform(-0.05, 0.2) * np.array([1, 0, -1.4])
    view["source"] = direction(dice.uniform(0, math.tau), dice.uniform(0.35, 1.35))
    view["colour"], view["ambient"] = 1.4 * direct * (1 + warmth), (1 - direct) * (1 - warmth * dice.random())
    view["has_shadows"] = direct > 0.2 and dice.chance(0.4)
    if not view["has_shadows"] and dice.chance(0.3):
        view["wrap"] = dice.random()
    if direct < 0.2 and dice.chance(0.75):
        view["face_shades"] = dice.uniform(0.4, 0.9), 1, dice.uniform(0.4, 0.9)
    if place.is_blocky and dice.chance(0.5):
        view["face_shades"], view["colour"] = (
            (dice.uniform(0.35, 0.8), 1, dice.uniform(0.35, 0.8)),
            view["colour"] / 5,
        )
    if place.is_indoors and (view["has_shadows"] or dice.chance(0.7)):
        x, y, z = place.room_for_eye
        view["source"] = dice.either_way(0.6 * x), y * dice.uniform(0.7, 1), dice.either_way(0.6 * z)
        view["lamp_range"], view["colour"] = max(x, z) * dice.uniform(0.5, 1.5), 1.6 * view["colour"]


def set_level_light(view: Records, dice: Dice, place: Place) -> None:
    """No cast shadows, and often no sun: a face's shade follows from the way that it is turned."""
    direct = dice.uniform(0.1, 0.45) if dice.chance(place.sunshine) else 0
    view["source"] = direction(dice.uniform(0, math.tau), dice.uniform(0.6, 1.4))
    view["colour"], view["ambient"], view["reach"] = 1.4 * direct, 1 - direct, LEVEL_REACH
    least = 0.35 if place.is_blocky else 0.55
    view["face_shades"] = dice.uniform(least, least + 0.5), 1, dice.uniform(least, least + 0.5)
    view["blob_centre"], view["blob_radius"] = place.blob


def set_air(view: Records, scene: Scene, place: Place) -> None:
    dice = scene.dice
    blue = dice.uniform(0.05, 0.3), dice.uniform(0.2, 0.5), dice.uniform(0.6, 1)
    zenith = np.array(blue if dice.chance(0.65) else dice.colour())
    horizon = zenith + (0.8 - zenith) * dice.random() if dice.chance(0.7) else np.array(dice.colour())
    if place.stands and dice.chance(0.5):  # a dull sky looks most like a wall or a sea
        dullness = dice.uniform(0.3, 0.8)
        zenith, horizon = (dullness * (0.7 * colour + 0.3 * colour.mean()) for colour in (zenith, horizon))
    view["zenith"], view["horizon"] = zenith, zenith if dice.chance(0.25) else horizon
    view["cloud_colour"], view["fog_colour"] = dice.uniform(0.5, 1), view["horizon"]
    backdrops = scene.library.textures
    if place.backdrops:
        view["backdrop"] = dice.choice(backdrops[dice.choice(place.backdrops)] or backdrops["haze"])
        view["nadir"], view["nadir_steepness"] = dice.colour(1), dice.uniform(3, 12) * dice.chance(0.7)
    elif dice.chance(place.cloudiness):
        view["cloud_cover"], view["cloud_sharpness"] = dice.uniform(0.35, 0.6), dice.log_uniform(3, 40)
        view["has_blocky_clouds"] = dice.chance(0.8 if scene.is_pixelated else 0.1)
    elif dice.chance(0.68):
        view["backdrop"] = dice.choice(backdrops[dice.choice(["photograph", "sky"])] or backdrops["sky"])
    if dice.chance(0.4):
        view["fog_density"] = dice.log_uniform(0.002, 0.03)
    if dice.chance(0.07):  # old games darken what is far
        view["fog_colour"], view["fog_density"] = 0, dice.log_uniform(0.02, 0.15)
    if dice.chance(0.3):
        view["stain_depth"], view["stain_density"] = dice.uniform(0.2, 0.8), dice.log_uniform(0.15, 1.2)
    view["texture_bias"] = dice.uniform(-1.3, 0.4) if dice.chance(0.93) else -8  # the second has no mipmaps
    if place.is_indoors or place.stands:
        view["fog_density"] /= 2
    if place.thickest_fog and dice.chance(0.3):
        view["fog_colour"], view["fog_density"] = horizon, dice.uniform(0, place.thickest_fog)
    if place.is_paletted:
        view["fog_colour"], view["fog_density"] = 0, dice.log_uniform(0.01, 0.15)
        view["texture_bias"], view["stain_depth"] = -8, 0


class Camera(NamedTuple):
    """Its picture is a square crop of a larger frame."""

    eye: Vector
    yaw: float
    rise: float
    focal_length: float
    crop_centre: tuple[float, float] = (0, 0)  # in focal lengths from the optical axis
    velocity: Vector = np.zeros(3)  # metres a second
    turning: tuple[float, float] = (0, 0)  # yaw and rise, in radians a second
    roll: float = 0

    def aim(self, view: Records, seconds: float, side: int) -> None:
        yaw, rise = self.yaw + self.turning[0] * seconds, self.rise + self.turning[1] * seconds
        view["eye"], view["forward"] = self.eye + self.velocity * seconds, direction(yaw, rise)
        right, up = direction(yaw - math.pi / 2, 0), direction(yaw, rise + math.pi / 2)
        cosine, sine = math.cos(self.roll), math.sin(self.roll)
        view["right"], view["up"] = cosine * right + sine * up, cosine * up - sine * right
        view["focal_length"] = self.focal_length
        view["left"], view["top"] = np.array(self.crop_centre) * self.focal_length - side / 2


def in_motion(camera: Camera, dice: Dice) -> Camera:
    pace = dice.choice([0, 0.1, 0.4, 1])
    heading = camera.yaw + dice.choice([0, 0, dice.either_way(math.pi)])
    velocity = direction(heading, 0) * pace * dice.uniform(0, 5)
    turning = np.array([dice.either_way(400), dice.either_way(100)]) * pace / camera.focal_length
    return camera._replace(velocity=velocity, turning=tuple(turning))


def player_camera(scene: Scene, place: Place) -> Camera:
    """Any part of a wide view, of 600 to 1080 lines."""
    dice = scene.dice
    eye = np.array(dice.choice(place.stands))
    x, _, z = np.array(dice.choice(scene.sights)) - eye
    across, down = dice.either_way(0.55), dice.uniform(-0.2, 0.3)
    yaw = math.atan2(x, z) + math.atan(across) + dice.either_way(0.2)
    camera = Camera(eye, yaw, dice.uniform(*place.rises), dice.log_uniform(380, 960), (across, down))
    return in_motion(camera._replace(roll=dice.choice([0, dice.either_way(place.most_roll)])), dice)


def choose_camera(scene: Scene, place: Place, side: int) -> Camera:
    """The focal lengths are those of games from 480 to 1080 lines, and a few of nearly parallel views."""
    dice = scene.dice
    focal_length = dice.log_uniform(250, 1000) if dice.chance(0.94) else dice.log_uniform(1500, 4000)
    sight = np.array(dice.choice(scene.sights)) + [dice.either_way(1) for _ in range(3)]
    distance = focal_length / dice.log_uniform(18, 130)  # the divisor is pixels for each metre
    rise = dice.uniform(0, 0.3) if dice.chance(0.6) else dice.uniform(0.3, 1.1)
    limit = np.array(place.room_for_eye)
    eye = (sight + direction(dice.uniform(0, math.tau), rise) * distance).clip(-limit, limit)
    if limit[2] < math.inf and dice.chance(0.6):  # anywhere in a room, and not only against its walls
        eye = np.array(
            [dice.either_way(limit[0]), dice.uniform(1, min(limit[1], 3.5)), dice.either_way(limit[2])]
        )
    eye[1] = max(eye[1], place.ground(eye[0], eye[2]) + dice.uniform(1, 1.8))
    x, y, z = sight - eye
    room = min(max(1.2 - side / focal_length, 0), 1)  # a crop that is wide already stays near the axis
    across, down = dice.either_way(0.55 * room), dice.either_way(0.3 * room)
    yaw = math.atan2(x, z) + math.atan(across)
    rise = math.atan2(y, math.hypot(x, z)) + math.atan(down)
    if not place.is_indoors and dice.chance(SKYLINE_SHARE):
        rise = math.atan(down) + dice.uniform(-0.25, 0.5) * side / focal_length
    return in_motion(Camera(eye, yaw, rise, focal_length, (across, down)), dice)
