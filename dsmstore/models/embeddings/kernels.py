"""Skip-gram with negative sampling. `engines.native` compiles it, and nothing imports it.

It is word2vec's loop, except that the words of a window share their negatives (Ji et al. 2016). That turns
many dot products into three small matrix products, which run in registers. Windows take their negatives in
turn from a pool, where each stays for USES turns, so most rows are already in the cache. The pool has a slot
for each window that a word is in, so no word meets the same draw twice.

A matrix is words × parts × LANES. In the products, a row is named by the offset of its first float.
"""
# mypy: ignore-errors

import numpy as np

from dsmstore.engines.intrinsics import prefetch
from dsmstore.engines.simd import load_floats as load
from dsmstore.engines.simd import registers, spread, sums, total
from dsmstore.engines.simd import store_floats as store
from dsmstore.engines.widths import FLOAT_LANES as LANES
from dsmstore.models.embeddings.layout import END, GROUP, TILE

USES = 4  # how many windows use each negative sample. It must be a power of two
HYPERVEC = False  # `skipgram.py` compiles a second copy in which this is True
MARGIN = 0.05  # if a hyponym's cosine with a context exceeds its hypernym's by this, the hyponym is the one to turn
PULL = 3.0  # how fast HyperVec turns a vector, as a multiple of the rate
STRETCH, LONGER = 0.3, 1.6  # how fast it makes a hypernym longer than its hyponym, and up to what ratio
TINY = 1e-9

LONGEST_STEP = 0.25  # a step is clipped to this length: the Frobenius norm of the errors, times the rate
ONES = np.array([1] * LANES + [0] * LANES, np.float32)

u64 = np.uint64


def random(state):
    """SplitMix64."""
    bits = state[0] = state[0] + u64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> u64(30))) * u64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> u64(27))) * u64(0x94D049BB133111EB)
    return bits ^ (bits >> u64(31))


def random_below(limit, bits):
    return np.int64((bits >> u64(32)) * u64(limit) >> u64(32))


def sigmoid(x):
    """The logistic function, within 5e-5, by a Padé approximant of tanh."""
    y = max(min(x * 0.5, 4.97), -4.97)
    z = y * y
    return 0.5 + 0.5 * y * (135135 + z * (17325 + z * (378 + z))) / (135135 + z * (62370 + z * (3150 + z * 28)))


def ones(count):
    """1 in the first `count` lanes, and 0 in the rest."""
    return load(ONES, LANES - max(0, min(count, LANES)))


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


def prefetch_row(matrix, word):
    for part in range(matrix.shape[1]):
        prefetch(matrix[u64(word), part])


def draw(aliases, state):
    """Draw a negative sample from the table that `build_aliases` made."""
    bits = random(state)
    bucket = u64(random_below(len(aliases), bits))
    own = np.int64((bits & u64(0xFFFFFFFF)) < aliases[bucket, 0])
    return own * np.int64(bucket) + (1 - own) * np.int64(aliases[bucket, 1])  # a branch here would be mispredicted


def collect_targets(word, negatives, width, targets):
    """Fill `targets` with the row of the word, and then those of the negative samples that differ from it.

    Return how many rows that is.
    """
    targets[0], count = word * width, 1
    for at in range(len(negatives)):
        targets[u64(count)] = negatives[at] * width
        count += negatives[at] != word
    return count


# The loops over rows have a fixed length and test `size` inside, so that LLVM unrolls them before it knows the size.
def multiply(size, inputs, rows, outputs, targets, count, width, products):
    """Multiply each target by each of `size` input rows. Each result is a vector whose lanes sum to the dot product."""
    totals, held = registers(), registers()
    for first in range(0, count, TILE):
        for pair in range(GROUP * TILE):
            totals[pair] = spread(0)
        for at in range(0, width, LANES):
            for target in range(TILE):
                held[target] = load(outputs, targets[u64(first + target)] + at)
            for row in range(GROUP):
                if row < size:
                    values = load(inputs, rows[row] + at)
                    for target in range(TILE):
                        totals[row * TILE + target] = totals[row * TILE + target] + values * held[target]
        for row in range(GROUP):
            if row < size:
                for target in range(TILE):
                    store(products, ((first + target) * size + row) * LANES, totals[row * TILE + target])


def descend(size, inputs, rows, outputs, targets, count, width, steps, input_rate):
    """Apply the gradient steps to both the input rows and the target rows, in one pass over them."""
    held, moves = registers(), registers()
    for at in range(0, width, LANES):
        for row in range(GROUP):
            held[row] = moves[row] = spread(0)
            if row < size:
                held[row] = load(inputs, rows[row] + at)
        for target in range(count):
            offset = targets[u64(target)] + at
            before = after = load(outputs, offset)
            for row in range(GROUP):
                if row < size:
                    step = spread(steps[u64(target * size + row)])
                    moves[row] = moves[row] + step * before
                    after = after + step * held[row]
            store(outputs, offset, after)
        for row in range(GROUP):
            if row < size:
                store(inputs, rows[row] + at, load(inputs, rows[row] + at) + moves[row] * input_rate)


def learn(size, inputs, rows, outputs, targets, count, width, products, steps, rate, input_rate):
    """One step of gradient descent: each row should predict the first target, and none of the others."""
    multiply(size, inputs, rows, outputs, targets, count, width, products)
    squares = spread(0)
    for pair in range(0, size * count, LANES):
        errors = ones(size - pair) - sigmoid(sums(products, pair * LANES)) * ones(size * count - pair)
        squares = squares + errors * errors
        store(steps, pair, errors * rate)
    # Clip the gradient: steps that are taken together cannot correct each other, so long ones would diverge.
    excess = total(squares) * rate * rate / LONGEST_STEP**2
    if excess > 1:
        for pair in range(0, size * count, LANES):
            store(steps, pair, load(steps, pair) / np.sqrt(excess))
    descend(size, inputs, rows, outputs, targets, count, width, steps, input_rate)


def learn_group(size, arguments):
    """Call `learn` with a constant size, so that LLVM compiles an unrolled copy of it for each size."""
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


def contains(ordered, low, high, value):
    """Whether the sorted slice `ordered[low:high]` has a value, by binary search."""
    stop = high
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if ordered[middle] < value else (low, middle)
    return low < stop and ordered[low] == value


def pull(word, context, inputs, outputs, width, rate, state, hierarchy):
    """HyperVec's step: draw one of the word's hypernyms and, if it also has this context, pull the two together.

    One vector is turned towards the other. Turning keeps their lengths, so a separate step lengthens the hypernym.
    """
    hypernym_starts, hypernyms, seen_starts, seen = hierarchy
    first, known = hypernym_starts[word], hypernym_starts[word + 1] - hypernym_starts[word]
    if not known:
        return
    hypernym = hypernyms[first + random_below(known, random(state))]
    if not contains(seen, seen_starts[context], seen_starts[context + 1], hypernym):
        return
    uu = vv = cc = uv = uc = vc = spread(0)
    for at in range(0, width, LANES):
        u, v = load(inputs, word * width + at), load(inputs, hypernym * width + at)
        c = load(outputs, context * width + at)
        uu, vv, cc, uv, uc, vc = uu + u * u, vv + v * v, cc + c * c, uv + u * v, uc + u * c, vc + v * c
    norm_u, norm_v = np.sqrt(total(uu)) + TINY, np.sqrt(total(vv)) + TINY
    leads = total(uc) / norm_u - total(vc) / norm_v >= MARGIN * np.sqrt(total(cc))
    cosine = total(uv) / (norm_u * norm_v)
    turn = min(PULL * rate, 0.5 * min(norm_u, norm_v))
    turn_u, turn_v = (turn, 0.0) if leads else (0.0, turn)
    stretch = 1 + STRETCH * rate if norm_v < LONGER * norm_u else 1.0
    for at in range(0, width, LANES):
        u, v = load(inputs, word * width + at), load(inputs, hypernym * width + at)
        unit_u, unit_v = u * (1 / norm_u), v * (1 / norm_v)
        store(inputs, word * width + at, (u + (unit_v - unit_u * cosine) * turn_u) * (1 / stretch))
        store(inputs, hypernym * width + at, (v + (unit_u - unit_v * cosine) * turn_v) * stretch)


def subsample(tokens, keep, state, units, places, starts):
    """Randomly drop frequent words, as word2vec does, and return the number of sentences.

    Position p of the kept text has the words `units[places[p] : places[p + 1]]`: several if a term nests others.
    Sentence s has the positions from `starts[s]` to `starts[s + 1]`.
    """
    kept, length, sentences, opened = 0, 0, 0, False
    starts[0] = 0
    for at in range(len(tokens)):
        token = np.int64(tokens[at])
        word = -2 - token if token < 0 else token
        opened &= token < 0
        chosen = ((random(state) >> u64(33)) < keep[u64(max(word, 0))]) & (token != END)
        units[u64(kept)], places[u64(length)] = word, kept
        length += chosen & (not opened)
        kept += chosen
        opened |= chosen
        starts[u64(sentences + 1)] = length
        sentences += token == END
    places[length] = kept
    return sentences


def train(tokens, keep, aliases, inputs, outputs, window, rates, state,
          layout, pool, rows, targets, products, steps,
          hypernym_starts, hypernyms, seen_starts, seen):  # fmt: skip
    """One pass over `tokens`, as `sentences.py` lays them out. From `layout` to `steps` is scratch space.

    `rates` has the first and the last learning rate, and a factor for the moves of the input vectors.
    """
    units, places, starts = layout[0], layout[1], layout[2]
    hierarchy = (hypernym_starts, hypernyms, seen_starts, seen)
    width, input_rate, turn = inputs.shape[1] * LANES, rates[2], 0
    sentences = subsample(tokens, keep, state, units, places, starts)
    length = starts[sentences]
    slope = (rates[1] - rates[0]) / length
    for slot in range(len(pool)):
        for at in range(pool.shape[1]):
            pool[slot, at] = draw(aliases, state)
    for sentence in range(sentences):
        first, last = starts[sentence], starts[sentence + 1]
        for place in range(first, last):
            rate = np.float32(rates[0] + slope * place)
            coming = units[u64(places[u64(min(place + window + 1, length - 1))])]
            prefetch_row(inputs, coming)
            prefetch_row(outputs, coming)
            own, own_stop = places[u64(place)], places[u64(place + 1)]
            word, negatives = units[u64(own)], pool[u64(turn)]
            count = collect_targets(word, negatives, width, targets)
            for at in range(place & (USES - 1), len(negatives), USES):
                negatives[u64(at)] = draw(aliases, state)
                prefetch_row(outputs, negatives[u64(at)])
            turn = turn + 1 if turn + 1 < len(pool) else 0
            reach = 1 + random_below(window, random(state))
            unit = places[u64(max(first, place - reach))]
            left = places[u64(min(last, place + reach + 1))] - unit - (own_stop - own)
            while left > 0:
                size = left if left <= GROUP else min(GROUP, (left + 1) >> 1)
                for row in range(size):
                    unit += (own_stop - own) * (unit == own)
                    rows[row] = units[u64(unit)] * width
                    if HYPERVEC:
                        pull(units[u64(unit)], word, inputs, outputs, width, rate, state, hierarchy)
                    unit += 1
                left -= size
                learn_group(size, (inputs, rows, outputs, targets, count, width, products, steps, rate, input_rate))
    return 0
