import numpy as np
import pytest
from pydantic import ValidationError

from tests.tipc_cohorts import bare_roi
from tilscape.config.root import Config
from tilscape.config.tipc import TipcSettings
from tilscape.features import tipc
from tilscape.features.apply import analyse
from tilscape.features.registry import METHODS
from tilscape.features.tipc.categories import CATEGORIES
from tilscape.slide.roi import Cells

TYPES = ("cd8", "tumor", "stroma", "cd68")
SETTINGS = TipcSettings(hex_sizes_um=[10])


def cells_of(xy, labels):
    types = {name: np.array(labels, dtype=object) == name for name in TYPES}
    return Cells(np.array(xy, dtype=float).reshape(-1, 2), types, np.ones(len(labels), bool))


def row_of(*hexagons, key=("s", "p", "r"), step_um=30):
    """An odd number of 10 µm hexagons along x, each given as its cells of each of TYPES."""
    labels = [np.repeat(TYPES[: len(cells)], cells) for cells in hexagons]
    xy = [(step_um * i, 0) for i, held in enumerate(labels) for _ in held]
    return bare_roi(key, cells_of(xy, [label for held in labels for label in held]))


def counts(roi, shift="center", settings=SETTINGS):
    table = tipc.measure(roi, "cd8", settings, None).tables["tipc_counts"]
    return [table[name][table["shift"].index(shift)] for name in (*CATEGORIES, "occupied")]


def features(rois, immune=("cd8",), **settings):
    types = {name: [name] for name in TYPES}
    config = Config(cell_types=types, immune=immune, tipc={"hex_sizes_um": [10], **settings})
    table = analyse(METHODS["tipc"], rois, config)["features"]
    return table.set_index(["patient", "cell_type", "feature"])


# 8 immune, 16 tumor and 8 stromal cells: the ROI's I/T is 1/2 and its I/S is 1.
WORKED = [
    (0, 3, 1),  # tumor only, whatever the stroma
    (0, 0, 2),  # stroma only
    (1, 8, 2),  # low against both
    (3, 1, 1),  # high against both
    (1, 2, 1),  # equal to both, so neither
    (1, 0, 0),  # immune cells alone: I:S high
    (2, 2, 1),  # high against both
]


@pytest.mark.parametrize("step_um", [30, 3e6], ids=["compact", "metres apart"])
def test_the_categories_of_a_worked_example(step_um):
    assert counts(row_of(*WORKED, step_um=step_um)) == [1, 1, 2, 1, 1, 3, 7]


@pytest.mark.parametrize(
    ("hexagons", "expected"),
    [
        ([(0, 2, 1), (0, 0, 1), (0, 1, 0)], [2, 0, 0, 1, 0, 0, 3]),
        ([(1, 0, 3), (0, 0, 1), (2, 0, 1)], [0, 0, 0, 1, 1, 1, 3]),
        ([(1, 5, 0), (0, 1, 0), (1, 0, 0)], [1, 1, 0, 0, 0, 1, 3]),
        ([(1, 0, 0)], [0, 0, 0, 0, 0, 1, 1]),
        ([], [0] * 7),
    ],
    ids=["no immune", "no tumor", "no partner", "one cell", "no cells"],
)
def test_rois_that_lack_a_type(hexagons, expected):
    assert counts(row_of(*hexagons)) == expected


def test_shifted_grids_move_by_one_side():
    roi = bare_roi("spr", cells_of([(-2, -1), (2, 1)], ["cd8", "tumor"]))
    assert counts(roi, "center")[-1] == 1
    # Moved a side along x, three hexagons meet at the middle, and the cells are parted.
    assert counts(roi, "left") == counts(roi, "right") == [1, 0, 0, 0, 0, 1, 2]


def test_counts_ignore_order_and_position_and_follow_a_mirror():
    rng = np.random.default_rng(0)
    xy, labels = rng.uniform(0, 150, (600, 2)), rng.choice(TYPES[:3], 600)
    order = rng.permutation(600)
    roi = bare_roi("spr", cells_of(xy, labels))
    moved = bare_roi("spr", cells_of(xy[order] + 4096, labels[order]))
    mirrored = bare_roi("spr", cells_of(-xy, labels))
    assert counts(roi, "left") == counts(moved, "left") == counts(mirrored, "right")
    assert counts(roi, "up") == counts(mirrored, "down") != counts(roi, "down")


def test_layers_show_the_centre_grids_categories():
    against_tumor, against_stroma = tipc.measure(row_of(*WORKED), "cd8", SETTINGS, None).layers
    assert against_tumor.centres_um.tolist() == [[0, 0], [60, 0], [90, 0], [180, 0]]
    shown = [against_stroma.categories[code] for code in against_stroma.codes]
    assert shown == ["stroma only", "I:S low", "I:S high", "I:S high", "I:S high"]
    assert against_tumor.variant == "stroma, 10 µm"


def test_a_patient_pools_counts_rather_than_fractions():
    pooled = features([row_of(*WORKED), row_of((0, 1, 0), key=("s", "p", "small"))])["value"]
    assert pooled["p", "cd8", "tumor_only_stroma_10um"] == 2 / 8
    assert pooled["p", "cd8", "is_high_stroma_10um"] == 3 / 8


def test_no_immune_cells_is_zero_and_no_tumor_cells_is_missing():
    rois = [row_of((0, 1, 0), key="sar"), row_of((1, 0, 1), key="sbr"), row_of(key="scr")]
    table = features(rois)
    assert table.loc["a", "value"].tolist() == [1, 0, 0, 0, 0, 0]
    assert table.loc[["b", "c"], "value"].isna().all()
    assert set(table.loc[["b", "c"], "reason"]) == {"no tumor cells"}


def test_another_immune_type_takes_the_place_of_stroma():
    roi = row_of((0, 1, 0, 0), (0, 0, 5, 0), (0, 0, 0, 1), (1, 0, 0, 0), (0, 0, 0, 2))
    table = features([roi], ["cd8", "cd68"], partners=["stroma", "cd68"])
    assert table.loc[("p", "cd8", "stroma_only_stroma_10um"), "value"] == 1 / 3
    own = table.loc[("p", "cd68", "it_low_cd68_10um")]
    assert own["reason"] == "the partner is the cell type itself"
    assert table.loc[("p", "cd8", "stroma_only_cd68_10um"), "value"] == 2 / 4


def test_settings_add_the_chosen_size_and_refuse_contradictions():
    settings = TipcSettings(hex_um="25", hex_sizes_um=["40", "30", "30"], k="4")
    assert (settings.hex_sizes_um, settings.k) == ((25, 30, 40), 4)
    for wrong in ({"k": "11"}, {"partners": ["tumor"]}, {"hex_um": "0"}, {"k": "best"}):
        with pytest.raises(ValidationError):
            TipcSettings(**wrong)
    with pytest.raises(ValueError, match="Did you mean 'cd68'"):
        TipcSettings(partners=["CD68"]).check_partners(TYPES)
