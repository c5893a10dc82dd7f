import fcntl

import pytest

from tests.projects import Project, tilscape


def once(tmp_path_factory, name, make):
    """A project that all of pytest's workers share. Tests change only copies of it."""
    root = tmp_path_factory.getbasetemp()
    root = root.parent if root.name.startswith("popen-gw") else root
    with (root / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (root / name).exists():
            make(root / name)
    return Project(root / name)


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """A finished run of eight patients with two methods."""

    def make(folder):
        Project.simulated(folder, 8, analyses=["tipc", "baselines"]).run()

    return once(tmp_path_factory, "small", make)


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The finished demo."""
    return once(tmp_path_factory, "demo", lambda folder: tilscape("demo", folder))


@pytest.fixture
def finished(small, tmp_path):
    return small.copy(tmp_path / "finished")


@pytest.fixture
def fresh(small, tmp_path):
    return small.copy(tmp_path / "fresh", fresh=True)
