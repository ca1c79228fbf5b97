"""Each browser in turn, and an explorer on a loopback port for each test."""

import os
import shutil
import threading
from contextlib import ExitStack

import pytest

import dsmstore
from dsmstore.explorer.explored import Arrangement, Explored
from dsmstore.explorer.server import Server
from tests.explorer import browsers

TEXT = """\
A lion is an animal. Animals such as lions, tigers and mice need water. The hungry lion eats meat.
A tiger is an animal. The hungry tiger eats meat. A mouse is a small animal. The hungry animal eats food.
A truck is a vehicle. Vehicles such as trucks and lorries need roads. A lorry is a vehicle.
The lion saw <img src=x onerror=alert(1)> and </script> there.
"""
TERMS = ["animal", "lion", "tiger", "mouse", "vehicle", "truck", "lorry", "fire truck", "sea lion"]


@pytest.fixture(scope="session", params=browsers.PROGRAMS)
def browser(request, tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads")
    if not (driver := browsers.start(request.param, downloads)):
        stop = pytest.fail if os.environ.get("DSMSTORE_REQUIRE_SERVICES") else pytest.skip
        stop(f"install {request.param} and its driver with .ci/install-programs")
    with driver:
        driver.downloads, driver.faults = downloads, []
        driver.script.add_javascript_error_handler(driver.faults.append)
        yield driver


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
def visit(browser):
    """Open a screen with the token, or a file, in a new window. No script may fail there, and no alert pop up."""
    first = browser.current_window_handle

    def visit(server, path="/"):
        window = browsers.Window(browser, browser.downloads)
        is_file = isinstance(server, os.PathLike)
        browser.get(
            server.as_uri() if is_file else f"{server.origin}{path}{'&' if '?' in path else '?'}token={server.token}"
        )
        return window

    yield visit
    faults, browser.faults[:] = [getattr(fault, "text", fault) for fault in browser.faults], []
    for handle in set(browser.window_handles) - {first}:
        browser.switch_to.window(handle)
        browser.close()
    browser.switch_to.window(first)
    assert not faults
