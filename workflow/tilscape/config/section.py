"""The base of every group of settings."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo


class Section(BaseModel):
    """Frozen settings that refuse unknown keys.

    The YAML is read with every scalar as text, so `010` and `NO` survive as labels, and each
    field's type converts the rest. The schemas and the config reference are made from the fields.
    """

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        defer_build=True,
    )


def _from_config_folder(path: Path, info: ValidationInfo) -> Path:
    return (info.context or {}).get("folder", Path()) / path.expanduser()


UserPath = Annotated[Path, AfterValidator(_from_config_folder)]
