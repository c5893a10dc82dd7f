"""Settings under `associations`."""

from tilscape.config.section import Section


class AssociationSettings(Section):
    pass
