# `snakemake faces` runs one app, and plain `snakemake` all. Name your runs in config/config.yaml.
from pathlib import Path

from pcakit.app.workflow import RULES, Plan

plan = Plan(Path(str(workflow.current_basedir)) / "config" / "config.yaml", config)


rule all:
    input:
        plan.reports(*plan.apps),


include: RULES / "targets.smk"
include: RULES / "stages.smk"
