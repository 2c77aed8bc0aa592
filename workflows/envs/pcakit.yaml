# Jobs run in the Python that runs Snakemake, which has pcakit installed already, so `--sdm conda`
# is never needed. This file records that one requirement for `snakemake --lint`.
channels:
  - conda-forge
dependencies:
  - python >=3.11
