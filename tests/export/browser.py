"""A page in the Chromium that is on PATH. Nothing is downloaded, and the browser calls nobody."""

import os
import shutil
from contextlib import contextmanager

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
_QUIET = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
)


@contextmanager
def chromium_page(width=1600, height=900):
    from playwright.sync_api import sync_playwright

    # Chromium refuses to start as root with its sandbox on.
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(
            executable_path=CHROMIUM, args=_QUIET, chromium_sandbox=not is_root
        ) as browser,
    ):
        yield browser.new_page(viewport={"width": width, "height": height}, offline=True)
