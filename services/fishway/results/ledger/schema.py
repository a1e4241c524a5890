"""The ledger's tables. A change here needs a migration. Times are seconds from 1970 unless they say otherwise."""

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
)

REVISION = "0001"  # the latest migration
COUNTED, REPEAT, SUPERSEDED = "counted", "repeat", "superseded"  # only the first are in the totals

metadata = MetaData()
_Serial = BigInteger().with_variant(Integer, "sqlite")

ledger = Table(  # one row, which every writer locks first
    "ledger",
    metadata,
    Column("identity", Text, primary_key=True),
    Column("sequence", BigInteger, nullable=False),  # the last one given to a passage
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
    Index("recordings_by_time", "camera_id", "end_s"),
)

passages = Table(  # as the machine counted them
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
    Column("stored_s", Double, nullable=False),
    Column("awaits_evidence", Boolean, nullable=False),
    Column("has_picture", Boolean, nullable=False),
    Column("clip_start_s", Double),  # null without a clip
    UniqueConstraint("id", name="passages_by_id"),
    Index("passages_by_time", "camera_id", "unix_s"),
    Index("passages_by_recording", "recording_id"),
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

tallies = Table(  # of the counted passages. A live one never falls
    "tallies",
    metadata,
    Column("camera_id", ForeignKey("cameras.id"), primary_key=True),
    Column("is_live", Boolean, primary_key=True),
    Column("species", Text, primary_key=True),
    Column("direction", Text, primary_key=True),
    Column("number", BigInteger, nullable=False),
)

reviews = Table(  # a person's decisions, of which the latest holds
    "reviews",
    metadata,
    Column("passage_id", Text, primary_key=True),
    Column("revision", Integer, primary_key=True),  # from 1
    Column("author", Text, nullable=False),
    Column("decided_s", Double, nullable=False),
    Column("direction", Text),  # null if it was no passage
    Column("species", Text, nullable=False),
)
