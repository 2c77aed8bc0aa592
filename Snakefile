# `snakemake faces` runs one app, and plain `snakemake` all. Name your runs in config/config.yaml.
from pathlib import Path

from pcakit.app.workflow import RULES, Plan

home = Path(str(workflow.current_basedir))
plan = Plan(home / "config" / "config.yaml", config, workflow.overwrite_configfiles)


rule all:
    input:
        plan.reports(*plan.apps),


include: RULES / "targets.smk"
include: RULES / "stages.smk"
