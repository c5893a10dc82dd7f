"""Settings under `baselines`."""

from tilscape.config.section import Section


class BaselineSettings(Section):
    pass
