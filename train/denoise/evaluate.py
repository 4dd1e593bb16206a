"""Scores nrfilter against FFmpeg's best tuned denoiser, in RGB PSNR. Exits with 1 if a goal is missed."""

import argparse
import os
import shlex
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path
from statistics import fmean

import rivals
from cases import CASES, Trial, Video, read_clip, run_nrfilter


def row(label: str, scores: list[float], note: str = "") -> str:
    return f"{label:12} {fmean(scores):6.2f}  |" + "".join(f"{score:7.2f}" for score in scores) + f"  {note}"


def evaluate(
    name: str, clips: list[Video], command: list[str], graph: str, workers: Executor
) -> tuple[str, bool]:
    """A part of the table, and whether the goal is met. The rival is tuned unless `graph` names it."""
    case = CASES[name]
    trials = list(workers.map(lambda clip: Trial(case.damage(clip), clip.rgb()), clips))
    lines, goal = [name], case.goal
    if case.level:
        graph = graph or rivals.tune(trials, case.level, workers)
        theirs = rivals.scores(graph, trials, workers)
        lines += [
            row("  input", [trial.psnr(trial.source) for trial in trials]),
            row("  rival", theirs, graph),
        ]
        goal += fmean(theirs)
    ours = list(workers.map(lambda trial: trial.psnr(run_nrfilter(trial.source, command)), trials))
    is_met = fmean(ours) >= goal
    return "\n".join(
        [*lines, row("  nrfilter", ours, f"goal {goal:.2f}: {'met' if is_met else 'MISSED'}")]
    ), is_met


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("clips", type=Path, nargs="+", help="clean videos")
    parser.add_argument(
        "--command", type=shlex.split, default="build/nrfilter", help="nrfilter, and any options"
    )
    parser.add_argument("--frames", type=int, default=16, help="of each clip")
    parser.add_argument("--case", choices=CASES, action="append", help="only this one; repeatable")
    parser.add_argument(
        "--rival",
        nargs=2,
        action="append",
        default=[],
        metavar=("CASE", "GRAPH"),
        help="use this filter graph, and skip the search",
    )
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="programs at a time")
    options = parser.parse_args()
    names, graphs, all_met = options.case or list(CASES), dict(options.rival), True
    print(f"{'':12} {'mean':>6}  |" + "".join(f" {path.stem:>6.6}" for path in options.clips))
    try:
        with ThreadPoolExecutor(options.jobs) as workers, ThreadPoolExecutor(len(names)) as cases:
            clips = list(workers.map(lambda path: read_clip(path, options.frames), options.clips))
            for text, is_met in cases.map(
                lambda name: evaluate(name, clips, options.command, graphs.get(name, ""), workers), names
            ):
                print(text, flush=True)
                all_met &= is_met
    except (OSError, RuntimeError) as error:
        parser.exit(1, f"{parser.prog}: {error}\n")
    parser.exit(0 if all_met else 1)


if __name__ == "__main__":
    main()
