import pytest

from scripts.write_reference import ROOT, reference_files
from tilscape.base.errors import InputError
from tilscape.config.load import load_config


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8", **options):
        (tmp_path / "config.yaml").write_bytes(text.encode(encoding))
        return load_config(tmp_path / "config.yaml", **options)

    return load


def test_labels_stay_text_and_numbers_become_numbers(load):
    config = load("cell_types: {a: [010, NO, 1.50, yes]}\ncells: {microns_per_unit: 0.5}\nseed: 3")
    assert config.cell_types["a"] == ("010", "NO", "1.50", "yes")
    assert (config.cells.microns_per_unit, config.seed) == (0.5, 3)


def test_paths_start_at_the_configs_folder_and_empty_keys_take_defaults(load, tmp_path):
    config = load("slides: a/s.tsv\nresults_dir:\nclinical:\n")
    assert (config.slides, config.results_dir) == (tmp_path / "a/s.tsv", tmp_path / "results")
    assert config.clinical is None


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_config_saved_on_windows(load, encoding):
    config = load("cells:\r\n  x: Centroid X µm\r\n  y: Centroid Y µm\r\n", encoding)
    assert config.cells.x == ("Centroid X µm",)


def test_overrides_are_laid_over_the_file(load):
    config = load("tipc: {max_k: 5, k: paper}", overrides={"tipc": {"max_k": 6}})
    assert (config.tipc.max_k, config.tipc.k) == (6, "paper")


def test_every_problem_is_listed_with_a_suggestion(load):
    with pytest.raises(InputError) as error:
        load("slide: x\ntipc: {maxk: 3, k: best}\nseed: -1\nimmune: cd8\nclinical: {patient: id}")
    for part in ("config.yaml", "'slides'", "'max_k'", "tipc.k: ", "seed: ", "list", "`file`"):
        assert part in str(error.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 1\nseed: 2", "line 2.*'seed' is set twice"),
        ("a: [1", "not valid YAML"),
        ("", "is not a config"),
        ("cells: {microns_per_unit: 0,5}", "decimal point"),
        ("cells:\n  microns_per_unit: 0,5", "such as 0.5, with no comma"),
        ("cells:\n\tx: X", "line 2.*spaces, not tabs"),
        ("cells:\n  x:X\n  y: Y", "a space follows each colon"),
        (r'slides: "C:\Users\slides.tsv"', "/ for each backslash"),
        ("seed: !!python/name:os.system", "not valid YAML"),
    ],
)
def test_a_broken_config_is_refused(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_the_example_config_is_valid():
    assert load_config(ROOT / "config" / "config.yaml").immune


def test_the_schemas_and_reference_pages_are_current():
    stale = [name for name, text in reference_files().items() if (ROOT / name).read_text() != text]
    assert stale == [], "run `make reference`"
