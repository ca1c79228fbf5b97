"""Time a word's page against the library calls behind it, and a tree of 50,000 concepts. It needs Chromium.

python benchmarks/explorer.py STORE [WORD...]      on a store that `build` made
"""

import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from urllib.parse import urlencode
from urllib.request import urlopen

from playwright.sync_api import sync_playwright

import dsmstore
from dsmstore.explorer import parts
from dsmstore.formats.pages.tree import tree_page
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.formats.thesauri.hierarchy import Edge, Hierarchy

WORDS = ["lion", "violin", "oak", "river", "doctor", "car", "cheese", "planet", "hammer"]
PARTS = ["switches", "hypernyms", "hyponyms", "features", "neighbours", "concordance"]
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
FILLED = """async () => {
    while (document.querySelector("[aria-busy]")) await new Promise((resolve) => setTimeout(resolve, 2));
    return performance.now();
}"""
STEPS = """() => {
    const timed = (work) => {
        const start = performance.now();
        work();
        tree.offsetHeight; // so that it is laid out
        return performance.now() - start;
    };
    const scroll = (step) => { tree.scrollTop = step * 13000; tree.dispatchEvent(new Event("scroll")); };
    const search = () => { filter.value = "c4"; filter.dispatchEvent(new Event("input")); };
    return {
        "unfold all": timed(() => unfold.click()),
        "scroll, a step": timed(() => { for (let step = 0; step < 100; step++) scroll(step); }) / 100,
        "search": timed(search),
    };
}"""


def library_calls(store, word):
    for hyponyms in (False, True):
        store.discover(word, k=parts.ANSWERS, hyponyms=hyponyms, evidence=True)
    store.discover(word, "embedding", parts.NEIGHBOURS)
    store.features(word, parts.FEATURES_OF_ONE_LINK)
    store.concordance(word, parts.LINES)
    store.spellings(word)


def milliseconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - start)


def time_words(page, path, words):
    command = [sys.executable, "-m", "dsmstore", "ui", path, "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server, ThreadPoolExecutor(6) as pool:
        origin, _, token = server.stdout.readline().strip().partition("/?token=")

        def address(screen, word):
            return f"{origin}/{screen}?{urlencode({'word': word, 'token': token})}"

        def requests(word):
            list(pool.map(lambda part: urlopen(address(f"api/parts/{part}", word)).read(), PARTS))

        def in_browser(word):
            page.goto(address("word", word))
            return page.evaluate(FILLED)

        try:
            print(f"the first page after starting: {in_browser(words[0]):.0f} ms")
            store = dsmstore.open(path)
            for word in words:
                library_calls(store, word)
                requests(word)
            rows = [(milliseconds(library_calls, store, w), milliseconds(requests, w), in_browser(w)) for w in words]
        finally:
            server.terminate()
    calls, served, shown = map(median, zip(*rows, strict=True))
    print(f"library calls: {calls:.0f} ms")
    print(f"the page's requests: {served:.0f} ms, {served / calls:.2f}×")
    print(f"the page, filled in the browser: {shown:.0f} ms, {shown / calls:.2f}×")


def time_tree(page, size=50_000):
    edges = [Edge(f"c{number}", f"c{(number - 1) // 8}", 0.5) for number in range(1, size)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "tree.html")
        path.write_text(tree_page(Hierarchy([Concept(f"c{n}") for n in range(size)], edges)), encoding="utf-8")
        print(f"tree, open: {milliseconds(page.goto, path.as_uri()):.0f} ms")
        for step, taken in page.evaluate(STEPS).items():
            print(f"tree, {step}: {taken:.1f} ms")


if __name__ == "__main__":
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE).new_page()
        time_words(tab, sys.argv[1], sys.argv[2:] or WORDS)
        time_tree(tab)
