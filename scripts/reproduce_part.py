from pathlib import Path

from fdtlearn.cli.job import job

if __name__ == "__main__":
    with job(snakemake):
        from fdtlearn.pipeline.jobs.reproduce import check_part

        check_part(snakemake.wildcards.part, snakemake.params.seed, Path(snakemake.output[0]))
