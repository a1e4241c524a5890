"""The page in Chromium, served by `fishway review`.

The most doubtful passages have a picture, a trail and a 720p clip that starts a second before its loop. "The next clip"
runs from the key that confirms one fish to the browser's showing a frame of the next one's clip, and so includes
storing the decision.
"""

from functools import partial

import cv2
from page_rig import chromium, client, new_tab, visit
from sqlalchemy import select

from fishway.core.records import Evidence
from fishway.results.ledger.schema import passages
from fishway.scenery.demo import demo_film
from footage import between, encode
from servers import HOST, Process, free_port
from suite import FISHWAY, environment
from timing.bench import waits_ms
from timing.ledgers import filled
from timing.processes import peak_mb
from timing.tables import Waits

FIRST_S, CLIP_S, CROSSING_S = 9, 5, 3
ROUNDS = [  # its name, the codec, the seconds for which each fish is looked at, and how many fish
    ("The next clip, H.264, four fish a second", "libx264", 0.25, 12),
    ("The next clip, H.265, a fish every 2 s", "libx265", 2.0, 4),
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
PLAY = """(source) => new Promise((resolve) => {
  const began = performance.now(), video = document.body.appendChild(document.createElement("video"));
  video.requestVideoFrameCallback(() => resolve(performance.now() - began, video.remove()));
  Object.assign(video, { muted: true, autoplay: true, src: source });
})"""


def page(bench):
    """the page with 100,000 passages and a million"""
    table = Waits("The page")
    for number in bench.sizes(100_000):
        with bench.scratch() as folder:
            with filled(folder / "data", number) as (ledger, _):
                add_evidence(bench, ledger)
            address = f"http://{HOST}:{(port := free_port())}/"
            command = [*FISHWAY, "review", "--data", folder / "data", "--listen", port]
            with Process(command, folder / "review.log", environment(), port=port) as server:
                for job, taken_ms, beside in actions(address, number, clip(bench, "libx264")):
                    table.add(job, f"{number:,} passages", taken_ms, peak_mb(server), beside)


def actions(address, number, plain_clip):
    with chromium() as browser, client(address) as api:
        assert sum(each["number"] for each in api.get("overview").json()[0]["fish"]) == number
        (tab := new_tab(browser)).goto(plain_clip.parent.as_uri())
        playing = {"playing a file": [tab.evaluate(PLAY, plain_clip.as_uri()) for _ in range(5)]}
        static = {"a static file": waits_ms(lambda: api.get(address).raise_for_status(), 20)}
        visit(tab, address, "review")
        for name, _, look_s, fish in ROUNDS:
            yield name, list(next_clips_ms(tab, look_s, fish)), playing
            tab.keyboard.press("Enter")  # the round's last, so that the next one begins with its own codec
        yield "Opening the overview, with 120 days drawn", list(openings_ms(tab, "overview")), static
        yield "Opening the queue", list(openings_ms(tab, "review")), static
        for name, wanted in FILTERS.items():
            answer = partial(api.get, "passages", params=wanted)
            answer().raise_for_status()
            yield f"The server's answer for a queue {name}", waits_ms(answer, 5), static


def clip(bench, codec):
    pictures = between(demo_film(), FIRST_S, FIRST_S + CLIP_S)
    return bench.cached(f"clip-{codec}.mp4", lambda path: encode(path, pictures, codec, rate=20, size=(1280, 720)))


def add_evidence(bench, ledger):
    ((_, frame),) = demo_film().pictures([FIRST_S + 2])
    picture = cv2.imencode(".jpg", frame[140:320, 100:500])[1].tobytes()
    clips = [each for _, codec, _, fish in ROUNDS for each in [clip(bench, codec).read_bytes()] * (fish + 1)]
    with ledger.database.writing() as connection:
        queue = select(passages.c.id, passages.c.offset_s).filter_by(is_reviewed=False)
        queue = queue.order_by(passages.c.doubt.desc()).limit(len(clips))
        for (key, offset_s), content in zip(connection.execute(queue).all(), clips, strict=True):
            trail = [[offset_s + n / 10, 0.4 + n / 60, 0.45, 0.6 + n / 60, 0.55] for n in range(-20, 21)]
            own = {"has_picture": True, "clip_start_s": offset_s - CROSSING_S, "trail": trail}
            connection.execute(passages.update().filter_by(id=key).values(own))
            ledger.media.write(Evidence(key, picture, content))


def next_clips_ms(tab, look_s, number):
    for _ in range(number):
        tab.wait_for_timeout(1000 * look_s)
        tab.evaluate(WATCH_FOR_THE_NEXT_CLIP)
        tab.keyboard.press("Enter")
        yield tab.evaluate("window.taken")


def openings_ms(tab, view):
    for _ in range(6):
        tab.evaluate(GO_TO, ["#/reports", ".reports[data-ready]"])
        yield tab.evaluate(GO_TO, [f"#/{view}", f".{view}[data-ready]"])
