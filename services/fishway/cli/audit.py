"""`fishway audit`."""

import getpass
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fishway.cli.options import AsJson, Config, Data
from fishway.cli.outputs import check_outputs, check_suffix
from fishway.cli.report import Camera, FirstDay, LastDay, Site, existing_ledger
from fishway.core.errors import UsageError

if TYPE_CHECKING:
    from fishway.results.audit import Audit, Fish
    from fishway.results.ledger.service import Ledger

app = typer.Typer()
Which = Annotated[int | None, typer.Option("--audit", metavar="N", help="Which audit; the latest by default.")]
Number = Annotated[int, typer.Argument(metavar="WINDOW", help="The window's number.")]
Author = Annotated[str | None, typer.Option(metavar="NAME", help="Who is counting; your login by default.")]
Size = Annotated[int | None, typer.Option("--windows", metavar="N", help="How many to count; 200 by default.")]
Tally = Annotated[list[str] | None, typer.Option(metavar="SPECIES=N", help="Fish that went this way. Repeat it.")]


@dataclass(frozen=True, slots=True)
class _Place:
    config: Path | None
    data: Path | None


@app.callback(invoke_without_command=True)
def audit(
    context: typer.Context, config: Config = None, data: Data = None, site: Site = None, size: Size = None
) -> None:
    """Check a sample, and give totals with intervals. Alone, it shows the latest audit, or draws the first."""
    context.obj = _Place(config, data)
    if context.invoked_subcommand:
        if site or size:
            raise UsageError(f"Put --site and --windows after `{context.invoked_subcommand}`.")
        return
    from fishway.results import audit as audits

    with existing_ledger(config, data) as ledger:
        with ledger.database.reading() as connection:
            earlier = audits.list_audits(connection, site)
        if earlier and size is not None:
            with ledger.database.writing() as connection:
                audits.resize_audit(connection, earlier[0].id, size)
        usual = audits.USUAL_SIZE if size is None else size
        _show(ledger, (earlier[0] if earlier else audits.draw_audit(ledger, site, _author(None), usual)).id)


@app.command()
def draw(
    context: typer.Context,
    config: Config = None,
    data: Data = None,
    site: Site = None,
    camera: Camera = None,
    first: FirstDay = None,
    last: LastDay = None,
    size: Size = None,
    author: Author = None,
) -> None:
    """Draw a new sample. Do it after reviewing, since it takes the counts as they stand."""
    from fishway.results.audit import USUAL_SIZE, draw_audit

    with _ledger(context, config, data) as ledger:
        days = first and first.date(), last and last.date()
        _show(ledger, draw_audit(ledger, site, _author(author), USUAL_SIZE if size is None else size, camera, *days).id)


@app.command()
def extend(
    context: typer.Context,
    size: Annotated[int, typer.Argument(metavar="WINDOWS", help="How many it is to have in all.")],
    config: Config = None,
    data: Data = None,
    which: Which = None,
) -> None:
    """Give an audit more windows, for narrower intervals."""
    from fishway.results.audit import resize_audit

    with _ledger(context, config, data) as ledger:
        chosen = _chosen(ledger, which)
        with ledger.database.writing() as connection:
            resize_audit(connection, chosen.id, size)
        _show(ledger, chosen.id)


@app.command("next")
def next_(
    context: typer.Context,
    config: Config = None,
    data: Data = None,
    which: Which = None,
    number: Annotated[int | None, typer.Option("--window", metavar="N", help="This window, and not the next.")] = None,
    mp4: Annotated[Path | None, typer.Option(metavar="FILE.mp4", help="Write its footage to a new file.")] = None,
) -> None:
    """Show the next window to count."""
    from fishway.cli import terminal
    from fishway.core.safe_files import write_whole
    from fishway.results.audit import next_window, read_window, window_footage

    with _ledger(context, config, data) as ledger:
        chosen = _chosen(ledger, which)
        with ledger.database.reading() as connection:
            window = (
                next_window(connection, chosen.id) if number is None else read_window(connection, chosen.id, number)
            )
        if window is None:
            _show(ledger, chosen.id)
            return
        place = f"{window.start_s:.1f} s to {window.end_s:.1f} s of {window.path}" if window.path else "live footage"
        terminal.say(f"Window {window.number} of {chosen.size}: {window.camera}, {place}.", stderr=False)
        if mp4 is None:
            terminal.say("--mp4 FILE.mp4 writes its footage.")
            return
        check_suffix("--mp4", mp4, (".mp4",))
        if mp4.exists():
            raise UsageError(f"{mp4} exists. Choose a new name, such as window-{window.number}.mp4.")
        check_outputs([mp4], [])
        footage = window_footage(ledger, window)
    write_whole(mp4, footage.mp4)
    terminal.say(f"Count the fish that cross from {footage.from_s:.1f} s to {footage.until_s:.1f} s of {mp4}.", False)


@app.command()
def record(
    context: typer.Context,
    number: Number,
    up: Tally = None,
    down: Tally = None,
    none: Annotated[bool, typer.Option("--none", help="No fish passed.")] = False,
    uncountable: Annotated[str | None, typer.Option(metavar="REASON", help="It cannot be counted.")] = None,
    config: Config = None,
    data: Data = None,
    which: Which = None,
    author: Author = None,
) -> None:
    """Record what you counted in a window, as in `record 7 --up trout=2 --down 1`. A later count replaces it."""
    from fishway.cli import terminal
    from fishway.results.audit import record_count, record_uncountable

    if bool(up or down) + none + (uncountable is not None) != 1:
        raise UsageError("Give the fish with --up and --down, or else --none, or else --uncountable and the reason.")
    with _ledger(context, config, data) as ledger:
        key = _chosen(ledger, which).id, number, _author(author)
        with ledger.database.writing() as connection:
            if uncountable is None:
                window = record_count(connection, *key, _fish(up or [], down or []))
            else:
                window = record_uncountable(connection, *key, uncountable)
    said = ", ".join(f"{amount} {species} {way}" for (species, way), amount in (window.fish or {}).items())
    terminal.say(f"Window {number}: {said or window.uncountable or 'no fish'}.", stderr=False)


@app.command()
def totals(
    context: typer.Context, config: Config = None, data: Data = None, which: Which = None, as_json: AsJson = False
) -> None:
    """Give the corrected totals by species and direction, with 95% intervals."""
    from fishway.results.audit import audit_result

    with _ledger(context, config, data) as ledger:
        chosen = _chosen(ledger, which)
        if not as_json:
            _show(ledger, chosen.id)
            return
        with ledger.database.reading() as connection:
            result = audit_result(connection, chosen.id)
    figures = [
        {"cameras": total.cameras, "observed_s": total.observed_s, "species": each.species}
        | {"counted_up": each.counted_up, "counted_down": each.counted_down}
        | {name: getattr(each, name)._asdict() for name in ("up", "down", "net")}
        for total in result.totals
        for each in total.estimates
    ]
    facts = {"audit": chosen.id, "site": chosen.site, "windows": chosen.size, "used": result.used}
    print(json.dumps(facts | {"watched_s": result.watched_s, "estimates": figures, "notes": result.notes}, indent=2))


@app.command("list")
def list_(context: typer.Context, config: Config = None, data: Data = None) -> None:
    """List the audits."""
    from fishway.cli import terminal
    from fishway.results.audit import list_audits
    from fishway.results.ledger.sites import read_sites

    with _ledger(context, config, data) as ledger, ledger.database.reading() as connection:
        audits, calendars = list_audits(connection), {site.name: site.calendar for site in read_sites(connection)}
    rows = (
        (each.id, each.site, *(day or "" for day in each.days(calendars[each.site])), each.author, each.done, each.size)
        for each in audits
    )
    terminal.show(terminal.table(["Audit", "Site", "From", "To", "Drawn by"], rows, ["Counted", "Windows"]))


@contextmanager
def _ledger(context: typer.Context, config: Path | None, data: Path | None) -> Iterator["Ledger"]:
    """--data may stand before the subcommand or after it."""
    with existing_ledger(config or context.obj.config, data or context.obj.data) as ledger:
        yield ledger


def _chosen(ledger: "Ledger", which: int | None) -> "Audit":
    from fishway.results.audit import list_audits, read_audit

    with ledger.database.reading() as connection:
        if not (audits := list_audits(connection) if which is None else [read_audit(connection, which)]):
            raise UsageError("There is no audit yet. Draw one with `fishway audit`.")
    return audits[0]


def _author(given: str | None) -> str:
    try:
        return (given or "").strip() or getpass.getuser()
    except (OSError, KeyError):
        raise UsageError("This account has no name. Give yours with --author.") from None


def _fish(up: list[str], down: list[str]) -> "Fish":
    from fishway.core.passages import UNKNOWN_SPECIES, Direction

    fish = Counter[tuple[str, Direction]]()
    for way, tallies in zip(Direction, (up, down), strict=True):
        for tally in tallies:
            if not (parts := re.fullmatch(r"(?:(.+)=)?\s*(\d{1,9})", tally.strip())):
                raise UsageError(f"--{way} cannot be {tally}. Write trout=2, or 2 alone if the species is unknown.")
            fish[parts[1] or UNKNOWN_SPECIES, way] += int(parts[2])
    return fish


def _show(ledger: "Ledger", audit_id: int) -> None:
    from fishway.cli import terminal
    from fishway.results.audit import audit_result

    with ledger.database.reading() as connection:
        result = audit_result(connection, audit_id)
    own, watched = result.audit, terminal.duration(result.watched_s)
    progress = f"{own.done} of {own.size} windows counted, {watched} of {terminal.duration(own.observed_s)} observed"
    terminal.say(f"Audit {own.id} of {own.site}: {progress}.", stderr=False)
    for total in result.totals:
        rows = [
            (each.species or "all species", name, counted, value, f"{low} to {high}")
            for each in total.estimates
            for name, counted, (value, low, high) in (
                ("up", each.counted_up, each.up),
                ("down", each.counted_down, each.down),
                ("net", each.counted_up - each.counted_down, each.net),
            )
        ]
        terminal.say(f"\n{' + '.join(total.cameras)}", stderr=False)
        terminal.show(terminal.table(["Species", ""], rows, ["In the ledger", "Estimated", "95% interval"]))
    for note in result.notes:
        terminal.say(note)
    if own.done < own.size:
        terminal.say("Count the windows in `fishway review`, or with `fishway audit next` and `fishway audit record`.")
