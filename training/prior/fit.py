"""Trains the prior's encoder, and writes its files. It takes about 40 minutes on one core that has bfloat16."""

import torch

from training.folders import data_folder, work_folder
from training.prior.encoder import base_topics, tune
from training.prior.examples import make_examples
from training.prior.export import export
from training.prior.network import Network
from training.prior.statements import stated_pairs

STEPS = 2800


def main():
    work = work_folder("encoder")
    examples = make_examples(data_folder(), stated_pairs(data_folder(), work))
    tuned = work / "network.pt"
    if not tuned.exists():
        torch.save(tune(examples, base_topics(examples), STEPS).state_dict(), tuned)
    network = Network()
    network.load_state_dict(torch.load(tuned))
    export(network, examples, work)


if __name__ == "__main__":
    main()
