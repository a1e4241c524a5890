"""The tables of audits."""

from sqlalchemy import JSON, BigInteger, Column, Double, ForeignKey, Integer, Table, Text

from fishway.results.ledger.schema import metadata

kept_windows = Table(  # a live camera's footage that outlasts its spool
    "kept_windows",
    metadata,
    Column("camera_id", ForeignKey("cameras.id"), primary_key=True),
    Column("start_s", BigInteger, primary_key=True),
    Column("probability", Double, nullable=False),  # with which it was kept
    Column("clip_start_s", Double, nullable=False),
)

audits = Table(
    "audits",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("site", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("drawn_s", Double, nullable=False),
    Column("seed", BigInteger, nullable=False),
    Column("size", Integer, nullable=False),  # how many windows are to be counted
    Column("parts", JSON, nullable=False),  # the footage that it covers and the ledger's counts, as at the draw
)

audit_windows = Table(  # in the order of the draw, and on beyond the audit's size, so that it can be enlarged
    "audit_windows",
    metadata,
    Column("audit_id", ForeignKey("audits.id"), primary_key=True),
    Column("number", Integer, primary_key=True),  # from 1
    Column("camera_id", ForeignKey("cameras.id"), nullable=False),
    Column("recording_id", Text),  # null for a live camera's
    Column("path", Text),
    Column("start_s", Double, nullable=False),  # this and end_s count from its source's start
    Column("end_s", Double, nullable=False),
    Column("unix_s", Double),
    Column("weight", Double, nullable=False),
    Column("keep_probability", Double, nullable=False),
    Column("priority", Double, nullable=False),
    Column("counted", JSON, nullable=False),  # [species, direction, number] as the ledger had them at the draw
)

audit_counts = Table(  # a person's counts of a window, of which the latest holds
    "audit_counts",
    metadata,
    Column("audit_id", ForeignKey("audits.id"), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("revision", Integer, primary_key=True),  # from 1
    Column("author", Text, nullable=False),
    Column("decided_s", Double, nullable=False),
    Column("fish", JSON, nullable=False),  # [species, direction, number]
    Column("uncountable", Text),  # why, if it could not be counted
)
