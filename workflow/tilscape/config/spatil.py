"""Settings under `spatil`."""

from tilscape.config.section import Section


class SpatilSettings(Section):
    pass
