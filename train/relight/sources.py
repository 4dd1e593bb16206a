"""The free meshes and pictures that scenes use, with their credits."""

from typing import NamedTuple

from relight.library import TRAINING, UNSEEN


class Kit(NamedTuple):
    """A repository of glTF files. A kit lies wholly in one half of the pack."""

    repository: str  # on GitHub
    commit: str
    credit: str
    half: str
    # A pattern for the start of a file's name, its role, and the metres in a unit. The first match counts.
    rules: tuple[tuple[str, str, float], ...]


KAYKIT, KENNEY = "Kay Lousberg (kaylousberg.com), CC0", "Kenney (kenney.nl), CC0"
KITS = (
    Kit(
        "KayKit-Game-Assets/KayKit-Character-Pack-Adventures-1.0",
        "672074b73ba276876a19e8816ecdc5241817ab47",
        KAYKIT,
        TRAINING,
        (("Barbarian|Knight|Mage|Rogue", "figure", 0.75),),
    ),
    Kit(
        "KayKit-Game-Assets/KayKit-City-Builder-Bits-1.0",
        "63976910ca04d16f0fc531b9c614244be8128713",
        KAYKIT,
        TRAINING,
        (
            (r"building_.\.", "building", 3.6),
            ("car", "vehicle", 4),
            ("bench|dumpster|firehydrant|streetlight|trafficlight|watertower", "prop", 4),
        ),
    ),
    Kit(
        "KayKit-Game-Assets/KayKit-Dungeon-Remastered-1.0",
        "b0ca9bd96a8072ab36a3a5464f00ed1e06a16d07",
        KAYKIT,
        TRAINING,
        (
            ("bed|chair|chest|stool|table|trunk_large", "furniture", 0.75),
            (
                "barr|box|column|crates|keg|pillar|rubble|stairs|wall_(arched|broken|door|shelves)",
                "prop",
                0.7,
            ),
        ),
    ),
    Kit(
        "KayKit-Game-Assets/KayKit-Halloween-Bits-1.0",
        "6dc69bf6b2fa766a985754f35ec6a0324090e6c6",
        KAYKIT,
        TRAINING,
        (
            ("crypt", "building", 0.9),
            ("tree", "plant", 0.8),
            ("arch|bench|coffin|fence|grave|post|pumpkin|shrine", "prop", 0.7),
        ),
    ),
    Kit(
        "KayKit-Game-Assets/KayKit-Medieval-Hexagon-Pack-1.0",
        "84fa4e91af6a88989be7c99e0891cede11f2ca38",
        KAYKIT,
        TRAINING,
        (
            ("building_.*_red", "building", 4.5),
            ("tree|rock", "plant", 3.5),
            ("ladder|resource|target|tent|weaponrack|wheelbarrow", "prop", 4.5),
        ),
    ),
    Kit(
        "KayKit-Game-Assets/KayKit-Restaurant-Bits-1.0",
        "153c8a7535b48237854cb54ff6890679f8c574d1",
        KAYKIT,
        TRAINING,
        (("chair|fridge|kitchen(counter|table)|oven|stove|table", "furniture", 0.7), ("crate", "prop", 0.6)),
    ),
    Kit(
        "KayKit-Game-Assets/KayKit-Furniture-Bits-1.0",
        "96d5930a8dbdb363409bbc2d3341718b00e17c9c",
        KAYKIT,
        UNSEEN,
        (
            ("armchair|bed|cabinet|chair|couch|lamp_standing|table", "furniture", 0.75),
            ("cactus", "plant", 1.5),
        ),
    ),
    Kit(
        "KenneyNL/Starter-Kit-3D-Platformer",
        "3fa8a04b1c01ab23db43123d4ce814a34c3fc7f0",
        KENNEY,
        UNSEEN,
        (("character", "figure", 1.5), (r"block|brick\.|flag|platform", "prop", 1)),
    ),
    Kit(
        "KenneyNL/Starter-Kit-Basic-Scene",
        "a9213919ab610332f594ef1ff70a56490305e395",
        KENNEY,
        UNSEEN,
        (
            ("character", "figure", 2),
            ("tree", "plant", 2.5),
            ("banner|bricks|column|stairs|statue|trophy|wall|weapon-rack", "prop", 2),
        ),
    ),
    Kit(
        "KenneyNL/Starter-Kit-City-Builder",
        "48458e6f343d6369ac015c77476eb262b964df2b",
        KENNEY,
        UNSEEN,
        (("building", "building", 7), ("grass-trees", "plant", 5), ("pavement-fountain", "prop", 4)),
    ),
    Kit(
        "KenneyNL/Starter-Kit-Racing",
        "2f2e5f2646dda89cb21d4e8539bab60c6e955dc8",
        KENNEY,
        UNSEEN,
        (("vehicle", "vehicle", 1.2),),
    ),
)

# Painted walls, floors and sprites. Its BSD licence, in COPYING.adoc, goes into the pack.
FREEDOOM = ("freedoom/freedoom", "d14dbbee3b6fbfb2c11cdb65eb61216e86d4ee85")
FREEDOOM_FOLDERS = {"flats": "painted", "patches": "painted", "sprites": "sprite"}

# From Debian's fonts-dejavu-core.
FONT_FOLDER = "/usr/share/fonts/truetype/dejavu"
FONTS = {
    TRAINING: ("DejaVuSans-Bold.ttf", "DejaVuSansMono.ttf", "DejaVuSerif.ttf"),
    UNSEEN: ("DejaVuSans.ttf",),
}
