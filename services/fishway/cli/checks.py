"""What `fishway doctor` tries. Each check says what it found, or raises the error that a run would meet."""

import difflib
import os
import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from functools import partial

from fishway.cli.cameras import checked_source
from fishway.cli.outputs import check_outputs
from fishway.cli.wiring import Wiring
from fishway.core.choices import STAGES, Device, Service
from fishway.core.errors import FishwayError, UsageError
from fishway.core.records import Camera
from fishway.core.settings import Settings
from fishway.ingest.live.examination import examine
from fishway.results.ledger.database import FILE_NAME
from fishway.results.ledger.media import RESERVED_BYTES
from fishway.rpc.tls import Credentials, credentials_for

RENEW_WITHIN_DAYS = 14
CAMERAS_AT_ONCE = 16


def run_checks(settings: Settings) -> Iterator[tuple[str, bool, str]]:
    wiring = Wiring(settings, patience_s=0)
    checks: dict[str, Callable[[Wiring], str]] = {"Settings": _settings, "Data folder": _data_folder}
    if settings.certs:
        checks["Certificates"] = _certificates
    checks |= {service.title(): partial(_service, service) for service in STAGES if settings.services.of(service)}
    for subject, service, check in (
        ("Ledger", Service.RESULTS, _ledger),
        ("Track state", Service.TRACKER, _track_state),
        ("GPU", Service.DETECTOR, _device),
    ):
        if not settings.services.of(service):
            checks[subject] = check
    checks |= {f"Camera {camera}": partial(_camera, camera) for camera, _ in settings.live_cameras()}

    def outcome(subject: str) -> tuple[str, bool, str]:
        try:
            return subject, True, checks[subject](wiring)
        except FishwayError as error:
            return subject, False, str(error)

    with ThreadPoolExecutor(CAMERAS_AT_ONCE) as pool:
        yield from pool.map(outcome, checks)


def _settings(wiring: Wiring) -> str:
    settings = wiring.settings
    known = [f"FISHWAY_{key.upper()}" for key in (*Settings.model_fields, "debug")]
    for name in os.environ:
        meant = difflib.get_close_matches(name.upper().partition("__")[0], known, 1, cutoff=0.9)
        if meant and name.upper().partition("__")[0] not in known:
            raise UsageError(f"The variable {name} is not a setting. Is it {meant[0]}?")
    credentials_for(filter(None, [settings.listen, settings.metrics]), settings.certs)
    return f"sites: {len(settings.sites)}, cameras: {len(list(settings.live_cameras()))}"


def _data_folder(wiring: Wiring) -> str:
    settings = wiring.settings
    check_outputs([settings.data / FILE_NAME], [])
    free_bytes, spool_gb = (
        shutil.disk_usage(settings.data).free,
        settings.spool.limit_gb * len(list(settings.live_cameras())),
    )
    if free_bytes < RESERVED_BYTES:
        raise UsageError(f"{settings.data} has {free_bytes / 1e6:.0f} MB free, so no clips are kept. Free some space.")
    return (
        f"{settings.data} has {free_bytes / 1e9:.0f} GB free"
        + bool(spool_gb) * f"; the spools may take {spool_gb:g} GB"
    )


def _certificates(wiring: Wiring) -> str:
    assert wiring.settings.certs is not None
    ends = Credentials.read(wiring.settings.certs).expiry
    if (ends - datetime.now(UTC)).days < RENEW_WITHIN_DAYS:
        raise UsageError(f"They are good only until {ends:%Y-%m-%d}. Run `fishway certs` again.")
    return f"good until {ends:%Y-%m-%d}"


def _service(service: Service, wiring: Wiring) -> str:
    wiring.check(service)
    if service == Service.DETECTOR:
        return f"answers, and runs on {wiring.described_detector().device}"
    return _ledger(wiring) if service == Service.RESULTS else "answers"


def _ledger(wiring: Wiring) -> str:
    cameras = wiring.results.survey().cameras
    return f"answers, and holds {sum(each.count for camera in cameras for each in camera.tallies)} passages"


def _track_state(wiring: Wiring) -> str:
    return f"kept in {wiring.track_store.kind}"


def _device(wiring: Wiring) -> str:
    if wiring.described_detector().device == Device.CUDA:
        return "the models run on CUDA"
    if wiring.settings.device == Device.AUTO and shutil.which("nvidia-smi"):
        raise UsageError(
            "There is an NVIDIA driver, but CUDA cannot be used. Install the `gpu` extra, or set device: cpu."
        )
    return "none is used; the models run on the CPU"


def _camera(camera: Camera, wiring: Wiring) -> str:
    return examine(checked_source(wiring, camera))
