"""The best candidates so far of a term, with the worst of them on top."""
# mypy: ignore-errors

from dsmstore.spaces.layout import HEAP_HEAD

from .bound import SUMS


def is_worse(score, word_id, other_score, other_id):
    return (score < other_score) | ((score == other_score) & (word_id > other_id))


def push(heap, score, word_id, sums, i):
    """Offer a candidate to a heap of rows (score, id, sums...), and give the worst score left in it."""
    if is_worse(heap[0, 0], heap[0, 1], score, word_id):
        at = 0
        while 2 * at + 1 < len(heap):
            child, other = 2 * at + 1, min(2 * at + 2, len(heap) - 1)
            child += is_worse(heap[other, 0], heap[other, 1], heap[child, 0], heap[child, 1])
            if not is_worse(heap[child, 0], heap[child, 1], score, word_id):
                break
            for column in range(HEAP_HEAD + SUMS):
                heap[at, column] = heap[child, column]
            at = child
        heap[at, 0], heap[at, 1] = score, word_id
        for s in range(SUMS):
            heap[at, HEAP_HEAD + s] = sums[s, i]
    return heap[0, 0]
