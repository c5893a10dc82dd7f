import json
import math

import pytest

from tilscape.base.errors import InputError
from tilscape.config.regions import RegionSettings
from tilscape.io.annotations import annotation_labels, check_cohort_labels, read_annotations


def square(low, high):
    return [(low, low), (high, low), (high, high), (low, high)]


def feature(label, *rings, kind="Polygon", **properties):
    properties["classification"] = {"name": label}
    geometry = {"type": kind, "coordinates": rings}
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def region(xy, kind="Polygon", negative=0, tag="V", text=""):
    vertices = "".join(f'<{tag} X="{x}" Y="{y}"/>' for x, y in xy)
    attributes = f'Type="{kind}" NegativeROA="{negative}" Text="{text}"'
    return f"<Region {attributes}><Vertices>{vertices}</Vertices></Region>"


def layer(*regions, attributes='Name="Tumor"'):
    return f"<Annotation {attributes}><Regions>{''.join(regions)}</Regions></Annotation>"


def xml(*layers, attributes=""):
    return f"<Annotations {attributes}>{''.join(layers)}</Annotations>"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "outlines"


@pytest.fixture
def read(path):
    def read(content, scale=1, encoding="utf-8", **settings):
        path.write_text(content if isinstance(content, str) else json.dumps(content), encoding)
        return read_annotations(path, RegionSettings(**settings), scale)

    return read


@pytest.mark.parametrize(
    ("regions", "area"),
    [
        ([region(square(0, 10))], 100),
        ([region([(0, 0), (10, 10), (10, 0), (0, 10)])], 50),
        ([region([(0, 10), (4, 0)], "Rectangle")], 40),
        ([region([(0, 0), (20, 10)], "Ellipse")], 50 * math.pi),
        ([region(square(8, 12), negative=1), region(square(0, 10))], 96),
        ([region(square(0, 10)), region(square(2, 8), negative=1), region(square(4, 6))], 68),
        ([region(square(0, 10)), region(square(0, 50), "Ruler"), region([(1, 1)], "Pin")], 100),
        ([region([("0,5", 0), ("10,5", 10)], "Rectangle")], 100),
    ],
    ids=["open", "bow tie", "rectangle", "ellipse", "hole out", "island", "ruler", "commas"],
)
def test_shapes_are_repaired_subtracted_expanded_and_skipped(read, regions, area):
    assert read(xml(layer(*regions))).tumor.area == pytest.approx(area, rel=3e-4)


def test_repeated_layers_count_once_and_holes_stay_in_their_layer(read):
    whole = layer(region(square(0, 10)))
    other = layer(region(square(2, 8), negative=1), attributes='Name="Other"')
    assert read(xml(whole, whole, other)).tumor.area == 100


APERIO = xml(
    layer(region(square(0, 10), "0", tag="Vertex"), attributes='Id="2" Name=""'),
    layer(region(square(0, 4), "0", tag="Vertex", text="Fold"), attributes='Id="3" Name=""'),
    attributes='MicronsPerPixel="0.5"',
)


def test_aperio_layers_go_by_their_id_and_regions_by_their_text(read, path):
    found = read(APERIO, tumor=[{"layer": "1"}], normal=[{"layer": "2"}], exclude=["Fold"])
    assert (found.tumor, found.normal.area, found.exclude.area) == (None, 100, 16)
    assert annotation_labels(path) == {"Fold": 1, "{layer: 2}": 1, "{layer: 3}": 1}


@pytest.mark.parametrize(
    ("sheet", "config", "area"), [(3, 2, 900), (None, 2, 400), (None, None, 25)]
)
def test_the_scale_is_the_sheets_then_the_configs_then_the_files(read, sheet, config, area):
    assert read(APERIO, sheet, microns_per_unit=config, tumor=[{"layer": 2}]).tumor.area == area


def test_a_pixel_size_is_never_guessed(read):
    with pytest.raises(InputError, match=r"regions\.microns_per_unit"):
        read([feature("Tumor", square(0, 10))], None)


def test_asap_orders_vertices_and_nests_groups(read):
    corners = [(0, 0, 0), (2, 9, 9), (1, 9, 0), (3, 0, 9)]
    vertices = "".join(f'<Coordinate Order="{i}" X="{x}" Y="{y}"/>' for i, x, y in corners)
    content = f"""<?xml version="1.0"?><ASAP_Annotations><Annotations>
        <Annotation Type="Spline" PartOfGroup="DCIS"><Coordinates>{vertices}</Coordinates>
        </Annotation></Annotations><AnnotationGroups><Group Name="DCIS" PartOfGroup="cancer"/>
        <Group Name="cancer" PartOfGroup="None"/></AnnotationGroups></ASAP_Annotations>"""
    assert read(content, tumor=["cancer"]).tumor.area == 81


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_geojson_holes_and_parts_but_not_cells_or_lines(read, encoding):
    features = [
        feature("Tumor", square(0, 10), square(8, 12)),
        feature("Tumor", [square(20, 22)], [square(30, 33)], kind="MultiPolygon"),
        feature("Tumor", square(50, 60), objectType="cell"),
        feature("Tumor", *square(70, 80), kind="LineString"),
    ]
    collection = {"type": "FeatureCollection", "features": features}
    assert read(collection, encoding=encoding).tumor.area == 96 + 4 + 9


def test_a_label_may_be_absent_from_a_slide_but_not_from_the_cohort(read):
    assert read([feature("Tumor", square(0, 9))], tumor=["Tumor"], exclude=["Fold"]).exclude is None
    with pytest.raises(InputError, match=r"regions\.exclude.*'Fold'.*found: Tumor"):
        check_cohort_labels(RegionSettings(tumor=["Tumor"], exclude=["Fold"]), ["Tumor"])


@pytest.mark.parametrize("written", ["Tumour", "tumor", "Tumor "])
def test_another_spelling_is_refused_until_it_is_listed(read, written):
    content = [feature(written, square(0, 9))]
    with pytest.raises(InputError, match=f"{written!r}.*regions.tumor"):
        read(content, tumor=["Tumor"])
    assert read(content, tumor=["Tumor"], unused=[written]).tumor is None


def test_annotations_are_not_ignored_for_want_of_settings(read):
    with pytest.raises(InputError, match="labels Lesion"):
        read([feature("Lesion", square(0, 9))])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('<!DOCTYPE a [<!ENTITY e "Tumor">]>' + xml(layer(attributes='Name="&e;"')), "entities"),
        ("<Annotations><Annotation>", "cannot be read"),
        ("<svg/>", "<svg>"),
        ("x,y\n1,2", "cannot be read"),
        ({"nuc": {}}, "cannot be read"),
        ([1, 2], "cannot be read"),
        ([feature("Tumor", square(0, 1e9))], "not a number below"),
        ([feature("Tumor", square(0, math.nan))], "not a number below"),
    ],
)
def test_bad_files_are_refused_by_name(read, content, cause):
    with pytest.raises(InputError, match=f"outlines.*{cause}"):
        read(content)
