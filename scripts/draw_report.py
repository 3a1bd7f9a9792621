from pathlib import Path

from fdtlearn.cli.job import job

if __name__ == "__main__":
    with job(snakemake):
        from fdtlearn.files import write_json
        from fdtlearn.pipeline.store.schedule import Schedule
        from fdtlearn.pipeline.tables.results import load_results
        from fdtlearn.report.study import write_report

        tables = {Path(file).name: Path(file) for file in snakemake.input}
        listing = Path(snakemake.output.listing)
        folder = listing.parent
        write_report(
            load_results(tables, Schedule(snakemake.params.out).provenance),
            folder,
            snakemake.threads,
        )
        files = [*folder.glob("figures/[!.]*"), folder / "report.html"]
        write_json(sorted(str(file.relative_to(folder)) for file in files), listing)
