"""Writes docs/page.png: the chat page, after a few turns with a recogniser's confidences. It needs chromium."""

import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import askwise

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "benchmarks"))
from callers import Server  # noqa: E402

TURNS = (
    {"I need a hotel": 0.96},
    {"Tesero": 0.7, "Trento": 0.2},
    {"no, Trento": 0.93},
    {"four stars, arriving in May": 0.9},
    {"the thirteenth": 0.55, "the thirtieth": 0.4},
)

with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    askwise.train("tourist", folder, manager="pomdp")
    with Server(folder) as server:
        id = server.post("conversations")["id"]
        for turn in TURNS:
            server.post(f"conversations/{id}/turns", hypotheses=[{"text": t, "confidence": c} for t, c in turn.items()])
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1040, "height": 770})
        page.add_init_script(f"sessionStorage['conversation at /'] = '{id}'")
        page.goto(server.url)
        page.wait_for_selector(".role.active")
        page.screenshot(path=ROOT / "docs" / "page.png")
