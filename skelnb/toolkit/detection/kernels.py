"""The compiled loops.

Each treats one frame at a time and never reorders a sum, so blocks of any size give the same bits.
"""

from functools import partial

import numpy as np

from ...dtw import jit

compiled = partial(jit.compiled, fastmath=frozenset({"contract"}))
_BLOCK = 16  # Rows that share one pass over a matrix.
_SMOOTHING = 8  # A new probability's weight is this over the class's length. Stored answers depend on it.


@compiled
def affine(X: np.ndarray, W: np.ndarray, b: np.ndarray) -> np.ndarray:
    """X @ W + b. BLAS would round a row differently alone and in a block."""
    out = np.empty((len(X), len(b)), np.float32)
    whole = len(W) // 4 * 4
    for first in range(0, len(X), _BLOCK):
        last = min(first + _BLOCK, len(X))
        out[first:last] = b
        for i in range(0, whole, 4):
            w0, w1, w2, w3 = W[i], W[i + 1], W[i + 2], W[i + 3]
            for t in range(first, last):
                row = out[t]
                x0, x1, x2, x3 = X[t, i], X[t, i + 1], X[t, i + 2], X[t, i + 3]
                for j in range(len(b)):
                    row[j] = row[j] + x0 * w0[j] + x1 * w1[j] + x2 * w2[j] + x3 * w3[j]
        for i in range(whole, len(W)):
            for t in range(first, last):
                for j in range(len(b)):
                    out[t, j] += X[t, i] * W[i, j]
    return out


@compiled
def column_minima(X: np.ndarray, templates: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """Each row's least squared distance to each column. Templates are (examples, features, columns)."""
    least = np.full((len(X), templates.shape[2]), np.inf, np.float32)
    scaled = X * np.float32(-2)
    for first in range(0, len(X), _BLOCK):
        for n in range(len(templates)):
            squared = affine(scaled[first : first + _BLOCK], templates[n], squares[n])
            for t in range(len(squared)):
                row, new = least[first + t], squared[t]
                for j in range(len(row)):
                    row[j] = new[j] if new[j] < row[j] else row[j]
    for t in range(len(X)):
        least[t] += np.sum(X[t] * X[t])
    return least


@compiled
def advance(costs: np.ndarray, edges: np.ndarray, state: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each step and class, the mean cost of the best warp that ends there, and the steps that it spans.

    Class c has the columns from edges[c] to edges[c + 1]. `state` is (5, columns) and begins infinite.
    """
    scores = np.empty((len(costs), len(edges) - 1), np.float32)
    spans = np.empty_like(scores)
    total, older_total = state[0], state[1]  # The accumulated costs, one and two steps ago.
    span, older_span = state[2], state[3]
    last_cost = state[4]
    for t in range(len(costs)):
        cost = costs[t]
        for c in range(len(edges) - 1):
            first, last = edges[c], edges[c + 1] - 1
            for j in range(last, first - 1, -1):  # Backwards, so that column j - 1 is still the last step's.
                best, steps = np.float32(cost[j]), np.float32(1)
                if j > first:
                    best, steps = total[j - 1] + cost[j], span[j - 1] + np.float32(1)
                    slow = older_total[j - 1] + (last_cost[j] + cost[j]) * np.float32(0.5)
                    if slow < best:
                        best, steps = slow, older_span[j - 1] + np.float32(2)
                if j > first + 1:
                    fast = total[j - 2] + cost[j - 1] + cost[j]
                    if fast < best:
                        best, steps = fast, span[j - 2] + np.float32(1)
                older_total[j], older_span[j] = total[j], span[j]
                total[j], span[j] = best, steps
                last_cost[j] = cost[j]
            scores[t, c] = total[last] / (last - first + 1)
            spans[t, c] = span[last]
    return scores, spans


@compiled
def follow(frames: np.ndarray, seen: np.ndarray, tree: np.ndarray, lengths: np.ndarray, fingers: np.ndarray,
           seconds: float, patience: float, bones: np.ndarray, lost_for: np.ndarray, last_root: np.ndarray,
           travel: np.ndarray, size: np.ndarray) -> np.ndarray:  # fmt: skip
    """Poses on a body of standard size, from frames that are `seconds` apart. The last five arguments are a `Body`.

    `tree` lists (joint, parent), parents first. A lost joint keeps its last bone, and a finger does so for a while.
    """
    n_joints, dims = frames.shape[1:]
    poses = np.zeros((len(frames), n_joints + 1, dims))
    norms = np.zeros(n_joints)
    root = tree[0, 0]
    for t in range(len(frames)):
        found = wanted = 0.0
        for j, parent in tree:
            norms[j] = 0.0
            if parent >= 0 and seen[t, j] and seen[t, parent] and not fingers[j]:
                for k in range(dims):
                    norms[j] += (frames[t, j, k] - frames[t, parent, k]) ** 2
                norms[j] = np.sqrt(norms[j])
                found += norms[j]
                wanted += lengths[j]
        size[0] += min(seconds, 1.0) * (found - size[0])  # Means over about a second.
        size[1] += min(seconds, 1.0) * (wanted - size[1])
        scale = size[1] / size[0] if size[0] > 0 else 1.0
        for j, parent in tree:
            above = parent if parent >= 0 else root
            lost_for[j] = 0.0 if seen[t, j] and seen[t, above] else lost_for[j] + seconds
            for k in range(dims):
                if lost_for[j] == 0:  # In 2-D bones foreshorten, so only the whole body is scaled.
                    stretch = lengths[j] / norms[j] if dims == 3 and norms[j] > 0 else scale
                    bones[j, k] = (frames[t, j, k] - frames[t, above, k]) * stretch
                elif fingers[j] and lost_for[j] > patience:
                    bones[j, k] = 0.0
                poses[t, j, k] = poses[t, above, k] + bones[j, k]
        for k in range(dims):
            here = frames[t, root, k] if seen[t, root] else np.nan
            travel[k] += 0.0 if np.isnan(here - last_root[k]) else (here - last_root[k]) * scale
            last_root[k] = here
            poses[t, n_joints, k] = travel[k]
    return poses


@compiled
def pick_peaks(chances: np.ndarray, lengths: np.ndarray, threshold: float, state: np.ndarray) -> np.ndarray:
    """Smooth (steps, classes) probabilities in place, and return the class that is detected at each step, or -1.

    A class is detected as its probability turns down above the threshold. It is then spent until its probability has
    halved and turned up again, and each class waits for half its length. `state` is (3, classes) and begins at zero.
    """
    detected = np.full(len(chances), -1)
    last, spent, wait = state[0], state[1], state[2]  # `spent` holds the height of a spent class's peak.
    for t in range(len(chances)):
        best, peak = -1, threshold
        for c in range(len(last)):
            chances[t, c] = last[c] + min(_SMOOTHING / lengths[c], 1.0) * (chances[t, c] - last[c])
            if spent[c] == 0 and wait[c] <= 0 and last[c] > peak:
                best, peak = c, last[c]
        if best >= 0 and chances[t, best] <= peak:
            detected[t] = best
            spent[:] = last * (last > threshold / 2)
            wait[:] = lengths / 2
        for c in range(len(last)):
            rebounds = last[c] < spent[c] / 2 and chances[t, c] > last[c]
            spent[c] = 0 if rebounds or spent[c] == 0 else max(spent[c], chances[t, c])
            last[c] = chances[t, c]
            wait[c] -= 1
    return detected
