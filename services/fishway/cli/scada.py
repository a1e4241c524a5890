"""`fishway scada`."""

import typer

app = typer.Typer(no_args_is_help=True, help="Commission the OPC UA and Modbus bridge.")
