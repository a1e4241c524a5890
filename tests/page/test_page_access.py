"""Who may reach the page. Every request here goes to a page that the test has started."""

import io
import ssl
import stat
import sys
from contextlib import closing

import pytest
from page_rig import client, decision

from entries import NOON_S, live, passage
from fishway.core.errors import UsageError
from fishway.results.ledger.service import Ledger
from fishway.results.page.app import GUARDED
from fishway.results.page.sessions import MOST_FAILURES
from fishway.results.page.users import Users
from fishway.rpc.certificates import Authority
from servers import HOST, Process, free_port, wait_until
from suite import FISHWAY, environment

NAME, PASSWORD = "审核 one", "a long enough password"


@pytest.fixture
def small(tmp_path):
    opened = Ledger(tmp_path / "data")
    live(opened, NOON_S, NOON_S + 60, [passage(NOON_S + 5)])
    with closing(opened.database):
        yield opened


@pytest.fixture
def users(tmp_path):
    (own := Users(tmp_path / "data" / "users.json")).add(NAME, PASSWORD)
    return own


@pytest.fixture
def certs(tmp_path):
    Authority(tmp_path / "authority").issue(tmp_path / "service", "service", ["fish.test"])
    return tmp_path / "service"


def sign_in(api, name=NAME, password=PASSWORD):
    return api.post("session", json={"name": name, "password": password})


def test_only_its_own_host_names_are_answered(small, serve):
    with client(serve(small)) as api:
        hosts = ("localhost:9000", "[::1]:7480", "other.test", "localhost.other.test", "127.0.0.1@other.test")
        statuses = [api.get("overview", headers={"host": host}).status_code for host in hosts]

    assert statuses == [200, 200, 421, 421, 421]


def test_requests_from_other_sites_change_and_read_nothing(small, serve):
    with client(address := serve(small)) as api:
        body = {"decisions": [decision(api.get("passages").json()[0], direction=None)]}
        for headers in ({"origin": "http://other.test"}, {"origin": "null"}, {"sec-fetch-site": "same-site"}):
            assert api.post("decisions", json=body, headers=headers).status_code == 403
            assert api.get("passages", headers=headers).status_code == 403
        assert api.post("decisions", json=body, headers={"content-type": "text/plain"}).status_code == 415
        assert api.get("passages").json()[0]["revision"] == 0

        followed_link = api.get(address, headers={"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"})
        assert followed_link.status_code == 200
        assert "default-src 'none'" in followed_link.headers["content-security-policy"]
        assert "unsafe" not in followed_link.headers["content-security-policy"]
        assert api.post("decisions", json=body, headers={"origin": address.rstrip("/")}).status_code == 200


def test_a_body_over_the_limit_is_refused(small, serve):
    with client(serve(small)) as api:
        assert api.post("decisions", json={"decisions": " " * 5_000_000}).status_code == 413


def test_off_loopback_it_will_not_start_without_tls_and_users(small, serve, certs):
    with pytest.raises(UsageError, match="needs TLS"):
        serve(small, listen=f"0.0.0.0:{free_port()}")
    with pytest.raises(UsageError, match="fishway users add"):
        serve(small, listen=f"0.0.0.0:{free_port()}", certs=certs)
    with pytest.raises(UsageError, match="fishway users add"):
        serve(small, hosts="fish.test")  # a proxy's name
    with pytest.raises(UsageError, match="cannot be used"):
        serve(small, certs=certs.parent)


def test_a_port_in_use_is_explained(small, serve):
    serve(small, listen=(listen := f"{HOST}:{free_port()}"))

    with pytest.raises(UsageError, match=r"give page\.listen another address"):
        serve(small, listen=listen)


def test_over_tls_a_user_signs_in_and_their_name_is_the_author(small, serve, users, certs):
    address, trust = serve(small, certs=certs), ssl.create_default_context(cafile=certs / "ca.crt")
    with client(address, "someone else", verify=trust) as api:
        assert address.startswith("https://")
        assert sign_in(api, password="wrong").status_code == sign_in(api, name="nobody").status_code == 401

        cookie = sign_in(api).headers["set-cookie"].lower()
        (stored,) = api.post("decisions", json={"decisions": [decision(api.get("passages").json()[0])]}).json()

        assert all(word in cookie for word in ("httponly", "secure", "samesite=strict"))
        assert stored["history"][0]["author"] == NAME
        assert api.get(address, headers={"host": "fish.test"}).status_code == 200  # from the certificate


def test_every_route_needs_sign_in_once_there_are_users(small, serve, users):
    with client(serve(small)) as api:
        routes = [(method, route.path) for part in GUARDED for route in part.router.routes for method in route.methods]
        statuses = {
            route: api.request(route[0], route[1].replace("{", "1").replace("}", ""), json={}) for route in routes
        }

    assert len(routes) > 20
    assert {route: answer.status_code for route, answer in statuses.items()} == dict.fromkeys(routes, 401)


def test_signing_out_or_a_new_password_ends_the_session(small, serve, users):
    with client(serve(small)) as api:
        token = {"cookie": sign_in(api).headers["set-cookie"].partition(";")[0]}
        api.request("DELETE", "session", json={})
        assert api.get("overview", headers=token).status_code == 401

        sign_in(api)
        assert api.get("overview").status_code == 200
        users.add(NAME, "another long password")
        assert api.get("overview").status_code == 401


def test_guessing_is_slowed(small, serve, users):
    with client(serve(small)) as api:
        statuses = [sign_in(api, password="wrong").status_code for _ in range(MOST_FAILURES)]

        assert [*statuses, sign_in(api).status_code] == [401] * MOST_FAILURES + [429]


def test_users_are_added_listed_and_removed(fishway, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "stdin", io.StringIO(f"short\n{PASSWORD}\n"))
    file = tmp_path / "fishway-data" / "users.json"

    assert "10 to 1000 characters" in fishway("users", "add", NAME).err
    assert fishway("users", "add", NAME).status == 0
    assert fishway("users", "list").out == f"{NAME}\n"
    assert Users(file).verify(NAME, PASSWORD)
    assert PASSWORD not in file.read_text(encoding="utf-8")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert [fishway("users", "remove", NAME).status for _ in range(2)] == [0, 2]


def test_review_serves_a_ledger_and_refuses_a_folder_without_one(small, fishway, tmp_path):
    assert "has no ledger" in fishway("review", "--listen", free_port()).err
    assert "--listen cannot be" in fishway("review", "--listen", "no port").err

    config = tmp_path / "sites.yaml"
    config.write_text(f"data: data\npage:\n  listen: {(port := free_port())}\n  species: [eel, trout]\n")
    command = [*FISHWAY, "review", "--config", config]
    with (
        Process(command, tmp_path / "review.log", environment(), port=port) as review,
        client(f"http://{HOST}:{port}/") as api,
    ):
        wait_until(lambda: f"http://{HOST}:{port}/" in review.log)
        assert api.get("overview").json()[0]["name"] == "weir"
        assert api.get("catalogue").json()["species"] == ["eel", "trout"]
