from pathlib import Path

from fdtlearn.cli.job import run_job

if __name__ == "__main__":
    run_job(
        snakemake,
        "fdtlearn.pipeline.jobs.reference:simulate_reference",
        snakemake.params.out,
        snakemake.wildcards.digest,
        Path(snakemake.output.reading),
    )
