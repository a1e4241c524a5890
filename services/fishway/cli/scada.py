"""`fishway scada`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from fishway.cli.options import Config, Data, Listen, Metrics
from fishway.core.choices import Service
from fishway.core.errors import UsageError

app = typer.Typer(no_args_is_help=True, help="Commission the OPC UA and Modbus bridge.")


@contextmanager
def needing_the_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        if error.name not in ("asyncua", "pymodbus"):
            raise
        raise UsageError(f'The bridge needs {error.name}. Install it with: pip install "fishway[scada]"') from None


@app.command()
def trust(
    client: Annotated[
        str | None, typer.Argument(metavar="FILE|THUMBPRINT", help="Its certificate. Without one, all are listed.")
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Stop trusting it.")] = False,
    config: Config = None,
    data: Data = None,
) -> None:
    """Let an OPC UA client connect, or list those that are trusted or were refused."""
    from fishway.cli import terminal
    from fishway.core.scada_settings import ScadaSettings
    from fishway.core.settings import Settings

    with needing_the_extra():
        from fishway.scada.trust import TrustStore, thumbprint

    settings = Settings.load({"data": data}, config)
    store = TrustStore((settings.scada or ScadaSettings()).opcua, settings.data)
    if client:
        (store.distrust if remove else store.trust)(store.find(client))
    elif remove:
        raise UsageError("Give the certificate's file or thumbprint with --remove.")
    terminal.say(f"bridge   {thumbprint(store.identity()[0])}  {store.certificate_file}", stderr=False)
    for standing, certificates in (("trusted", store.trusted()), ("refused", store.refused())):
        for each in certificates:
            # A stranger chose the subject, so it must not reach the terminal as control characters.
            facts = f"until {each.not_valid_after_utc:%Y-%m-%d}  {each.subject.rfc4514_string()!r}"
            terminal.say(f"{standing}  {thumbprint(each)}  {facts}", stderr=False)


@app.command()
def registers(config: Config = None) -> None:
    """Print the Modbus register map, with the units and species in the settings."""
    from fishway.core.scada_settings import ScadaSettings
    from fishway.core.settings import Settings
    from fishway.scada.registers import as_markdown

    own = Settings.load({}, config).scada or ScadaSettings()
    if own.modbus:
        print(f"Modbus TCP on {own.modbus.listen}, {own.modbus.word_order}.\n")
        print(*(f"- Unit {unit}: {name}" for unit, name in sorted(own.modbus.units.items())), "", sep="\n")
    print(as_markdown(own.species_slots))


@app.command()
def simulate(config: Config = None, data: Data = None, listen: Listen = None, metrics: Metrics = None) -> None:
    """Run the bridge on made-up values that are flagged as such. It needs no other service."""
    from fishway.cli.serve import run_alone
    from fishway.core.settings import Settings

    flags = {"data": data, "listen": listen, "metrics": metrics, "scada": {"simulate": True}}
    run_alone(Service.SCADA, Settings.load(flags, config))
