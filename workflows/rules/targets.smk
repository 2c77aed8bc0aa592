# What users ask for: `all`, and a rule named after each installed app.
from pcakit.app.index import write_index


rule all:
    default_target: True
    input:
        plan.reports(*plan.apps),


for app in plan.apps:

    rule:
        name:
            app
        input:
            plan.reports(app),


# Handlers, since a rule could list the finished runs only if all of them finished.
onsuccess:
    write_index(Path("results"))


onerror:
    write_index(Path("results"))
