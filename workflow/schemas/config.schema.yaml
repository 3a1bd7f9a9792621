$schema: "https://json-schema.org/draft/2020-12/schema"
description: Configuration for calling Snakemake directly, or importing the workflow as a module.
type: object
properties:
  study:
    type: [string, integer]
    description: A tidy table, or a folder with a study.yaml. Without it, the example in data/demo.
  out:
    type: [string, integer]
    description: The results folder. Without it, results/<name of study>.
  tables_only:
    type: boolean
    description: Skip the reference learners, the figures and the report.
  learner_files:
    type: [string, array]
    items:
      type: string
    description: Python files whose StepRules are compared with the field's learners.
