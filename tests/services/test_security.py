"""Mutual TLS, roles, and the stores' passwords."""

import stat

import grpc
import pytest

from entries import EAST, counted, totals
from fishway.cli.wiring import Wiring
from fishway.core.addresses import Address
from fishway.core.errors import ServiceError, Unavailable, UsageError
from fishway.core.settings import Settings
from fishway.rpc.channels import Link
from fishway.rpc.clients import RemoteResults
from fishway.v1 import results_pb2, results_pb2_grpc
from servers import HOST, Postgres, Redis, free_port
from suite import Suite


@pytest.fixture(scope="module")
def secured(tmp_path_factory):
    with Suite(tmp_path_factory.mktemp("secured")) as suite:
        assert suite.command("certs", "ours", "--reader", "scada").returncode == 0
        suite.command("certs", "theirs")
        suite.process = suite.start("serve", "--certs", "ours/service")
        yield suite


def results_as(suite, role):
    return RemoteResults(Link("results", [Address.parse(suite.process.address)], role and suite.folder / role))


@pytest.mark.parametrize("flag", ["--listen", "--metrics"])
def test_an_address_off_loopback_needs_certificates(suite, flag):
    addresses = {"--listen": f"{HOST}:{free_port()}"} | {flag: f"0.0.0.0:{free_port()}"}

    ran = suite.command("run", "embedder", *(word for pair in addresses.items() for word in pair))

    assert (ran.returncode, "needs mutual TLS" in ran.stderr) == (2, True)


def test_a_count_goes_through_a_secured_suite(secured, count, clip, monkeypatch):
    for name in ("DETECTOR", "TRACKER", "RESULTS"):
        monkeypatch.setenv(f"FISHWAY_SERVICES__{name}", secured.process.address)
    monkeypatch.setenv("FISHWAY_CERTS", str(secured.folder / "ours/service"))

    assert count(clip).totals == (2, 1)


@pytest.mark.parametrize("role", ["ours/reader", "ours/reader.scada"])
def test_a_reader_reads_and_cannot_write(secured, role):
    reader = results_as(secured, role)

    for writing in (lambda: reader.record([counted("a")]), lambda: reader.claim(EAST, "", "{}")):
        with pytest.raises(ServiceError, match="may not call"):
            writing()

    assert EAST not in [each.camera for each in reader.survey().cameras]


def test_a_client_without_our_certificate_gets_nothing(secured):
    ours, theirs = secured.folder / "ours/reader", secured.folder / "theirs/service"
    authority = (ours / "ca.crt").read_bytes()

    with pytest.raises(Unavailable):
        results_as(secured, None).survey()
    for own in ([], [(theirs / name).read_bytes() for name in ("tls.key", "tls.crt")]):
        channel = grpc.secure_channel(secured.process.address, grpc.ssl_channel_credentials(authority, *own))
        with pytest.raises(grpc.RpcError, match="UNAVAILABLE"):
            results_pb2_grpc.ResultsServiceStub(channel).Survey(results_pb2.SurveyRequest(), timeout=10)


def test_renewing_keeps_the_authority_and_keys_are_private(fishway, tmp_path):
    fishway("certs", "site")
    before = {path: path.read_bytes() for path in (tmp_path / "site").rglob("*.crt")}

    assert fishway("certs", "site").status == 0
    assert {path.name for path, content in before.items() if path.read_bytes() != content} == {"tls.crt"}
    assert {stat.S_IMODE(path.stat().st_mode) for path in (tmp_path / "site").rglob("*.key")} == {0o600}


def test_the_stores_take_passwords_and_tls(secured, tmp_path):
    certs = secured.folder / "ours/service"
    with Redis(tmp_path / "r", "s3cret@r", certs) as redis, Postgres(tmp_path / "p", "s3cret@p", certs) as postgres:
        urls = {"redis_url": redis.url, "database_url": postgres.url}
        wiring = Wiring(Settings.load(urls | {"data": tmp_path}))
        wiring.track_store.take("timeline", 1)
        wiring.results.record([counted("a")])

        assert redis.url.startswith("rediss://") and "verify-full" in postgres.url
        assert (redis.client.dbsize(), totals(wiring.results)) == (1, (0, 0))
        for old, new in (("s3cret", "s3cret-typo"), ("%40", "@"), ("%40", "/")):
            wrong = Wiring(
                Settings.load({key: url.replace(old, new, 1) for key, url in urls.items()} | {"data": tmp_path})
            )
            for store in ("track_store", "results"):
                try:
                    getattr(wrong, store)
                except UsageError as error:
                    assert "s3cret" not in str(error)
                else:
                    assert (store, new) != ("results", "@") and "typo" not in new
