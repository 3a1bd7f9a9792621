# The stages of a study, in order. A job's `digest` covers all that its result depends on (see
# pipeline/store/schedule.py), so the dates of inputs that it covers are ignored, as `ancient`.
# Snakemake keeps `params` for good, so scripts look up what names a subject in the schedule.


checkpoint study_files:
    input:
        lambda wildcards: files_at(wildcards.level),
    output:
        touch(str(level_marker("{level}"))),
    wildcard_constraints:
        level="|".join(LEVELS),
    localrule: True
    message:
        "Finding the study's files"


rule withdraw:
    input:
        store_file(layout.REQUESTED),
    output:
        str(OUT / layout.WITHDRAWN),
    log:
        str(OUT / layout.LOGS / "fdtlearn-withdraw.log"),
    priority: 1
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=500,
        runtime=10,
    params:
        out=lambda wildcards: OUT,
    message:
        "Withdrawing the stale results"
    script:
        "../../scripts/withdraw.py"


checkpoint ingest:
    input:
        study=study_inputs,
        manifest=lambda wildcards: ancient(store_file(layout.MANIFEST)(wildcards)),
    output:
        **stage_files(OUT, "ingest"),
    log:
        log_of("ingest"),
    wildcard_constraints:
        digest=DIGEST_PATTERN,
    conda:
        ENVIRONMENT
    resources:
        mem_mb=lambda wildcards, attempt: attempt * (4000 + 4 * input_mb()),
        runtime=lambda wildcards, attempt: attempt * 60,
    params:
        traces=traces_folder,
    message:
        "Reading the recordings"
    script:
        "../../scripts/ingest.py"


rule estimate:
    input:
        lambda wildcards: ancient(plan().trace_files(batch(wildcards))),
    output:
        **stage_files(OUT, "estimate"),
    log:
        log_of("estimate"),
    wildcard_constraints:
        digest=DIGEST_PATTERN,
    conda:
        ENVIRONMENT
    threads: batch_threads
    resources:
        mem_mb=batch_memory_mb,
        runtime=lambda wildcards, attempt: attempt * 60,
    params:
        out=lambda wildcards: OUT,
        traces=traces_folder,
        settings=settings,
    message:
        "Fitting subjects"
    script:
        "../../scripts/estimate.py"


rule learners:
    input:
        estimates=lambda wildcards: all_batches(wildcards)["estimates"],
    output:
        **stage_files(OUT, "learners"),
    log:
        log_of("learners"),
    wildcard_constraints:
        digest=DIGEST_PATTERN,
    conda:
        ENVIRONMENT
    threads: lambda wildcards: cores_for_a_job()
    resources:
        mem_mb=lambda wildcards, threads, attempt: attempt * (2000 + 500 * threads),
        runtime=lambda wildcards, attempt: attempt * 60,
    params:
        out=lambda wildcards: OUT,
        traces=traces_folder,
    message:
        "Fitting the field's learners"
    script:
        "../../scripts/learners.py"


checkpoint pool:
    input:
        unpack(all_batches),
        fits=lambda wildcards: files_of("learners", *plan().learners),
        listing=lambda wildcards: ancient(files_of("ingest", plan().ingest)[0]),
    output:
        **stage_files(OUT, "pool"),
    log:
        log_of("pool"),
    wildcard_constraints:
        digest=DIGEST_PATTERN,
    conda:
        ENVIRONMENT
    threads: lambda wildcards: min(3, cores_for_a_job())
    resources:
        mem_mb=lambda wildcards, attempt: attempt * 4000,
        runtime=lambda wildcards, attempt: attempt * 60,
    params:
        out=lambda wildcards: OUT,
    message:
        "Pooling subjects into groups"
    script:
        "../../scripts/pool.py"


rule reference:
    input:
        reference_traces,
    output:
        **stage_files(OUT, "reference"),
    log:
        log_of("reference"),
    wildcard_constraints:
        digest=DIGEST_PATTERN,
    priority: slowest_first
    conda:
        ENVIRONMENT
    resources:
        mem_mb=lambda wildcards, attempt: attempt * 2000,
        runtime=lambda wildcards, attempt: attempt * 60,
    params:
        out=lambda wildcards: OUT,
    message:
        "Simulating reference learners"
    script:
        "../../scripts/reference.py"


rule compare:
    input:
        estimates=stage_files(OUT, "pool")["estimates"],
        readings=lambda wildcards: files_of("reference", *plan().references),
    output:
        **stage_files(OUT, "compare"),
    log:
        log_of("compare"),
    wildcard_constraints:
        digest=DIGEST_PATTERN,
    conda:
        ENVIRONMENT
    resources:
        mem_mb=lambda wildcards, attempt: attempt * 2000,
        runtime=lambda wildcards, attempt: attempt * 10,
    params:
        out=lambda wildcards: OUT,
    message:
        "Comparing with the reference learners"
    script:
        "../../scripts/compare.py"


rule draw_figures:
    input:
        lambda wildcards: [*map(str, plan().tables(compared=False).values())],
    output:
        **stage_files(OUT, "figures"),
    log:
        log_of("figures"),
    wildcard_constraints:
        digest=DIGEST_PATTERN,
    priority: 1
    conda:
        ENVIRONMENT
    threads: lambda wildcards: min(4, max(cores_for_a_job() // 2, 1))
    resources:
        mem_mb=lambda wildcards, attempt: attempt * 3000,
        runtime=lambda wildcards, attempt: attempt * 30,
    params:
        out=lambda wildcards: OUT,
    message:
        "Drawing figures"
    script:
        "../../scripts/draw_figures.py"


rule draw_report:
    input:
        tables=lambda wildcards: [*map(str, plan().tables().values())],
        drawn=stage_files(OUT, "figures")["listing"],
    output:
        **stage_files(OUT, "report"),
    log:
        log_of("report"),
    wildcard_constraints:
        digest=DIGEST_PATTERN,
    conda:
        ENVIRONMENT
    threads: lambda wildcards: min(4, cores_for_a_job())
    resources:
        mem_mb=lambda wildcards, attempt: attempt * 3000,
        runtime=lambda wildcards, attempt: attempt * 30,
    params:
        out=lambda wildcards: OUT,
    message:
        "Drawing the report"
    script:
        "../../scripts/draw_report.py"


rule publish:
    input:
        finished_stages,
        str(OUT / layout.WITHDRAWN),
        store_file(layout.REQUESTED),
    output:
        [
            report(str(OUT / name), category="fdtlearn", labels={"file": name})
            for name in layout.promised_files(TABLES_ONLY)
        ],
    log:
        str(OUT / layout.LOGS / "fdtlearn-publish.log"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=500,
        runtime=10,
    params:
        out=lambda wildcards: OUT,
        request=lambda wildcards: digest(plan().provenance),
    message:
        "Writing the results"
    script:
        "../../scripts/publish.py"
