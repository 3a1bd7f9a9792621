from pathlib import Path

from fdtlearn.cli.job import job

if __name__ == "__main__":
    with job(snakemake):
        from fdtlearn.pipeline.jobs.reference import simulate_reference
        from fdtlearn.pipeline.store.schedule import Schedule
        from fdtlearn.settings import Settings

        simulate_reference(
            Schedule(snakemake.params.out).references[snakemake.wildcards.digest],
            snakemake.params.traces,
            Settings(**snakemake.params.settings),
            Path(snakemake.output.reading),
        )
