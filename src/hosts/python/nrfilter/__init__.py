"""Sends the frames of a video through a neural network, with the same results as the nrfilter program."""

from nrfilter._library import Error, UnavailableError, version
from nrfilter._stream import process

__version__: str = version()
__all__ = ["Error", "UnavailableError", "process"]
