"""What the tests share."""

import os
from pathlib import Path

from relight.library import TRAINING, Library, Stock, library_of

BUILD = Path(os.environ["BUILD"])
STOCK = Stock(BUILD, None, TRAINING, variety=1)


def small_library() -> Library:
    return library_of(STOCK)
