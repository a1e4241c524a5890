"""The settings: from flags, then FISHWAY_* variables, then a YAML file."""

import difflib
from collections.abc import Iterator
from functools import reduce
from pathlib import Path
from types import NoneType
from typing import Annotated, Any, Self, get_args

from pydantic import BaseModel, Field, SecretStr, ValidationError
from pydantic_core import ErrorDetails
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict

from fishway.core.addresses import Address
from fishway.core.choices import Device, Enhancement, Preset, Service, Upstream
from fishway.core.errors import UsageError
from fishway.core.geometry import Scene
from fishway.core.page_settings import PageSettings
from fishway.core.records import Camera
from fishway.core.scada_settings import ScadaSettings
from fishway.core.setting_types import (
    FilePath,
    FourShares,
    HostAndPort,
    Line,
    Masks,
    Region,
    Replicas,
    Section,
    Shard,
    Word,
    Zone,
)
from fishway.core.settings_file import read_settings_file
from fishway.core.setups import Setup
from fishway.core.sites import CameraSettings, Name, SiteSettings

MOST_WORKERS = 61  # Windows allows no more processes in one pool
PAPER_MIN_SCORE = 0.8
DEFAULT_SITE = "default"
GEOMETRY = ("upstream", "line", "region", "masks", "width_cm")
SECRET_KEYS = ("url", "password", "password_env", "redis_url", "database_url")


class ServiceAddresses(Section):
    enhancer: Replicas | None = None
    detector: Replicas | None = None
    embedder: Replicas | None = None
    tracker: Replicas | None = None
    results: Replicas | None = None
    ingest: Replicas | None = None  # nothing calls these two, but `fishway status` asks them
    scada: Replicas | None = None

    def of(self, service: Service) -> tuple[Address, ...]:
        return getattr(self, service) or ()


class SpoolSettings(Section):
    limit_gb: float = Field(default=5.0, ge=0.001, allow_inf_nan=False)  # for each camera
    keep_minutes: float = Field(default=15.0, ge=0)


class ClipSettings(Section):
    save: bool = True
    keep_days: float = Field(default=90.0, ge=0)
    delete_unreviewed: bool = False


class Settings(BaseSettings):
    """docs/counting.md, docs/live.md and docs/services.md explain each setting."""

    model_config = SettingsConfigDict(
        env_prefix="FISHWAY_",
        env_nested_delimiter="__",
        env_ignore_empty=True,
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
    )

    upstream: Annotated[Upstream, Word] = Upstream.RIGHT
    line: Line = None
    region: Region = (0.0, 0.0, 1.0, 1.0)
    masks: Masks = ()
    width_cm: float | None = Field(None, gt=0, lt=100_000)
    site: Name = DEFAULT_SITE
    camera: str | None = None
    timezone: Zone | None = None
    clock_offset: float = Field(0.0, gt=-3e9, lt=3e9)
    name_pattern: str | None = None
    start_times: FilePath | None = None
    detector: FilePath | None = None
    species: FilePath | None = None
    preset: Annotated[Preset, Word] = Preset.DEFAULT
    enhance: Annotated[Enhancement | None, Word] = None
    min_score: float | None = Field(None, ge=0, le=1)
    device: Annotated[Device, Word] = Device.AUTO
    workers: int | None = Field(None, ge=1, le=MOST_WORKERS)
    shard: Shard = Field(default=(0, 1), validate_default=False)
    data: FilePath = Path("fishway-data")
    clips: ClipSettings = ClipSettings()
    sites: dict[Name, SiteSettings] = Field(default_factory=dict)
    spool: SpoolSettings = SpoolSettings()
    replica: int = Field(0, ge=0)
    services: ServiceAddresses = ServiceAddresses()
    page: PageSettings = PageSettings()
    scada: ScadaSettings | None = None
    redis_url: SecretStr | None = None
    database_url: SecretStr | None = None
    listen: HostAndPort | None = None
    metrics: HostAndPort | None = None
    probe: HostAndPort | None = None
    certs: FilePath | None = None
    _stronger: frozenset[str] = frozenset()  # the keys that flags or variables gave

    @classmethod
    def load(cls, flags: dict[str, Any], config: Path | None = None) -> Self:
        given = {name: value for name, value in flags.items() if value is not None}
        from_file = read_settings_file(config) if config else {}
        try:
            from_environment = EnvSettingsSource(cls)()
        except ValueError:
            raise UsageError(
                'A FISHWAY_* variable that holds a list or a group is not JSON. Write FISHWAY_MASKS as ["0,0,1,0.1"], '
                "and set one key of a group as in FISHWAY_SERVICES__DETECTOR."
            ) from None
        try:
            settings = cls(**reduce(_merged, [from_file, from_environment, given]))
        except ValidationError as error:
            # A misspelt key also makes the right one missing.
            fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
            raise UsageError(_explain(fault, given, from_environment, config)) from None
        for camera, own in settings.cameras():
            if own.upstream is None and "upstream" not in settings.model_fields_set:
                raise UsageError(f"{config}: {camera_key(camera)}.upstream is missing. Give left, right, up or down.")
        settings._stronger = frozenset(from_environment | given)
        return settings.for_recordings_of(settings.camera) if settings.camera else settings

    def cameras(self) -> Iterator[tuple[Camera, CameraSettings]]:
        for site, own in self.sites.items():
            yield from ((Camera(site, name), camera) for name, camera in own.cameras.items())

    def live_cameras(self) -> Iterator[tuple[Camera, CameraSettings]]:
        return ((camera, own) for camera, own in self.cameras() if own.live)

    def for_camera(self, camera: Camera) -> Self:
        site = self.sites[camera.site]
        own = {key: getattr(site.cameras[camera.name], key) for key in GEOMETRY} | {"timezone": site.timezone}
        stated = {key: value for key, value in own.items() if value is not None}
        return self.model_copy(update=stated | {"site": camera.site, "camera": camera.name})

    def for_recordings_of(self, name: str) -> Self:
        """Those of a camera that the file describes are counted as its live footage is."""
        any_site = "site" not in self.model_fields_set or (self.site == DEFAULT_SITE and "site" not in self._stronger)
        named = [each for each, _ in self.cameras() if each.name == name and (any_site or each.site == self.site)]
        if len(named) > 1:
            raise UsageError(f"Several sites have a camera named {name}. Choose one with --site.")
        return self._under_flags(self.for_camera(*named)) if named else self

    def with_setup(self, setup: Setup | None) -> Self:
        if setup is None:
            return self
        drawn = {key: getattr(setup, key) for key in ("upstream", "line", "region")}
        if "upstream" in self._stronger and (self.upstream.vector[0] == 0) != (setup.upstream.vector[0] == 0):
            del drawn["line"]  # it would run along the flow
        return self._under_flags(self.model_copy(update=drawn | {"width_cm": setup.width_cm or self.width_cm}))

    def _under_flags(self, changed: Self) -> Self:
        return changed.model_copy(update={key: getattr(self, key) for key in self._stronger})

    def scene(self, width: int, height: int, class_names: tuple[str, ...] = ()) -> Scene:
        return Scene(width, height, self.upstream, self.counting_line, self.region, class_names)

    @property
    def counting_line(self) -> FourShares:
        """The given line, or else the one across the middle of the region."""
        left, top, right, bottom = self.region
        x1, y1, x2, y2 = self.upstream.centre_line
        width, height = right - left, bottom - top
        return self.line or (left + x1 * width, top + y1 * height, left + x2 * width, top + y2 * height)

    @property
    def least_score(self) -> float:
        if self.min_score is not None:
            return self.min_score
        return PAPER_MIN_SCORE if self.preset == Preset.PAPER else 0.0

    @property
    def enhancement(self) -> Enhancement:
        return self.enhance or (Enhancement.MSRCR if self.preset == Preset.PAPER else Enhancement.NONE)


def camera_key(camera: Camera) -> str:
    return f"sites.{camera.site}.cameras.{camera.name}"


def _merged(weaker: Any, stronger: Any) -> Any:
    if not (isinstance(weaker, dict) and isinstance(stronger, dict)):
        return stronger
    return weaker | {key: _merged(weaker.get(key), value) for key, value in stronger.items()}


def _explain(fault: ErrorDetails, given: dict[str, Any], from_environment: dict[str, Any], config: Path | None) -> str:
    keys = [key for key in fault["loc"] if isinstance(key, str) and key != "[key]"]
    if keys[0] in given:
        place = "--mask" if keys[0] == "masks" else f"--{keys[0].replace('_', '-')}"
    elif reduce(lambda group, key: group.get(key, {}) if isinstance(group, dict) else group, keys, from_environment):
        place = "FISHWAY_" + "__".join(keys).upper()
    else:
        place = f"{config}: {'.'.join(keys)}"
    if fault["type"] == "extra_forbidden":
        known = _keys_at(keys[:-1])
        guess = "".join(f" Is it {key}?" for key in difflib.get_close_matches(keys[-1], known, 1))
        return f"{place} is not a setting.{guess} The settings there are {', '.join(known)}."
    if fault["type"] in ("missing", "too_short"):
        return f"{place} is missing. Add it."
    if fault["type"] in ("dict_type", "model_type"):
        return f"{place} must be a group. Put each of its keys or names on an indented line under it, with no dash."
    remedy = fault["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if keys[-1] in SECRET_KEYS or isinstance(fault["input"], dict) or "@" in str(fault["input"]):
        return f"{place} is not right: {remedy}."
    return f"{place} cannot be {str(fault['input'])[:80]}: {remedy}."


def _keys_at(keys: list[str]) -> list[str]:
    kind: Any = Settings
    for key in keys:
        is_section = isinstance(kind, type) and issubclass(kind, BaseModel)
        kind = kind.model_fields[key].annotation if is_section else get_args(kind)[1]
        kind = get_args(kind)[0] if NoneType in get_args(kind) else kind
    return list(kind.model_fields)
