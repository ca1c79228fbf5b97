"""Fit every weight that the package ships, each on top of those before it.

    python benchmarks/refit.py DATA STORES [--wordnet FOLDER]

STORES should be new or empty: the term finder decides the words of the stores that the others are fitted on.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from wordnet_nouns import USUAL_FOLDER


def run(script, *arguments):
    subprocess.run([sys.executable, Path(__file__).with_name(script), *arguments], check=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder with corpus/, documents/, gold/ and tuples/")
    parser.add_argument("stores", type=Path, help="where the stores are built and kept")
    parser.add_argument("--wordnet", type=Path, default=USUAL_FOLDER, help="the folder with WordNet 3.0's data.noun")
    arguments = parser.parse_args()
    data, stores, wordnet = arguments.data, arguments.stores, ("--wordnet", arguments.wordnet)
    run("fit_hybrid.py", data, stores, *wordnet)


if __name__ == "__main__":
    main()
