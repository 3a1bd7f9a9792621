# The source papers' results, recomputed: `snakemake reproduce`, or `fdtlearn reproduce`.

from fdtlearn.reproduce.parts import PARTS
from fdtlearn.pipeline.jobs import reproduce as reproducing

REPRODUCTION_OUT = OUT if LAUNCHED or "out" in config else in_module("results/reproduction")
REPRODUCTION = MANIFEST.get("provenance", {})
if "parts" not in REPRODUCTION:
    REPRODUCTION = reproducing.describe_reproduction()


rule reproduce_part:
    output:
        str(reproducing.findings_file(REPRODUCTION_OUT, REPRODUCTION, "{part}")),
    log:
        str(REPRODUCTION_OUT / layout.LOGS / "reproduce" / "{part}.log"),
    wildcard_constraints:
        part="|".join(PARTS),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        seed=REPRODUCTION["seed"],
    message:
        "Checking the part {wildcards.part}"
    script:
        "../../scripts/reproduce_part.py"


rule reproduce:
    input:
        reproduced_parts,
    output:
        report(str(REPRODUCTION_OUT / reproducing.CLAIMS), category="fdtlearn"),
    log:
        str(REPRODUCTION_OUT / layout.LOGS / "fdtlearn-reproduce.log"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        out=lambda wildcards: REPRODUCTION_OUT,
        provenance=REPRODUCTION,
    message:
        "Drawing the report"
    script:
        "../../scripts/reproduce.py"
