"""The page's speed in Chromium with a million passages stored: `python benchmarks/page.py`.

The ledger is that of benchmarks/read_api.py, served by `fishway review`. The most doubtful passages have a picture, a
trail and a 720p clip that starts a second before its loop. "The next clip" runs from the key that confirms one fish
to the browser's showing a frame of the next one's clip, and so includes storing the decision.
"""

import argparse
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
from sqlalchemy import select, text

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "page"))

from page_rig import chromium, client, new_tab, visit

from fishway.core.records import Evidence
from fishway.results.ledger.schema import passages
from fishway.results.ledger.service import Ledger
from fishway.scenery.demo import demo_film
from footage import between, encode
from read_api import fill, timed
from servers import HOST, Process, free_port
from suite import FISHWAY, environment

CLIP_S, CROSSING_S = 5, 3
ROUNDS = [  # its name, the codec, the seconds for which each fish is looked at, and how many fish
    ("The next clip, H.264, a fish a second", "libx264", 1.0, 30),
    ("The next clip, H.264, four fish a second", "libx264", 0.25, 30),
    ("The next clip, H.265, a fish every 2 s", "libx265", 2.0, 12),
]
FILTERS = {
    "of one camera and species": {"camera": 1, "species": "eel"},
    "by time": {"order": "time"},
    "that no passage fits": {"species": "none"},
}
WATCH_FOR_THE_NEXT_CLIP = """() => {
  const view = document.querySelector(".view");
  window.taken = new Promise((resolve) => addEventListener("keydown", ({ timeStamp }) => {
    const watcher = new MutationObserver(() => {
      watcher.disconnect();
      document.querySelector("video").requestVideoFrameCallback(() => resolve(performance.now() - timeStamp));
    });
    watcher.observe(view, { attributeFilter: ["data-passage"] });
  }, { once: true, capture: true }));
}"""
GO_TO = """([place, selector]) => new Promise((resolve) => {
  const began = performance.now();
  location.hash = place;
  const look = () => (document.querySelector(selector) ? resolve(performance.now() - began) : next());
  const next = () => requestAnimationFrame(look);
  next();
})"""


def add_evidence(ledger, folder):
    pictures = list(between(demo_film(), 9, 9 + CLIP_S))
    picture = cv2.imencode(".jpg", pictures[40][1][140:320, 100:500])[1].tobytes()
    clips = {
        codec: encode(folder / f"{codec}.mp4", pictures, codec, rate=20, size=(1280, 720)).read_bytes()
        for codec in {codec for _, codec, _, _ in ROUNDS}
    }
    codecs = [codec for _, codec, _, number in ROUNDS for _ in range(number + 1)]
    with ledger.database.writing() as connection:
        connection.execute(text("UPDATE passages SET doubt = (sequence * 7919 % 1000003) / 1000003.0"))
        queue = select(passages.c.id, passages.c.offset_s).order_by(passages.c.doubt.desc()).limit(len(codecs))
        for (key, offset_s), codec in zip(connection.execute(queue).all(), codecs, strict=True):
            trail = [[offset_s + n / 10, 0.4 + n / 60, 0.45, 0.6 + n / 60, 0.55] for n in range(-20, 21)]
            own = {"has_picture": True, "clip_start_s": offset_s - CROSSING_S, "trail": trail}
            connection.execute(passages.update().filter_by(id=key).values(own))
            ledger.media.write(Evidence(key, picture, clips[codec]))


def next_clips_ms(tab, look_s, number):
    for _ in range(number):
        tab.wait_for_timeout(1000 * look_s)
        tab.evaluate(WATCH_FOR_THE_NEXT_CLIP)
        tab.keyboard.press("Enter")
        yield tab.evaluate("window.taken")


def openings_ms(tab, view):
    for _ in range(15):
        tab.evaluate(GO_TO, ["#/reports", ".reports[data-ready]"])
        yield tab.evaluate(GO_TO, [f"#/{view}", f".{view}[data-ready]"])


def show(name, taken_ms):
    print(
        f"| {name} | {' | '.join(f'{each:.0f}' for each in np.percentile(list(taken_ms), [50, 95, 100]))} |", flush=True
    )


def measure(number, folder):
    ledger = Ledger(folder / "data")
    with closing(ledger.database):
        fill(ledger, number, int(time.time()))
        add_evidence(ledger, folder)
    address = f"http://{HOST}:{(port := free_port())}/"
    command = [*FISHWAY, "review", "--data", folder / "data", "--listen", port]
    with (
        Process(command, folder / "review.log", environment(), port=port),
        chromium() as browser,
        client(address) as api,
    ):
        assert sum(each["number"] for each in api.get("overview").json()[0]["fish"]) == number
        visit(tab := new_tab(browser), address, "review")
        print("| What | Median, ms | 95%, ms | Worst, ms |\n|---|---|---|---|")
        for name, _, look_s, fish in ROUNDS:
            show(name, next_clips_ms(tab, look_s, fish))
            tab.keyboard.press("Enter")  # the round's last, so that the next one begins with its own codec
        show("Opening the overview, with 120 days drawn", openings_ms(tab, "overview"))
        show("Opening the queue", openings_ms(tab, "review"))
        for name, wanted in FILTERS.items():
            taken_s = timed(lambda wanted=wanted: api.get("passages", params=wanted).raise_for_status(), 5)
            show(f"The server's answer for a queue {name}", 1000 * np.array(taken_s))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passages", type=int, default=1_000_000)
    with tempfile.TemporaryDirectory(prefix="fishway-page-") as name:
        measure(parser.parse_args().passages, Path(name))
