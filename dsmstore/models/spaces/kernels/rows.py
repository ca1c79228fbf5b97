"""Kernels that copy words' rows of features from one array to another."""
# mypy: ignore-errors


def copy_rows(spans, features, weights, starts, packed_features, packed_weights):
    for word in range(len(spans)):
        start, stop = spans[word, 0], spans[word, 1]
        copy(features[start:stop], packed_features[starts[word] :])
        copy(weights[start:stop], packed_weights[starts[word] :])
    return 0


def copy(source, target):
    for at in range(len(source)):
        target[at] = source[at]
