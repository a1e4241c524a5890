"""The Modbus TCP server, which only answers reads of registers."""

from collections.abc import Callable, Mapping
from functools import partial

from pymodbus.constants import ExcCodes
from pymodbus.server import ModbusTcpServer
from pymodbus.simulator import DataType, SimData, SimDevice

from fishway.core.errors import UsageError
from fishway.core.scada_settings import ModbusSettings
from fishway.scada.metrics import MODBUS_READS
from fishway.scada.registers import REGISTERS, STATUS_REGISTERS, Unit, encode, register_map

READ_HOLDING, READ_INPUT = 3, 4
IDLE_LIMIT_S = 600  # or the connections of PLCs that were switched off would use up the limit


async def serve_modbus(
    settings: ModbusSettings, slots: Mapping[int, str], unit_of: Callable[[str], Unit]
) -> ModbusTcpServer:
    layout, high_first = list(register_map(slots)), settings.word_order == "high-first"

    async def answer(
        name: str, function: int, _start: int, address: int, count: int, words: list[int], _written: object
    ) -> ExcCodes | None:
        """Nothing is awaited here, so the registers of one read are of one moment."""
        if function not in (READ_HOLDING, READ_INPUT):
            return ExcCodes.ILLEGAL_FUNCTION
        unit = unit_of(name)
        if address + count > STATUS_REGISTERS and name not in unit.snapshot.totals:
            return ExcCodes.GATEWAY_NO_RESPONSE  # a zero would be a totaliser going down
        for each in layout:
            if address - each.words < each.address < address + count:
                words[each.address : each.address + each.words] = encode(each, unit, high_first)
        MODBUS_READS.inc()
        return None

    devices = [
        SimDevice(number, SimData(0, REGISTERS, 0, DataType.REGISTERS, readonly=True), action=partial(answer, name))
        for number, name in settings.units.items()
    ]
    address = settings.listen.host.strip("[]"), settings.listen.port
    server = ModbusTcpServer(devices, address=address, max_silence=IDLE_LIMIT_S)
    try:
        await server.serve_forever(background=True)
    except RuntimeError:
        raise UsageError(f"Cannot serve Modbus on {settings.listen}. Change scada.modbus.listen.") from None
    return server
