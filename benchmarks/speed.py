"""Time fishway through each interface, beside its peers and limits, and print the tables of docs/speed.md.

It needs Linux, ffmpeg and `make programs`. Inputs are made once, and kept in WORK.
"""

import argparse
import os
import sys
import time
import traceback
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"
sys.path += [str(Path(__file__).resolve().parents[1] / "tests" / each) for each in ("", "page", "enhancer", "tracker")]

import cv2

from timing.api import api
from timing.bench import Bench
from timing.cameras import cameras, live, memory, replica
from timing.counting import annotate, count, files
from timing.enhancer import enhancer
from timing.headline import headline
from timing.page import page
from timing.reports import reports
from timing.search import search
from timing.services import services
from timing.sizing import sizing
from timing.startup import startup
from timing.workshop import datasets, sound, species, training

USUAL = (headline, startup, count, files, annotate, services, live, api, page, reports, search)
USUAL += (training, datasets, sound, enhancer)
SLOW = (species, cameras, replica, memory, sizing)
PARTS = {part.__name__: part for part in USUAL + SLOW}


def main():
    listing = "\n\n".join(
        "\n".join([title, *(f"  {part.__name__:12}{part.__doc__}" for part in parts)])
        for title, parts in (("the parts that run if none is named:", USUAL), ("slow parts:", SLOW))
    )
    parser = argparse.ArgumentParser(description=__doc__, epilog=listing, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path, metavar="WORK")
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--scale", type=float, default=1, metavar="N", help="multiply the inputs' sizes")
    parser.add_argument("--rounds", type=int, default=3, metavar="N", help="of the headline and start-up")
    parser.add_argument("--cpu-time", action="store_true", help="give the headline by CPU time, on a busy machine")
    given = parser.parse_intermixed_args()
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"there is no part {', '.join(unknown)}; choose from {', '.join(PARTS)}")
    given.work.mkdir(parents=True, exist_ok=True)
    cv2.setNumThreads(1)
    bench = Bench(given.work.resolve(), given.scale, given.rounds, given.cpu_time)
    failed = []
    for part in [PARTS[name] for name in given.parts] or USUAL:
        began_s = time.perf_counter()
        try:
            part(bench)
        except Exception:  # the other parts are still worth having
            traceback.print_exc()
            failed.append(part.__name__)
        print(f"{part.__name__} took {time.perf_counter() - began_s:.0f} s", file=sys.stderr)
    sys.exit(f"These parts failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
