"""Settings under `label_map`."""

from tilscape.config.section import Section


class LabelMapSettings(Section):
    pass
