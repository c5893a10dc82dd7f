"""One module a step, each with `run(job)`. A step is rerun when it or its imports change."""
