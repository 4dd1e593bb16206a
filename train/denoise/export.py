"""Writes the denoiser of a checkpoint as a directory for `nrfilter --model`."""

from common import export

from .recipe import Denoiser

if __name__ == "__main__":
    export.main(Denoiser.design)
