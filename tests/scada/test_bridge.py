"""The bridge as a process, read by mbpoll, node-opcua and asyncua."""

import asyncio
import json
import re
import subprocess
import time
from pathlib import Path

import pytest
import yaml
from asyncua import Client, ua
from asyncua.crypto.security_policies import SecurityPolicyBasic256Sha256
from cryptography.hazmat.primitives import serialization
from cryptography.x509 import SubjectAlternativeName, UniformResourceIdentifier

from entries import describe, live, passage
from fishway.core.gaps import Gap
from fishway.results.ledger.service import Ledger
from fishway.scada.trust import make_identity, thumbprint
from servers import HOST, PROGRAMS, free_port, program, wait_until

QUALITY, REASON, SIMULATED, CHECK, UP, FIRST_SLOT = 1, 2, 5, 6, 16, 100


class Plant:
    """A file of settings for the bridge, and clients for what it then serves."""

    def __init__(self, folder, units, opcua=(), modbus=(), **settings):
        self.folder, self.config, self.modbus_port = folder, folder / "scada.yaml", free_port()
        self.url = f"opc.tcp://{(address := f'{HOST}:{free_port()}')}"
        scada = {"species": {2: "异齿裂腹鱼"}, "opcua": {"listen": address, **dict(opcua)}}
        scada["modbus"] = {"listen": f"{HOST}:{self.modbus_port}", "units": units, **dict(modbus)}
        self.config.write_text(yaml.safe_dump({"scada": scada, **settings}))
        self.certificate, key = make_identity("control-room", [])
        self._key = key.private_bytes(
            serialization.Encoding.DER, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )

    def mbpoll(self, address, *options, unit=1, written=()):
        """The numbers read, or the error."""
        command = [program("mbpoll"), "-01", "-o", 10, "-p", self.modbus_port, "-a", unit, "-r", address]
        ran = subprocess.run(list(map(str, [*command, *options, HOST, *written])), capture_output=True, text=True)
        return ran.stderr or [int(number) for number in re.findall(r"^\[\d+\]:\s+(\d+)", ran.stdout, re.MULTILINE)]

    def node_opcua(self, policy, *nodes):
        modules = PROGRAMS / "lib" / "node_modules"
        assert (modules / "node-opcua-client").is_dir(), "node-opcua is not installed. `make programs` installs it."
        command = [program("node"), Path(__file__).with_name("read_nodes.mjs"), modules, self.url, self.folder / "node"]
        ran = subprocess.run([*command, policy, *nodes], capture_output=True, text=True, timeout=200)
        assert ran.returncode == 0, ran.stderr
        return json.loads(ran.stdout.splitlines()[-1])

    async def client(self, secure=True):
        client = Client(self.url, timeout=60)
        if secure:
            names = self.certificate.extensions.get_extension_for_class(SubjectAlternativeName).value
            (client.application_uri,) = names.get_values_for_type(UniformResourceIdentifier)
            certificate = self.certificate.public_bytes(serialization.Encoding.DER)
            await client.set_security(SecurityPolicyBasic256Sha256, certificate, self._key)
        return client

    def session(self, work, secure=True):
        async def run():
            async with await self.client(secure) as client:
                return await work(client)

        return asyncio.run(run())

    def read(self, *nodes, secure=True):
        async def work(client):
            values = await client.read_attributes([client.get_node(f"ns=2;s={node}") for node in nodes])
            return [(each.Value.Value, each.StatusCode.name) for each in values]

        return self.session(work, secure)


def test_the_bridge_follows_the_ledger_and_goes_bad_with_a_camera_or_with_results(suite):
    ledger, now_s = Ledger(suite.data), time.time()
    describe(ledger)
    until_s = now_s + 3600  # so that the camera is never behind, however slow the test
    fish = [passage(now_s - 5), passage(now_s - 4, species="异齿裂腹鱼"), passage(now_s - 3, "down", "a/b")]
    live(ledger, now_s - 90_000, until_s, fish)
    plant = Plant(suite.folder, {1: "weir", 2: "weir/east", 3: "weir/misspelt"}, {"security": "none"})
    results = suite.service("run", "results")
    bridge = suite.start("run", "scada", "--config", plant.config, FISHWAY_SERVICES__RESULTS=results.address)

    def nodes(*names):
        return plant.read(*(f"sites/weir/{name}" for name in names), secure=False)

    assert plant.mbpoll(QUALITY, "-c", 2) == [3, 1]
    assert "Target device failed" in plant.mbpoll(UP)
    assert nodes("Up", "Reason") == [(None, "BadNoCommunication"), ("results unreachable", "Good")]

    results.start()
    wait_until(lambda: nodes("cameras/east/species/a%2Fb/Down") == [(1, "Good")], 60)
    assert nodes("Up", "LastHourDown", "species/异齿裂腹鱼/Up") == [(2, "Good"), (1, "Good"), (1, "Good")]
    assert plant.mbpoll(UP, "-B", "-t", "4:int", "-c", 2) == plant.mbpoll(UP, "-B", "-t", "3:int", "-c", 2, unit=2)
    assert plant.mbpoll(UP, "-B", "-t", "4:int", "-c", 2) == [2, 1]
    assert plant.mbpoll(FIRST_SLOT + 16, "-B", "-t", "4:int") == [1]
    assert plant.mbpoll(CHECK, "-B", "-t", "4:int") == [123_456_789]
    assert (plant.mbpoll(QUALITY, "-c", 2), plant.mbpoll(QUALITY, "-c", 2, unit=3)) == ([1, 0], [3, 2])
    for refused in (
        plant.mbpoll(UP, written=[0]),
        plant.mbpoll(0, "-t", 0),
        plant.mbpoll(0, unit=9),
        plant.mbpoll(900),
    ):
        assert "failed" in refused
    assert bridge.metric("fishway_scada_connected") == 1

    live(ledger, until_s, until_s + 5, [passage(now_s - 2)], [Gap(until_s, until_s + 5, "frozen picture")])
    wait_until(lambda: nodes("TodayUp") == [(None, "BadSensorFailure")])
    assert (plant.mbpoll(QUALITY, "-c", 2), plant.mbpoll(UP + 1)) == ([3, 13], [3])

    (beat,) = plant.mbpoll(0)
    results.pause()
    wait_until(lambda: nodes("Up") == [(None, "BadNoCommunication")])
    assert (plant.mbpoll(QUALITY, "-c", 2), plant.mbpoll(UP + 1), plant.mbpoll(0) > [beat]) == ([3, 1], [3], True)
    assert bridge.metric("fishway_scada_connected") == 0
    results.resume()
    live(ledger, until_s, until_s + 10)
    wait_until(lambda: nodes("Up") == [(3, "Good")], 60)
    assert bridge.terminate() == 0


def test_only_a_trusted_client_gets_in_and_simulated_values_say_so(suite, fishway):
    plant = Plant(suite.folder, {1: "weir"}, modbus={"word_order": "low-first"})
    suite.start("scada", "simulate", "--config", plant.config)

    def trust(*words):
        return fishway("scada", "trust", *words, "--config", plant.config, "--data", suite.data).out

    assert "BadUserAccessDenied" in plant.node_opcua("Basic256Sha256", "bridge/Simulated")
    trust(*re.findall(r"^refused +(\w+)", trust(), re.MULTILINE))
    simulated, up, reason = plant.node_opcua(
        "Aes256_Sha256_RsaPss", "bridge/Simulated", "sites/weir/Up", "sites/weir/Reason"
    )

    assert (simulated, reason) == ([True, "Good"], ["simulated", "Good"])
    assert up[1] in ("UncertainSimulatedValue", "BadSensorFailure")
    assert plant.mbpoll(SIMULATED) + plant.mbpoll(REASON) + plant.mbpoll(CHECK, "-t", "4:int") == [1, 3, 123_456_789]
    wait_until(lambda: plant.mbpoll(UP, "-t", "4:int") > [0])
    assert [path.name for path in suite.data.iterdir()] == ["opcua"]

    for secure in (True, False):
        with pytest.raises(ua.UaError):
            plant.read("bridge/Simulated", secure=secure)
    trust(thumbprint(plant.certificate))

    async def write(client):
        with pytest.raises(ua.uaerrors.BadUserAccessDenied):
            await client.get_node("ns=2;s=bridge/Simulated").write_value(False)
        return [each.SecurityMode for each in await client.get_endpoints()]

    async def borrow_the_session(client):
        stranger = await plant.client(secure=False)
        await stranger.connect_sessionless()
        stranger.uaclient.protocol.authentication_token = client.uaclient.protocol.authentication_token
        with pytest.raises(ua.UaError):
            await stranger.uaclient.activate_session(ua.ActivateSessionParameters())
        with pytest.raises(ua.UaError):
            await stranger.get_node("ns=2;s=bridge/Simulated").read_value()
        stranger.disconnect_socket()

    assert set(plant.session(write)) == {ua.MessageSecurityMode.SignAndEncrypt}
    plant.session(borrow_the_session)
    trust(thumbprint(plant.certificate), "--remove")
    with pytest.raises(ua.uaerrors.BadUserAccessDenied):
        plant.read("bridge/Simulated")


def test_serve_runs_the_bridge_under_tls_and_a_subscriber_hears_of_a_fish(suite, fishway):
    fishway("certs", suite.folder / "certs")
    plant = Plant(suite.folder, {1: "weir"}, {"security": "none"}, certs="certs/service")
    ledger, now_s, heard = Ledger(suite.data), time.time(), []
    live(ledger, now_s - 10, now_s + 3600)
    suite.start("serve", "--config", plant.config)

    class Listener:
        def datachange_notification(self, _node, value, change):
            heard.append((value, change.monitored_item.Value.SourceTimestamp.timestamp()))

    async def subscribe(client):
        subscription = await client.create_subscription(50, Listener())
        await subscription.subscribe_data_change(client.get_node("ns=2;s=sites/weir/Up"))
        await asyncio.to_thread(wait_until, lambda: heard and heard[-1][0] == 0)
        live(ledger, now_s, now_s + 3601, [passage(now_s)])
        await asyncio.to_thread(wait_until, lambda: heard[-1][0] == 1)

    plant.session(subscribe, secure=False)

    assert now_s < heard[-1][1] <= time.time()


def test_a_bridge_with_nothing_to_read_or_a_taken_port_says_so(suite):
    plant = Plant(suite.folder, {1: "weir"}, {"enabled": False})
    words = "--config", plant.config, "--listen", f"{HOST}:{free_port()}"
    suite.start("scada", "simulate", "--config", plant.config)

    alone, second = suite.command("run", "scada", *words), suite.command("scada", "simulate", *words)

    assert (alone.returncode, "FISHWAY_SERVICES__RESULTS" in alone.stderr) == (2, True)
    assert (second.returncode, "scada.modbus.listen" in second.stderr) == (2, True)
