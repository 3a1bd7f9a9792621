from fdtlearn.cli.job import job

if __name__ == "__main__":
    with job(snakemake):
        from fdtlearn.files import write_json
        from fdtlearn.pipeline.store.schedule import Schedule
        from fdtlearn.pipeline.tables.results import load_results
        from fdtlearn.report.study import write_report

        plan = Schedule(snakemake.params.out)
        folder = plan.folder("report", snakemake.wildcards.digest)
        write_report(load_results(plan.tables(), plan.provenance), folder)
        files = [*folder.glob("figures/[!.]*"), folder / "report.html"]
        write_json(sorted(str(file.relative_to(folder)) for file in files), snakemake.output[0])
