"""The kernel against a plain loop that draws the same random numbers."""

import numpy as np
import pyarrow as pa
import pytest

from dsmstore.models.embeddings import hypervec, skipgram
from dsmstore.models.embeddings.sentences import END, Sentences, nested, tokens_of
from dsmstore.models.embeddings.settings import Settings
from dsmstore.resources import Resources

ONE_THREAD = Resources(1, 1 << 30)


def split_mix(state):
    while True:
        bits = state = (state + 0x9E3779B97F4A7C15) % 2**64
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
        yield bits ^ bits >> 31


def cosine(a, b):
    return a @ b / (np.linalg.norm(a) * np.linalg.norm(b))


def plain_loop(tokens, keep, aliases, inputs, outputs, settings, rates, state, hypernyms_of, seen):
    bits = split_mix(int(state))

    def draw():
        bucket, coin = ((drawn := next(bits)) >> 32) * len(aliases) >> 32, drawn % 2**32
        return bucket if coin < aliases[bucket, 0] else aliases[bucket, 1]

    sentences = [[]]
    for token in tokens:
        word, chance = max(token, nested(token)), next(bits) >> 33
        if token == END:
            sentences[-1:] = [place for place in sentences[-1] if place], []
            continue
        sentences[-1] += [[]] if token >= 0 else []
        sentences[-1][-1] += [word] if chance < keep[word] else []
    pool, turn = [[draw() for _ in range(settings.negatives)] for _ in range(2 * settings.window + 1)], 0
    for places in sentences:
        for at, (centre, *_) in enumerate(places):
            rate = rates[0] + (rates[1] - rates[0]) * turn / sum(map(len, sentences))
            negatives = pool[turn % len(pool)]
            targets = [centre, *(negative for negative in negatives if negative != centre)]
            negatives[turn % 4 :: 4] = [draw() for _ in negatives[turn % 4 :: 4]]
            turn += 1
            reach = 1 + ((next(bits) >> 32) * settings.window >> 32)
            window = [
                word for place in places[max(0, at - reach) : at] + places[at + 1 : at + reach + 1] for word in place
            ]
            while window:
                size = len(window) if len(window) <= 6 else min(6, (len(window) + 1) // 2)
                rows, window = window[:size], window[size:]
                for u in rows:
                    known = hypernyms_of(u)
                    if known and (v := known[(next(bits) >> 32) * len(known) >> 32], centre) in seen:
                        lead = cosine(inputs[u], outputs[targets[0]]) - cosine(inputs[v], outputs[targets[0]])
                        pull(inputs, u, v, lead >= 0.05, rate)
                labels = np.arange(len(targets)) == 0
                steps = rate * (labels - 1 / (1 + np.exp(-inputs[rows] @ outputs[targets].T)))
                steps /= max(1, np.linalg.norm(steps) / 0.25)
                moves = steps @ outputs[targets], steps.T @ inputs[rows]
                np.add.at(inputs, rows, moves[0])
                np.add.at(outputs, targets, moves[1])


def pull(inputs, u, v, moves_hyponym, rate):
    mover, goal = (u, v) if moves_hyponym else (v, u)
    lengths = {word: np.linalg.norm(inputs[word]) for word in (u, v)}
    gradient = inputs[goal] / lengths[goal] - cosine(inputs[u], inputs[v]) * inputs[mover] / lengths[mover]
    inputs[mover] += 3 * rate * gradient
    if lengths[v] < 1.6 * lengths[u]:
        inputs[u] /= 1 + 0.3 * rate
        inputs[v] *= 1 + 0.3 * rate


def random_text(path, words, random):
    sentences = Sentences(path)
    starts = np.cumsum([0, *random.integers(1, 25, 12)])
    inside = np.sort(random.integers(starts[-1], size=20))
    ids = random.integers(words, size=starts[-1] + 20).astype(np.int32)
    sentences.add(tokens_of(ids[20:], starts, ids[:20], inside))
    sentences.choose_words(pa.array([f"w{word}" for word in range(words)]), np.ones(words), words - 3)
    return sentences


def contexts_by_hand(tokens, window, words):
    found, places = set(), []
    for token in tokens:
        if token == END:
            near = [(a, b) for i, a in enumerate(places) for j, b in enumerate(places) if 0 < abs(i - j) <= window]
            found, places = found | {(v, c) for a, b in near for v in a for c in b if max(v, c) < words}, []
        else:
            places += [[]] if token >= 0 else []
            places[-1].append(max(token, nested(token)))
    return found


@pytest.mark.parametrize(
    ("dimensions", "window", "negatives", "sample", "pairs", "rate"),
    [
        (16, 1, 1, 0, 0, 0.01),
        (37, 5, 20, 0, 0, 0.01),
        (3, 9, 4, 0.002, 0, 0.01),
        (20, 3, 5, 0, 40, 0.01),
        (9, 3, 1, 0, 0, 0.3),
    ],
)
def test_kernel_equals_plain_loop(tmp_path, monkeypatch, dimensions, window, negatives, sample, pairs, rate):
    random, calls, real = np.random.default_rng(dimensions), [], skipgram.kernel
    sentences = random_text(tmp_path / "text", 200 if not pairs else 40, random)
    settings = Settings(dimensions, window, negatives, epochs=1, learning_rate=rate, sample=sample)
    known = {(u, v) for u, v in random.integers(len(sentences.words), size=(pairs, 2)).tolist() if u != v}
    hierarchy = hypervec.hierarchy_of(sentences, np.array(list(known)), window, ONE_THREAD) if known else hypervec.FLAT
    model = skipgram.SkipGram(sentences, settings, ONE_THREAD)
    for matrix in (model._inputs, model._outputs):
        matrix[:, :dimensions] = random.normal(0, 0.4, model.vectors.shape)
    inputs, outputs = model._inputs.astype(float), model._outputs.astype(float)

    def spying(*names):
        return lambda *given: calls.append((given[6], given[7][0])) or real(*names)(*given)

    monkeypatch.setattr(skipgram, "kernel", spying)
    before = inputs.copy()
    model.train(hierarchy)

    seen = contexts_by_hand(sentences.read(0), window, len(sentences.words))

    def hypernyms_of(word):
        return sorted(v for u, v in known if u == word)

    plain_loop(sentences.read(0), model._keep, model._aliases, inputs, outputs, settings, *calls[0], hypernyms_of, seen)
    assert len(calls) == 1 and np.abs(inputs - before).max() > 0.005
    # A target drawn twice is read again after its first move in the kernel, which is a second-order difference.
    np.testing.assert_allclose(model._inputs, inputs, atol=0.02 * np.abs(inputs - before).max())
    np.testing.assert_allclose(model._outputs, outputs, atol=0.02 * np.abs(inputs - before).max())
    assert not model._inputs[:, dimensions:].any()


@pytest.mark.parametrize("counts", [[1], [5, 5, 5], [10**9, 1, 1], np.random.default_rng(0).zipf(1.5, 500).tolist()])
def test_negatives_are_drawn_by_frequency_to_the_power_three_quarters(counts):
    aliases = skipgram.alias_table(np.array(counts))
    own = aliases[:, 0] / 2**32
    chances = (own + np.bincount(aliases[:, 1], 1 - own, len(counts))) / len(counts)
    np.testing.assert_allclose(chances, np.power(counts, 0.75) / np.power(counts, 0.75).sum(), atol=1e-8)


def test_subsampling_is_word2vecs():
    # The threshold is 10 of 1,000 tokens, so the first word is kept sqrt(10/990) + 10/990 of the time.
    np.testing.assert_allclose(
        skipgram.keep_probabilities(np.array([990, 10]), 0.01) / 2**31, [0.110605, 1, 0], atol=1e-6
    )


def test_nested_units_follow_their_term_inside_its_sentence():
    tokens = tokens_of(np.array([7, 8, 9]), np.array([0, 2, 3]), np.array([0, 1]), np.array([1, 1]))
    assert tokens.tolist() == [7, 8, -2, -3, END, 9, END]
