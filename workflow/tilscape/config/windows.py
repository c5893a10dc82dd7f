"""Settings under `windows`."""

from tilscape.config.section import Section


class WindowSettings(Section):
    pass
