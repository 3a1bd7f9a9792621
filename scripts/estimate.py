from fdtlearn.cli.job import job

if __name__ == "__main__":
    with job(snakemake):
        from fdtlearn.pipeline.jobs.estimate import estimate_batch
        from fdtlearn.pipeline.store.schedule import Schedule

        estimate_batch(
            Schedule(snakemake.params.out), snakemake.wildcards.digest, snakemake.threads
        )
