from pathlib import Path

from fdtlearn.cli.job import job

if __name__ == "__main__":
    with job(snakemake):
        from fdtlearn.pipeline.jobs.reference import simulate_reference
        from fdtlearn.settings import Settings

        simulate_reference(
            snakemake.params.job,
            snakemake.params.traces,
            Settings(**snakemake.params.settings),
            Path(snakemake.output.reading),
        )
