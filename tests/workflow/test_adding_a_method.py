"""Follows the steps in the architecture page, on a copy of the code."""

import re
import textwrap

from tests.projects import editable_copy
from tilscape.base.files import WORKFLOW_ROOT


def follow_the_page(package):
    page = (WORKFLOW_ROOT / "docs" / "architecture.md").read_text()
    for step in re.split(r"^\d\. ", page, flags=re.M)[1:5]:
        path = package / re.search(r"`workflow/tilscape/(\S+)`", step)[1]
        for kind, block in re.findall(r"```(python|diff)\n(.*?) *```", step, re.S):
            if kind == "python":
                path.write_text(textwrap.dedent(block))
            else:
                before, added = (line[4:] + "\n" for line in block.splitlines())
                assert path.read_text().count(before) == 1
                path.write_text(path.read_text().replace(before, before + added))


def test_a_new_method_is_measured_tested_validated_and_reported(demo, tmp_path):
    package, environment = editable_copy(tmp_path / "code")
    follow_the_page(package)
    project = demo.copy(tmp_path, fresh=True)
    project.write_sheet(project.sheet[:60])
    project.configure(analyses=["rim"], rim={"width_um": 80})
    assert project.run(env=environment)["rim"] == 60

    assert project.table("features")["value"].between(0.05, 1).all()
    tests = project.table("tests").query("feature == 'rim_share' and decisive")
    assert set(tests["outcome"]) >= {"css", "response"} and tests["q"].notna().all()
    assert project.table("validation").query("method == 'rim'")["concordance"].notna().any()
    report = (project.results / "report.html").read_text()
    assert "Tissue rim" in report and "within 80 µm of the edge" in report
