"""A real Kubernetes control plane on loopback, with no nodes of its own."""

import json
import os
import secrets
import subprocess
from contextlib import ExitStack

import yaml
from dockerfile import ROOT

from fishway.rpc.certificates import Authority
from servers import HOST, Process, free_port, program, wait_until

K8S = ROOT / "deploy/k8s"
NAMESPACE = "fishway"
CONTROLLERS = "deployment,replicaset,statefulset,job,serviceaccount"
CUSTOM_KINDS = {"Issuer": "cert-manager.io/v1", "Certificate": "cert-manager.io/v1", "ScaledObject": "keda.sh/v1alpha1"}
WORKLOADS = ("Deployment", "StatefulSet")
PATIENCE_S = 180


def render(folder):
    ran = subprocess.run([program("kustomize"), "build", folder], capture_output=True, text=True, check=False)
    assert ran.returncode == 0 and not ran.stderr, ran.stderr
    return list(yaml.load_all(ran.stdout, yaml.CSafeLoader))


def overlay(folder, *resources, **keys):
    """A user's own kustomization on top of ours."""
    folder.mkdir(exist_ok=True)
    paths = [os.path.relpath(K8S / name, folder) for name in resources]
    (folder / "kustomization.yaml").write_text(yaml.safe_dump({"namespace": NAMESPACE, "resources": paths, **keys}))
    return folder


def component(pod):
    return pod["metadata"]["labels"]["app.kubernetes.io/component"]


def _definition(kind, api_version):
    """It only makes the kind known. test_manifests.py checks the objects against their published schemas."""
    (group, version), plural = api_version.split("/"), f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": version, "served": True, "storage": True, "schema": schema}],
        },
    }


class ControlPlane(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, self._config = folder, folder / "kubeconfig"
        path = os.pathsep.join([str(program("kubectl").parent), os.defpath])
        self._env = {"PATH": path, "HOME": str(folder), "KUBECONFIG": str(self._config), "GOGC": "400"}

    def start(self):
        certs, token, port = self.folder / "certs", secrets.token_hex(), free_port()
        Authority(self.folder / "authority").issue(certs, "service")
        (self.folder / "tokens").write_text(f"{token},admin,admin,system:masters\n")
        cluster = {"server": f"https://{HOST}:{port}", "certificate-authority": str(certs / "ca.crt")}
        config = {
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test", "namespace": NAMESPACE}}],
            "current-context": "test",
        }
        self._config.write_text(yaml.safe_dump(config))
        store, peers = f"http://{HOST}:{free_port()}", f"http://{HOST}:{free_port()}"
        self._run(
            "etcd",
            f"--data-dir={self.folder / 'etcd'}",
            f"--listen-client-urls={store}",
            f"--advertise-client-urls={store}",
            f"--listen-peer-urls={peers}",
        )
        server = self._run(
            "kube-apiserver",
            f"--etcd-servers={store}",
            f"--bind-address={HOST}",
            f"--advertise-address={HOST}",
            f"--secure-port={port}",
            f"--tls-cert-file={certs / 'tls.crt'}",
            f"--tls-private-key-file={certs / 'tls.key'}",
            f"--token-auth-file={self.folder / 'tokens'}",
            f"--service-account-key-file={certs / 'tls.crt'}",
            f"--service-account-signing-key-file={certs / 'tls.key'}",
            "--service-account-issuer=test",
            "--authorization-mode=RBAC",
            "--service-cluster-ip-range=127.1.0.0/24",
            "--endpoint-reconciler-type=none",
            "--disable-admission-plugins=TaintNodesByCondition",  # no kubelet would ever lift the taint
        )
        ready = ["curl", "--silent", "--fail", "--noproxy", "*", "--cacert", certs / "ca.crt", "--retry", "1"]
        ready += ["--retry-connrefused", f"{cluster['server']}/readyz"]
        wait_until(
            lambda: not server.running or subprocess.run(ready, capture_output=True).returncode == 0,
            PATIENCE_S,
            "the API server",
        )
        assert server.running, server.log
        self.start_client("kube-controller-manager", f"--controllers={CONTROLLERS}")
        self.apply([_definition(*each) for each in CUSTOM_KINDS.items()])
        self.kubectl("wait", "--for=condition=Established", "crd", "--all", f"--timeout={PATIENCE_S}s")
        return self

    def start_client(self, name, *flags):
        self._run(name, f"--kubeconfig={self._config}", "--leader-elect=false", "--secure-port=0", *flags)

    def command(self, *words, text=None):
        ran = subprocess.run(words, input=text, env=self._env, capture_output=True, text=True, check=False)
        assert ran.returncode == 0, ran.stderr
        return ran.stdout

    def kubectl(self, *words, text=None):
        """A warning is a failure, since that is how pod security answers a workload."""
        return self.command("kubectl", "--warnings-as-errors", *words, text=text)

    def apply(self, objects, *flags):
        listed = {"apiVersion": "v1", "kind": "List", "items": objects}
        self.kubectl("apply", "--validate=strict", "--filename=-", *flags, text=json.dumps(listed))

    def get(self, kinds, *flags):
        return json.loads(self.kubectl("get", kinds, "--output=json", *flags))["items"]

    def pods(self, number, selector=""):
        """Those that the controllers make, once there are that many."""

        def all_made():
            found = self.get("pods", f"--selector={selector}")
            return len(found) == number and found

        return wait_until(all_made, PATIENCE_S, f"{number} pods")

    def make_passwords(self):
        self.command("sh", K8S / "make-passwords.sh")

    def _run(self, name, *flags):
        return self.enter_context(Process([program(name), *flags], self.folder / f"{name}.log", self._env))
