"""Times pages in Chromium: opening the timeline, zooming, and searching.

Usage: page_speed.py PAGE...

It needs the packages of test/readers.txt.
"""

import importlib
import statistics
import sys
import time

from programs import HERE

ROUNDS = 5
# One turn of the wheel in each frame: all the way in, and out again.
ZOOM = """
    const canvas = document.querySelector('canvas');
    const times = [];
    const turn = () => {
      if (times.push(performance.now()) > 120) return arguments[0](times);
      const deltaY = times.length > 60 ? 60 : -60;
      const at = {clientX: 700, clientY: 200};
      canvas.dispatchEvent(new WheelEvent('wheel', {deltaY, ...at}));
      requestAnimationFrame(turn);
    };
    requestAnimationFrame(turn);"""
SEARCH = """
    const [box, start] = [document.querySelector('input'), performance.now()];
    box.value = 'launch';
    box.dispatchEvent(new Event('input'));
    requestAnimationFrame(() => arguments[0](performance.now() - start));"""


def main(pages: list[str]) -> None:
    sys.path.append(str(HERE.parent / "test" / "tools"))
    with importlib.import_module("browser").Browser() as browser:
        for page in pages:
            opening = []
            for _ in range(ROUNDS):
                start = time.perf_counter()
                browser.open(page, "timeline")
                opening.append(time.perf_counter() - start)
            times = browser.driver.execute_async_script(ZOOM)
            frames = sorted(b - a for a, b in zip(times, times[1:]))
            searching = browser.driver.execute_async_script(SEARCH)
            print(
                f"{page}: opens in {statistics.median(opening):.2f} s"
                f" (at most {max(opening):.2f}); a frame takes"
                f" {statistics.median(frames):.0f} ms (at most {frames[-1]:.0f});"
                f" a search, {searching:.0f} ms"
            )


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(sys.argv[1:])
