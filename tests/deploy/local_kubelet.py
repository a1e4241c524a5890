"""Runs the API server's pods as local processes, each with its own address, user, mounts and read-only root.

The programs come from this checkout instead of an image. All else comes from the pod.
"""

import base64
import os
import re
import sys
from pathlib import Path

import dockerfile
from control_plane import PATIENCE_S, component
from dockerfile import ROOT
from issuing import issue
from pod_network import RESOLV_CONF

from servers import Process, program, wait_until

SYSTEM_FOLDERS = ("/usr", "/bin", "/lib", "/lib64", "/sys", "/etc/alternatives", sys.base_prefix, sys.prefix, ROOT)
PROBES = ("startupProbe", "readinessProbe", "livenessProbe")
GRPC_PROBE = """
import sys, grpc
from grpc_health.v1 import health_pb2 as messages, health_pb2_grpc as stubs
reply = stubs.HealthStub(grpc.insecure_channel(sys.argv[1])).Check(messages.HealthCheckRequest(), timeout=10)
sys.exit(reply.status != reply.SERVING)
"""


def selects(labels, pod):
    return labels.items() <= pod["metadata"]["labels"].items()


class Kubelet:
    def __init__(self, cluster, network, folder):
        self.cluster, self.network, self.folder, self.pods = cluster, network, folder, []

    def claim(self, name):
        (folder := self.folder / "claims" / name).mkdir(parents=True, exist_ok=True)
        return folder

    def start(self, pods):
        self._read_objects()
        started = [Pod(self, pod) for pod in pods]
        self.pods += started
        return started

    def serve(self, pods):
        """Starts them, and adds each to its Services once its probes pass."""
        started = self.start(pods)
        for pod in started:
            pod.wait_until_ready()
            for service in self._objects["Service"]:
                if selects(service["spec"]["selector"], pod.object):
                    self.network.publish(service["metadata"]["name"], pod.host.address)
        return {component(pod.object): pod for pod in started}

    def _read_objects(self):
        self._objects = {}
        for each in self.cluster.get("services,secrets,configmaps,certificates,issuers"):
            self._objects.setdefault(each["kind"], []).append(each)
        if not self.pods:
            self.secrets = issue(self._objects["Certificate"], self._objects["Issuer"])
        self.secrets |= self._contents("Secret", base64.b64decode)
        self.config_maps = self._contents("ConfigMap", str.encode)

    def _contents(self, kind, decode):
        return {
            each["metadata"]["name"]: {key: decode(value) for key, value in each["data"].items()}
            for each in self._objects[kind]
        }


class Pod:
    def __init__(self, kubelet, pod):
        self._kubelet, self.object, self.host = kubelet, pod, kubelet.network.add_host()
        (self._container,), self._folder = pod["spec"]["containers"], kubelet.folder / pod["metadata"]["name"]
        self._folder.mkdir(parents=True)
        image = self._container["image"].partition(":")[0]
        is_ours = image == "fishway"
        programs = [Path(sys.executable).parent, program("postgres").parent, program("prometheus").parent, os.defpath]
        self._env = (dockerfile.variables() if is_ours else {}) | {"PATH": os.pathsep.join(map(str, programs))}
        for variable in self._container.get("env", ()):
            self._env[variable["name"]] = self._value(variable)
        self._sandbox = self._make_sandbox(dockerfile.last("WORKDIR") if is_ours else "/")
        entrypoint = dockerfile.entrypoint() if is_ours else [image.rpartition("/")[2]]
        words = map(self._expanded, [*self._container.get("command", entrypoint), *self._container.get("args", ())])
        process = Process([*self.host.enter, *self._sandbox, *words], self._folder / "log", self._env)
        self.process = kubelet.network.enter_context(process)

    def exec(self, *command, **options):
        return self.host.run(*self._sandbox, *command, env=self._env, **options)

    def finish(self):
        assert self.process.wait(PATIENCE_S) == 0, self.process.log
        return self.process.log

    def wait_until_ready(self):
        ports = {port["containerPort"] for port in self._container["ports"]}
        checks = [lambda: ports <= self.host.listening_ports()]
        probes = [self._container[name] for name in PROBES if name in self._container]
        assert probes, f"{component(self.object)} has no probe."
        commands = dict.fromkeys(map(self._probe_command, probes))
        checks += [lambda words=words: self._probe(words).returncode == 0 for words in commands]
        for check in checks:
            wait_until(lambda check=check: not self.process.running or check(), PATIENCE_S, component(self.object))
            assert self.process.running, self.process.log

    def _probe_command(self, probe):
        if "grpc" in probe:
            return "node", sys.executable, "-c", GRPC_PROBE, f"{self.host.address}:{probe['grpc']['port']}"
        if page := probe.get("httpGet"):
            return "node", "curl", "--fail", f"http://{self.host.address}:{page['port']}{page['path']}"
        return "pod", *probe["exec"]["command"]

    def _probe(self, words):
        place, *command = words
        return self.exec(*command) if place == "pod" else self._kubelet.network.node.run(*command, env=self._env)

    def _expanded(self, text):
        return re.sub(r"\$\((\w+)\)", lambda reference: self._env[reference[1]], text)

    def _value(self, variable):
        source = variable.get("valueFrom", {})
        if secret := source.get("secretKeyRef"):
            return self._kubelet.secrets[secret["name"]][secret["key"]].decode()
        if field := source.get("fieldRef"):
            group, key = re.fullmatch(r"metadata\.(\w+)\['(.+)'\]", field["fieldPath"]).groups()
            return self.object["metadata"][group][key]
        return self._expanded(variable["value"])

    def _make_sandbox(self, working_folder):
        user, group = (self.object["spec"]["securityContext"][key] for key in ("runAsUser", "runAsGroup"))
        words = [program("bwrap"), "--unshare-user", "--unshare-pid", "--unshare-ipc", "--uid", user, "--gid", group]
        words += ["--proc", "/proc", "--dev", "/dev", "--dir", working_folder, "--chdir", working_folder]
        own_files = {"resolv.conf": RESOLV_CONF, "hosts": "127.0.0.1 localhost\n"}
        for name, text in (own_files | {"passwd": f"user:x:{user}:{group}::/tmp:/bin/sh\n"}).items():
            (self._folder / name).write_text(text)
            words += ["--ro-bind", self._folder / name, f"/etc/{name}"]
        volumes = {volume["name"]: volume for volume in self.object["spec"]["volumes"]}
        for mount in sorted(self._container["volumeMounts"], key=lambda mount: mount["mountPath"]):
            folder = self._make_volume(volumes[mount["name"]])
            words += ["--ro-bind" if mount.get("readOnly") else "--bind", folder, mount["mountPath"]]
        words += [word for folder in SYSTEM_FOLDERS for word in ("--ro-bind-try", folder, folder)]
        return words + ["--remount-ro", "/"] * self._container["securityContext"]["readOnlyRootFilesystem"]

    def _make_volume(self, volume):
        if claim := volume.get("persistentVolumeClaim"):
            return self._kubelet.claim(claim["claimName"])
        (folder := self._folder / volume["name"]).mkdir()
        files = self._kubelet.config_maps[volume["configMap"]["name"]] if "configMap" in volume else {}
        if secret := volume.get("secret"):
            known, name = self._kubelet.secrets, secret["secretName"]
            files = known.get(name, {}) if secret.get("optional") else known[name]
            files = {item["path"]: files[item["key"]] for item in secret["items"]} if "items" in secret else files
        for name, content in files.items():
            (folder / name).write_bytes(content)
            # A kubelet gives the file to root and the pod's group. Here the user owns it, so has the group's rights.
            mode = (secret or volume["configMap"])["defaultMode"]
            (folder / name).chmod((mode & 0o070) << 3 | mode & 0o007)
        return folder
