"""The ledger's tables. Times are seconds from 1970 unless they say otherwise.

A change here needs a migration, and replicas of the version before go on running through it. So a migration only adds:
a table, an index, or a column that is nullable or has a server default, and that earlier writers may leave alone.
One that does anything else must set `ledger.oldest_revision` to its own, which stops the earlier versions.
"""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    text,
)

REVISION = "0001"  # the latest migration
# A passage's standing. The machine counts only the first. The last two count once a person has called them fish.
COUNTED, REPEAT, SUPERSEDED, ADDED = "counted", "repeat", "superseded", "added"

NAMING = "naming"  # for the moment that a live passage awaits its species, which the totalisers will keep
IS_NAMING = text(f"standing = '{NAMING}'")  # SQLite uses a partial index only for a query with its very words

metadata = MetaData()
_Serial = BigInteger().with_variant(Integer, "sqlite")
_HAS_CLIP = text("clip_start_s IS NOT NULL")

ledger = Table(  # one row, which every writer locks first
    "ledger",
    metadata,
    Column("identity", Text, primary_key=True),
    Column("sequence", BigInteger, nullable=False),  # the last one given to a passage
    Column("epoch", BigInteger, nullable=False),  # rises whenever the ledger may have gone back
    Column("journalled", BigInteger, nullable=False),  # the journal's last sequence
    Column("oldest_revision", Text, nullable=False),  # of the versions that may use these tables
)

sites = Table(
    "sites",
    metadata,
    Column("name", Text, primary_key=True),
    Column("timezone", Text),
    Column("day_start_minute", Integer, nullable=False),
    Column("is_described", Boolean, nullable=False),  # by the settings, which then outrank a recording's zone
)

runs = Table(
    "runs",
    metadata,
    Column("id", Text, primary_key=True),  # a digest of the recipe
    Column("recipe", Text, nullable=False),  # the settings and models, as JSON
    Column("first_used_s", Double, nullable=False),
)

cameras = Table(
    "cameras",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("site", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("in_total", Boolean, nullable=False),  # its site's
    Column("surplus", BigInteger, nullable=False),  # fish in its totalisers that a recount no longer found
    # The rest are null unless it has been live.
    Column("source", Text),
    Column("run_id", ForeignKey("runs.id")),
    Column("epoch", BigInteger),
    Column("watermark_s", Double),
    Column("checkpoint", LargeBinary),
    Column("fault", Text),  # why the time just before the watermark was not observed
    UniqueConstraint("site", "name", name="cameras_by_name"),
)

recordings = Table(
    "recordings",
    metadata,
    Column("id", Text, primary_key=True),
    Column("content", Text, nullable=False, index=True),
    Column("opening", Text, nullable=False, index=True),
    Column("size_bytes", BigInteger, nullable=False),
    Column("modified_ns", BigInteger, nullable=False),
    Column("camera_id", ForeignKey("cameras.id"), nullable=False),
    Column("run_id", ForeignKey("runs.id"), nullable=False),
    Column("path", Text, nullable=False),
    Column("start_s", Double),  # null if unknown
    Column("end_s", Double),
    Column("from_s", Double, nullable=False),  # this, until_s and the gaps count from the file's start
    Column("until_s", Double, nullable=False),
    Column("gaps", JSON, nullable=False),
    Column("failure", Text),
    Column("basis", Text, nullable=False),
    Column("resume", LargeBinary, nullable=False),
    Column("apart_from", JSON, nullable=False),
    Column("timezone", Text, nullable=False),  # of the recorder's clock, or empty
    Index("recordings_by_time", "camera_id", "end_s"),
)

passages = Table(  # direction and species are as the machine counted them
    "passages",
    metadata,
    Column("sequence", _Serial, primary_key=True, autoincrement=False),  # in the order of commits; never reused
    Column("id", Text, nullable=False),
    Column("camera_id", ForeignKey("cameras.id"), nullable=False),
    Column("recording_id", Text),  # null for a live camera's
    Column("run_id", ForeignKey("runs.id"), nullable=False),
    Column("standing", Text, nullable=False),
    Column("offset_s", Double, nullable=False),  # this, the views and clip_start_s count from its source's start
    Column("unix_s", Double),
    Column("direction", Text, nullable=False),
    Column("species", Text, nullable=False),
    Column("confidence", Double, nullable=False),
    Column("length_px", Double, nullable=False),
    Column("track_id", BigInteger, nullable=False),
    Column("views", JSON, nullable=False),
    Column("trail", JSON),
    Column("length_share", Double),  # of the picture's width; null if the whole fish was never in view
    Column("species_confidence", Double),
    Column("stored_s", Double, nullable=False),
    Column("awaits_evidence", Boolean, nullable=False),
    Column("has_picture", Boolean, nullable=False),
    Column("clip_start_s", Double),  # null without a clip
    # Only corrections.py writes the rest.
    Column("corrected_direction", Text),  # null if a person rejected it
    Column("corrected_species", Text, nullable=False),
    Column("is_reviewed", Boolean, nullable=False),
    Column("revision", Integer, nullable=False),  # of its latest review, or 0
    Column("model", Text),  # the species model that last named it
    Column("model_species", Text),
    Column("model_confidence", Double),
    Column("doubt", Double, nullable=False, server_default="0"),  # from 0 to 1, of its passing and of its species
    UniqueConstraint("id", name="passages_by_id"),
    Index("passages_by_time", "camera_id", "unix_s", "sequence"),
    Index("passages_by_recording", "recording_id"),
    Index("passages_with_clips", "stored_s", sqlite_where=_HAS_CLIP, postgresql_where=_HAS_CLIP),  # for pruning
    Index("passages_by_doubt", "is_reviewed", "doubt", "sequence"),
    Index("passages_by_species", "corrected_species", "is_reviewed", "doubt", "sequence"),
    Index("passages_being_named", "camera_id", sqlite_where=IS_NAMING, postgresql_where=IS_NAMING),
)

looks = Table(  # what passages are searched by
    "looks",
    metadata,
    Column("sequence", _Serial, primary_key=True),  # a new vector gets a new row, so that a reader can catch up
    Column("passage_id", Text, nullable=False),
    Column("model", Text, nullable=False),
    Column("vector", LargeBinary, nullable=False),  # little-endian float16
    UniqueConstraint("passage_id", name="looks_by_passage"),
    sqlite_autoincrement=True,
)

setups = Table(  # as people drew them, of which a camera's latest holds
    "setups",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("camera_id", ForeignKey("cameras.id"), nullable=False, index=True),
    Column("author", Text, nullable=False),
    Column("saved_s", Double, nullable=False),
    Column("setup", Text),  # JSON; null gives the camera back to the settings
)

spans = Table(  # a live camera's never overlap, and leave no hole before its watermark
    "spans",
    metadata,
    Column("id", _Serial, primary_key=True),
    Column("camera_id", ForeignKey("cameras.id"), nullable=False),
    Column("recording_id", Text, index=True),  # null for a live camera's
    Column("start_s", Double, nullable=False),
    Column("end_s", Double, nullable=False),
    Column("reason", Text),  # null for observed time; otherwise it is an outage
    Index("spans_by_time", "camera_id", "end_s"),
)

journal = Table(  # each fish once, as it was first counted. Rows are only ever added, and they make the totalisers
    "journal",
    metadata,
    Column("sequence", _Serial, primary_key=True, autoincrement=False),  # from 1, with no gap
    Column("id", Text, nullable=False),  # the passage's, which a recount may since have replaced
    Column("camera_id", ForeignKey("cameras.id"), nullable=False),
    Column("is_live", Boolean, nullable=False),
    Column("unix_s", Double),
    Column("direction", Text, nullable=False),
    Column("species", Text, nullable=False),
    Column("confidence", Double, nullable=False),
    Column("length_px", Double, nullable=False),
    Column("stored_s", Double, nullable=False),
)

tallies = Table(  # over all time
    "tallies",
    metadata,
    Column("camera_id", ForeignKey("cameras.id"), primary_key=True),
    Column("is_live", Boolean, primary_key=True),
    Column("species", Text, primary_key=True),
    Column("direction", Text, primary_key=True),
    Column("machine", BigInteger, nullable=False, server_default="0"),
    Column("corrected", BigInteger, nullable=False, server_default="0"),
    Column("reviewed", BigInteger, nullable=False, server_default="0"),  # of the corrected
    Column("totaliser", BigInteger, nullable=False, server_default="0"),
    Column("site_totaliser", BigInteger, nullable=False, server_default="0"),  # what it added to its site's
)

# Every time zone's hours and days begin on a quarter hour. A row holds a UTC day's 96, so that a year is few rows.
counted_days = Table(
    "counted_days",
    metadata,
    Column("camera_id", ForeignKey("cameras.id"), primary_key=True),
    Column("day", Integer, primary_key=True),  # from 1970
    Column("species", Text, primary_key=True),
    Column("direction", Text, primary_key=True),
    Column("quarters", LargeBinary, nullable=False),  # (3, 96) little-endian int32: machine, corrected, reviewed
)

observed_days = Table(
    "observed_days",
    metadata,
    Column("camera_id", ForeignKey("cameras.id"), primary_key=True),
    Column("day", Integer, primary_key=True),
    Column("quarters", LargeBinary, nullable=False),  # (96,) little-endian float64 seconds
)

reviews = Table(  # a person's decisions, of which the latest holds
    "reviews",
    metadata,
    Column("passage_id", Text, primary_key=True),
    Column("revision", Integer, primary_key=True),  # from 1
    Column("author", Text, nullable=False),
    Column("decided_s", Double, nullable=False),
    Column("direction", Text),  # null if it was no passage
    Column("species", Text),  # null if it withdraws the reviews before it
)
