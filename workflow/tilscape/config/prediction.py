"""Settings under `prediction`."""

from tilscape.config.section import Section


class PredictionSettings(Section):
    pass
