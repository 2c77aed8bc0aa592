# prepare -> fit -> report, for every run of every app.
from pcakit.app.config import RUN_NAME

# tee brings a refusal to the terminal as well as to the log.
STAGE = "NUMBA_NUM_THREADS={threads} {params.command:q} 2>&1 | tee {log:q} >&2"


wildcard_constraints:
    app="|".join(plan.apps),
    run=RUN_NAME,


rule prepare:
    output:
        "results/{app}/{run}/.pcakit/prepared.npz",
    log:
        "logs/{app}/{run}/prepare.log",
    conda:
        "../envs/pcakit.yaml"
    threads: 2
    resources:
        mem_mb=4000,
    params:
        command=lambda wildcards: plan.command("prepare", wildcards),
        stamp=lambda wildcards: plan.stamp("prepare", wildcards),
    shell:
        STAGE


rule fit:
    input:
        "results/{app}/{run}/.pcakit/prepared.npz",
    output:
        "results/{app}/{run}/.pcakit/fitted.npz",
        "results/{app}/{run}/model.npz",
        "results/{app}/{run}/summary.json",
    log:
        "logs/{app}/{run}/fit.log",
    conda:
        "../envs/pcakit.yaml"
    threads: 8
    resources:
        mem_mb=8000,
    params:
        command=lambda wildcards: plan.command("fit", wildcards),
        stamp=lambda wildcards: plan.stamp("fit", wildcards),
    shell:
        STAGE


rule report:
    input:
        "results/{app}/{run}/.pcakit/fitted.npz",
        "results/{app}/{run}/model.npz",
        "results/{app}/{run}/summary.json",
    output:
        report("results/{app}/{run}/report.html", category="{app}", labels={"run": "{run}"}),
    log:
        "logs/{app}/{run}/report.log",
    conda:
        "../envs/pcakit.yaml"
    threads: 1
    resources:
        mem_mb=2000,
    params:
        command=lambda wildcards: plan.command("report", wildcards),
        stamp=lambda wildcards: plan.stamp("report", wildcards),
    shell:
        STAGE
