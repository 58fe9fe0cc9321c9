"""What an owner can do, written once for every surface, and the local stack that it runs on."""

from golem.old_paths import keep_old_paths

keep_old_paths(
    __name__,
    births="catalogue commissioning drafting founding model_access plan_words",
    commanding="commands doorbell giving recovery rehearsal reloading",
    views="accruals alarms bound_snapshot charts curves decisions dreams fleet genealogy gists holdings "
    "logs offspring playbooks prices recall remembered reorgs searching",
    upkeep="backups doctor irreversible monitor reconciler",
    stack="outlook vigil",
    export="spreadsheets",
)
