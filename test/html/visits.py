"""What people do with the pages that page.test has made."""

import base64
import json
import re
import subprocess
import zlib
from pathlib import Path

from browser import Browser
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

VIEWS = "overview", "timeline", "tables", "flame", "roofline", "source"
SOURCE = (Path(__file__).parent.parent / "Inputs/varied.c").read_text().split("\n")
LAUNCH = 1 + next(at for at, text in enumerate(SOURCE) if "NDRange" in text)
PLACE = f"<b>&.c:{LAUNCH}"


def ns_in_view(page):
    number, unit = page.text(".in-view").split()[:2]
    return float(number) * 1000 ** ["ns", "µs", "ms", "s"].index(unit)


def picture(page):
    return page.all("canvas")[0].screenshot_as_png


def assert_at_launch(page):
    assert page.text("/nav [aria-current=true]") == "Source"
    assert SOURCE[LAUNCH - 1].strip() in page.text(".chosen")


def zoom(page):
    page.open("small.html", "timeline")
    page.click("button", "Whole run")
    whole, before = ns_in_view(page), picture(page)
    over = ScrollOrigin.from_element(page.all("canvas")[0])
    page.act(lambda chain: chain.scroll_from_origin(over, 0, -600))
    closer = ns_in_view(page)
    assert closer < whole / 4 and picture(page) != before
    before = picture(page)
    page.act(lambda chain: chain.drag_and_drop_by_offset(page.all("canvas")[0], 90, 0))
    assert ns_in_view(page) == closer and picture(page) != before
    page.press("w")
    assert ns_in_view(page) < closer
    page.press("0")
    assert ns_in_view(page) == whole


def along_the_critical_path(page):
    def stretches():
        return int(page.all("canvas")[0].get_attribute("data-path"))

    page.open("small.html")
    assert "<b>&.c:" in page.text("table.path")
    page.open("small.html", "timeline")
    assert stretches() > 1
    page.open("profile.html")
    assert not page.all("table.path")


def from_an_event_to_its_line_and_back(page):
    page.open("small.html", "timeline")
    page.press("/", "launch add")
    assert page.text(".matches") == "40 matches"
    page.press(Keys.ENTER)
    assert page.text(".about .name") == "launch add"
    page.click(".about button", "Go to its work")
    assert page.text(".about .name") == "add" and "queue" in page.text(".about")
    work = page.text(".about")
    # With that event in the middle, the mouse must find it again.
    page.press("f", Keys.ESCAPE)
    canvas = page.all("canvas")[0]
    for down in range(70, canvas.size["height"], 16):
        at = canvas, 88, down - canvas.size["height"] // 2
        page.act(lambda chain, at=at: chain.move_to_element_with_offset(*at).click())
        if page.text(".about") == work:
            break
    assert page.text(".about") == work
    assert SOURCE[LAUNCH - 1].strip() in page.text(".excerpt .chosen")
    page.click(".about a", PLACE)
    assert_at_launch(page)
    page.click("button", "Back")
    assert page.text(".about") == work


def by_keyboard(page):
    page.open("small.html")
    page.press("6")
    page.click(".number a", str(LAUNCH))
    page.press(Keys.TAB, Keys.ENTER)
    assert page.text(".matches") == "80 matches"
    first = page.text(".about")
    page.press(Keys.RIGHT)
    assert page.text(".about") != first
    page.press(Keys.LEFT, "l")
    assert page.text(".about .name") == "add"
    page.press("l")
    assert page.text(".about") == first
    page.press(Keys.ENTER)
    assert_at_launch(page)


def from_rows_and_findings(page):
    page.open("small.html", "tables")
    for order in True, False:
        page.click("th button", "Calls")
        calls = [int(text) for text in page.texts("tbody td:nth-child(4)")]
        assert calls == sorted(calls, reverse=order) and max(calls) == 40
    page.press("/", "kernel")
    bins = [bar.get_attribute("title") for bar in page.all(".histogram span")]
    assert sum(int(title.split()[0]) for title in bins) == 40
    page.click("tbody td.wide")
    assert_at_launch(page)
    page.press("4")
    page.click(".frame.caller", "main")
    assert page.texts(".frame b")[:3] == ["all GPU time", "main", "addUp"]
    assert len(page.all(".frame")) == 5
    page.click(".frame.kernel")
    assert_at_launch(page)
    page.press("1")
    page.click(".finding h3", "failed")
    assert "clFinish(NULL);" in page.text(".chosen")
    assert "failed-call" in page.text(".opened")
    page.back()
    assert page.text("/nav [aria-current=true]") == "Overview"


def in_the_dark(page):
    page.open("small.html", "timeline")
    corner = """
        const copy = new OffscreenCanvas(1, 1).getContext('2d');
        copy.drawImage(document.querySelector('canvas'), -2, -40);
        return copy.getImageData(0, 0, 1, 1).data[0];"""
    page.prefer("dark")
    assert page.driver.execute_script(corner) < 64
    page.click("/#theme")
    assert page.driver.execute_script(corner) > 192
    page.prefer("light")


def text_stays_text(page):
    page.open("small.html", "tables")
    names = page.texts(".name")
    assert "</script><script>document.title = 'run'</script>" in names
    assert r"two\x0alines \x1b[2J and \xff\xfe" in names
    for view in "123456":
        page.press(view)
    assert '</script><img src="x"' in page.text(".code")
    assert not page.all("/img") and page.driver.title.startswith("a.out")


def carried_text(name):
    found = re.search(r'id="facts"[^>]*>([^<]*)', Path(name).read_text())
    return zlib.decompress(base64.b64decode(found[1])).decode()


def without_the_source(page):
    assert "pthread_join" in carried_text("small.html")
    for name, reason in ("bare", "--no-source"), ("changed", "has changed since"):
        assert not re.search("pthread_join|secret", carried_text(f"{name}.html"))
        page.open(f"{name}.html", "source")
        assert reason in page.text(".toolbar") and not page.text(".code").strip()
        assert str(LAUNCH) in page.texts(".number")


def with_events_missing(page):
    for name, words in (
        ("grouped", "shown in groups"),
        ("capped", "events are missing"),
        ("outside", "outside the part"),
        ("profile", "kept totals only"),
        ("light", "kept totals only"),
    ):
        page.open(f"{name}.html", "timeline")
        assert words in page.text(".notice, .empty"), name
        page.press("3")
        assert page.all(".histogram") and "add" in page.texts(".name")
        page.press("4")
        assert page.all(".frame.kernel")
    assert "~" in page.text(".frame.kernel")


def groups_lose_nothing(page):
    def items_in(name):
        page.open(name, "timeline")
        page.press("/", ":")
        return int(page.text(".matches").split()[0].replace(",", ""))

    sum_up = """
        let events = 0;
        for (let left = arguments[0]; left--;) {
          document.querySelector('[title="Next match"]').click();
          const count = [...document.querySelectorAll('.about dt')]
              .find(term => term.textContent === 'events');
          events += count ? Number(count.nextSibling.textContent.replace(',', '')) : 1;
        }
        return events;"""
    report = subprocess.check_output(["gpuinstr", "report", "--format=json", "large"])
    events = sum(row["calls"] + row["timed"] for row in json.loads(report)["rows"])
    for name in "tightest.html", "grouped.html":
        assert page.driver.execute_script(sum_up, items_in(name)) == events, name
    assert items_in("grouped.html") <= 1500
    page.open("grouped.html", "timeline")
    page.press("/", "clCreateBuffer", Keys.ENTER)
    assert page.text(".matches") == "2 matches" and "group" not in page.text(".about")


def places_are_kept(page):
    page.resize(700, 400)
    page.open("small.html", "tables")
    page.press(Keys.END)
    view = page.all("/main > div")[0]
    WebDriverWait(page.driver, 20).until(lambda _: view.get_property("scrollTop"))
    page.resize(1400, 900)
    page.open("small.html", f"source/0/{LAUNCH}")
    page.press("3")
    page.press("6")
    assert_at_launch(page)
    for _ in range(2):
        page.click(".opened a", "Show on the timeline")
        assert page.text(".about .name") == "launch add"
        page.press("/", "clCreateBuffer", Keys.ENTER, Keys.ESCAPE)
        page.press("6")


def through_a_helper(page):
    page.open("layers.html")
    callers = page.texts("tr.level1")
    assert callers[0].startswith("layers.c:20 from forward"), callers
    assert callers[1].startswith("layers.c:24 from backward"), callers
    page.click("tr.level1", "backward")
    assert "static void backward" in page.text(".chosen")


def with_a_filter(page):
    def launches():
        rows = page.texts("tbody tr:has(.name)")
        names = page.texts("tbody .name")
        calls = page.texts("tbody tr:has(.name) td:nth-child(4)")
        assert len(rows) == len(names) == len(calls)
        return {name: n for name, n in zip(names, calls) if name in ("spin", "add")}

    page.open("layers.html", "tables")
    assert launches() == {"spin": "31", "add": "6"}
    page.filter_by("range", "step 3")
    assert launches() == {"spin": "5", "add": "1"}
    page.all("/#filters input")[0].send_keys("add")
    page.settle()
    assert launches() == {"add": "1"}
    page.all("/#filters input")[0].send_keys("x")
    page.settle()
    assert page.text("/#filters [role=status]") == "Nothing matches."
    for view in VIEWS:
        page.click("/nav a", view.title())
    page.click("/#filter")
    page.click("/nav a", "Tables")
    assert launches() == {"spin": "31", "add": "6"}


def ranges_under_a_queue(page):
    page.open("layers.html", "timeline")
    page.press("/", "launch add", Keys.ENTER, Keys.ENTER, Keys.ESCAPE, "l", "f")
    canvas = page.all("canvas")[0]
    found = []
    for down in range(70, 300, 8):
        at = canvas, 88, down - canvas.size["height"] // 2
        page.act(lambda chain, at=at: chain.move_to_element_with_offset(*at).click())
        found += page.texts(".about .name")
    assert "step 1" in found[found.index("add") :], found


def a_crowded_roofline(page):
    page.open("crowded.html", "roofline")
    assert "tensor cores, 16-bit: 1.07 PFLOP/s" in page.texts("svg > text")
    rows = page.texts("tbody tr")
    (tensor,) = (row for row in rows if "tensor cores, 16-bit" in row)
    assert "onTensorCores" in tensor and len(rows) == 11
    assert len(page.all("svg a text")) == len(rows)
    boxes = [label.rect for label in page.all("svg a text, svg a circle")]
    labels = [label.rect for label in page.all("svg a text")]
    for own in labels:
        overlaps = [
            other
            for other in boxes
            if all(
                own[at] < other[at] + other[size] and other[at] < own[at] + own[size]
                for at, size in (("x", "width"), ("y", "height"))
            )
        ]
        assert overlaps == [own], overlaps


def from_a_gpu(page):
    page.open("counted.html", "roofline")
    assert "no arithmetic" in page.text("tbody") and "tiled<0u>" in page.text("tbody")
    page.press("1")
    assert "bank-conflicts" in page.texts(".rule")
    page.open("crashed.html")
    assert "Not known to have finished" in page.text(".notice")
    for name in "counted", "crashed":
        for view in VIEWS:
            page.open(f"{name}.html", view)
            assert page.text("/main")


with Browser() as browser:
    for visit in (
        zoom,
        along_the_critical_path,
        from_an_event_to_its_line_and_back,
        by_keyboard,
        from_rows_and_findings,
        in_the_dark,
        text_stays_text,
        without_the_source,
        with_events_missing,
        groups_lose_nothing,
        places_are_kept,
        through_a_helper,
        with_a_filter,
        ranges_under_a_queue,
        a_crowded_roofline,
        from_a_gpu,
    ):
        visit(browser)
