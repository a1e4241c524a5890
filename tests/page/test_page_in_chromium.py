"""The page as people use it, in Chromium, over footage that has really been counted."""

import csv
import io

import pytest
from page_rig import AUTHOR, CLIP_IS_PLAYING, PATIENCE_MS, client, visit
from playwright.sync_api import expect

from entries import NOON_S, counted, describe, live, passage
from fishway.core.records import Camera
from fishway.results.ledger.rows import camera_id
from fishway.results.ledger.setups import read_setup
from fishway.results.page.users import Users
from servers import wait_until

TABLET = {"viewport": {"width": 768, "height": 1024}, "has_touch": True, "is_mobile": True}
MARKUP = '<img src=x onerror="a()"> & "鱼"'


def until(tab, script):
    """Playwright's own wait needs eval, which the page's policy forbids."""
    return wait_until(lambda: tab.evaluate(script), PATIENCE_MS / 1000, script)


def shown(tab):
    return tab.locator(".view").get_attribute("data-passage")


def press(tab, key):
    """A key that moves to another passage. Gives the one that it was pressed on."""
    before = shown(tab)
    tab.keyboard.press(key)
    tab.wait_for_selector(f'.view:not([data-passage="{before}"]):not([aria-busy])')
    return before


def answer(tab, button, **fields):
    for label, value in fields.items():
        tab.get_by_role("dialog").get_by_label(label).fill(value)
    tab.get_by_role("dialog").get_by_role("button", name=button, exact=True).click()


def stored(api):
    """In order of time."""
    found = api.get("passages", params={"state": "all"}).json()
    return [(each["species"], each["direction"]) if each["is_reviewed"] else None for each in found]


def drag(tab, start, end):
    box = tab.locator(".board img").bounding_box()
    for step, (x, y) in ((tab.mouse.down, start), (tab.mouse.up, end)):
        tab.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=3)
        step()


def test_one_key_confirms_names_reverses_or_rejects_and_undo_takes_each_back(open_tab, api):
    tab = open_tab("review?order=time")

    keys = [press(tab, key) for key in ("Enter", "2", "r", "x", "f")]
    tab.keyboard.press("n")
    tab.keyboard.type("SALMON\n")
    expect(tab.get_by_text("No more passages here")).to_be_visible()

    named = [("unknown", "up"), ("拉萨裂腹鱼", "down"), ("unknown", "down"), ("unknown", None), ("not a fish", "down")]
    assert stored(api) == [*named, ("salmon", "up")]
    for _ in range(5):
        press(tab, "Control+z")
    assert shown(tab) == keys[1]
    assert stored(api) == [named[0], *[None] * 5]
    history = api.get(f"passages/{keys[1]}").json()["history"]
    assert [(each["author"], each["species"]) for each in history] == [(AUTHOR, "拉萨裂腹鱼"), (AUTHOR, None)]


def test_undo_steps_back_through_several_decisions_on_one_fish(open_tab, api):
    tab = open_tab("review?order=time")
    for key in ("1", "ArrowLeft", "r"):
        press(tab, key)
    assert stored(api)[0] == ("salmon", "down")

    press(tab, "z")
    assert stored(api)[0] == ("salmon", "up")
    tab.keyboard.press("z")
    wait_until(lambda: stored(api)[0] is None)


@pytest.mark.parametrize("index", [2, 5], ids=["H.264", "H.265"])
def test_the_clip_loops_with_the_box_on_the_fish(open_tab, api, index):
    fish = api.get("passages", params={"order": "time"}).json()[index]
    tab = open_tab(f"review?first={fish['id']}")
    until(tab, CLIP_IS_PLAYING)

    tab.evaluate("document.querySelector('video').addEventListener('seeked', () => (window.hasLooped = true))")
    tab.get_by_label("Speed").select_option("8")
    until(tab, "window.hasLooped")
    tab.get_by_label("Pause").click()
    tab.get_by_label("Time", exact=True).evaluate(
        "(slider, time) => ((slider.value = time), slider.dispatchEvent(new Event('input')))", fish["offset_s"] + 0.5
    )
    # It swims at 0.43 of the width a second, at 0.45 of the height. The box must hold what differs from the wall.
    until(
        tab,
        """() => {
          const [video, box] = [document.querySelector("video"), document.querySelector(".marks .box")?.getBBox()];
          if (!box || video.seeking || Math.abs(box.x + box.width / 2 - 320 * 0.715) > 12) return false;
          const context = new OffscreenCanvas(320, 180).getContext("2d");
          context.drawImage(video, 0, 0);
          const row = context.getImageData(0, 81, 320, 1).data;
          const isWall = (red, green) => Math.abs(green - 165) <= 45 && Math.abs(green - red - 25) <= 16;
          const fish = [...Array(320).keys()].filter((x) => !isWall(row[4 * x], row[4 * x + 1]));
          return fish.length > 10 && Math.abs(fish[fish.length >> 1] - box.x - box.width / 2) < box.width / 3;
        }""",
    )


def test_two_reviewers_cannot_overwrite_each_other_unseen(open_tab, api):
    one, other = (open_tab("review?order=time", name) for name in (AUTHOR, "second reviewer"))

    press(one, "1")
    other.keyboard.press("x")
    expect(other.get_by_role("dialog")).to_contain_text(f"{AUTHOR}: salmon, up")
    press(other, "Enter")  # a hurried second key keeps theirs
    assert stored(api)[0] == ("salmon", "up")

    press(one, "1")
    other.keyboard.press("2")
    answer(other, "Use mine")
    wait_until(lambda: stored(api)[1] == ("拉萨裂腹鱼", "down"))
    one.keyboard.press("z")
    expect(one.get_by_role("dialog")).to_contain_text("second reviewer: 拉萨裂腹鱼, down")


def test_on_a_tablet_touch_does_it_all_and_nothing_overflows(open_tab, api):
    tab = open_tab("review?order=time", author=None, **TABLET)

    tab.get_by_role("button", name="salmon").tap()
    answer(tab, "OK", Name="审核")
    tab.get_by_text("1 decided").wait_for()
    tab.get_by_role("button", name="Missed fish").tap()
    answer(tab, "Add", Species="eel")
    tab.get_by_text("Added: eel, up").wait_for()

    assert [each for each in stored(api) if each] == [("salmon", "up"), ("eel", "up")]
    assert api.get("passages", params={"state": "reviewed"}).json()[0]["history"][0]["author"] == "审核"
    assert tab.get_by_role("button", name="Confirm").bounding_box()["height"] >= 44
    for view in ("overview", "review", "grid", "footage", "audit", "reports", "setup"):
        tab.locator(f'nav a[href="#/{view}"]').tap()
        tab.wait_for_selector(f".view.{view}[data-ready]")
        assert tab.evaluate("document.querySelector('main').scrollWidth") <= 768, view
        expect(tab.get_by_text("This cannot be shown")).to_have_count(0)


def test_the_grid_names_many_at_once_and_finds_similar_fish(open_tab, api):
    tab = open_tab("grid?order=time")
    tiles = tab.get_by_role("listbox").get_by_role("option")

    tiles.nth(1).click()
    tiles.nth(3).click(modifiers=["Shift"])
    tab.keyboard.press("1")
    expect(tiles.filter(has_text="salmon")).to_have_count(3)
    assert [each and each[0] for each in stored(api)] == [None, "salmon", "salmon", "salmon", None, None]
    tab.wait_for_selector(".view:not([aria-busy])")
    tab.keyboard.press("z")
    expect(tiles.filter(has_text="salmon")).to_have_count(0)
    assert stored(api) == [None] * 6

    ids = [tile.get_attribute("data-id") for tile in tiles.all()]
    tab.keyboard.press("ArrowRight")
    tab.keyboard.press("s")
    expect(tiles.nth(1)).to_contain_text("alike")
    assert [tiles.nth(n).get_attribute("data-id") for n in (0, 1)] == [ids[4], ids[1]]  # one fish, in both files


def test_a_missed_fish_is_added_while_watching_an_h265_recording(open_tab, api):
    recording = api.get("recordings", params={"camera": 1}).json()[1]
    tab = open_tab(f"footage?recording={recording['id']}&at=5")
    until(tab, CLIP_IS_PLAYING)

    tab.keyboard.press("m")
    answer(tab, "Add", Species="lamprey")
    expect(tab.locator(".passages li")).to_have_count(4)

    (added,) = api.get("passages", params={"species": "lamprey", "state": "all"}).json()
    assert added["file"].endswith(".mkv")
    assert added["offset_s"] == pytest.approx(tab.evaluate("document.querySelector('video').currentTime"), abs=0.1)
    tab.keyboard.press("z")
    expect(tab.locator(".passages li")).to_have_count(3)


def test_the_line_arrow_region_and_scale_are_drawn_on_a_frame(open_tab, address, season):
    tab = open_tab("setup")

    drag(tab, (0.1, 0.5), (0.9, 0.5))
    tab.get_by_role("button", name="Save", exact=True).click()
    expect(tab.get_by_role("alert")).to_contain_text("runs along the flow")
    for key, start, end in [
        ("l", (0.4, 0.1), (0.45, 0.9)),
        ("a", (0.8, 0.3), (0.3, 0.35)),
        ("r", (0.9, 0.8), (0.1, 0.2)),
        ("s", (0.2, 0.7), (0.5, 0.7)),
    ]:
        tab.keyboard.press(key)
        drag(tab, start, end)
    tab.get_by_label("Scale, end 2").press("Shift+ArrowLeft")
    tab.get_by_label("real length").fill("50")
    tab.get_by_role("button", name="Save", exact=True).click()
    tab.get_by_text("cm wide").wait_for()

    with season.database.reading() as connection:
        setup = read_setup(connection, camera_id(connection, Camera("default", "east")))
    assert setup.upstream == "left"
    assert (*setup.line, *setup.region) == pytest.approx((0.4, 0.1, 0.45, 0.9, 0.1, 0.2, 0.9, 0.8), abs=0.005)
    assert setup.width_cm == pytest.approx(200, rel=0.02)
    visit(tab, address, "review")
    expect(tab.locator(".facts")).to_contain_text(" cm")


def test_the_overview_shows_unobserved_time_and_leads_to_an_hours_fish(open_tab):
    tab = open_tab("overview", timezone_id="America/Vancouver")

    expect(tab.locator(".figures dd")).to_have_text(["2", "4", "2", "0%"])
    until(tab, "document.querySelector('.camera img').naturalWidth === 320")
    expect(tab.get_by_label("2 May 2026: not observed")).to_be_visible()
    tab.get_by_label("1 May 2026: 2 up, 1 down, observed 9 s").click()
    tab.get_by_label("06:00: 2 up, 1 down").click()

    expect(tab.locator(".facts")).to_contain_text("2026-05-01 06:00:0")
    expect(tab.locator(".strip > div")).to_have_count(2)


def test_names_stay_text_and_a_live_picture_keeps_up(open_tab, address, api, season):
    describe(season, MARKUP, [MARKUP])
    live(season, NOON_S, NOON_S + 60, [passage(NOON_S + 1, species=MARKUP)], camera=Camera(MARKUP, MARKUP))
    season.record([counted("undated", [passage(1, start_s=None)], start_s=None)])
    tab = open_tab("overview")

    expect(tab.get_by_role("heading", name=MARKUP)).to_have_count(2)
    expect(tab.get_by_text("Undated footage, in no day above: 1 up, 0 down")).to_be_visible()
    expect(tab.get_by_text("counting has stopped")).to_have_count(2)
    season.media.snapshot(2).parent.mkdir(parents=True, exist_ok=True)
    season.media.snapshot(2).write_bytes(api.get("cameras/1/frame").content)
    expect(tab.get_by_alt_text(f"The picture from {MARKUP}")).to_be_visible()
    visit(tab, address, "review?camera=2")
    expect(tab.get_by_role("heading", name=MARKUP)).to_be_visible()
    expect(tab.get_by_text("This passage has no clip")).to_be_visible()


def test_a_report_downloads_with_the_users_water_readings(open_tab):
    tab = open_tab("reports")
    water = {"name": "水温.csv", "mimeType": "text/csv", "buffer": b"date,temperature\n2026-05-01,7.5\n"}

    tab.get_by_label("Water temperature").set_input_files(water)
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Wide CSV").click()

    rows = list(csv.DictReader(io.StringIO(download.value.path().read_text(encoding="utf-8-sig"))))
    assert [(row["date"], row["unknown"]) for row in rows] == [
        ("2026-05-01", "1"),
        ("2026-05-02", ""),
        ("2026-05-03", "1"),
    ]
    assert "7.5" in rows[0].values()
    tab.get_by_label("Water temperature").set_input_files(water | {"buffer": b"no readings"})
    tab.get_by_role("button", name="HTML report").click()
    expect(tab.locator(".problem")).to_contain_text("水温.csv")


def test_an_audit_is_counted_blind_and_gives_totals_with_intervals(open_tab):
    tab = open_tab("audit")
    tab.get_by_role("button", name="Draw an audit").click()
    answer(tab, "Draw")
    tab.get_by_role("button", name="Count window 1").click()
    asked = []
    tab.on("request", lambda request: asked.append(request.url))

    for number in (1, 2):
        tab.wait_for_selector(f".view[data-ready]:has-text('Window {number} of 2')")
        until(tab, CLIP_IS_PLAYING)
        for key in ("1", "ArrowUp", "ArrowUp", "ArrowUp", "ArrowDown", "ArrowDown", "z"):
            tab.keyboard.press(key)
        expect(tab.locator(".marks .box, .marks .trail")).to_have_count(0)
        tab.keyboard.press("ArrowRight")
        tab.keyboard.press("ArrowRight")
        expect(tab.get_by_label("Play", exact=True)).to_be_visible()
        tab.keyboard.press("Enter")

    expect(tab.get_by_role("row", name="salmon").get_by_role("cell")).to_have_text(
        ["salmon", "0", "6 (6 to 6)", "2 (2 to 2)", "4 (4 to 4)"]
    )
    assert not [url for url in asked if "passages" in url]


def test_signing_in_opens_the_page_and_its_clips(open_tab, address, tmp_path):
    tab = open_tab("reports", author=None)
    Users(tmp_path / "data" / "users.json").add(AUTHOR, "a long enough password")

    tab.get_by_role("link", name="Review").click()
    answer(tab, "Sign in", Name=AUTHOR, Password="wrong")
    expect(tab.get_by_role("dialog")).to_contain_text("The name or the password is wrong")
    answer(tab, "Sign in", Password="a long enough password")
    until(tab, CLIP_IS_PLAYING)

    with client(address) as stranger:
        assert stranger.get(f"passages/{shown(tab)}/clip").status_code == 401
    tab.get_by_role("button", name=AUTHOR).click()
    answer(tab, "Sign out")
    expect(tab.get_by_role("dialog")).to_contain_text("Sign in to fishway")
