"""Chromium and Firefox behind one small interface, which has a keyboard and no mouse."""

import json
import os
import shutil
import subprocess
import time
from contextlib import contextmanager
from importlib.resources import files

import pytest

from tests.conftest import is_local

SIZE = {"width": 1280, "height": 800}

_FIREFOX_OFFLINE = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.region.network.url": "",
    "browser.region.update.enabled": False,
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.newtabpage.enabled": False,
    "browser.startup.page": 0,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.getAddons.cache.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "toolkit.telemetry.server": "",
}


def wait_for(find, seconds=60):
    end = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < end, "it never happened"
        time.sleep(0.03)
    return found


class Tab:
    def open(self, url):
        self.goto(url)
        self.settle()
        return self

    def settle(self):
        # An address that a link has changed is followed a moment later.
        wait_for(
            lambda: self.js("new Promise(r => setTimeout(() => r(!document.body.ariaBusy), 15))")
        )

    def press(self, *keys):
        for key in keys:
            self.key(key)
            self.settle()

    def text(self, selector):
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return " ".join(self.js(f"{found}.map(each => each.innerText).join(' ')").split())

    def choose(self, words):
        """Tabs to the link or button with these words, and presses it."""
        for _ in range(80):
            focused = self.js(
                "document.activeElement.matches('a, button') && document.activeElement.innerText"
            )
            if focused and words in focused:
                return self.press("Enter")
            is_later = f"""[...document.querySelectorAll('a, button')].some(each =>
                each.innerText.includes({json.dumps(words)})
                && document.activeElement.compareDocumentPosition(each) & 4)"""
            self.key("Tab" if self.js(is_later) else "Shift+Tab")
        raise AssertionError(f"The keyboard cannot reach {words}")

    def violations(self):
        axe = (files("axe_playwright_python") / "axe.min.js").read_text()
        run = "axe.run().then(r => r.violations.map(v => [v.id, v.nodes[0].html.slice(0, 200)]))"
        if not self.js("Boolean(window.axe)"):
            self.js(f"(() => {{ {axe}\n; return 1 }})()")
        return self.js("window." + run)


class ChromiumTab(Tab):
    def __init__(self, context, downloads):
        self.page, self.downloads = context.new_page(), downloads
        self.page.on("dialog", lambda dialog: dialog.accept())
        self.goto, self.js = self.page.goto, self.page.evaluate
        self.key, self.type = self.page.keyboard.press, self.page.keyboard.type
        self.reload = self.page.reload

    def download(self, key):
        with self.page.expect_download() as started:
            self.key(key)
        started.value.save_as(path := self.downloads / started.value.suggested_filename)
        return path


class FirefoxTab(Tab):
    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads
        self.handle = driver.open(type="window")["handle"]
        self._front().set_window_rect(width=SIZE["width"], height=SIZE["height"] + 90)

    def _front(self):
        if self.driver.window != self.handle:
            self.driver.switch_to_window(self.handle)
        return self.driver

    def goto(self, url):
        self._front().navigate(url)

    def reload(self):
        self._front().refresh()

    def js(self, expression):
        return self._front().execute_script(f"return {expression}", sandbox=None)

    def key(self, key):
        from marionette_driver.keys import Keys

        named = {"Enter": Keys.RETURN, "Escape": Keys.ESCAPE, "Tab": Keys.TAB, "Shift": Keys.SHIFT}
        named |= {"ArrowDown": Keys.ARROW_DOWN, "Backspace": Keys.BACK_SPACE}
        held = [named.get(each, each) for each in (key.split("+") if len(key) > 1 else [key])]
        keyboard = self._front().actions.sequence("key", "keyboard")
        for each in held:
            keyboard.key_down(each)
        for each in reversed(held):
            keyboard.key_up(each)
        keyboard.perform()

    def type(self, text):
        self._front().actions.sequence("key", "keyboard").send_keys(text).perform()

    def download(self, key):
        for old in self.downloads.iterdir():
            old.unlink()
        self.key(key)
        return wait_for(lambda: [p for p in self.downloads.glob("*.json") if p.stat().st_size])[0]


@contextmanager
def chromium_tabs(browser, downloads):
    context = browser.new_context(viewport=SIZE, service_workers="block")
    context.route(lambda url: not (is_local(url) or url.startswith("blob:")), lambda r: r.abort())
    yield lambda: ChromiumTab(context, downloads)
    context.close()


@contextmanager
def firefox_tabs(driver, downloads):
    before = driver.window_handles
    yield lambda: FirefoxTab(driver, downloads)
    for handle in set(driver.window_handles) - set(before):
        driver.switch_to_window(handle)
        driver.close()
    driver.switch_to_window(before[0])


@contextmanager
def running_firefox(folder):
    """Driven by Marionette, since Playwright needs a build of its own."""
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        pytest.skip("firefox is not on PATH; install it to run the browser tests")
    from marionette_driver.marionette import Marionette

    profile, downloads = folder / "profile", folder / "downloads"
    profile.mkdir()
    downloads.mkdir()
    settings = _FIREFOX_OFFLINE | {
        "marionette.port": 0,
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
    }
    lines = [f"user_pref({json.dumps(k)}, {json.dumps(v)});" for k, v in settings.items()]
    (profile / "user.js").write_text("\n".join(lines))
    options = ["--headless", "--marionette", "--no-remote", "--remote-allow-system-access"]
    process = subprocess.Popen(
        [program, *options, "--profile", profile],
        env=os.environ
        | {
            "HOME": str(folder),
            "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1",
            "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1",
            "MOZ_CRASHREPORTER_DISABLE": "1",
        },
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        port = profile / "MarionetteActivePort"
        driver = Marionette("127.0.0.1", int(wait_for(lambda: port.exists() and port.read_text())))
        driver.start_session()
        # After a minute it would start its crash reporter, which no setting above holds back.
        with driver.using_context(driver.CONTEXT_CHROME):
            driver.execute_script("Services.crashmanager._disableGleanPing = true")
        yield driver, downloads
        driver.delete_session()
    finally:
        process.terminate()
        process.wait()
