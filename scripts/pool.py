from fdtlearn.cli.job import job

if __name__ == "__main__":
    with job(snakemake):
        from fdtlearn.pipeline.jobs.pool import pool_batches
        from fdtlearn.pipeline.store.schedule import Schedule

        pool_batches(Schedule(snakemake.params.out), snakemake.wildcards.digest)
