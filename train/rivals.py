"""FFmpeg's denoisers, and the search for their best settings on the very clips that they are scored on."""

from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import cache
from statistics import fmean
from typing import NamedTuple

from cases import Trial

# All are tuned on an excerpt of each clip. Those that come this close to the best go on to the whole.
FINALISTS_WITHIN_DB = 0.5


class Rival(NamedTuple):
    graph: Callable[[float], str]  # from its strength
    guess: float  # a good strength, over the noise's sigma
    pixel_format: str = ""  # what it works in, if not the source's


def bm3d(strength: float) -> str:
    common = f"bm3d=sigma={strength:.3g}:range=5"
    return f"split[a][b];[a]{common}:group=1:estim=basic[c];[b][c]{common}:group=16:estim=final:ref=1"


IN_ANY_FORMAT = (
    Rival(bm3d, 2),
    Rival(lambda s: f"bm3d=sigma={s:.3g}:bstep=2", 2),
    Rival(lambda s: f"nlmeans=s={min(max(s, 1), 30):.3g}:p=5:r=11", 0.6),
    Rival(lambda s: f"fftdnoiz=sigma={min(s, 100):.3g}:block=16:overlap=0.75:prev=1:next=1", 1.5),
    Rival(lambda s: f"fftdnoiz=sigma={min(s, 100):.3g}:block=32:overlap=0.6:prev=1:next=1", 1.5),
    Rival(lambda s: f"spp=quality=6:qp={min(max(round(s), 1), 63)}", 1.2),
    Rival(lambda s: f"spp=quality=6:mode=soft:qp={min(max(round(s), 1), 63)}", 0.6),
    Rival(lambda s: f"hqdn3d={s:.3g}:{s:.3g}:{1.5 * s:.3g}:{1.5 * s:.3g}", 1),
)
IN_RGB = (
    Rival(lambda s: f"dctdnoiz=sigma={s:.3g}:n=3", 1, "gbrp"),
    Rival(lambda s: f"dctdnoiz=sigma={s:.3g}:n=4", 1, "gbrp"),
)


def describe(rival: Rival) -> str:
    return (f"format={rival.pixel_format}," if rival.pixel_format else "") + rival.graph(rival.guess)


def scores(graph: str, trials: list[Trial], workers: Executor) -> list[float]:
    return list(workers.map(lambda trial: trial.psnr(trial.source.filtered(graph)), trials))


def climb(
    rival: Rival, trials: list[Trial], steps: tuple[float, ...], workers: Executor
) -> tuple[float, Rival]:
    """Multiplies the strength by each step, up or down, for as long as that helps."""
    score = cache(lambda graph: fmean(scores(graph, trials, workers)))
    best = score(describe(rival))
    for step in steps:
        for factor in (step, 1 / step):
            before = rival
            while (
                found := score(describe(other := rival._replace(guess=rival.guess * factor)))
            ) > best + 0.002:
                best, rival = found, other
            if rival is not before:
                break
    return best, rival


def tune(trials: list[Trial], level: float, workers: Executor) -> str:
    """The filter graph with the best mean PSNR."""
    # RGB goes to full-range YUV, where the picture's planes have least in common.
    planes = "yuvj444p" if trials[0].source.pixel_format == "rgb24" else ""
    rivals = [*IN_RGB, *(rival._replace(pixel_format=planes) for rival in IN_ANY_FORMAT)]
    rivals = [rival._replace(guess=rival.guess * level) for rival in rivals]
    excerpts = [Trial(trial.source.excerpt(), trial.truth.excerpt()) for trial in trials]
    with ThreadPoolExecutor(len(rivals)) as climbers:
        heats = list(climbers.map(lambda rival: climb(rival, excerpts, (1.6, 1.25), workers), rivals))
        cut = max(score for score, _ in heats) - FINALISTS_WITHIN_DB
        finalists = [rival for score, rival in heats if score >= cut]
        finals = climbers.map(lambda rival: climb(rival, trials, (1.12,), workers), finalists)
        return describe(max(finals, key=lambda final: final[0])[1])
