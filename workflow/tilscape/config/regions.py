"""Settings under `regions`."""

from tilscape.config.section import Section


class RegionSettings(Section):
    pass
