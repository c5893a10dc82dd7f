"""What each vendor calls its columns. Adding a table format is adding a record."""

from dataclasses import dataclass, replace

Names = tuple[str, ...]


@dataclass(frozen=True)
class Format:
    """Of each field but `x` and `y`, the first choice that a table has is used."""

    name: str
    x: Names = ()  # one column, or the two edges of a box
    y: Names = ()
    marks: Names = ()  # a table must also have one of these, if any are given
    type: Names = (
        "cell_type",
        "cell type",
        "celltype",
        "phenotype",
        "type",
        "class",
        "classification",
    )
    roi: tuple[Names, ...] = tuple(
        (name,)
        for name in (
            "roi",
            "roi_id",
            "core",
            "core_id",
            "image",
            "image_id",
            "imageid",
            "image_number",
            "ImageNumber",
            "library_id",
            "sample",
            "sample_id",
        )
    )
    id: tuple[Names, ...] = (("cell_id",), ("CellID",), ("Cell ID",), ("Object ID",), ("id",))
    nuclear_area: Names = ("nuclear_area_um2", "Nucleus: Area µm^2", "nuclear_area_px2")
    category: Names = (
        "tissue_category",
        "Tissue Category",
    )  # for drafting a config, like `patient`
    patient: Names = ("patient", "patient_id", "patient id", "patientid", "case", "case_id")
    microns_per_unit: float | None = None  # where the format itself fixes the unit
    microns_if: Names = ()  # endings of other columns' names which show that x and y are in µm
    last_sound: tuple[str, Names] | None = None  # a column before x and y, and its only values


PLAIN = Format("table")
_INFORM = Format(
    "inForm",
    ("Cell X Position",),
    ("Cell Y Position",),
    type=("Phenotype",),
    roi=(("Annotation ID",), ("Sample Name",)),
    nuclear_area=("Nucleus Area (square microns)", "Nucleus Area (pixels)"),
    patient=("Slide ID",),
    microns_if=("(microns)", "(square microns)"),
)
_HALO = Format(
    "HALO",
    ("XMin", "XMax"),
    ("YMin", "YMax"),
    roi=(("Image Location",), ("Image File Name",), ("Image Tag",)),
    nuclear_area=("Nucleus Area (µm²)",),
    category=("Classifier Label",),
    patient=("Image Location", "Image File Name", "Image Tag"),
)
_QUPATH = Format(
    "QuPath",
    type=("Classification", "Class"),
    roi=(("Image", "TMA core"), ("Image",), ("TMA core",)),
    category=("Parent",),
    patient=("Image",),
    last_sound=("ROI", ("Polygon", "Geometry", "Ellipse", "Rectangle", "Area", "Points")),
)
_COSMX = Format(
    "CosMx",
    ("CenterX_global_px",),
    ("CenterY_global_px",),
    roi=(("slide_ID",),),
    id=(("fov", "cell_ID"),),
    nuclear_area=("NucArea",),
)

FORMATS = (
    _INFORM,
    _HALO,
    replace(_QUPATH, x=("Centroid X µm",), y=("Centroid Y µm",)),
    replace(_QUPATH, x=("Centroid X px",), y=("Centroid Y px",)),
    Format(
        "Xenium",
        ("x_centroid",),
        ("y_centroid",),
        marks=("transcript_counts", "control_probe_counts"),
        nuclear_area=("nucleus_area",),
        microns_per_unit=1.0,
    ),
    _COSMX,
    replace(
        _COSMX,
        x=("CenterX_local_px",),
        y=("CenterY_local_px",),
        roi=(("slide_ID", "fov"), ("fov",)),
    ),
    Format("TIPC", ("X",), ("Y",), ("core_ids",), roi=(("core_ids",),), patient=("tumor_ids",)),
    Format("MCMICRO", ("X_centroid",), ("Y_centroid",), marks=("CellID", "imageid")),
    Format("MCMICRO", ("X_position",), ("Y_position",), marks=("CellID", "imageid")),
    *(
        replace(PLAIN, x=(form.format("x"),), y=(form.format("y"),))
        for form in (
            "{}_um",
            "spatial_{}",
            "{}",
            "cell_{}",
            "{}_centroid",
            "centroid_{}",
            "{}_position",
        )
    ),
    replace(_QUPATH, marks=("Object type", "Parent")),  # exported without centroids
)

# Columns that only tables of regions have, whatever else they share with tables of cells.
SUMMARIES = {"Num Detections": "QuPath's measurements of annotations or images"}

KNOWN_COLUMNS = tuple(
    dict.fromkeys(name for f in FORMATS for name in (*f.x, *f.y, *f.marks, *f.nuclear_area))
)
