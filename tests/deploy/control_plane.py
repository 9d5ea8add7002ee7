"""A real Kubernetes control plane on loopback. Its nodes are only records, so no pod runs."""

import json
import os
import secrets
import subprocess
from contextlib import ExitStack, contextmanager

import yaml

from tests.deploy import stack
from tests.kit import wait_for
from tests.scheduler.cluster.local_cluster import free_port

TOOLS = stack.ROOT / os.environ.get("CLUSTER_TOOLS", ".tools/cluster") / "bin"
_CONTROLLERS = "deployment,replicaset,serviceaccount,persistentvolume-binder"


class Kubectl:
    def __init__(self, folder):
        self.config = folder / "kubeconfig"
        self._command = [TOOLS / "kubectl", f"--kubeconfig={self.config}", f"--cache-dir={folder}"]

    def run(self, *args, text=None):
        command = [*self._command, *args]
        return subprocess.run(command, input=text, env={}, capture_output=True, text=True)

    def __call__(self, *args, text=None):
        done = self.run(*args, text=text)
        assert done.returncode == 0, done.stderr
        print(done.stderr, end="")
        return done.stdout

    def apply(self, manifests, *args):
        return self("apply", "--validate=strict", "-f-", *args, text=yaml.safe_dump_all(manifests))

    def get(self, *args):
        return json.loads(self("get", "--output=json", *args))["items"]


@contextmanager
def _running(folder, program, *args):
    with (folder / f"{program}.log").open("w") as log:
        child = subprocess.Popen([TOOLS / program, *args], cwd=folder, env={}, stderr=log)
    try:
        yield child
    finally:
        child.kill()
        child.wait()


@contextmanager
def control_plane(folder):
    etcd, peers = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    port, token, kubectl = free_port(), secrets.token_hex(), Kubectl(folder)
    (folder / "tokens").write_text(f"{token},admin,admin,system:masters\n")
    subprocess.run(["openssl", "genrsa", "-out", folder / "key", "2048"], check=True)
    server = {"server": f"https://127.0.0.1:{port}", "certificate-authority": "apiserver.crt"}
    config = {
        "clusters": [{"name": "test", "cluster": server}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    kubectl.config.write_text(yaml.safe_dump({"apiVersion": "v1", "kind": "Config", **config}))
    with ExitStack() as processes:

        def start(*command):
            return processes.enter_context(_running(folder, *command))

        start(
            "etcd",
            f"--listen-client-urls={etcd}",
            f"--advertise-client-urls={etcd}",
            f"--listen-peer-urls={peers}",
        )
        api = start(
            "kube-apiserver",
            f"--etcd-servers={etcd}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            f"--secure-port={port}",
            "--cert-dir=.",
            "--token-auth-file=tokens",
            "--anonymous-auth=false",
            "--service-account-issuer=test",
            "--service-account-key-file=key",
            "--service-account-signing-key-file=key",
            "--service-cluster-ip-range=10.0.0.0/24",
            "--allow-privileged",
            # No kubelet would take the taint of a new node away.
            "--disable-admission-plugins=TaintNodesByCondition",
        )

        def ready():
            try:
                api.wait(1)
            except subprocess.TimeoutExpired:
                return kubectl.run("get", "--raw=/readyz").returncode == 0
            raise AssertionError((folder / "kube-apiserver.log").read_text())

        wait_for(ready, 300)
        shared = [f"--kubeconfig={kubectl.config}", "--secure-port=0", "--leader-elect=false"]
        start("kube-scheduler", *shared)
        start(
            "kube-controller-manager",
            *shared,
            f"--controllers={_CONTROLLERS}",
            "--flex-volume-plugin-dir=plugins",
        )
        yield kubectl
