"""A live camera's fish are named, its picture is shown, and a new set-up takes hold while it runs."""

import cv2
from sqlalchemy import select

from cameras import Publisher, Rtsp
from entries import EAST
from fishway.cli.cameras import start_counting
from fishway.cli.wiring import Wiring
from fishway.core import audit_windows
from fishway.core.addresses import StreamAddress
from fishway.core.choices import Upstream
from fishway.core.settings import Settings
from fishway.core.setups import Setup
from fishway.ingest.live.camera import LiveCamera
from fishway.results.ledger import audit_schema
from fishway.results.ledger.service import Ledger
from fishway.results.ledger.setups import save_setup
from fishway.video.files import probe
from footage import encode, film, swimmer
from painted import GREEN, RED, painted, species_file
from servers import wait_until


def test_species_reach_the_totalisers_through_the_services_and_a_set_up_turns_the_camera(suite, tmp_path):
    fish = [painted(swimmer(2 + 4 * turn), colour) for turn, colour in enumerate([RED, GREEN])]
    video, model = (
        encode(tmp_path / "two.mp4", film(fish, 8, rate=8).pictures(), rate=8),
        species_file(tmp_path, {"char": RED, "chub": GREEN}),
    )
    suite.variables["FISHWAY_SPECIES"] = model
    suite.start_stages("embedder", "results")
    ledger = Ledger(suite.data)

    def totalisers():
        return {
            (each.species, each.direction): each.totaliser
            for camera in ledger.survey().cameras
            for each in camera.tallies
        }

    with Rtsp(tmp_path / "rtsp") as rtsp, Publisher(rtsp, "east", video, speed=2):
        suite.start("run", "ingest", "--config", suite.configure({"east": rtsp.url("east")}))
        wait_until(lambda: len(totalisers()) >= 2, 120, "both species")
        assert set(totalisers()) == {("char", "up"), ("chub", "up")}
        with ledger.database.writing() as connection:
            save_setup(connection, EAST, Setup(Upstream.LEFT, (0.5, 0, 0.5, 1), (0, 0, 1, 1)), "a reviewer")
        wait_until(lambda: ("chub", "down") in totalisers(), 120, "the new direction")

    assert cv2.imread(ledger.media.snapshot(1)).shape == (180, 320, 3)


def test_the_minutes_that_are_drawn_for_audits_outlast_the_spool(tmp_path, monkeypatch):
    monkeypatch.setattr(audit_windows, "keep_probability", lambda passages: 1.0 if passages else 1e-9)
    video = encode(tmp_path / "fish.mp4", film([swimmer(5)], 20, rate=5).pictures(), rate=5, options={"g": "10"})
    wiring = Wiring(Settings.load({"data": tmp_path / "data"}))

    def kept():
        with wiring.ledger.database.reading() as connection:
            return connection.execute(select(audit_schema.kept_windows)).all()

    with Rtsp(tmp_path / "rtsp") as rtsp, Publisher(rtsp, "east", video, speed=12):
        start_counting(wiring, live := LiveCamera(EAST, StreamAddress.parse(rtsp.url("east")), wiring.settings))
        window = wait_until(lambda: kept()[1:], 120, "a whole minute")[0]
        live.finish()
    assert live.counted.wait(120)

    (clip,) = [
        path
        for path in wiring.ledger.media.clip("p" + "0" * 16).parents[1].glob("*/*.mp4")
        if probe(path).duration_s > 65
    ][:1]
    assert (window.probability, window.start_s % 60) == (1, 0)
    assert 3 <= window.start_s - window.clip_start_s < 5.1
    assert probe(clip).duration_s < 70
