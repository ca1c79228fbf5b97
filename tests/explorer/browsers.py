"""Chromium and Firefox, driven by Selenium. benchmarks/explorer.py uses this too."""

import os
import shutil
import time

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import ActionChains

PROGRAMS = {"chromium": (["chromium"], "chromedriver"), "firefox": (["firefox-esr", "firefox"], "geckodriver")}
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
PATIENCE = 120  # seconds. Only a failing test waits this long, and a busy machine may need most of it
TEXTS = "return [...document.querySelectorAll(arguments[0])].map((one) => one.textContent.trim())"


def start(name, downloads):
    """Return a headless browser, or None if it or its driver is not installed."""
    program, driver = next(filter(None, map(shutil.which, PROGRAMS[name][0])), None), shutil.which(PROGRAMS[name][1])
    if not (program and driver):
        return None
    os.environ["SE_OFFLINE"] = "true"  # Selenium must download nothing
    options = webdriver.ChromeOptions() if name == "chromium" else webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = program, True
    options.add_argument("--headless")
    if name == "firefox":
        options.set_preference("browser.download.folderList", 2)
        options.set_preference("browser.download.dir", str(downloads))
        options.set_preference("browser.download.alwaysOpenPanel", False)
        return webdriver.Firefox(options, webdriver.FirefoxService(driver))
    for argument in (*OFFLINE, "--disable-gpu", "--no-sandbox"):  # its sandbox cannot start in a container
        options.add_argument(argument)
    prefs = {
        "download.default_directory": str(downloads),
        "profile.default_content_setting_values.automatic_downloads": 1,
    }
    options.add_experimental_option("prefs", prefs)
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def until(get, is_right=bool):
    """Wait until a function gives a value that is right, and return the value."""
    deadline, pause = time.monotonic() + PATIENCE, 0.02
    while not is_right(value := get()):
        assert time.monotonic() < deadline, f"still {value!r}"
        time.sleep(pause := min(1.5 * pause, 0.5))  # asking a busy browser too often slows it further
    return value


class Window:
    """One window of a browser. Elements are named by CSS selectors."""

    def __init__(self, driver, downloads):
        driver.switch_to.new_window("window")
        self._driver, self._handle, self._downloads = driver, driver.current_window_handle, downloads
        driver.in_front = self
        self.resize(1280, 900)

    @property
    def driver(self):
        if self._driver.in_front is not self:
            self._driver.switch_to.window(self._handle)
            self._driver.in_front = self
        return self._driver

    def resize(self, width, height):
        self.driver.browsing_context.set_viewport(context=self._handle, viewport={"width": width, "height": height})

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def texts(self, selector):
        return self.run(TEXTS, selector)

    def shows(self, selector, expected):
        """Wait until an element contains a text or, given a list, until those are the texts of all the elements."""
        is_right = (
            expected.__eq__ if isinstance(expected, list) else lambda texts: any(expected in one for one in texts)
        )
        until(lambda: self.texts(selector), is_right)

    def find(self, selector, text=""):
        script = (
            "return [...document.querySelectorAll(arguments[0])].find((one) => one.textContent.includes(arguments[1]))"
        )
        return until(lambda: self.run(script, selector, text))

    def click(self, selector, text=""):
        self.shows("#more[aria-busy]", [])  # when a card's details arrive, they move what is below them
        try:
            self.find(selector, text).click()
        except StaleElementReferenceException:  # it was drawn again meanwhile
            self.click(selector, text)

    def actions(self):
        return ActionChains(self.driver, duration=0)

    def press(self, *keys):
        self.actions().send_keys(*keys).perform()

    def value(self, selector):
        return self.find(selector).get_property("value")

    def settle(self):
        self.shows(".waiting, [aria-busy]", [])

    def download(self, button):
        """Click a button, and return the file that it downloads."""
        for path in self._downloads.iterdir():
            path.unlink()
        self.click(button)

        def is_whole(files):
            return (
                len(files) == 1
                and files[0].suffix not in (".part", ".crdownload")
                and files[0].name[0] != "."
                and files[0].stat().st_size
            )

        return until(lambda: list(self._downloads.iterdir()), is_whole)[0]
