from pathlib import Path
from tempfile import TemporaryDirectory

from fdtlearn.cli.job import job

if __name__ == "__main__":
    with job(snakemake), TemporaryDirectory() as folder:
        from fdtlearn.pipeline.jobs.reproduce import (
            load_findings,
            publish_reproduction,
            write_claims,
        )
        from fdtlearn.report.reproduction.page import write_reproduction

        out, provenance = snakemake.params.out, snakemake.params.provenance
        findings = load_findings(out, provenance)
        write_claims(findings, Path(folder))
        write_reproduction(findings, provenance["seed"], Path(folder))
        publish_reproduction(Path(folder), out, provenance)
