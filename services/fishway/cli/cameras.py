"""Starting the live cameras that the settings describe."""

from pathlib import Path

from fishway.cli.wiring import USUAL_SIZE, Wiring
from fishway.core.addresses import StreamAddress
from fishway.core.errors import UsageError
from fishway.core.records import Camera
from fishway.core.settings import camera_key
from fishway.ingest.live.camera import LiveCamera
from fishway.ingest.live.counter import Stages
from fishway.ingest.sieve import Sieve
from fishway.tracker.line_check import check_line


def checked_source(wiring: Wiring, camera: Camera) -> StreamAddress | Path:
    """Raises UsageError for all that can be known to be wrong without connecting."""
    key, settings = camera_key(camera), wiring.settings.for_camera(camera)
    try:
        check_line(settings.scene(*USUAL_SIZE))
        Sieve.of(settings)
    except UsageError as error:
        raise UsageError(f"{key}: {error}") from None
    source = wiring.settings.sites[camera.site].cameras[camera.name].source(key)
    if isinstance(source, Path) and not source.is_file():
        raise UsageError(f"{key}.loop: {source} does not exist. Give the path of a video.")
    return source


def start_recording(wiring: Wiring, replica: int | None) -> list[LiveCamera]:
    """That replica's cameras, or all of them."""
    settings = wiring.settings
    sources = {
        camera: checked_source(wiring, camera)
        for camera, own in settings.live_cameras()
        if replica in (None, own.replica)
    }
    return [LiveCamera(camera, source, settings.for_camera(camera)) for camera, source in sources.items()]


def start_counting(wiring: Wiring, camera: LiveCamera) -> None:
    wiring.models()  # which refuses a model that the services lack
    stages = wiring.observer(camera.settings), wiring.embedder, wiring.tracker, wiring.results
    camera.count(Stages(*stages, wiring.models, wiring.patience_s))
