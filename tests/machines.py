"""A real PostgreSQL and a real Ray cluster, on loopback."""

import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
import psycopg
from tenacity import Retrying, stop_after_delay, wait_fixed

ELSEWHERE = "far-node"
INITDB = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)

RAY_SETTINGS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system, this keeps Ray to loopback
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(16),
}

# As ray.cluster_utils starts one. `ray start` adds no node to a cluster that keeps to loopback.
_NODE = """
import json, signal, sys
from ray._private.node import Node
from ray._private.parameter import RayParams
params = json.loads(sys.argv[1])
node = Node(RayParams(**params), head="gcs_address" not in params)
print("ready", flush=True)
signal.pause()
"""


def free_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        return held.getsockname()[1]


def eventually(work, seconds=120):
    return Retrying(stop=stop_after_delay(seconds), wait=wait_fixed(0.1), reraise=True)(work)


class Postgres:
    def __init__(self, folder):
        self._folder, self._port, self._made = folder, free_port(), 0
        # PostgreSQL refuses to run as root.
        self._as = {"cwd": folder, "user": "nobody" if os.geteuid() == 0 else None}
        if self._as["user"]:
            shutil.chown(folder, "nobody")
        make = [INITDB, "-D", folder, "-U", "moot", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync"]
        subprocess.run(make, check=True, capture_output=True, **self._as)
        self.start()

    def url(self, database):
        return f"postgresql://moot:very-secret@127.0.0.1:{self._port}/{database}"

    def start(self):
        program = Path(INITDB).resolve().with_name("postgres")
        argv = [program, "-D", self._folder, "-h", "127.0.0.1", "-p", str(self._port), "-k", "", "-F"]
        self._process = subprocess.Popen(argv, stderr=subprocess.DEVNULL, **self._as)
        eventually(lambda: psycopg.connect(self.url("postgres")).close())

    def stop(self):
        self._process.send_signal(signal.SIGINT)
        self._process.wait()

    def new_database(self):
        self._made += 1
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE moot{self._made}")
        return self.url(f"moot{self._made}")


@contextmanager
def postgresql():
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(folder)
        try:
            yield server
        finally:
            server.stop()


def kill_with_children(process):
    with suppress(psutil.NoSuchProcess):
        for member in [*process.children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                member.kill()


class RayCluster:
    """A head with no CPU and two nodes. The second has another host name, and cannot see `hidden`."""

    def __init__(self, folder, hidden):
        self._folder, self._hidden, self._nodes = Path(folder), hidden, []
        self.address = f"127.0.0.1:{free_port()}"
        # Without this file a head asks the clouds' metadata addresses where it is, even with statistics off.
        (self._folder / "ray_bootstrap_config.yaml").write_text("{}")

    def _start(self, within=(), **params):
        own = {"node_ip_address": "127.0.0.1", "num_gpus": 0, "object_store_memory": 100_000_000}
        ports = {"min_worker_port": 0, "max_worker_port": 0, "node_manager_port": 0}
        argv = [*within, sys.executable, "-c", _NODE, json.dumps({**own, **ports, **params})]
        environment = {**os.environ, **RAY_SETTINGS, "HOME": str(self._folder)}
        node = psutil.Popen(argv, env=environment, cwd=self._folder, stdout=subprocess.PIPE, text=True)
        self._nodes.append(node)
        assert "ready\n" in node.stdout

    def start(self):
        port = int(self.address.partition(":")[2])
        self._start(gcs_server_port=port, num_cpus=0, include_dashboard=False, temp_dir=str(self._folder))
        self._start(gcs_address=self.address, num_cpus=1)
        apart = [
            "bwrap",
            "--dev-bind",
            "/",
            "/",
            "--tmpfs",
            self._hidden,
            "--unshare-uts",
            "--hostname",
            ELSEWHERE,
        ]
        self._start(apart, gcs_address=self.address, num_cpus=1)

    def workers(self):
        found = []
        for process in (child for node in self._nodes for child in node.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                found += [process] * " ".join(process.cmdline()).startswith("ray::Worker")
        return found

    def stop(self):
        for node in self._nodes:
            kill_with_children(node)
            node.communicate()


@contextmanager
def ray_cluster(hidden):
    with ExitStack() as closing:
        # Ray's sockets need a short path.
        folder = closing.enter_context(tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True))
        cluster = RayCluster(folder, hidden)
        closing.callback(cluster.stop)
        cluster.start()
        yield cluster
