"""Audits: a person counts a weighted random sample of windows, which gives totals with 95% intervals.

An audit is of one site's footage as it stood at the draw. Its windows are numbered from 1, and are counted in that
order, without the machine's answer in view. `Fish` is a mapping of (species, Direction) to a number.

    draw_audit(ledger, site, author, size=200, camera=None, first_day=None, last_day=None) -> Audit
    list_audits(connection, site=None) -> list[Audit]         the latest first; .id .site .size .done .drawn_s ...
    read_audit(connection, audit_id) -> Audit
    resize_audit(connection, audit_id, size)                  for a narrower interval; the counts so far stand
    list_windows(connection, audit_id) -> list[Window]        each with its latest count, if it has one
    read_window(connection, audit_id, number) -> Window
    next_window(connection, audit_id, after=0) -> Window | None     the first that nobody has counted
    window_footage(ledger, window) -> Footage                 .mp4, and .from_s to .until_s: the window in that file.
                                                              Raises FootageMissing, whose message is for the user
    record_count(connection, audit_id, number, author, fish, seen_revision=None) -> Window     {} is no fish
    record_uncountable(connection, audit_id, number, author, reason, seen_revision=None) -> Window
    audit_result(connection, audit_id) -> Result              .totals: each camera's, and the site's, .estimates; .notes
    keep_window(ledger, camera, start_s, end_s, probability, clip, clip_start_s)      for ingest; idempotent

`resize_audit` and the two that record need `ledger.database.writing()`. They raise corrections.Stale if the window's
revision is no longer `seen_revision`. Any other refusal is a UsageError.
"""

from fishway.results.audit.drawing import USUAL_SIZE, draw_audit
from fishway.results.audit.footage import Footage, FootageMissing, keep_window, window_footage
from fishway.results.audit.intervals import Interval
from fishway.results.audit.store import (
    Audit,
    Fish,
    Window,
    list_audits,
    list_windows,
    next_window,
    read_audit,
    read_window,
    record_count,
    record_uncountable,
    resize_audit,
)
from fishway.results.audit.totals import Estimate, Result, Total, audit_result

__all__ = [
    "USUAL_SIZE",
    "Audit",
    "Estimate",
    "Fish",
    "Footage",
    "FootageMissing",
    "Interval",
    "Result",
    "Total",
    "Window",
    "audit_result",
    "draw_audit",
    "keep_window",
    "list_audits",
    "list_windows",
    "next_window",
    "read_audit",
    "read_window",
    "record_count",
    "record_uncountable",
    "resize_audit",
    "window_footage",
]
