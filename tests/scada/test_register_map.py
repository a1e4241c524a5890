"""The register map, and the bridge's settings."""

from pathlib import Path

import numpy as np
import pytest

from fishway.ingest import coverage
from fishway.ingest.live import spool
from fishway.scada.board import Snapshot
from fishway.scada.registers import REASONS, REGISTERS, Unit, encode, register_map
from fishway.scada.simulation import Simulation
from fishway.v1 import counts_pb2


def test_the_map_in_the_docs_is_not_stale(fishway):
    page = (Path(__file__).parents[2] / "docs" / "scada.md").read_text(encoding="utf-8")

    assert f"-->\n{fishway('scada', 'registers').out}<!-- end -->" in page


@pytest.mark.parametrize("seed", range(3))
def test_adding_a_species_moves_nothing_and_no_registers_overlap(seed):
    slots, before = {}, {}
    for slot in np.random.default_rng(seed).permutation(100).tolist():
        slots[slot] = f"species {slot}"
        now = {each.name: range(each.address, each.address + each.words) for each in register_map(slots)}
        assert before.items() < now.items()
        before = now

    taken = [address for own in before.values() for address in own]
    assert len(set(taken)) == len(taken) and max(taken) == REGISTERS - 1


def test_a_total_rolls_over_at_32_bits_in_either_word_order():
    (up,) = (each for each in register_map({}) if each.name == "Up")
    unit = Unit("sites/weir", Snapshot({"sites/weir": counts_pb2.Totals(up=2**32 + 0x0001_0002)}), 0)

    assert (encode(up, unit, high_first=True), encode(up, unit, high_first=False)) == ([1, 2], [2, 1])


def test_each_of_ingests_reasons_has_a_code():
    blind = {coverage.BLACK, coverage.FROZEN, coverage.SMEARED, coverage.DAMAGED, coverage.MISSING}

    assert blind | {spool.STOPPED, spool.UNREACHABLE, spool.FULL} < REASONS.keys()


def test_simulated_values_add_up_and_are_never_good():
    minute = [Simulation([], ["unknown", "eel", "trout"]).totals_at("sites/weir", second) for second in range(60)]

    assert [each.quality for each in minute] == [counts_pb2.QUALITY_UNCERTAIN] * 50 + [counts_pb2.QUALITY_BAD] * 10
    assert all(each.up + each.down == sum(row.totaliser for row in each.species) for each in minute)


@pytest.mark.parametrize(
    ("section", "remedy"),
    [
        ("{opcua: {listen: '0.0.0.0:4840', security: none}}", "only on loopback"),
        ("{opcua: {key_file: server.key}}", "both certificate_file and key_file"),
        ("{opcua: {enabled: false}}", "serves nothing"),
        ("{modbus: {listen: 5020}}", "scada.modbus.units is missing"),
        ("{modbus: {units: {248: weir}}}", "247"),
        ("{modbus: {units: {1: weir/}}}", "SITE or SITE/CAMERA"),
        ("{modbus: {unit: {1: weir}}}", "Is it units?"),
        ("{species: {0: eel}}", "greater than or equal to 1"),
    ],
)
def test_wrong_settings_get_their_remedy(fishway, tmp_path, section, remedy):
    (tmp_path / "scada.yaml").write_text(f"scada: {section}")

    ran = fishway("scada", "registers", "--config", "scada.yaml")

    assert (ran.status, remedy in ran.err) == (2, True), ran.err


def test_trust_refuses_what_is_no_certificate(fishway, tmp_path):
    (tmp_path / "notes.der").write_text("notes")

    assert "cannot be read as a certificate" in fishway("scada", "trust", "notes.der").err
    assert "neither a file nor a known thumbprint" in fishway("scada", "trust", "ab12").err
