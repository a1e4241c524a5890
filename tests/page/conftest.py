import shutil
from contextlib import ExitStack, closing

import pytest
from page_rig import AUTHOR, PATIENCE_MS, chromium, client, new_tab, serving, visit
from playwright.sync_api import expect

from entries import describe
from fishway.results.ledger.service import Ledger
from footage import encode, two_up_one_down
from suite import Suite


@pytest.fixture(scope="session")
def counted_footage(tmp_path_factory, clip):
    """Really counted: two up and one down on 1 May in H.264, and the same on 3 May in H.265."""
    with Suite(tmp_path_factory.mktemp("page")) as suite:
        encode(suite.folder / "videos" / "2026-05-03_07-00-00.mkv", two_up_one_down().pictures(), "libx265")
        shutil.copy(clip, suite.folder / "videos" / "2026-05-01_06-00-00.mp4")
        ran = suite.command("count", "videos", "--workers", 1, "--camera", "east", "--timezone", "Europe/Oslo")
        assert ran.returncode == 0, ran.stderr
    return suite.data


@pytest.fixture
def season(counted_footage, tmp_path):
    """A copy of that ledger, to change at will."""
    opened = Ledger(shutil.copytree(counted_footage, tmp_path / "data"))
    with closing(opened.database):
        describe(opened, "default", timezone="Europe/Oslo")
        yield opened


@pytest.fixture
def serve(tmp_path):
    with ExitStack() as servers:
        yield lambda ledger, **page: servers.enter_context(serving(ledger, tmp_path / "data", **page))


@pytest.fixture
def address(season, serve):
    return serve(season, species=["salmon", "拉萨裂腹鱼"])


@pytest.fixture
def api(address):
    with client(address) as own:
        yield own


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with chromium() as own:
        yield own


@pytest.fixture
def open_tab(browser, address):
    """A script's error, a breach of the content policy or a request to another place fails the test."""
    tabs, faults = [], []

    def opened(place, author=AUTHOR, **options):
        tabs.append(tab := new_tab(browser, author, **options))
        tab.on("pageerror", lambda error: faults.append(error.stack))
        tab.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        tab.on("request", lambda request: address in request.url or faults.append(request.url))
        visit(tab, address, place)
        return tab

    yield opened
    for tab in tabs:
        tab.context.close()
    assert not faults
