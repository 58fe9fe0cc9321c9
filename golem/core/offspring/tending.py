"""Where offspring meet their parent's life: the end of each tick, and the acceptance of its death."""

from golem.core.life import Life
from golem.core.offspring import phages, replicants
from golem.core.offspring.state import Finding


def tend(life: Life) -> None:
    state, allowance = life.state, life.charter.offspring
    if state.brood.testing:
        phages.watch(life)
    if state.heartbeat.tick % phages.LOOK_EVERY_TICKS == 0:
        phages.spawn(life)
    if allowance.replication_micros:
        replicants.follow(life)
        replicants.spawn(life)


def stop_all(life: Life) -> None:
    for phage in life.state.brood.phages:
        if phage.finding is None:
            phages.end(life, phage, Finding.INCONCLUSIVE)
    replicants.stop(life)
