"""Settings under `clusters`."""

from tilscape.config.section import Section


class ClusterSettings(Section):
    pass
