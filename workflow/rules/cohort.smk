SCRIPTED = ("subtypes", "outcomes", "report")

# These only gather and pool tables, so they use the warm workers.
for name in [name for name in plan.steps if name not in SCRIPTED]:

    rule:
        name:
            name
        input:
            cohort_inputs(name),
        output:
            cohort_outputs(name),
        resources:
            mem_mb=cohort_mb,
            runtime=cohort_minutes,
        params:
            key=plan.steps[name].key,
        run:
            session.run_cohort(rule)


# These take the most memory, so each has a process that gives it back.
for name in [name for name in plan.steps if name in SCRIPTED]:

    rule:
        name:
            name
        input:
            cohort_inputs(name),
        output:
            cohort_outputs(name),
        resources:
            mem_mb=cohort_mb,
            runtime=cohort_minutes,
        params:
            key=plan.steps[name].key,
            job=cohort_job(name),
        script:
            "../../scripts/cohort_step.py"
