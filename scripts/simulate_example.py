from pathlib import Path
from tempfile import TemporaryDirectory

from fdtlearn.cli.job import job

if __name__ == "__main__":
    recordings = Path(snakemake.output[0])
    # The simulator also writes a study.yaml, which must not replace the one in data/.
    with job(snakemake), TemporaryDirectory(dir=recordings.parent) as folder:
        from fdtlearn.simulate.studies import demo_subjects, write_table_study

        study = write_table_study(demo_subjects(), Path(folder))
        (study / recordings.name).replace(recordings)
