"""Skip-gram with negative sampling. `engines.native` compiles it, and nothing imports it.

It is word2vec's loop, except that the words of a window share one draw of negatives (Ji et al. 2016).
That turns many dot products into three small matrix products, which run in registers, and each row is
fetched from memory once for the window. The next window's rows are fetched while this one's are used.

Matrices are flat, and a row is named by its offset. A row's width is a multiple of LANES.
"""
# mypy: ignore-errors

import numpy as np

from dsmstore.engines.intrinsics import prefetch
from dsmstore.engines.lanes import FLOAT_LANES as LANES
from dsmstore.engines.lanes import load_floats as load
from dsmstore.engines.lanes import registers, spread, sums
from dsmstore.engines.lanes import store_floats as store

GROUP = 6  # input rows in a product
TILE = 3  # output rows in a product
HYPERVEC = False
MARGIN = 0.05
PULL = 1.0

u64 = np.uint64


def random(state):
    """SplitMix64."""
    bits = state[0] = state[0] + u64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> u64(30))) * u64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> u64(27))) * u64(0x94D049BB133111EB)
    return bits ^ (bits >> u64(31))


def below(limit, bits):
    return np.int64((bits >> u64(32)) * u64(limit) >> u64(32))


def sigmoid(x):
    """By a Padé approximant of tanh, within 5e-5."""
    y = max(min(x * 0.5, 4.97), -4.97)
    z = y * y
    return 0.5 + 0.5 * y * (135135 + z * (17325 + z * (378 + z))) / (135135 + z * (62370 + z * (3150 + z * 28)))


def build_aliases(shares, aliases, stack):
    """Vose's method. Bucket i gives i if 32 random bits are below aliases[i, 0], and else aliases[i, 1]."""
    small, large = 0, len(shares)
    for word in range(len(shares)):
        aliases[word, 0], aliases[word, 1] = 0, word
        if shares[word] < 1:
            stack[small] = word
            small += 1
        else:
            large -= 1
            stack[large] = word
    while small > 0 and large < len(shares):
        poor, rich = stack[small - 1], stack[large]
        aliases[poor, 0], aliases[poor, 1] = np.uint32(shares[poor] * 4294967295.0), rich
        shares[rich] = max(0.0, shares[rich] - (1 - shares[poor]))
        if shares[rich] < 1:
            stack[small - 1] = rich
            large += 1
        else:
            small -= 1
    return 0


def draw(word, negatives, aliases, width, state, targets):
    """Fill `targets` with the word's row and then its negatives' rows, and say how many there are."""
    targets[0], count = word * width, 1
    for _ in range(negatives):
        bits = random(state)
        bucket = u64(below(len(aliases), bits))
        own = np.int64((bits & u64(0xFFFFFFFF)) < aliases[bucket, 0])
        drawn = own * np.int64(bucket) + (1 - own) * np.int64(aliases[bucket, 1])  # a branch would be a coin toss
        targets[u64(count)] = drawn * width
        count += drawn != word
    return count


def multiply(size, inputs, rows, outputs, targets, count, width, products):
    """The dot product of each target with each of `size` rows, still spread over the lanes."""
    totals, held = registers(), registers()
    for first in range(0, count, TILE):
        for pair in range(size * TILE):
            totals[pair] = spread(0)
        for at in range(0, width, LANES):
            for target in range(TILE):
                held[target] = load(outputs, targets[u64(first + target)] + at)
            for row in range(size):
                values = load(inputs, rows[row] + at)
                for target in range(TILE):
                    totals[target * size + row] = totals[target * size + row] + values * held[target]
        for pair in range(size * TILE):
            store(products, (first * size + pair) * LANES, totals[pair])


def descend(size, inputs, rows, outputs, targets, count, width, steps, coming, mobility):
    """Move the rows along the targets and the targets along the rows, in one pass over both."""
    held, moves = registers(), registers()
    for at in range(0, width, LANES):
        for row in range(size):
            held[row], moves[row] = load(inputs, rows[row] + at), spread(0)
        for target in range(count):
            prefetch(outputs[u64(coming[u64(target)] + at) :])
            offset = targets[u64(target)] + at
            before = after = load(outputs, offset)
            for row in range(size):
                step = spread(steps[u64(target * size + row)])
                moves[row] = moves[row] + step * before
                after = after + step * held[row]
            store(outputs, offset, after)
        for row in range(size):
            store(inputs, rows[row] + at, load(inputs, rows[row] + at) + moves[row] * mobility)


def learn(size, inputs, rows, outputs, targets, count, width, products, steps, coming, rate, mobility):
    """One step of gradient descent: each row should predict the first target, and none of the others."""
    multiply(size, inputs, rows, outputs, targets, count, width, products)
    for pair in range(0, size * count, LANES):
        store(steps, pair, sigmoid(sums(products, pair * LANES)) * -rate)
    for row in range(size):
        steps[row] += rate
    descend(size, inputs, rows, outputs, targets, count, width, steps, coming, mobility)


def learn_group(size, arguments):
    """Each size gets code of its own, in which the loops over rows are unrolled."""
    if size == 1:
        learn(1, *arguments)
    elif size == 2:
        learn(2, *arguments)
    elif size == 3:
        learn(3, *arguments)
    elif size == 4:
        learn(4, *arguments)
    elif size == 5:
        learn(5, *arguments)
    else:
        learn(GROUP, *arguments)


def dot(left, first, right, second, width, products):
    total = spread(0)
    for at in range(0, width, LANES):
        total = total + load(left, first + at) * load(right, second + at)
    store(products, 0, total)
    result = np.float32(0)
    for lane in range(LANES):
        result += products[lane]
    return result


def holds(ordered, low, high, value):
    stop = high
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if ordered[middle] < value else (low, middle)
    return low < stop and ordered[low] == value


def pull(word, context, inputs, outputs, width, products, rate, hierarchy):
    """HyperVec's step, for each hypernym of the word that has been seen with this context too."""
    hypernym_starts, hypernyms, context_starts, contexts = hierarchy
    for at in range(hypernym_starts[word], hypernym_starts[word + 1]):
        hypernym = hypernyms[at]
        if not holds(contexts, context_starts[hypernym], context_starts[hypernym + 1], context):
            continue
        u, v, c = word * width, hypernym * width, context * width
        norm_u = np.sqrt(dot(inputs, u, inputs, u, width, products)) + 1e-9
        norm_v = np.sqrt(dot(inputs, v, inputs, v, width, products)) + 1e-9
        norm_c = np.sqrt(dot(outputs, c, outputs, c, width, products)) + 1e-9
        lead = (
            dot(inputs, u, outputs, c, width, products) / norm_u - dot(inputs, v, outputs, c, width, products) / norm_v
        )
        cosine = dot(inputs, u, inputs, v, width, products) / (norm_u * norm_v)
        mover, goal, length = (u, v, norm_v) if lead >= MARGIN * norm_c else (v, u, norm_u)
        step = PULL * rate * (1 - cosine) / length
        for lane in range(0, width, LANES):
            store(inputs, mover + lane, load(inputs, mover + lane) + load(inputs, goal + lane) * step)


def subsample(tokens, at, keep, state, units, places):
    """Read the sentence that starts at `at`. Place p then holds the units from places[p] to places[p + 1]."""
    kept, length, opened = 0, 0, False
    while at < len(tokens) and tokens[at] != -1:
        nested = tokens[at] < 0
        word = -2 - tokens[at] if nested else tokens[at]
        opened &= nested
        chosen = (random(state) >> u64(33)) < keep[u64(word)]
        units[u64(kept)], places[u64(length)] = word, kept
        length += chosen & (not opened)
        kept += chosen
        opened |= chosen
        at += 1
    places[length] = kept
    return at + 1, length


def train(tokens, keep, aliases, inputs, outputs, width, window, negatives, rates, state,
          units, places, rows, targets, products, steps,
          hypernym_starts, hypernyms, context_starts, contexts):  # fmt: skip
    """One pass over `tokens`, as `embeddings.sentences` lays them out.

    `rates` has the first and the last learning rate, and a factor for the moves of the input vectors.
    """
    at, mobility = 0, rates[2]
    while at < len(tokens):
        rate = np.float32(rates[0] + (rates[1] - rates[0]) * at / len(tokens))
        at, length = subsample(tokens, at, keep, state, units, places)
        if length < 2:
            continue
        next_count = draw(units[0], negatives, aliases, width, state, targets[0])
        for place in range(length):
            count, current, coming = next_count, targets[place & 1], targets[~place & 1]
            if place + 1 < length:
                next_count = draw(units[places[place + 1]], negatives, aliases, width, state, coming)
            if place + window + 1 < length:
                for lane in range(0, width, LANES):
                    prefetch(inputs[u64(units[places[place + window + 1]] * width + lane) :])
            reach = 1 + below(window, random(state))
            unit, stop = places[max(0, place - reach)], places[min(length, place + reach + 1)]
            own = places[place + 1] - places[place]
            left = stop - unit - own
            while left > 0:
                size = left if left <= GROUP else min(GROUP, (left + 1) >> 1)
                for row in range(size):
                    unit += own * (unit == places[place])
                    rows[row] = units[u64(unit)] * width
                    if HYPERVEC:
                        hierarchy = (hypernym_starts, hypernyms, context_starts, contexts)
                        pull(
                            units[unit],
                            units[places[place]],
                            inputs,
                            outputs,
                            width,
                            products,
                            rate * mobility,
                            hierarchy,
                        )
                    unit += 1
                left -= size
                learn_group(
                    size, (inputs, rows, outputs, current, count, width, products, steps, coming, rate, mobility)
                )
    return 0
