# snakemake --profile profiles/slurm. Needs the `slurm` extra. See docs/clusters.md.
executor: slurm
jobs: 50
latency-wait: 60
keep-going: true
default-resources:
  runtime: 120 # minutes
  # slurm_account: my-project
  # slurm_partition: short
