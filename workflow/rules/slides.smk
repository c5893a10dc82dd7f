# `segment` (for a slide with an image), `ingest`, and a rule for each method in the registry.
for name in ["segment", "ingest", *(method.name for method in plan.methods)]:

    rule:
        name:
            name
        input:
            slide_inputs(name),
        output:
            plan.pattern(name),
        resources:
            mem_mb=slide_mb,
            runtime=slide_minutes,
        run:
            session.run_slide(rule, wildcards)


# `--batch slides=i/n` shares out a rule's inputs, so this one has exactly one a slide.
rule slides:
    input:
        batch_inputs,


rule slide:
    input:
        all_of_slide,
    output:
        touch(f"{plan.results}/{BATCHES}/{{key}}/{{slide}}"),
    localrule: True
