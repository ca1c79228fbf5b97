"""One browser for the session, and an explorer on a loopback port for each test."""

import os
import shutil
import threading
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

import dsmstore
from dsmstore.explorer.explored import Arrangement, Explored
from dsmstore.explorer.server import Server

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
TEXT = """\
A lion is an animal. Animals such as lions, tigers and mice need water. The hungry lion eats meat.
A tiger is an animal. The hungry tiger eats meat. A mouse is a small animal. The hungry animal eats food.
A truck is a vehicle. Vehicles such as trucks and lorries need roads. A lorry is a vehicle.
The lion saw <img src=x onerror=alert(1)> and </script> there.
"""
TERMS = ["animal", "lion", "tiger", "mouse", "vehicle", "truck", "lorry", "fire truck", "sea lion"]


@pytest.fixture(scope="session")
def browser():
    if not (chromium := shutil.which("chromium")):
        stop = pytest.fail if os.environ.get("DSMSTORE_REQUIRE_SERVICES") else pytest.skip
        stop("install it with: apt-get install chromium")
    expect.set_options(timeout=60_000)  # a first question may compile a kernel
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=[*OFFLINE, "--disable-gpu", "--no-first-run"])


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    (folder / "park.txt").write_text(TEXT)
    store = dsmstore.extract(folder / "park", folder / "park.txt", find_terms=True)
    store.space("raw", weighting="none")
    return store.path


@pytest.fixture
def park(original, tmp_path):
    return dsmstore.open(shutil.copytree(original, tmp_path / "park"))


@pytest.fixture
def terms(write):
    return write("\n".join(TERMS) + "\n", "terms.txt")


@pytest.fixture
def serve():
    """Start an explorer. Its `close` ends it early."""
    with ExitStack() as running:

        def serve(store, port=0, **arrangement):
            server = Server(Explored(dsmstore.open(store.path), store.path.name, Arrangement(**arrangement)), port)
            thread = threading.Thread(target=server.run, daemon=True)
            thread.start()
            server.origin, _, server.token = server.address.partition("/?token=")
            server.close = lambda: (server.stop(), thread.join())
            running.callback(server.close)
            return server

        yield serve


@pytest.fixture
def tabs(browser):
    """A browser profile in which no script fails, no dialog pops up and nothing comes from elsewhere."""
    faults, context = [], browser.new_context()
    context.set_default_timeout(60_000)
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    context.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    own = ("http://127.0.0.1:", "blob:", "file:")
    context.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    yield context
    context.close()
    assert not faults


@pytest.fixture
def visit(tabs):
    """Open a screen in a new tab, with the token."""

    def visit(server, path="/"):
        page = tabs.new_page()
        page.goto(f"{server.origin}{path}{'&' if '?' in path else '?'}token={server.token}")
        return page

    return visit
