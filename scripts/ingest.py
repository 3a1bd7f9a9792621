from fdtlearn.cli.job import job

if __name__ == "__main__":
    with job(snakemake):
        from fdtlearn.pipeline.jobs.ingest import ingest_study
        from fdtlearn.pipeline.store.schedule import Schedule

        ingest_study(Schedule(snakemake.params.out), snakemake.wildcards.digest)
