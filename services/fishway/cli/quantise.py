"""`fishway quantise`: its flags."""

from pathlib import Path
from typing import Annotated

import typer

from fishway.cli.outputs import check_outputs, check_suffix


def quantise(
    model: Annotated[Path, typer.Argument(metavar="FILE.onnx", help="A detector from `train detector` or `adapt`.")],
    out: Annotated[Path, typer.Option(metavar="FILE.onnx", help="The model to write.")],
    cutouts: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Fish on transparent backgrounds; by default they are drawn.")
    ] = None,
) -> None:
    """Make a detector's 8-bit copy, which is faster on a CPU."""
    import numpy as np

    from fishway.cli import terminal
    from fishway.core.safe_files import write_whole
    from fishway.scenery.fish import draw_fish, read_cutouts
    from fishway.trainer.quantising import job

    check_suffix("--out", out, [".onnx"])
    check_outputs([out], [model])
    with terminal.waiting("Measuring the model on composed scenes"):
        drawn = (draw_fish(np.random.default_rng(seed)) for seed in range(20))
        write_whole(out, job.quantise(model, read_cutouts(cutouts, held_out=False) if cutouts else list(drawn)))
    terminal.say(f"Wrote {out}. Compare the two with `fishway evaluate detector`.")
