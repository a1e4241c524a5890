"""The settings file for many sites, and cameras' addresses."""

from urllib.parse import unquote, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fishway.core.addresses import StreamAddress
from fishway.core.errors import UsageError
from fishway.core.records import Camera
from fishway.core.settings import Settings

EAST = "sites:\n  Weir:\n    cameras:\n      east:\n"
GOOD = EAST + "        url: rtsp://admin:s3cret@10.0.0.5/main\n        upstream: left\n"


def load(tmp_path, text, **flags):
    (tmp_path / "sites.yaml").write_text(text)
    return Settings.load(flags, tmp_path / "sites.yaml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GOOD + "        upsteam: left", "sites.Weir.cameras.east.upsteam is not a setting. Is it upstream?"),
        (GOOD + "        line: 100,0,100,720", "sites.Weir.cameras.east.line cannot be 100,0,100,720"),
        (GOOD.replace("        upstream: left\n", ""), "sites.Weir.cameras.east.upstream is missing"),
        (GOOD.replace("rtsp:", "http:"), "sites.Weir.cameras.east.url is not right"),
        (GOOD + "        password: s3cret", "sites.Weir.cameras.east is not right: give the password once"),
        (GOOD + "        pasword: s3cret", "pasword is not a setting"),
        (GOOD + "        password: @s3cret", "not valid YAML at line 7"),
        (GOOD + "      East:\n        url: rtsp://a/b", "sites.Weir.cameras.East is given twice"),
        (EAST, "sites.Weir.cameras.east is not right: give either url"),
        ("sites:\n  Weir:\n    timezone: UTC", "sites.Weir.cameras is missing"),
        ("sites:\n  - name: Weir\n    url: rtsp://a:s3cret@b/c", "sites must be a group"),
        ("services:\n  detector: 10.0.0.5", "services.detector cannot be 10.0.0.5: give HOST:PORT"),
        ("services:\n  detecter: a:1", "Is it detector?"),
        ("spool:\n  limit_gb: lots", "spool.limit_gb cannot be lots"),
        ("a: &a [*a]", "nested or repeated"),
    ],
)
def test_an_error_names_its_key_and_never_the_password(tmp_path, text, message):
    with pytest.raises(UsageError) as refusal:
        load(tmp_path, text)

    assert message in str(refusal.value)
    assert "s3cret" not in str(refusal.value)


def test_variables_add_to_the_files_services(tmp_path, monkeypatch):
    monkeypatch.setenv("FISHWAY_SERVICES__TRACKER", "10.0.0.1:1, 10.0.0.2:1")

    services = load(tmp_path, "services:\n  detector: gpu.example:7462\n  tracker: old:1").services

    assert list(map(str, services.detector + services.tracker)) == ["gpu.example:7462", "10.0.0.1:1", "10.0.0.2:1"]


def test_a_cameras_recordings_take_its_settings_unless_a_flag_says_otherwise(tmp_path):
    text = GOOD + "        line: 0.4,0,0.4,1\n    timezone: Europe/Oslo"

    own = load(tmp_path, text, camera="east", line="0.3,0,0.3,1")

    assert (own.site, own.upstream, own.line[0], str(own.timezone)) == ("Weir", "left", 0.3, "Europe/Oslo")


def test_a_password_comes_from_a_variable_or_a_file_beside_the_settings(tmp_path, monkeypatch):
    (tmp_path / "secret").write_bytes(b"\xef\xbb\xbf p@ss%41 \r\n")
    base, camera = EAST + "        url: rtsp://admin@cam/main\n        upstream: up\n", Camera("Weir", "east")

    def password(line):
        return dict(load(tmp_path, base + line).cameras())[camera].source("east").password

    assert password("        password_file: secret") == " p@ss%41 "
    with pytest.raises(UsageError, match="password_env names a variable that is not set"):
        password("        password_env: EAST_SECRET")
    monkeypatch.setenv("EAST_SECRET", "a:b")
    assert password("        password_env: EAST_SECRET") == "a:b"


@settings(derandomize=True, max_examples=200)
@given(st.text("@:/#%?&= é", min_size=1), st.sampled_from("@:/#"))
def test_a_password_with_symbols_is_sent_whole_and_never_shown(symbols, reserved):
    password = f"zq{symbols}{reserved}xv"

    address = StreamAddress.parse(f"rtsp://admin:{password}@10.0.0.5:554/Streaming/101?token=zq")

    sent = urlsplit(address.url)
    assert (unquote(sent.password), sent.hostname, sent.path) == (password, "10.0.0.5", "/Streaming/101")
    assert str(address) == "rtsp://10.0.0.5:554/Streaming/101"
    assert not {"zq", "xv"} & {text[at : at + 2] for text in (repr(address), address.camera_name) for at in range(99)}


def test_a_recorders_channels_get_different_names_that_a_new_password_does_not_change():
    def name(path):
        return StreamAddress.parse(f"rtsp://nvr{path}").camera_name

    assert name("/cam/realmonitor?channel=1") != name("/cam/realmonitor?channel=2")
    assert name("/user=a&password=old&channel=1") == name("/user=a&password=new&channel=1")
