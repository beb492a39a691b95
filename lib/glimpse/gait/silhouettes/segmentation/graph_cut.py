"""The best labelling of an image as person or background, by a minimum cut."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from glimpse.arrays import Array

RESOLUTION = 100  # SciPy's maximum flow takes whole numbers


def graph_cut(evidence: Array, down: Array, across: Array) -> Array:
    """The labels x (H, W) that minimise −Σ evidence·x + Σ weight·[neighbours differ].

    `down` (H − 1, W) and `across` (H, W − 1) are the weights between neighbours. A pixel whose evidence outweighs
    all its neighbours is settled beforehand, which leaves a graph of little more than the outline.
    """
    neighbours: list[tuple[Any, Any, Array]] = [(np.s_[:-1], np.s_[1:], down), (np.s_[:, :-1], np.s_[:, 1:], across)]
    neighbours += [(other, own, weight) for own, other, weight in neighbours]
    weights = np.zeros(evidence.shape)
    for own, _, weight in neighbours:
        weights[own] += weight
    free = abs(evidence) < weights
    person = evidence > 0
    node = np.cumsum(free).reshape(free.shape) - 1
    votes = np.where(free, 0, np.where(person, 1, -1))
    pull = evidence.astype(float)
    links = []
    for own, other, weight in neighbours:
        pull[own] += weight * votes[other]
        both = free[own] & free[other]
        links.append((node[own][both], node[other][both], weight[both]))
    nodes, pull = node[free], pull[free]
    source, sink = len(nodes), len(nodes) + 1
    links += [(np.full_like(nodes, source), nodes, pull.clip(0)), (nodes, np.full_like(nodes, sink), (-pull).clip(0))]
    tails, heads, capacities = (np.concatenate(parts) for parts in zip(*links, strict=True))
    ends = tails.astype(np.int32), heads.astype(np.int32)  # an older SciPy's maximum flow takes no other type
    graph = sparse.csr_array((np.rint(RESOLUTION * capacities).astype(np.int32), ends), (sink + 1, sink + 1))
    unsaturated = graph - csgraph.maximum_flow(graph, source, sink).flow > 0
    reached = np.zeros(sink + 1, bool)
    reached[csgraph.breadth_first_order(unsaturated, source, return_predecessors=False)] = True
    person[free] = reached[:source]
    return np.asarray(person)
