"""Plain NumPy that steps a board by the definition of its rule. It shares nothing with the package."""

import numpy as np

EDGES = ["wrap", "dead", "klein", "klein-sides", "cross-surface", "sphere"]


def padded(cells, edges, reach=1):
    """The boards with what lies past their edges."""
    widths = [(0, 0)] * (cells.ndim - 2) + [(reach, reach)] * 2
    whole = np.pad(cells, widths, "constant" if edges == "dead" else "wrap")
    if edges in ("klein", "cross-surface"):
        whole[..., [0, -1], :] = whole[..., [0, -1], ::-1]
    if edges in ("klein-sides", "cross-surface"):
        whole[..., [0, -1]] = whole[..., ::-1, :][..., [0, -1]]
    if edges == "sphere":
        whole[..., 0, 1:-1], whole[..., 1:-1, 0] = cells[..., :, 0], cells[..., 0, :]
        whole[..., -1, 1:-1], whole[..., 1:-1, -1] = cells[..., :, -1], cells[..., -1, :]
        for y, x in [(0, 0), (0, -1), (-1, 0), (-1, -1)]:
            whole[..., y, x] = cells[..., y, x]
    return whole


def count(live, edges, reach=1, left_out=((0, 0),)):
    whole, (height, width) = padded(live.astype(int), edges, reach), live.shape[-2:]
    offsets = [(y, x) for y in range(-reach, reach + 1) for x in range(-reach, reach + 1) if (y, x) not in left_out]
    return sum(whole[..., reach + y : reach + y + height, reach + x : reach + x + width] for y, x in offsets)


def counting(birth, survival, states=2, **neighbourhood):
    def rule(cells, edges):
        counts = count(cells == 1, edges, **neighbourhood)
        lives = (cells == 0) & np.isin(counts, birth) | (cells == 1) & np.isin(counts, survival)
        return np.where(lives, 1, np.where(cells == 0, 0, (cells + 1) % states))

    return rule, states


def wireworld(cells, edges):
    fires = np.isin(count(cells == 1, edges), [1, 2])
    return np.choose(cells, [0, 2, 3, np.where(fires, 1, 3)])


def life_history(cells, edges):
    is_live, counts = cells % 2 == 1, count(cells % 2 == 1, edges)
    survives = np.isin(counts, [2, 3]) & (count(cells == 6, edges) == 0)
    dead = np.choose(cells, [0, 2, 2, 4, 4, 4, 6])
    return np.where(
        is_live, np.where(survives, cells, dead), np.where(counts == 3, np.choose(cells, [1, 0, 1, 0, 3, 0, 6]), cells)
    )


# Each rule's function, and its number of states.
RULES = {
    "B3/S23": counting([3], [2, 3]),
    "HighLife": counting([3, 6], [2, 3]),
    "B368/S245": counting([3, 6, 8], [2, 4, 5]),
    "B2/S34H": counting([2], [3, 4], left_out=[(0, 0), (-1, 1), (1, -1)]),
    "B017/S1": counting([0, 1, 7], [1]),
    "B0123478/S01234678": counting([0, 1, 2, 3, 4, 7, 8], [0, 1, 2, 3, 4, 6, 7, 8]),
    "Brian's Brain": counting([2], [], 3),
    "345/2/4": counting([2], [3, 4, 5], 4),
    "23/3/200": counting([3], [2, 3], 200),
    "WireWorld": (wireworld, 4),
    "LifeHistory": (life_history, 7),
    "R2,C0,M1,S7..12,B8..11,NM": counting(range(8, 12), range(7, 13), reach=2, left_out=[]),
}


def step(cells, generations=1, rule="B3/S23", edges="wrap"):
    cells = np.asarray(cells).astype(int)
    for _ in range(generations):
        cells = RULES[rule][0](cells, edges)
    return cells


def soup(shape, rule="B3/S23", seed=1):
    """Most cells are in state 0 or 1, since few others are neighbours."""
    random = np.random.default_rng(seed)
    states = np.where(
        random.random(shape) < 0.25, random.integers(0, RULES[rule][1], shape), random.random(shape) < 0.45
    )
    return states.astype(np.uint8)
