"""Trains the prior's encoder, and writes its files. It takes about 35 minutes on one core that has bfloat16."""

import torch

from training.folders import data_folder, work_folder
from training.prior.encoder import base_topics, measure, tune, without_separator
from training.prior.examples import make_examples
from training.prior.export import export
from training.prior.network import Network
from training.prior.statements import stated_pairs

STEPS = 2800
# The shipped weights lie between the base model's and the tuned ones. That costs little on the fields of the training
# data, and gives back some of what tuning forgot about other fields.
TUNED_SHARE = 0.75


def main():
    work = work_folder("encoder")
    examples = make_examples(data_folder(), stated_pairs(data_folder(), work))
    tuned = work / "network.pt"
    if not tuned.exists():
        torch.save(tune(examples, base_topics(examples), STEPS).state_dict(), tuned)
    network = Network()
    base, weights = network.state_dict(), torch.load(tuned)
    for name in weights:
        if name.startswith("body."):
            weights[name] = torch.lerp(base[name], weights[name], TUNED_SHARE)
    network.load_state_dict(weights)
    print("Held-out terms:", measure(network, examples, without_separator(examples.texts)))
    export(network, examples, work)


if __name__ == "__main__":
    main()
