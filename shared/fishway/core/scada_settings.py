"""The `scada` section of the settings. docs/scada.md explains each key."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from fishway.core.addresses import Address
from fishway.core.passages import UNKNOWN_SPECIES
from fishway.core.resource_names import resource_name
from fishway.core.setting_types import FilePath, HostAndPort, Section, Word

LAST_UNIT, LAST_SLOT = 247, 99


def _site_or_camera(text: str) -> str:
    site, slash, camera = text.partition("/")
    if not site or (slash and not camera):
        raise ValueError("give SITE or SITE/CAMERA")
    return resource_name(site, camera or None)


Host = Annotated[str, Field(pattern=r"^[A-Za-z0-9.:-]{1,253}$")]


class OpcUaSettings(Section):
    enabled: bool = True
    listen: HostAndPort = Address("127.0.0.1", 4840)
    security: Annotated[Literal["encrypt", "none"], Word] = "encrypt"
    hosts: tuple[Host, ...] = ()
    pki_folder: FilePath | None = None
    trusted_folder: FilePath | None = None
    certificate_file: FilePath | None = None
    key_file: FilePath | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.security == "none" and not self.listen.is_loopback:
            raise ValueError("security may be none only on loopback. Leave it out, and use `fishway scada trust`")
        if (self.certificate_file is None) != (self.key_file is None):
            raise ValueError("give both certificate_file and key_file, or neither")
        return self


class ModbusSettings(Section):
    listen: HostAndPort = Address("127.0.0.1", 5020)
    word_order: Annotated[Literal["high-first", "low-first"], Word] = "high-first"
    units: dict[Annotated[int, Field(ge=1, le=LAST_UNIT)], Annotated[str, AfterValidator(_site_or_camera)]] = Field(
        min_length=1
    )


class ScadaSettings(Section):
    opcua: OpcUaSettings = OpcUaSettings()
    modbus: ModbusSettings | None = None
    species: dict[Annotated[int, Field(ge=1, le=LAST_SLOT)], str] = Field(default_factory=dict)
    simulate: bool = False

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (self.opcua.enabled or self.modbus):
            raise ValueError("it serves nothing. Enable opcua, or add modbus")
        return self

    @property
    def species_slots(self) -> dict[int, str]:
        return {0: UNKNOWN_SPECIES} | self.species
