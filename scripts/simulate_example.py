from pathlib import Path

from fdtlearn.cli.job import job

if __name__ == "__main__":
    with job(snakemake):
        from fdtlearn.experiments.simulate.studies import demo_subjects, write_recordings

        write_recordings(demo_subjects(), Path(snakemake.output[0]))
