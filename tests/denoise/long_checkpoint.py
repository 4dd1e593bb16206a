"""The checkpoint in the repository, through nrfilter."""

from bench import BUILD, SOURCE, InFolder, call, write_picture
from denoise import export
from denoise.cases import gaussian, read_still


class Stored(InFolder):
    def test_it_denoises_by_as_much_as_it_is_told(self):
        self.check_strengths(side=96)

    def test_it_does_so_where_one_mirror_image_fills_the_field(self):
        self.check_strengths(side=192)

    def check_strengths(self, side):
        call(export.main, SOURCE / "train/denoise/checkpoint.npz", self.folder / "model")
        truth = read_still(write_picture(self.folder / "clean.png", side=side)).rgb()
        trial = gaussian(15)(truth)
        nrfilter = [str(BUILD / "nrfilter"), "--route", "cpu", "--model", str(self.folder / "model")]
        half, whole = (
            trial.psnr(trial.source.through([*nrfilter, "--structure", strength])) - trial.psnr(trial.source)
            for strength in ("0.5", "1")
        )
        self.assertAlmostEqual(half, 6, delta=1)
        self.assertGreater(whole, 10)
