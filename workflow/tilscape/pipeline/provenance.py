"""The record of a run that a reader needs to repeat it."""

import json
import platform
from collections.abc import Mapping
from importlib import metadata

from tilscape import __version__
from tilscape.config.root import Config
from tilscape.pipeline.keys import package_versions


def provenance(config: Config, methods: tuple[str, ...], checksums: Mapping[str, str]) -> str:
    """JSON, with paths starting at the config's folder where they can."""
    record = {
        "tilscape": __version__,
        "python": platform.python_version(),
        "packages": package_versions() | {"snakemake": metadata.version("snakemake")},
        "seed": config.seed,
        "config": config.model_dump() | {"analyses": methods},
        "input_sha256": checksums,
    }
    return json.dumps(record, indent=2, ensure_ascii=False, default=config.shown) + "\n"
