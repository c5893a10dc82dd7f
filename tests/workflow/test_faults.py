"""After any fault, the same command finishes the work with the same results."""

import os
import resource
import signal

import psutil

from tests.projects import assert_same_results, wait_until


def workers_of(process):
    children = psutil.Process(process.pid).children(recursive=True)
    return [child for child in children if "popen_loky" in " ".join(child.cmdline())]


def has_begun(project):
    return list(project.results.glob("slides/*/ingest.*.arrow"))


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_killed_worker_costs_nothing_and_a_second_run_is_refused(fresh, small):
    with fresh.start() as run:
        wait_until(lambda: has_begun(fresh))
        workers_of(run)[0].kill()
        assert f"Another run (process {run.pid} " in fresh.fail()
        assert run.wait() == 0, run.stderr.read()
    assert_same_results(fresh, small)


def test_a_killed_run_leaves_no_worker_and_no_lock(fresh, small):
    with fresh.start() as run:
        # A method starts only once Snakemake has recorded that slide's ingestion as finished.
        wait_until(lambda: list(fresh.results.glob("slides/*/tipc.*.arrow")))
        everything = psutil.Process(run.pid).children(recursive=True)
        for pid in (run.pid, everything[0].pid):  # the launcher, and Snakemake
            os.kill(pid, signal.SIGKILL)
    wait_until(lambda: not any(map(is_alive, everything)), seconds=30)
    (has_begun(fresh)[0].parent / ".partial-0123.arrow").write_bytes(b"half")
    assert fresh.run()["ingest"] < 8
    assert_same_results(fresh, small)


def test_a_write_that_is_cut_short_is_not_taken_as_done(fresh, small):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    assert "File too large" in fresh.fail(preexec_fn=limit_file_size)
    fresh.run()
    assert_same_results(fresh, small)


def test_bad_slides_are_listed_together_and_good_work_is_kept(fresh):
    sheet = fresh.sheet
    (fresh.folder / sheet["cells"][1]).unlink()
    (fresh.folder / "other.csv").write_text("across,down,phenotype,core\n1,2,tumor,a\n")
    fresh.write_sheet(sheet.replace({sheet["cells"][4]: "other.csv"}))
    message = fresh.fail()
    first, second = (line for line in message.splitlines() if line.startswith("- Slide"))
    assert sheet["slide"][1] in first and sheet["cells"][1] in first
    assert sheet["slide"][4] in second and "other.csv" in second and "across" in message
    assert not (fresh.results / "tables").exists()
    assert all("Traceback" in log.read_text() for log in fresh.results.glob("logs/failed/*"))
    assert {rule: fresh.planned()[rule] for rule in ("ingest", "tipc")} == {"ingest": 2, "tipc": 2}


def test_a_bad_clinical_table_loses_no_earlier_result(finished, small):
    (finished.folder / "clinical.csv").write_text("patient,age\nP1,50\n")
    message = finished.fail()
    assert "clinical.csv" in message and "earlier run" in message
    assert_same_results(finished, small)


def test_the_users_own_files_are_never_overwritten(fresh, finished):
    (fresh.results / "figures").mkdir(parents=True)
    assert "already holds figures" in fresh.fail()
    finished.configure(model="results/model.json")
    assert "would overwrite it" in finished.fail()
