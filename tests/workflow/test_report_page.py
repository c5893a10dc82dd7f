"""The report in a browser."""

import json
import shutil

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.projects import Project

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")


@pytest.fixture
def open_report():
    """Opens a project's report offline, and fails the test on any error or outside request."""
    faults = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page(viewport={"width": 1440, "height": 900}, offline=True)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog) or dialog.dismiss())
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
        yield lambda project: page.goto((project.results / "report.html").as_uri()) and page
        browser.close()
    assert faults == []


def picture(page):
    return page.evaluate("document.querySelector('canvas').toDataURL()")


def show_viewer(page):
    page.get_by_role("navigation").get_by_text("Slide viewer").click()
    expect(page.get_by_role("status")).to_contain_text("cells")


def test_the_first_screen_has_the_answers(demo, open_report):
    page = open_report(demo)
    summary = page.locator("#summary")
    assert summary.bounding_box()["height"] < 900
    expect(summary.locator("dd").first).to_have_text(str(len(demo.sheet)))
    for name in demo.table("subtypes").query("not outlier")["name"].unique():
        expect(summary.locator(".subtypes")).to_contain_text(name, ignore_case=True)
    for link in page.locator("a[href^='#']").all():
        expect(page.locator(link.get_attribute("href"))).to_have_count(1)


def test_every_figure_draws_and_has_its_file(demo, open_report):
    page = open_report(demo)
    decode = "image => (image.loading = 'eager', image.decode())"
    page.evaluate(f"Promise.all([...document.images].map({decode}))")
    links = page.eval_on_selector_all("figcaption a", "all => all.map(a => a.getAttribute('href'))")
    assert all((demo.results / link).is_file() for link in links)
    figures = [link for link in links if link.endswith(".svg")]
    assert len(figures) == len(set(figures)) == page.locator("img").count()


def test_tables_sort_and_filter(demo, open_report):
    table = open_report(demo).locator("#quality figure.table").first
    heading = table.get_by_role("button", name="Immune")
    column = table.locator("th").all_inner_texts().index("Immune") + 1

    def numbers():
        texts = table.locator(f"tbody td:nth-child({column})").all_text_contents()
        return [int(text.replace(",", "")) for text in texts]

    before = numbers()
    heading.click()
    assert numbers() == sorted(before) != before
    heading.click()
    assert numbers() == sorted(before, reverse=True)
    slide = demo.sheet["slide"][3]
    table.get_by_role("searchbox").fill(slide.lower())
    rois = (demo.table("slide_qc")["slide"] == slide).sum()
    expect(table.locator("tbody tr:visible")).to_have_count(int(rois))


def test_the_viewer_switches_each_layer_and_picks_an_roi(demo, open_report):
    page = open_report(demo)
    show_viewer(page)
    names = " ".join(page.locator(".switches label").all_inner_texts()).lower()
    assert all(word in names for word in ("cells", "tipc", "windows", "clusters", "regions"))
    for switch in page.locator(".switches input").all():
        before = picture(page)
        switch.click()
        assert picture(page) != before
        switch.click()
        assert picture(page) == before
    last = demo.table("slide_qc").iloc[-1]
    page.get_by_label("Find").fill(f"{last['slide']} {last['roi']}")
    expect(page.get_by_role("status")).to_contain_text(f"{last['n_cells']:,} cells")


def test_users_text_stays_text(tmp_path, open_report):
    ids = ["<script>alert(1)</script>", "=1+1", "$x$", "{x}", "../x", "a/b", "NA", "0929309", "a_b"]
    immune = "<b>$\\cd8$ {x}"
    project = Project.simulated(
        tmp_path / "50% {run}",
        len(ids),
        cell_types={"tumor": ["tumor"], "stroma": "rest", immune: ["CD8"]},
        immune=[immune],
        title=ids[0],
    )
    clinical = pd.read_csv(project.folder / "clinical.csv", dtype=str).assign(patient=ids)
    clinical.to_csv(project.folder / "clinical.csv", index=False)
    project.write_sheet(project.sheet.assign(slide=ids, patient=ids))
    before = set(project.folder.iterdir())
    project.run()

    assert set(project.folder.iterdir()) - before == {
        project.results,
        project.folder / ".snakemake",
    }
    assert len(list((project.results / "slides").iterdir())) == len(ids)
    assert set(project.table("features")["patient"]) == set(ids)
    assert '"\'=1+1"' in (project.results / "tables" / "features.csv").read_text()
    assert json.loads((project.results / "model.json").read_text())["settings"]["immune"] == [
        immune
    ]
    assert any("&lt;b&gt;$\\cd8$ {x}" in f.read_text() for f in project.results.glob("figures/*"))
    page = open_report(project)
    expect(page.locator("h1")).to_contain_text(ids[0])
    assert set(
        page.locator("#quality table").first.locator("td:first-child").all_text_contents()
    ) == set(ids)
    show_viewer(page)
    page.get_by_label("Find").fill("<script>")
    expect(page.locator(".switches")).to_contain_text(immune)
    expect(page.locator("select[name=roi] option").first).to_contain_text(ids[0])
