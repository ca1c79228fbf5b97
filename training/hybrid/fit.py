"""Fit hybrid's models, each on top of those before it: python -m training.hybrid.fit [text] [prior] [examples]"""

import importlib
import sys

from training.folders import data_folder, work_folder
from training.hybrid.golds import Golds, WordNet
from training.hybrid.stores import Stores

MODELS = ("text", "prior", "examples")


def main():
    stores, golds, wordnet = Stores(data_folder(), work_folder("hybrid") / "stores"), Golds(data_folder()), WordNet()
    for name in sys.argv[1:] or MODELS:
        importlib.import_module(f"training.hybrid.{name}").fit(stores, golds, wordnet)
        for later in MODELS[MODELS.index(name) + 1 :]:  # their samples hold this model's earlier scores
            for path in work_folder("hybrid").glob(f"{later} *.pickle"):
                path.unlink()


if __name__ == "__main__":
    main()
