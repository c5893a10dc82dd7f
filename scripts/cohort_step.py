"""Run one cohort step. Its module in `tilscape.pipeline.steps` reads, computes and writes."""

from tilscape.pipeline.workers import perform_as_script

perform_as_script(snakemake.params.job)
