"""`fishway certs`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from fishway.core.errors import UsageError


def certs(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where they go.")] = Path("fishway-certs"),
    host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A name or IP address that other clients will use.")
    ] = None,
    reader: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only add a certificate for this reader.")
    ] = None,
) -> None:
    """Make a site's certificates for mutual TLS. Run again, it renews them under the same authority."""
    from fishway.cli import terminal
    from fishway.rpc.certificates import Authority
    from fishway.rpc.tls import READER, SERVICE

    for flag, names, form in (("--host", host, r"[\w.:*-]{1,253}"), ("--reader", reader, r"[\w-]{1,50}")):
        if wrong := [name for name in names or () if not re.fullmatch(form, name, re.ASCII)]:
            raise UsageError(f"{flag} cannot be {wrong[0]}: use English letters, digits and hyphens.")
    authority = Authority(folder / "authority")
    names = [f"{READER}.{name}" for name in reader or ()]
    if not reader or host or not (folder / SERVICE).exists():
        names = [SERVICE, READER, *names]
    for name in names:
        authority.issue(folder / name, name, host or ())
        use = "For fishway's services. Give it as FISHWAY_CERTS" if name == SERVICE else "For a client that only reads"
        terminal.say(f"{folder / name}: {use}.", stderr=False)
    terminal.say(f"{folder / 'authority'}: Only this command needs it. Keep it off the servers.", stderr=False)
