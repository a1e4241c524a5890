"""Entries for the ledger, made by hand."""

from fishway.core.digests import digest
from fishway.core.passages import Direction, View
from fishway.core.records import Camera, CountedFile, Fingerprint, PassageRecord, Posting
from fishway.core.sites import SiteSettings
from fishway.results.ledger.corrections import correct
from fishway.results.ledger.sites import describe_sites

EAST = Camera("weir", "east")
NOON_S = 1_777_636_800.0  # 2026-05-01 in UTC


def passage(offset_s, direction="up", species="unknown", start_s=0.0, lane=0.5, name=None):
    """As a live camera's, unless `start_s` is its file's start, or None for an undated file."""
    view = View(offset_s, (0.4, lane - 0.05, 0.6, lane + 0.05))
    key, unix_s = "p" + digest(name, offset_s, start_s, lane, size=8), None if start_s is None else start_s + offset_s
    return PassageRecord(key, offset_s, unix_s, Direction(direction), species, 0.9, 200.0, 1, (view,))


def counted(content, passages=(), start_s=NOON_S, length_s=60.0, camera=EAST, size=1000, opening=None, **more):
    fingerprint = Fingerprint(content, content, opening or content, size, 0)
    contents = {"passages": tuple(passages), **more}
    return CountedFile(fingerprint, camera, f"/{content}.mp4", start_s, "{}", "basis", b"", 0, length_s, **contents)


def totals(results, camera=EAST):
    """Up and down."""
    tallies = [tally for each in results.survey().cameras if each.camera == camera for tally in each.tallies]
    return tuple(sum(tally.count for tally in tallies if tally.direction == way) for way in Direction)


def live(results, from_s, until_s, passages=(), gaps=(), camera=EAST):
    """Claims the camera, and posts that stretch of its time."""
    epoch = results.claim(camera, "", "{}").epoch
    results.record([Posting(camera, epoch, from_s, until_s, tuple(passages), tuple(gaps))])


def describe(ledger, site="weir", cameras=("east",), **keys):
    """Gives the ledger a site's settings."""
    settings = SiteSettings(cameras={name: {"loop": "clip.mp4"} for name in cameras}, **{"timezone": "UTC"} | keys)
    with ledger.database.writing() as connection:
        describe_sites(connection, {site: settings})


def decide(ledger, *decisions):
    with ledger.database.writing() as connection:
        return correct(connection, decisions)
