"""Settings under `imaging`."""

from tilscape.config.section import Section


class ImagingSettings(Section):
    pass
