from fdtlearn.cli.job import job, paths

if __name__ == "__main__":
    with job(snakemake):
        from fdtlearn.pipeline.jobs.estimate import estimate_batch
        from fdtlearn.settings import Settings

        estimate_batch(
            snakemake.params.subjects,
            snakemake.params.traces,
            Settings(**snakemake.params.settings),
            paths(snakemake.output),
            snakemake.threads,
        )
