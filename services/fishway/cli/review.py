"""`fishway review` and `fishway users`."""

import sys
import time
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fishway.cli.options import Config, Data
from fishway.core.errors import UsageError

if TYPE_CHECKING:
    from fishway.results.page.users import Users

users = typer.Typer(no_args_is_help=True, help="Who may sign in to the page.")
UserName = Annotated[str, typer.Argument(metavar="NAME", help="As it will stand beside their decisions.")]


def review(
    config: Config = None,
    data: Data = None,
    listen: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Where the page is served; 127.0.0.1:7480 by default.")
    ] = None,
    certs: Annotated[Path | None, typer.Option(metavar="DIR", help="A folder with tls.crt and tls.key.")] = None,
    browser: Annotated[bool, typer.Option(help="Open it in the browser, when run from a terminal.")] = True,
) -> None:
    """Serve the page over a ledger: the run, review, set-up, reports and audits."""
    from fishway.cli import terminal
    from fishway.cli.report import existing_ledger
    from fishway.cli.wiring import Wiring
    from fishway.core.addresses import Address
    from fishway.core.choices import Enhancement, Service
    from fishway.core.settings import Settings
    from fishway.results.page.server import PageServer
    from fishway.tracker.line_check import check_line

    try:
        flags = {"listen": listen and Address.parse(listen), "certs": certs}
    except ValueError as error:
        raise UsageError(f"--listen cannot be {listen}: {error}.") from None
    settings = Settings.load({"data": data, "page": {key: value for key, value in flags.items() if value}}, config)
    wiring = Wiring(settings)
    wiring.check(Service.ENHANCER)
    with existing_ledger(config, data) as ledger, terminal.showing_logs(), suppress(KeyboardInterrupt):
        enhancer = wiring.enhancer(Enhancement.MSRCP)  # it keeps the hues, by which people tell species apart
        page = PageServer(ledger, settings, enhancer, check_line)
        terminal.say(f"The page is at {page.address} Press Ctrl-C to stop.", stderr=False)
        if browser and sys.stdout.isatty() and settings.page.listen.is_loopback:
            webbrowser.open(page.address)
        while True:
            time.sleep(1)


@users.command()
def add(name: UserName, config: Config = None, data: Data = None) -> None:
    """Add a user, or change their password. It is asked for, or else read from standard input."""
    from fishway.cli import terminal

    own = _users(config, data)
    if sys.stdin.isatty():
        password = typer.prompt("Password", hide_input=True, confirmation_prompt=True)
    else:
        password = sys.stdin.readline().rstrip("\r\n")
    own.add(name, password)
    terminal.say(f"{name} may sign in. The page asks everyone to, while {own.path} has users.", stderr=False)


@users.command()
def remove(name: UserName, config: Config = None, data: Data = None) -> None:
    """Remove a user, which signs them out. Their decisions stay."""
    from fishway.cli import terminal

    _users(config, data).remove(name)
    terminal.say(f"{name} may no longer sign in.", stderr=False)


@users.command("list")
def list_users(config: Config = None, data: Data = None) -> None:
    """Print the users' names."""
    for name in sorted(_users(config, data).read()):
        print(name)


def _users(config: Path | None, data: Path | None) -> "Users":
    from fishway.core.settings import Settings
    from fishway.results.page.users import Users

    return Users.of(Settings.load({"data": data}, config))
