"""Fixtures for headless Chromium."""

import shutil

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from askwise.speech import RATE
from askwise.speech.audio import wave_file
from askwise.speech.voices import load_voice

QUIET = "--disable-background-networking", "--disable-component-update", "--disable-sync"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Its microphone says "Rovereto", if flite is there to speak it."""
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("needs chromium")
    sound, options = tmp_path_factory.mktemp("microphone") / "town.wav", ["--use-fake-device-for-media-stream"]
    if shutil.which("flite"):
        sound.write_bytes(wave_file(np.pad(load_voice("rms").speak("Rovereto"), (RATE // 2, 20 * RATE))))
        options += ["--use-fake-ui-for-media-stream", f"--use-file-for-fake-audio-capture={sound}"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[*QUIET, *options])


@pytest.fixture
def page(browser, server):
    """Of the module's `server`."""
    page, faults, addresses = browser.new_page(base_url=server.url), [], []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: "Security Policy" in message.text and faults.append(message.text))
    page.on("request", lambda request: addresses.append(request.url.removeprefix("blob:")))
    yield page
    page.close()
    assert faults == []
    assert all(each.startswith(server.url) for each in addresses)
