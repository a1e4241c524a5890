"""The page on a free port, and Chromium to look at it. The benchmark uses this too."""

from contextlib import contextmanager
from urllib.parse import quote

import httpx
from playwright.sync_api import sync_playwright

from fishway.core.settings import Settings
from fishway.enhancer.retinex import RetinexEnhancer
from fishway.results.page.server import PageServer
from fishway.tracker.line_check import check_line
from servers import HOST, free_port, program

AUTHOR = "first reviewer"
PATIENCE_MS = 60_000
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
CLIP_IS_PLAYING = """() => {
  const video = document.querySelector("video");
  return video?.videoWidth > 0 && video.getVideoPlaybackQuality().totalVideoFrames > 3 && video.played.length > 0;
}"""


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=QUIET)


@contextmanager
def serving(ledger, data, **page):
    settings = Settings.load({"data": data, "page": {"listen": f"{HOST}:{free_port()}", **page}})
    server = PageServer(ledger, settings, RetinexEnhancer("msrcp"), check_line)
    try:
        yield server.address
    finally:
        server.stop()


def client(address, author=AUTHOR, **more):
    headers = {"fishway-author": quote(author)}
    return httpx.Client(base_url=f"{address}api", headers=headers, trust_env=False, timeout=60, **more)


def decision(passage, **changes):
    return {key: passage[key] for key in ("id", "revision", "direction", "species")} | changes


def new_tab(browser, author=AUTHOR, **options):
    """In a profile of its own, which already knows its reviewer's name."""
    context = browser.new_context(**{"viewport": {"width": 1366, "height": 800}} | options)
    context.set_default_timeout(PATIENCE_MS)
    if author:
        context.add_init_script(f"location.host && localStorage.setItem('fishway.author', JSON.stringify({author!r}))")
    return context.new_page()


def visit(tab, address, place):
    tab.goto("about:blank")
    tab.goto(f"{address}#/{place}")
    tab.wait_for_selector(".view[data-ready]")
