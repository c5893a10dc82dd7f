"""Settings under `tipc`."""

from tilscape.config.section import Section


class TipcSettings(Section):
    pass
