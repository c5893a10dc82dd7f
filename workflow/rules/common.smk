import os

from tilscape.pipeline import resources as needs
from tilscape.pipeline.layout import BATCHES

COHORT_BYTES = sum(slide.size_bytes for slide in plan.slides.values())


wildcard_constraints:
    slide=r"[^/]+",
    key=r"[0-9a-f]+",


def slide_inputs(name):
    return lambda wildcards: plan.slide_inputs(name, wildcards.slide)


def slide_mb(wildcards, attempt):
    return needs.slide_mb(plan.slides[wildcards.slide], attempt)


def slide_minutes(wildcards, attempt):
    return needs.job_minutes(needs.slide_minutes(plan.slides[wildcards.slide]), attempt)


def cohort_inputs(name):
    receipts = [plan.receipt(earlier) for earlier in plan.steps[name].after]
    return lambda wildcards: receipts + session.to_make(name)


def cohort_outputs(name):
    """The receipt, then the results, which stay in place until new ones replace them."""
    return [plan.receipt(name), *(update(published(file)) for file in plan.results_of(name))]


def published(file):
    """Mark the files that `snakemake --report` carries."""
    if os.path.basename(file) in ("report.html", "provenance.json", "model.json"):
        caption = f"../../resources/captions/{os.path.basename(file).split('.')[0]}.rst"
        return report(file, caption=caption, category="Results")
    return file


def cohort_job(name):
    return lambda wildcards: plan.cohort_job(name)


def cohort_mb(wildcards, attempt):
    return needs.cohort_mb(COHORT_BYTES, attempt)


def cohort_minutes(wildcards, attempt):
    return needs.cohort_minutes(COHORT_BYTES, attempt)


def batch_inputs(wildcards):
    return session.batch_inputs()


def all_of_slide(wildcards):
    return [plan.slide_output(name, wildcards.slide) for name in plan.slides[wildcards.slide].keys]
