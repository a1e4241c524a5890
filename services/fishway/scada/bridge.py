"""The bridge: one source of totals, and the servers that publish them."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path

from fishway.core.resource_names import resource_name
from fishway.core.scada_settings import ScadaSettings
from fishway.core.settings import Settings
from fishway.rpc.channels import Link
from fishway.scada import metrics
from fishway.scada.board import Follower, Snapshot
from fishway.scada.modbus import serve_modbus
from fishway.scada.nodes import NAMESPACE, AddressSpace
from fishway.scada.opcua import make_server, start_server
from fishway.scada.registers import Unit
from fishway.scada.simulation import Simulation
from fishway.scada.trust import TrustStore

TICK_S = 0.1

log = logging.getLogger(__name__)


class Bridge:
    """It listens once it is made. `link` gives results, and is not called for a simulation."""

    def __init__(self, settings: Settings, link: Callable[[], Link], on_failure: Callable[[str], None]) -> None:
        own = settings.scada or ScadaSettings()
        names = [resource_name(site) for site in settings.sites]
        names += [resource_name(camera.site, camera.name) for camera, _ in settings.cameras()]
        names += own.modbus.units.values() if own.modbus else ()
        self._settings, self._names, self._began_s = own, names, time.monotonic()
        self._on_failure = on_failure
        self._snapshot: Callable[[], Snapshot]
        if own.simulate:
            self._snapshot = Simulation(names or [resource_name(settings.site)], own.species_slots.values()).snapshot
            log.warning("The bridge's values are simulated")
        else:
            follower = Follower(link())
            self._snapshot = follower.snapshot
            self._keep_running("follow results", follower.run)
        metrics.CONNECTED.set_function(lambda: self._snapshot().is_connected)
        metrics.SIMULATING.set(own.simulate)
        listening = Future[None]()
        self._keep_running("bridge", lambda: asyncio.run(self._serve(settings.data, listening)))
        listening.result()

    @property
    def addresses(self) -> str:
        opcua, modbus = self._settings.opcua, self._settings.modbus
        served = [f"opc.tcp://{opcua.listen}"] if opcua.enabled else []
        return ", ".join(served + ([f"Modbus {modbus.listen}"] if modbus else []))

    def _heartbeat(self) -> int:
        return int(time.monotonic() - self._began_s)

    async def _serve(self, data: Path, listening: Future[None]) -> None:
        own, space = self._settings, None
        try:
            if own.opcua.enabled:
                server = await make_server(own.opcua, TrustStore(own.opcua, data))
                namespace = await server.register_namespace(NAMESPACE)
                space = AddressSpace(server, namespace, self._names, own.species_slots.values())
                await space.show(self._snapshot(), self._heartbeat())
                await start_server(server, own.opcua)
            if own.modbus:
                self._modbus = await serve_modbus(
                    own.modbus, own.species_slots, lambda name: Unit(name, self._snapshot(), self._heartbeat())
                )
        except Exception as error:
            listening.set_exception(error)
            return
        listening.set_result(None)
        shown = None
        while True:
            snapshot, heartbeat = self._snapshot(), self._heartbeat()
            if space and (news := (heartbeat, snapshot.is_simulated or snapshot.heard_s)) != shown:
                await space.show(snapshot, heartbeat)
                shown = news
            await asyncio.sleep(TICK_S)

    def _keep_running(self, name: str, work: Callable[[], None]) -> None:
        """Values that have stopped changing must not go on being served as good."""

        def run() -> None:
            try:
                work()
            except Exception as error:
                log.exception("The bridge failed")
                self._on_failure(f"The bridge has a fault: {error!r}. Please report it.")

        threading.Thread(target=run, name=name, daemon=True).start()
