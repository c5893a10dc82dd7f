# tilscape: spatial immune biomarkers from segmented tumor slides.
#   snakemake --configfile CONFIG --cores N

from snakemake.utils import min_version

from tilscape.pipeline.session import Session

min_version("9.27")

session = Session(workflow)  # checks the config and the sheet
plan = session.plan


workdir: plan.config.folder


report: "resources/captions/workflow.rst"


rule all:
    input:
        plan.targets(),


include: "workflow/rules/common.smk"
include: "workflow/rules/slides.smk"
include: "workflow/rules/cohort.smk"


onstart:
    session.start()


onsuccess:
    session.finish()


onerror:
    session.explain()
