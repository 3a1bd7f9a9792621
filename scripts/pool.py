from pathlib import Path

from fdtlearn.cli.job import job, paths

if __name__ == "__main__":
    with job(snakemake):
        from fdtlearn.pipeline.jobs.pool import pool_batches
        from fdtlearn.pipeline.store.schedule import STAGE_FILES
        from fdtlearn.settings import Settings

        batches = {name: [*map(Path, snakemake.input[name])] for name in STAGE_FILES["estimate"]}
        pool_batches(
            Path(snakemake.input.listing),
            batches,
            snakemake.params.traces,
            Settings(**snakemake.params.settings),
            paths(snakemake.output),
        )
