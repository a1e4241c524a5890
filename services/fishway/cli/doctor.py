"""`fishway doctor`."""

import typer

from fishway.cli.options import Certs, Config, Data, DeviceFlag


def doctor(config: Config = None, data: Data = None, certs: Certs = None, device: DeviceFlag = None) -> None:
    """Check the settings, the cameras, the stores and the GPU. The exit status is 1 if anything needs mending."""
    from fishway.cli import terminal
    from fishway.cli.checks import run_checks
    from fishway.core.settings import Settings

    all_well = True
    for subject, is_well, finding in run_checks(
        Settings.load({"data": data, "certs": certs, "device": device}, config)
    ):
        terminal.say(f"{'ok  ' if is_well else 'FAIL'}  {subject}: {finding}", stderr=False)
        all_well &= is_well
    raise typer.Exit(0 if all_well else 1)
