"""The jobs from documents to a saved taxonomy, as whole processes, through each interface that has them.

python benchmarks/workflow.py DOCUMENTS [DOCUMENTS ...] [--rounds 3]

DOCUMENTS is a folder of English documents. Run it once beforehand on a new machine, to compile the kernels.
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from timing import dsmstore, race, run

CATEGORIES = ["device", "person", "place", "process", "property", "substance"]


def jobs(store, categories):
    """Each job's command, its call on the open `store`, and its query if it has one."""
    return {
        "`discover`, one term": (["discover", store, "power"], "discover('power')", "FROM hypernyms('power')"),
        "the same with `--no-prior`": (
            ["discover", store, "power", "--no-prior"],
            "discover('power', prior=False)",
            None,
        ),
        "`synonyms`": (["synonyms", store], "synonyms()", "FROM synonyms"),
        "`taxonomy`": (["taxonomy", store], "taxonomy()", None),
        "`taxonomy --categories`": (
            ["taxonomy", store, "--categories", categories],
            f"taxonomy(categories={str(categories)!r})",
            None,
        ),
        "`taxonomy --save`": (["taxonomy", store, "--save"], "taxonomy(save=True)", None),
        "`tag`, the store's own text": (["tag", store], "tag()", "FROM tags"),
    }


def in_python(store, call):
    return [sys.executable, "-c", f"import dsmstore; dsmstore.open({str(store)!r}).{call}"]


def measure(documents, work, rounds):
    built, store, categories = work / "built", work / "store", work / "categories.txt"
    documents = shutil.copytree(documents, work / "documents", copy_function=shutil.copyfile)
    documents.chmod(0o755)
    categories.write_text("\n".join(CATEGORIES))

    def reset(_):
        shutil.rmtree(store, ignore_errors=True)
        shutil.copytree(built, store)

    def row(job, commands, before=None):
        costs = race(commands, rounds, before)
        print(f"| {job} | {' | '.join(str(costs.get(way, '')) for way in ('command', 'Python', 'SQL'))} |", flush=True)

    row("`build`", {"command": dsmstore("build", built, documents)}, lambda _: shutil.rmtree(built, True))
    reset(None)
    run(dsmstore("check", store))
    for job, (command, call, query) in jobs(store, categories).items():
        commands = {"command": dsmstore(*command), "Python": in_python(store, call)}
        commands |= {"SQL": dsmstore("sql", store, query)} if query else {}
        row(job, commands, reset if "--save" in command else None)

    sync = {"command": dsmstore("build", built, "--sync"), "Python": in_python(built, "build(sync=True)")}
    row("`build --sync`, with no change", sync)

    def edit(_):
        with max(documents.glob("*.txt")).open("a") as file:
            file.write("\nAn okapi is a shy animal.\n")

    row("the same, after one document is edited", sync, edit)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("documents", type=Path, nargs="+")
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    for folder in given.documents:
        print(f"\n{folder.name}\n\n| job | command | Python | SQL |\n|---|---|---|---|")
        with tempfile.TemporaryDirectory() as scratch:
            measure(folder, Path(scratch), given.rounds)
