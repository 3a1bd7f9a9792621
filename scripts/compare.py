from pathlib import Path

from fdtlearn.cli.job import job, paths

if __name__ == "__main__":
    with job(snakemake):
        from fdtlearn.pipeline.jobs.reference import compare_protocols

        compare_protocols(
            snakemake.params.jobs,
            [*map(Path, snakemake.input.readings)],
            Path(snakemake.input.estimates),
            paths(snakemake.output),
        )
