"""`fishway demo`: a drawn clip with a known count, through the real pipeline."""

import math
from pathlib import Path
from typing import Annotated

import typer

FOLDER = Path("fishway-demo")
LIVE_FILE = FOLDER / "live.yaml"
LIVE_SETTINGS = """\
# For real cameras, copy this file and put `url: rtsp://...` in place of each `loop`.
# Then run: fishway serve --config FILE
data: data
upstream: right
sites:
  upper-weir:
    cameras:
      east:
        loop: demo.mp4
      west:
        loop: demo.mp4
  lower-dam:
    cameras:
      ladder:
        loop: demo.mp4
"""


def demo(
    live: Annotated[bool, typer.Option("--live", help="Play the clip as three cameras, through the services.")] = False,
    duration: Annotated[
        float, typer.Option(metavar="SECONDS", help="With --live, stop after this long.", show_default=False)
    ] = math.inf,
) -> None:
    """Draw a short clip, count it, and write the annotated video under ./fishway-demo."""
    from fishway.cli import terminal
    from fishway.cli.count_outputs import Outputs
    from fishway.cli.count_run import run_count
    from fishway.cli.outputs import check_outputs
    from fishway.core.settings import Settings
    from fishway.scenery.demo import DOWN, UP, demo_film

    clip = FOLDER / "demo.mp4"
    check_outputs([clip], [])
    with terminal.waiting("Drawing the clip"):
        demo_film().write(clip)
    terminal.say(f"Drew {clip}: {UP} fish swim up and {DOWN} down. One turns back, weed waves and a leaf drifts by.")
    # The clip's own geometry and ledger, whatever the FISHWAY_* variables say of the user's river.
    own = {"upstream": "right", "line": "0.5,0,0.5,1", "region": "0,0,1,1", "masks": [], "data": FOLDER / "data"}
    if live:
        LIVE_FILE.write_text(LIVE_SETTINGS, encoding="utf-8")
    settings = Settings.load(own, LIVE_FILE if live else None)
    services = settings.services.model_copy(update={"results": None} | ({"tracker": None} if live else {}))
    settings = settings.model_copy(update={"services": services, "database_url": None, "scada": None})
    if live:
        from fishway.cli.demo_live import run_live_demo

        run_live_demo(settings, LIVE_FILE, duration)
    outcome = run_count([str(clip)], settings, Outputs(FOLDER / "passages.csv", FOLDER / "annotated.mp4"))
    is_right = (outcome.summary["up"], outcome.summary["down"]) == (UP, DOWN)
    terminal.say(
        f"The count is {'right' if is_right else 'wrong'}: the clip holds {UP} up and {DOWN} down.", stderr=False
    )
    terminal.say("Next, count your own recordings: fishway count my-videos/ --upstream left")
    raise typer.Exit(outcome.status or (0 if is_right else 1))
