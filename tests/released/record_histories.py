"""Record real workflow histories for a release: python -m tests.released.record_histories 0002

Never record over a release that is out. Its histories are what running Golems will replay after an upgrade.
"""

import gzip
import json
import re
import socket
import sys
import tempfile
from pathlib import Path

from golem.control.births import founding
from golem.core.payloads import Step
from tests.minds import learner
from tests.stacks import THREE_LIVES, Home, eventually
from tests.stored import Stored

SCRUBBED = {"identity": "worker", "stackTrace": ""}


def dream_twice(home, dreamer):
    """To the end, and then until the owner wakes it."""

    def signal(name):
        home.workflow("dreamer-g0", lambda handle: handle.signal(name))

    eventually(lambda: home.temporal(lambda client: client.count_workflows()).count, "the reconciler")
    signal("dream")
    eventually(lambda: len(dreamer.events("dream.end")) == 2, "a whole dream")
    with home.stalled_dream(Step.REM):
        signal("dream")
        eventually(lambda: dreamer.state.mind.sleep.step is Step.REM, "REM")
        signal("wake")
        home.await_lifecycle("dreamer", "active")
    signal("kill")


def live(home):
    """Returns the workflows to keep, by the name of their files."""

    async def steer(handle):
        for name, *payload in (["steer", "risk 0.5"], ["top_up", {"usd": 5}], ["pause"], ["resume"], ["steer", []]):
            await handle.signal(name, args=payload)

    dreamer = Stored(home.database, learner(home.folder, name="dreamer", credit=30), pace=1_000)
    dreamer.run_until(lambda _: dreamer.state.mind.sleep.last_s and not dreamer.state.mind.sleep.step)
    founding.set_pace(home.database, dreamer.lineage, 0.5)
    home.up()
    dream_twice(home, dreamer)

    home.create_holding("steered", pace=0.5)
    home.workflow("steered-g0", steer)
    eventually(lambda: home.snapshot("steered").tick > 4, "timers to fire")
    home.golem("pause", "steered")
    home.workflow("steered-g0", lambda handle: handle.cancel())

    home.create_holding("killed")
    home.workflow("killed-g0", lambda handle: handle.signal("kill"))

    with home.stalled_death("mortal-g1") as await_stall:
        home.golem("create", "--name", "mortal", "--strategy", home.holder, "--pace", 0, *THREE_LIVES)
        eventually(lambda: home.snapshot("mortal").identity.generation_number, "a successor")
        await_stall()
        home.workflow("mortal-g1/thanatopsis", lambda handle: handle.terminate())

    for golem_id in ("dreamer-g0", "steered-g0", "killed-g0", "mortal-g1"):
        home.workflow(golem_id, lambda handle: handle.result())
    return {
        "life-steered-then-cancelled": "steered-g0",
        "life-dreaming-then-woken": "dreamer-g0",
        "life-killed": "killed-g0",
        "life-out-of-credit": "mortal-g0",
        "life-whose-death-was-terminated": "mortal-g1",
        "thanatopsis-after-a-kill": "killed-g0/thanatopsis",
        "thanatopsis-with-a-successor": "mortal-g0/thanatopsis",
    }


def scrubbed(history):
    text = re.sub(rf"\d+@{re.escape(socket.gethostname())}", "worker", history.to_json())  # sticky queues' names too
    return json.loads(text, object_hook=lambda fields: {key: SCRUBBED.get(key, fields[key]) for key in fields})


def record(release):
    target = Path(__file__).parent / release / "histories"
    target.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, Home(Path(folder), steps_per_run=12) as home:
        for name, workflow in live(home).items():
            for run, history in enumerate(home.histories(workflow), start=1):
                text = json.dumps({"workflow_id": history.workflow_id, "history": scrubbed(history)})
                with (target / f"{name}-{run}.json.gz").open("xb") as file:
                    file.write(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    record(sys.argv[1])
