# For `snakemake --configfile config/config.yaml`. The keys are described in workflow/schemas/.
# What the recordings mean belongs in the study's own study.yaml.

# A tidy table, or a folder with a study.yaml. Left out, the example in data/demo is used.
# study: data/my-study

out: results/demo
tables_only: false
