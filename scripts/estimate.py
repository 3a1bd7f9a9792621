from fdtlearn.cli.job import job, paths

if __name__ == "__main__":
    with job(snakemake):
        from fdtlearn.pipeline.jobs.estimate import estimate_batch
        from fdtlearn.pipeline.store.schedule import Schedule
        from fdtlearn.settings import Settings

        estimate_batch(
            Schedule(snakemake.params.out).batches[snakemake.wildcards.digest],
            snakemake.params.traces,
            Settings(**snakemake.params.settings),
            paths(snakemake.output),
            snakemake.threads,
        )
