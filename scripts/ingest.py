from pathlib import Path

from fdtlearn.cli.job import run_job

if __name__ == "__main__":
    run_job(
        snakemake,
        "fdtlearn.pipeline.jobs.ingest:ingest_study",
        Path(snakemake.input.manifest),
        snakemake.params.traces,
        Path(snakemake.output.listing),
    )
