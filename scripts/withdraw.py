from pathlib import Path

from fdtlearn.cli.job import job

if __name__ == "__main__":
    with job(snakemake):
        from fdtlearn.pipeline.store.publishing import withdraw

        withdraw(snakemake.params.out)
        Path(snakemake.output[0]).touch()
