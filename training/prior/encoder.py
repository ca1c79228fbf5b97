"""Tunes the encoder. Each text of a batch is encoded once, and is compared with every other under each relation."""

import re

import numpy as np
import torch
from torch.nn import functional
from torch.optim.lr_scheduler import LambdaLR

from training.prior.network import Network, encode, tokenize

FAMILIES = 110  # in each batch, which then has about 600 texts
LEARNING_RATE, WARMUP_STEPS = 4e-4, 80
SHARPNESS = 20.0  # cosines are multiplied by this before a softmax
DOUBTFUL = 0.08  # a relation with a lower probability than this is taught neither as true nor as false
PLURAL_SHARE = 0.12
TOPIC_WEIGHT, TOPIC_STEP = 3.0, 3  # every third text teaches the topic head
TERMHOOD_SCALE = 8.0
RELATIONS = {
    "parent": ("as_child", "as_parent"),
    "ancestor": ("as_descendant", "as_parent"),
    "synonym": ("synonym", "synonym"),
}


def tune(examples, topics, steps, learning_rate=LEARNING_RATE, report_every=500):
    """`topics` are the base model's vectors from `base_topics`. The topic head learns to keep them."""
    torch.manual_seed(0)
    generator, network = np.random.default_rng(0), Network()
    singulars, plurals = without_separator(examples.texts), without_separator(map(_plural, examples.texts))
    groups = [{"params": network.body.parameters()}, {"params": network.heads.parameters(), "lr": 3 * learning_rate}]
    optimizer = torch.optim.AdamW(groups, learning_rate, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    schedule = LambdaLR(optimizer, lambda step: min((step + 1) / WARMUP_STEPS, 1, 1.6 * (1 - step / steps)))
    for step in range(1, steps + 1):
        texts = examples.batch(FAMILIES, generator)
        is_plural = (generator.random(len(texts)) < PLURAL_SHARE) & ~(examples.termhood[texts] < 0.8)
        vectors = network(
            [(plurals if plural else singulars)[text] for text, plural in zip(texts, is_plural, strict=True)]
        )
        losses = _losses(network, vectors, examples, texts, topics)
        optimizer.zero_grad()
        sum(losses.values()).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        if step % report_every == 0 or step == steps:
            print(
                step,
                {name: round(loss.item(), 2) for name, loss in losses.items()},
                measure(network, examples, singulars),
            )
    return network


def base_topics(examples):
    return encode(Network(), tokenize(examples.texts[::TOPIC_STEP])).half()


def without_separator(texts):
    """The tuned model reads no [SEP] token, which makes it a fifth faster on terms."""
    return [ids[:-1] for ids in tokenize(texts)]


@torch.no_grad()
def measure(network, examples, ids, terms=1200):
    """For held-out terms, how often the first answer among several thousand is right, for each relation."""
    generator = np.random.default_rng(1)
    is_term = ~examples.is_taught & (examples.termhood > 0.9) & (examples.parent.sum(axis=1) > 0.9)
    rows = generator.choice(np.flatnonzero(is_term), terms, replace=False)
    related = (examples.parent[rows] + examples.synonym[rows]).tocoo()
    columns = np.unique(related.col[related.data > 0.3])
    heads = _heads(network, encode(network, [ids[text] for text in np.concatenate([rows, columns])]))
    figures = {}
    for relation, (left, right) in RELATIONS.items():
        truth = getattr(examples, relation)[rows][:, columns].toarray() * (rows[:, None] != columns)
        cosines = (heads[left][:terms] @ heads[right][terms:].T).numpy() - 9 * (rows[:, None] == columns)
        answerable = truth.max(axis=1) > 0.3
        figures[relation] = round(float((truth[np.arange(terms), cosines.argmax(axis=1)] > 0)[answerable].mean()), 3)
    return figures


def _heads(network, vectors):
    outputs = {name: head(vectors) for name, head in network.heads.items()}
    return {name: output if name == "termhood" else functional.normalize(output) for name, output in outputs.items()}


def _losses(network, vectors, examples, texts, topics):
    heads, losses = _heads(network, vectors), {}
    is_taught = torch.from_numpy(examples.is_taught[texts])
    has_parents = torch.from_numpy(np.diff(examples.parent.indptr)[texts] > 0)
    for relation, (left, right) in RELATIONS.items():
        probabilities = torch.from_numpy(getattr(examples, relation)[texts][:, texts].toarray()).float().clamp(max=1)
        is_known = (is_taught & has_parents)[:, None] & ~torch.eye(len(texts), dtype=torch.bool)
        if relation == "synonym":
            is_known &= is_taught
        is_false = is_known & (probabilities == 0)
        weights = probabilities.sqrt() * (is_known & (probabilities >= DOUBTFUL))
        # Without this, most true cells would be "x is an entity", and the vaguest answer would always win.
        weights /= weights.sum(0).clamp(min=1) ** 0.6
        logits = SHARPNESS * heads[left] @ heads[right].T
        losses[relation] = _contrast(logits, weights, is_false) + 0.4 * _contrast(logits.T, weights.T, is_false.T)
    losses["synonym"] = 0.6 * losses["synonym"]
    has_topic = texts % TOPIC_STEP == 0
    losses["topic"] = (
        TOPIC_WEIGHT * (1 - (heads["topic"][has_topic] * topics[texts[has_topic] // TOPIC_STEP]).sum(1)).mean()
    )
    termhood = torch.from_numpy(examples.termhood[texts])
    is_known = ~termhood.isnan()
    log_odds = TERMHOOD_SCALE * heads["termhood"][is_known, 0]
    weights = 3 - 2.5 * termhood[is_known]  # most texts of a batch are terms
    losses["termhood"] = 2 * functional.binary_cross_entropy_with_logits(log_odds, termhood[is_known], weights)
    return losses


def _contrast(logits, weights, is_false):
    """Softmax loss of each true cell against the false cells of its row. Every row with a true cell counts alike."""
    rivals = logits.masked_fill(~is_false, -1e4).logsumexp(1, keepdim=True)
    totals = weights.sum(1)
    per_row = (functional.softplus(rivals - logits) * weights).sum(1) / totals.clamp(min=1)
    return per_row.sum() / totals.clamp(max=1).sum()


def _plural(text):
    if re.search(r"[^aeiou]y$", text):
        return text[:-1] + "ies"
    return text + "s" if re.search(r"[a-gi-rtwy]$", text) and " of " not in text else text
