from fdtlearn.cli.job import paths, run_job
from fdtlearn.pipeline.store.schedule import Schedule

if __name__ == "__main__":
    run_job(
        snakemake,
        "fdtlearn.pipeline.jobs.estimate:estimate_batch",
        Schedule(snakemake.params.out).batches[snakemake.wildcards.digest],
        snakemake.params.traces,
        snakemake.params.settings,
        paths(snakemake.output),
        snakemake.threads,
    )
