"""Whether the tests named in advance will exist, as far as the config alone can tell."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tilscape.base.errors import suggestion
from tilscape.cohort.evidence.subtypes import feature_of
from tilscape.config.root import Config
from tilscape.features.registry import Method


class Tested(NamedTuple):
    method: str
    cell_type: str
    feature: str


def _feature_names(method: Method, config: Config) -> set[str]:
    """Scans are left out, but for TIPC's sizes, any of which may be chosen."""
    every = method.module.features(method.settings(config))
    features = [feature for feature in every if not feature.variant or method.name == "tipc"]
    names = {feature.name for feature in features}
    names |= {f"{feature.family or method.name} components" for feature in features}
    if method.name == "tipc":
        names |= {"tipc subtypes", *map(feature_of, config.tipc.partners)}
    return names


def possible_tests(config: Config, methods: Sequence[Method]) -> list[Tested]:
    """Everything that may get a test on which a finding can rest."""
    tested = [Tested("clinical", "", name) for name in config.evidence.biomarkers]
    tested += [Tested("density", name, "density_per_mm2") for name in config.immune]
    for method in methods:
        names = _feature_names(method, config)
        tested += [Tested(method.name, c, f) for c in method.cell_types(config) for f in names]
    return tested


def primary_problems(config: Config, methods: Sequence[Method]) -> Iterator[str]:
    """Each entry of `evidence.primary` that a run would refuse only at its end."""
    for wanted in config.evidence.primary:
        tested = possible_tests(config, methods)
        for key in Tested._fields:
            if (value := getattr(wanted, key)) is None:
                continue
            known = {getattr(test, key) for test in tested}
            if value not in known:
                yield (
                    f"evidence.primary: no test of {wanted.outcome!r} will have the {key} "
                    f"{value!r}.{suggestion(value, known)}"
                )
                break
            tested = [test for test in tested if getattr(test, key) == value]
