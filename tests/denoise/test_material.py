"""The user's files, and the clips that are made from them."""

import cv2
import numpy as np
import tomllib
from bench import BUILD, SIDE, InFolder, write_picture
from common.clips import SOURCE, TRUTH
from common.video import RGB, run
from denoise.damage import KINDS, Pair, small_picture
from denoise.fetch import SOURCES, SPLITS
from denoise.makers import PLANES, Maker, Notes, video_pair
from denoise.material import gather
from denoise.scenes import DRAWINGS, Stock, Taste, read_photograph
from denoise.screening import NOISE_LIMIT, noise_floor
from denoise.textures import as_small_tiles, mottled

FRAMES = 2


def write_video(path, frames, options):
    """Each frame is 8 codes brighter than the one before."""
    scene = f"color=s={SIDE}x{SIDE},geq=16+8*N:128:128"
    run(["ffmpeg", "-v", "error", "-f", "lavfi", "-i", scene, "-frames:v", str(frames), *options, str(path)])
    return path


class Files(InFolder):
    def pairs(self):
        return gather([], [[self.folder / "noisy", self.folder / "clean"]], FRAMES, SIDE).pairs

    def test_sidecars_are_passed_over_and_partners_are_found_by_name(self):
        for name in ("noisy/a.JPG", "noisy/day 2/b.png", "clean/a.png", "clean/day 2/b.tif"):
            write_picture(self.folder / name)
        (self.folder / "clean/.thumbnails").mkdir()
        for name in ("noisy/a.xmp", "noisy/._a.JPG", "clean/Thumbs.db", "clean/.thumbnails/a.png"):
            (self.folder / name).write_text("not a picture")
        names = [(before.path.name, after.path.name) for before, after in self.pairs()]
        self.assertEqual(names, [("a.JPG", "a.png"), ("b.png", "b.tif")])

    def test_a_bad_file_is_named_at_the_start(self):
        write_picture(self.folder / "noisy/a.png")
        self.assertRaisesRegex(ValueError, "clean: no such file", self.pairs)
        other = write_picture(self.folder / "clean/b.png")
        self.assertRaisesRegex(ValueError, "a.png: has no partner", self.pairs)
        other.unlink()
        partner = write_picture(self.folder / "clean/a.png", side=80)
        self.assertRaisesRegex(ValueError, "96x96.*80x80", self.pairs)
        partner.write_text("cut short")
        self.assertRaisesRegex(ValueError, "clean/a.png: not a picture", self.pairs)

    def test_videos_pair_by_frame_whatever_their_times(self):
        before = write_video(self.folder / "before.mp4", 12, ["-g", "5"])
        after = write_video(self.folder / "after.mkv", 12, ["-vf", "setpts=3*PTS+50", "-fps_mode", "vfr"])
        (files,) = gather([], [[before, after]], FRAMES, SIDE).pairs
        source, truth, _ = video_pair(np.random.default_rng(2), files, FRAMES, SIDE)
        self.assertGreater(source[0, 0, 0, 0], 40)
        np.testing.assert_allclose(source, truth, atol=3)

    def test_each_tenth_file_is_held_out(self):
        for number in range(21):
            write_picture(self.folder / f"{number:02}.png", side=8)
        training, held_out = gather([self.folder], [], FRAMES, SIDE).split()
        self.assertEqual([file.path.stem for file in held_out.pictures], ["09", "19"])
        self.assertEqual(len(set(training.pictures) - set(held_out.pictures)), 19)


class Clips(InFolder):
    def test_only_clean_kinds_leave_the_source_alone(self):
        material = gather([write_picture(self.folder / "a.png")], [], FRAMES, SIDE)
        for number, kind in enumerate(KINDS):
            with self.subTest(kind.make.__name__):
                clip = np.full((FRAMES, SIDE, SIDE, PLANES), np.nan, np.float16)
                notes = Notes(*Maker(material, BUILD, kind)(clip, [number]).notes)
                self.assertTrue(np.isfinite(clip).all())
                self.assertEqual(notes.is_clean, kind.make.__name__.startswith(("clean", "dark")))
                self.assertEqual((clip[..., SOURCE] == clip[..., TRUTH]).all(), notes.is_clean)
                difference = clip[..., SOURCE].astype(float) - clip[..., TRUTH]
                self.assertLess(abs(difference.mean()), 8)

    def test_a_small_picture_ends_in_streaks_and_keeps_its_truth_and_its_chroma(self):
        random = np.random.default_rng(1)
        clip = random.random((FRAMES, SIDE // 2, SIDE // 2, 3)).repeat(2, 1).repeat(2, 2)
        source, truth, _ = small_picture(random, Pair(clip, clip + 1, RGB))
        np.testing.assert_array_equal(truth, source + 1)
        np.testing.assert_array_equal(source[:, :8, :8], clip[:, :8, :8])
        np.testing.assert_array_equal(source[:, -4:], source[:, :1].repeat(4, 1))
        np.testing.assert_array_equal(source[:, ::2, ::2], source[:, 1::2, 1::2])

    def test_textures_never_serve_as_photographs(self):
        write_picture(self.folder / "a.png")
        cv2.imwrite(str(write_picture(self.folder / "textures/b.png")), np.zeros((8, 8, 3), np.uint8))
        stock, random = (
            Stock(gather([self.folder], [], FRAMES, SIDE), SIDE, Taste()),
            np.random.default_rng(1),
        )
        self.assertEqual({read_photograph(random, stock).shape[0] > 32 for _ in range(10)}, {True})

    def test_blotches_of_colour_lie_only_on_grain_and_are_far_fainter(self):
        random = np.random.default_rng(1)
        grey = np.full((128, 128, 3), 128, np.uint8)
        grey[:, :48] = random.integers(112, 145, (128, 48, 1))
        for _ in range(5):
            change = mottled(random, grey) - grey.astype(float)
            self.assertFalse(change[:, 80:].any())
            self.assertTrue(0.3 < change[:, :40].std() < 0.6 * grey[:, :40].std())

    def test_small_tiles_are_padded_as_nrfilter_pads(self):
        ramp = np.arange(SIDE, dtype=np.uint8)[None, :, None].repeat(SIDE, 0)
        row = as_small_tiles(np.random.default_rng(1), ramp)[0, : SIDE // 2, 0].tolist()
        size = max(row) + 1
        self.assertEqual(row, ([*range(size), *range(size - 2, 0, -1)] + [0] * SIDE)[: SIDE // 2])

    def test_screening_tells_noise_from_detail_beside_plain_parts(self):
        random, picture = np.random.default_rng(1), np.full((1, 96, 96, 3), 128, np.float32)
        picture[:, :48] += random.normal(0, 20, (48, 96, 1))
        self.assertLess(noise_floor(picture), 0.1)
        self.assertGreater(noise_floor(random.normal(picture, 3).astype(np.float32)), NOISE_LIMIT)

    def test_no_source_of_the_test_part_has_another_use(self):
        uses = {}
        for source in tomllib.loads(SOURCES.read_text())["source"]:
            parts = {key.split("/")[0] for key in source if key.startswith(SPLITS)}
            uses.setdefault(source["origin"].split("@")[0], set()).update(parts)
        self.assertEqual(
            {frozenset(parts) for parts in uses.values() if "test" in parts}, {frozenset(["test"])}
        )

    def test_drawings_take_any_photograph(self):
        random = np.random.default_rng(1)
        for draw in DRAWINGS:
            for shape in ((32, 32, 3), (40, 500, 3)):
                texture = draw(random, random.integers(0, 256, shape, np.uint8))
                self.assertEqual((texture.dtype, texture.shape), (np.uint8, (384, 384, 3)))
                self.assertGreater(texture.std(), 1)
