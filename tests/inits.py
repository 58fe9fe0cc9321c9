"""Init systems for golem service: a real systemd of the test's own, and a stand-in for launchctl."""

import os
import shutil
import subprocess
import sys
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from tests.stacks import PATIENCE_S, eventually, kill_9

needs_systemd_analyze = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")

# In a cgroup of its own, which is all that it sees. Its /run is its own too, and says that systemd is the init.
ALONE = """
echo $$ > "$0/cgroup.procs"
exec unshare --mount --cgroup sh -ec '
    mount -t cgroup2 none /sys/fs/cgroup
    mount -t tmpfs none /run
    mkdir -p /run/systemd/system
    exec /lib/systemd/systemd --user'
"""

# It loads, starts and stops one agent, as launchctl(1) and launchd.plist(5) say. It restarts nothing.
LAUNCHCTL = """
import os, pathlib, plistlib, subprocess, sys
import psutil

verb, target, *rest = sys.argv[1:]
loaded, domain = pathlib.Path(sys.argv[0]).with_name("loaded"), f"gui/{os.getuid()}"
if verb == "bootstrap":
    if target != domain or loaded.exists():
        sys.exit("Bootstrap failed: 5: Input/output error")
    agent = plistlib.loads(pathlib.Path(rest[0]).read_bytes())
    with open(agent["StandardOutPath"], "a") as out, open(agent["StandardErrorPath"], "a") as err:
        bare = {"PATH": "/usr/bin:/bin", "HOME": os.environ["HOME"]}
        job = subprocess.Popen(agent["ProgramArguments"], cwd="/", env=bare, stdout=out, stderr=err)
    loaded.write_text(f"{domain}/{agent['Label']} {job.pid}")
elif verb != "enable" and target != domain:
    if not loaded.exists() or loaded.read_text().split()[0] != target:
        sys.exit("Could not find service")
    pid, leaving = int(loaded.read_text().split()[1]), loaded.with_name("leaving")
    alive = psutil.pid_exists(pid) and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    if verb == "bootout":
        leaving.touch()
        if alive:
            os.kill(pid, 15)
    elif alive:
        print(f"{target} = {{\\n\\tstate = running\\n\\tpid = {pid}\\n}}")
    elif leaving.exists():
        loaded.unlink(), leaving.unlink()
        sys.exit("Could not find service")
"""


def verify(unit, *flags):
    """What systemd finds wrong with it."""
    with tempfile.TemporaryDirectory() as runtime:
        command, environment = ["systemd-analyze", *flags, "verify", unit], os.environ | {"XDG_RUNTIME_DIR": runtime}
        ran = subprocess.run(command, capture_output=True, text=True, env=environment)
    return ran.returncode, [line for line in ran.stderr.splitlines() if "golem" in line]


@contextmanager
def own_systemd(user_home):
    """Yields the environment that reaches it."""
    mounts = [each.mountpoint for each in psutil.disk_partitions(all=True) if each.fstype == "cgroup2"]
    if not (os.geteuid() == 0 and Path("/lib/systemd/systemd").exists() and mounts and os.access(mounts[0], os.W_OK)):
        pytest.skip("a systemd of the test's own needs root, systemd and a cgroup2 that can be written")
    mine = Path("/proc/self/cgroup").read_text().rpartition("0::/")[2].strip()
    (group := Path(mounts[0], mine, f"golem-test-{uuid.uuid4().hex}")).mkdir()
    with tempfile.TemporaryDirectory() as runtime:  # short, for the socket's sake
        reach = {"HOME": str(user_home), "XDG_RUNTIME_DIR": runtime, "XDG_CONFIG_HOME": str(user_home / ".config")}
        reach["DBUS_SESSION_BUS_ADDRESS"] = f"unix:path={runtime}/bus"
        systemd = psutil.Popen(["sh", "-ec", ALONE, group], env={"PATH": os.environ["PATH"], **reach})
        try:
            eventually(Path(runtime, "systemd", "private").exists, "systemd to listen")
            yield reach
        finally:
            systemd.terminate()
            if psutil.wait_procs([systemd], PATIENCE_S)[1]:
                kill_9(*systemd.children(recursive=True), systemd)
            for folder, _, _ in os.walk(group, topdown=False):
                Path(folder).rmdir()


@contextmanager
def pretend_launchd(user_home):
    (program := user_home / "bin" / "launchctl").parent.mkdir(parents=True)
    program.write_text(f"#!{sys.executable}{LAUNCHCTL}")
    program.chmod(0o755)
    yield {"HOME": str(user_home), "PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}"}
