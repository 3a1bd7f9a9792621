from fdtlearn.cli.job import job

if __name__ == "__main__":
    with job(snakemake):
        from fdtlearn.pipeline.store.publishing import publish
        from fdtlearn.pipeline.store.schedule import Schedule

        publish(Schedule(snakemake.params.out))
