from pathlib import Path

from fdtlearn.cli.job import job, paths

if __name__ == "__main__":
    with job(snakemake):
        from fdtlearn.pipeline.jobs.reference import compare_protocols
        from fdtlearn.pipeline.store.schedule import Schedule

        compare_protocols(
            Schedule(snakemake.params.out).references.values(),
            [*map(Path, snakemake.input.readings)],
            Path(snakemake.input.estimates),
            paths(snakemake.output),
        )
