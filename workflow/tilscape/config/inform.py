"""Settings under `inform`."""

from tilscape.config.section import Section


class InformSettings(Section):
    pass
