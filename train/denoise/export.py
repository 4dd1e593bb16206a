"""Writes the denoiser of a checkpoint as a directory for `nrfilter --model`."""

from common import export

from .recipe import Denoiser


def main() -> None:
    export.main(Denoiser.design, unstated_signal="coded")


if __name__ == "__main__":
    main()
