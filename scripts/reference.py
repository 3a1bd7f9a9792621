from fdtlearn.cli.job import job

if __name__ == "__main__":
    with job(snakemake):
        from fdtlearn.pipeline.jobs.reference import simulate_reference
        from fdtlearn.pipeline.store.schedule import Schedule

        simulate_reference(Schedule(snakemake.params.out), snakemake.wildcards.digest)
