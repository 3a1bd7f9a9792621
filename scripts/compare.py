from fdtlearn.cli.job import job

if __name__ == "__main__":
    with job(snakemake):
        from fdtlearn.pipeline.jobs.reference import compare_protocols
        from fdtlearn.pipeline.store.schedule import Schedule

        compare_protocols(Schedule(snakemake.params.out), snakemake.wildcards.digest)
