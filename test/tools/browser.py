"""Opens a page in Chromium, and uses it as a person would."""

import json
import shutil
from pathlib import Path

from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select


class Browser:
    def __init__(self, width=1400, height=900):
        options = webdriver.ChromeOptions()
        # Containers allow no sandbox, and the pages are the tests' own.
        for flag in ("--headless=new", "--no-sandbox", "--disable-dev-shm-usage"):
            options.add_argument(flag)
        options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
        logs = {"browser": "ALL", "performance": "ALL"}
        options.set_capability("goog:loggingPrefs", logs)
        service = Service(shutil.which("chromedriver"))
        self.driver = webdriver.Chrome(service=service, options=options)
        self.resize(width, height)
        self.opened = set()

    def __enter__(self):
        return self

    def __exit__(self, kind, *_):
        try:
            messages = self.driver.get_log("browser")
            assert not messages, messages
            assert kind or self.requests() == self.opened, "the page made a request"
        finally:
            self.driver.quit()

    def resize(self, width, height, scale=1):
        size = {"width": width, "height": height, "deviceScaleFactor": scale}
        self.driver.execute_cdp_cmd(
            "Emulation.setDeviceMetricsOverride", {**size, "mobile": False}
        )

    def prefer(self, scheme):
        feature = {"name": "prefers-color-scheme", "value": scheme}
        self.driver.execute_cdp_cmd(
            "Emulation.setEmulatedMedia", {"features": [feature]}
        )
        self.settle()

    def requests(self):
        log = self.driver.get_log("performance")
        messages = [json.loads(entry["message"])["message"] for entry in log]
        urls = {
            message["params"]["request"]["url"]
            for message in messages
            if message["method"] == "Network.requestWillBeSent"
        }
        return {url for url in urls if not url.startswith(("data:", "chrome:"))}

    def open(self, path, view=""):
        url = Path(path).resolve().as_uri()
        self.opened.add(url)
        self.driver.get("about:blank")
        self.driver.get(f"{url}#{view}")
        self.driver.execute_async_script(
            "const look = () => document.querySelector('nav a') ? arguments[0]() :"
            " setTimeout(look, 5); look()"
        )
        self.settle()

    def settle(self):
        """Waits for the address to be followed, and for the next picture."""
        self.driver.execute_async_script(
            "setTimeout(() => requestAnimationFrame("
            "() => requestAnimationFrame(arguments[0])), 10)"
        )

    def all(self, selector):
        """Those in the current view; or with a leading /, in the whole page."""
        within = "" if selector[0] == "/" else "main > div:not(.away) "
        found = f"{within}:is({selector.lstrip('/')})"
        return self.driver.find_elements(By.CSS_SELECTOR, found)

    def texts(self, selector):
        return self.driver.execute_script(
            "return arguments[0].map(e => e.innerText ?? e.textContent)"
            ".map(text => text.replace(/\\s+/g, ' ').trim())",
            self.all(selector),
        )

    def text(self, selector):
        return " ".join(self.texts(selector))

    def click(self, selector, containing=""):
        texts = self.texts(selector)
        found = [at for at, text in enumerate(texts) if containing in text]
        assert found, (selector, containing, texts)
        self.all(selector)[found[0]].click()
        self.settle()

    def filter_by(self, what, value):
        if not self.all("/#filters:not([hidden])"):
            self.click("/#filter")
        (picker,) = self.all(f"/select[aria-label={what}]")
        Select(picker).select_by_visible_text(value)
        self.driver.execute_script("document.activeElement.blur()")
        self.settle()

    def act(self, build):
        build(ActionChains(self.driver, duration=0)).perform()
        self.settle()

    def press(self, *keys):
        self.act(lambda chain: chain.send_keys(*keys))

    def back(self):
        self.driver.back()
        self.settle()
