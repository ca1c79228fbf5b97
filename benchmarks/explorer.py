"""Time a decision among 5,000 concepts, a tree of 50,000, and a word's page. It needs Chromium and chromedriver.

python -m benchmarks.explorer STORE [WORD...]      on a store that `build` made, with at least 5,000 words
"""

import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from urllib.parse import urlencode
from urllib.request import urlopen

import dsmstore
from dsmstore.explorer import parts
from dsmstore.formats.pages.tree import tree_page
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.formats.thesauri.hierarchy import Edge, Hierarchy
from tests.explorer import browsers

WORDS = ["lion", "violin", "oak", "river", "doctor", "car", "cheese", "planet", "hammer"]
PARTS = ["switches", "reading", "hypernyms", "hyponyms", "features", "neighbours", "concordance"]
FILLED = """async () => {
    while (document.querySelector("[aria-busy]")) await new Promise((resolve) => setTimeout(resolve, 2));
    return performance.now();
}"""
# From a key until the frame after the one that draws its result.
DECIDE = """async (key) => {
    const [start, review] = [performance.now(), document.getElementById("review")];
    const drawn = new Promise((resolve) => new MutationObserver(resolve).observe(review, { attributes: true }));
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    await drawn;
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return performance.now() - start;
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


def evaluate(browser, function, *arguments):
    return browser.execute_script(f"return ({function})(...arguments)", *arguments)


@contextmanager
def serving(path, *options):
    command = [sys.executable, "-m", "dsmstore", "ui", path, "--no-browser", "--port", "0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip().split("/?token=")
        finally:
            server.terminate()


def time_words(browser, path, words):
    with serving(path) as (origin, token), ThreadPoolExecutor(6) as pool:

        def address(screen, word):
            return f"{origin}/{screen}?{urlencode({'word': word, 'token': token})}"

        def requests(word):
            list(pool.map(lambda part: urlopen(address(f"api/parts/{part}", word)).read(), PARTS))

        def in_browser(word):
            browser.get(address("word", word))
            return evaluate(browser, FILLED)

        print(f"the first page after starting: {in_browser(words[0]):.0f} ms")
        store = dsmstore.open(path)
        for word in words:
            library_calls(store, word)
            requests(word)
        rows = [(milliseconds(library_calls, store, w), milliseconds(requests, w), in_browser(w)) for w in words]
    calls, served, shown = map(median, zip(*rows, strict=True))
    print(f"library calls: {calls:.0f} ms")
    print(f"the page's requests: {served:.0f} ms, {served / calls:.2f}×")
    print(f"the page, filled in the browser: {shown:.0f} ms, {shown / calls:.2f}×")


def time_tree(browser, size=50_000):
    edges = [Edge(f"c{number}", f"c{(number - 1) // 8}", 0.5) for number in range(1, size)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "tree.html")
        path.write_text(tree_page(Hierarchy([Concept(f"c{n}") for n in range(size)], edges)), encoding="utf-8")
        print(f"tree, open: {milliseconds(browser.get, path.as_uri()):.0f} ms")
        for step, taken in evaluate(browser, STEPS).items():
            print(f"tree, {step}: {taken:.1f} ms")


def time_decisions(browser, path, size=5000):
    """Accept, reject, drop and undo on a copy of the store, before and after its taxonomy is saved."""
    browsers.PATIENCE = 1800  # ranking the parents comes first
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(path, Path(folder, "store"))
        store, terms = dsmstore.open(copy), Path(folder, "terms.txt")
        words = store.sql("SELECT word FROM words ORDER BY frequency, word")["word"]  # in case it has too few terms
        labels = dict.fromkeys([*store.terms(size)["term"], *filter(str.isalpha, words)])
        terms.write_text("\n".join(list(labels)[:size]), encoding="utf-8")
        with serving(copy, "--terms", terms) as (origin, token):
            window = browsers.Window(browser, None)
            browser.get(f"{origin}/taxonomy?token={token}")
            window.find(".statement")
            for stage in ("proposed", "saved"):
                times = []
                for key in "aaraadau" * 5:
                    window.click("#sections button", "edge")
                    window.find("#more .links")
                    times.append(evaluate(browser, DECIDE, key))
                concepts = window.texts("#tally")[0]
                print(f"a decision, {concepts} {stage}: {median(times):.0f} ms, at most {max(times):.0f}")
                if stage == "proposed":
                    window.click("#save")
                    window.shows("#outcome", "saved in the store")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as downloads, browsers.start("chromium", downloads) as chromium:
        time_decisions(chromium, sys.argv[1])
        time_tree(chromium)
        time_words(chromium, sys.argv[1], sys.argv[2:] or WORDS)
