"""A private network with no way out, in which each pod has its own address and DNS finds its Service."""

import json
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import psutil

from servers import Process, program, wait_until

SUBNET = "10.89.0"
NODE_ADDRESS, DOMAIN = f"{SUBNET}.1", "fishway.svc.cluster.local"
RESOLV_CONF = f"nameserver {NODE_ADDRESS}\nsearch {DOMAIN} svc.cluster.local cluster.local\noptions ndots:5\n"
LISTENING = "0A"


class Host:
    """A network namespace, which lives as long as an idle process in it."""

    def __init__(self, holder, address):
        self.address, self.pid = address, holder.pid
        wait_until(lambda: not holder.running or psutil.Process(self.pid).name() == "sleep", what="a namespace")
        assert holder.running, f"These tests need user and network namespaces. {holder.log}"
        self.enter = ["nsenter", "--user", "--net", "--preserve-credentials", "--target", str(self.pid)]

    def run(self, *command, **options):
        return subprocess.run([*self.enter, *map(str, command)], capture_output=True, text=True, **options)

    def configure(self, *lines):
        ran = self.run(program("ip"), "-batch", "-", input="\n".join(["link set lo up", *lines]))
        assert ran.returncode == 0, ran.stderr

    def listening_ports(self):
        return {port for port, _, state in self._sockets() if state == LISTENING}

    def callers(self):
        """The address of each pod that has a connection to this one, with the port that it called."""
        ports = self.listening_ports()
        return {(peer, port) for port, peer, _ in self._sockets() if port in ports and peer.startswith(SUBNET)}

    def _sockets(self):
        for table in ("tcp", "tcp6"):
            for line in Path(f"/proc/{self.pid}/net/{table}").read_text().splitlines()[1:]:
                _, own, peer, state, *_ = line.split()
                yield int(own[-4:], 16), ".".join(map(str, bytes.fromhex(peer[-13:-5])[::-1])), state


class PodNetwork(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self._folder, self._hosts, self._names = folder, 1, {}

    def start(self):
        self.node = Host(self._hold("unshare", "--user", "--map-root-user", "--net"), NODE_ADDRESS)
        # Left to itself a bridge changes its hardware address as pods join, and the earlier ones lose it.
        bridge = "link add name pods address 02:00:00:00:00:01 type bridge"
        self.node.configure(bridge, *self._bring_up("pods", NODE_ADDRESS))
        self._write_names()
        server = [sys.executable, Path(__file__).with_name("name_server.py"), NODE_ADDRESS, self._folder / "names.json"]
        self.enter_context(Process([*self.node.enter, *server], self._folder / "dns.log"))
        return self

    def add_host(self):
        self._hosts += 1
        host, link = Host(self._hold(*self.node.enter, "unshare", "--net"), f"{SUBNET}.{self._hosts}"), self._hosts
        self.node.configure(
            f"link add name pod{link} type veth peer name eth0 netns {host.pid}", f"link set pod{link} master pods up"
        )
        host.configure(*self._bring_up("eth0", host.address))
        return host

    def publish(self, service, address):
        self._names.setdefault(f"{service}.{DOMAIN}", []).append(address)
        self._write_names()

    def _write_names(self):
        (draft := self._folder / "names.new").write_text(json.dumps(self._names))
        draft.replace(self._folder / "names.json")

    def _hold(self, *command):
        return self.enter_context(Process([*command, "sleep", "infinity"], self._folder / "namespaces.log"))

    @staticmethod
    def _bring_up(device, address):
        return f"address add {address}/24 dev {device}", f"link set {device} up"
