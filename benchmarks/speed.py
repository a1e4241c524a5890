"""Time fishway through each interface, beside its peers and limits, and print the tables of docs/speed.md.

It needs Linux, ffmpeg and `make programs`. Inputs are made once, and kept in WORK.
"""

import argparse
import os
import sys
import time
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"
sys.path += [str(Path(__file__).resolve().parents[1] / folder) for folder in ("tests", "tests/page", "tests/enhancer")]

import cv2

from timing.bench import Bench
from timing.headline import headline

USUAL = (headline,)
PARTS = {part.__name__: part for part in USUAL}


def main():
    listing = "parts:\n" + "\n".join(f"  {name:12}{part.__doc__}" for name, part in PARTS.items())
    parser = argparse.ArgumentParser(description=__doc__, epilog=listing, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path, metavar="WORK")
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--scale", type=float, default=1, metavar="N", help="multiply the inputs' sizes")
    parser.add_argument("--rounds", type=int, default=3, metavar="N", help="a short timing is the median of so many")
    parser.add_argument("--cpu-time", action="store_true", help="time commands by their CPU time, on a busy machine")
    given = parser.parse_intermixed_args()
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"there is no part {', '.join(unknown)}; choose from {', '.join(PARTS)}")
    given.work.mkdir(parents=True, exist_ok=True)
    cv2.setNumThreads(1)
    bench = Bench(given.work.resolve(), given.scale, given.rounds, given.cpu_time)
    for part in [PARTS[name] for name in given.parts] or USUAL:
        began_s = time.perf_counter()
        part(bench)
        print(f"{part.__name__} took {time.perf_counter() - began_s:.0f} s", file=sys.stderr)


if __name__ == "__main__":
    main()
