"""Writes the relighting model of a checkpoint as a directory for `nrfilter --model`."""

from common import export

from relight.recipe import Relight

if __name__ == "__main__":
    export.main(Relight.design)
