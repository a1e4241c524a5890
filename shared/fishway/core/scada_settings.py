"""The `scada` section of the settings."""

from fishway.core.setting_types import Section


class ScadaSettings(Section):
    pass
