"""Rebuild the models and tables that ship with dsmstore.

python -m training            every step, in order
python -m training hybrid     only the named steps
python -m training --fresh    first delete the work that earlier runs of those steps kept
"""

import argparse
import shutil
import subprocess
import sys

from training.folders import WORK

# Each step's name and module, in the order in which they depend on each other. A module runs as `python -m MODULE`,
# in a process of its own, so that it reads the files which the steps before it wrote.
STEPS = {
    "lexicon": "training.prior.lexicon",
    "encoder": "training.prior.fit",
    "terms": "training.terms.fit",
    "synonyms": "training.terms.fit_synonyms",
    "hybrid": "training.hybrid.fit",
    "taxonomy": "training.taxonomy.fit",
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__.splitlines()[0])
    parser.add_argument("steps", nargs="*", metavar="STEP", help=f"any of: {', '.join(STEPS)} (default: all)")
    parser.add_argument("--fresh", action="store_true", help="first delete the work that these steps kept")
    options = parser.parse_args()
    if unknown := [name for name in options.steps if name not in STEPS]:
        parser.error(f"there is no step named {unknown[0]!r}. Choose from: {', '.join(STEPS)}")
    for name, module in STEPS.items():
        if options.steps and name not in options.steps:
            continue
        print(f"== {name}", flush=True)
        if options.fresh:
            shutil.rmtree(WORK / name, ignore_errors=True)
        if status := subprocess.run([sys.executable, "-m", module]).returncode:
            raise SystemExit(status)


if __name__ == "__main__":
    main()
