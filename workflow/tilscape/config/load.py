"""A config from its YAML file."""

from pathlib import Path

import yaml

from tilscape.base.text import read_text
from tilscape.config.root import Config


def load_config(path: Path) -> Config:
    """The checked config, with its paths starting at its own folder."""
    raw = yaml.load(read_text(path), Loader=yaml.BaseLoader)
    return Config.model_validate(raw, context={"folder": path.absolute().parent})
