"""The `page` section of the settings."""

from fishway.core.setting_types import Section


class PageSettings(Section):
    pass
