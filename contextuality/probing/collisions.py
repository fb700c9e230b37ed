"""Online models: three states on one fibre, and an ending that tells them apart."""

from collections.abc import Iterable

import numpy as np

from contextuality.probing.endings import Ending, homodyne_endings, weyl_endings
from contextuality.probing.families import Graphs, LatentMap
from contextuality.probing.fibres import Tangent, Walker
from contextuality.probing.findings import Cause, Counterexample, Hunt
from contextuality.probing.model import Floats

# The size of the graph's weights, and how far to walk. Small weights avoid saturated units; large ones seek them out.
STARTS = ((0.5, 1.0), (0.25, 2.0), (1.0, 2.0), (0.1, 4.0), (2.0, 1.0), (4.0, 4.0))
_WIDE = 0.45
_NEAREST = {"collision": 1e-4, "near-collision": 1e-2}  # closer states are, for a float, one state


def collide(hunt: Hunt, cause: Cause, attempt: int) -> Counterexample | None:
    """One try, from one random graph. A triple of zero form needs a homodyne token more, or a mode less."""
    if not (found := _triple(hunt, Graphs(hunt.modes), cause, attempt)):
        return None
    graphs, rank = found
    if best := _finish(hunt, weyl_endings(graphs, hunt.rng), cause, rank):
        return best
    if hunt.modes > 1 and (fewer := _triple(hunt, Graphs(hunt.modes, hunt.modes - 1), cause, attempt)):
        best = _finish(hunt, homodyne_endings(fewer[0], hunt.rng), cause, rank)
    if best is None and hunt.model.network.flagged:
        best = _finish(hunt, homodyne_endings(graphs, hunt.rng), cause, rank)
    return best


def _triple(hunt: Hunt, family: Graphs, cause: Cause, attempt: int) -> tuple[Floats, int] | None:
    scale, reach = STARTS[attempt % len(STARTS)]
    base = hunt.rng.uniform(-1, 1, family.coordinates) * min(scale, hunt.max_token / 2)
    latent = LatentMap(hunt.model, family)
    tangent = Tangent.at(latent, base)
    if cause == "collision" and not tangent.has_kernel:
        return None
    walker = Walker(latent, base, tolerance=hunt.closeness(cause), bound=hunt.max_token * (1 - 1e-9))
    aim = hunt.rng.normal(size=family.coordinates)
    while (direction := tangent.along(aim, walker.tolerance / reach)) is None:
        if (reach := reach / 4) < _NEAREST[cause]:
            return None
    path = [*reversed(walker.walk(tangent, -direction, reach)), base, *walker.walk(tangent, direction, reach)]
    if len(path) == 2 and (between := walker.correct(np.mean(path, axis=0), tangent, reach)) is not None:
        path.insert(1, between)  # the fibre ends on one side, and the other was one step
    if len(path) < 3:
        return None
    middle = max(path[1:-1], key=lambda point: _apart(path[0], point, path[-1]))
    if _apart(path[0], middle, path[-1]) < _NEAREST[cause]:
        return None
    # Of l_0, l_1 and l_2, the middle state's is the longest, so it is the one that is never a token.
    return np.array([family.matrix(point) for point in (path[0], path[-1], middle)]), tangent.rank


def _apart(first: Floats, middle: Floats, last: Floats) -> float:
    return float(min(np.linalg.norm(middle - first), np.linalg.norm(last - middle)))


def _finish(hunt: Hunt, endings: Iterable[Ending], cause: Cause, rank: int) -> Counterexample | None:
    """Takes the smallest ending with a wide gap, or else the widest."""
    model, sized = hunt.model, []
    for ending in endings:
        tokens = ending.tokens(hunt.modes)
        if (size := model.size(tokens, np.arange(len(tokens)) >= len(tokens) - 2)) <= hunt.max_token:
            sized.append((size, ending))
    best, widest, answers = None, 0.0, None
    for _, ending in sorted(sized, key=lambda pair: pair[0]):
        if answers is None or ending.h is not None:
            answers = _answers(hunt, ending)
        if (gap := ending.gap(answers)) > widest:
            best, widest = ending, gap
        if widest >= _WIDE:
            break
    return hunt.confirm(best.runs(hunt.modes), cause, shared=2, rank=rank) if best else None


def _answers(hunt: Hunt, ending: Ending) -> Floats:
    """Each state's outcomes for the homodyne tokens."""
    family = Graphs(hunt.modes, ending.u.shape[1])
    extra = ending.tokens(hunt.modes)[:-2]
    runs = [np.vstack([family.tokens(graph[family.upper]), extra]) for graph in ending.graphs]
    return np.array([hunt.model.outputs(tokens, np.zeros(len(tokens), bool)) for tokens in runs])
