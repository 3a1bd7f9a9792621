from pathlib import Path

from fdtlearn.cli.job import job

if __name__ == "__main__":
    with job(snakemake):
        from fdtlearn.pipeline.jobs.ingest import ingest_study

        ingest_study(
            Path(snakemake.input.manifest), snakemake.params.traces, Path(snakemake.output.listing)
        )
