"""Strategies that damage a valid JSON document, for fuzzing whatever reads it."""

import copy

from hypothesis import strategies as st

ANY_JSON = st.recursive(
    st.sampled_from([None, True, -1, 0, 1, 2.5, 191, 2**64, 10**400, float("nan"), "", "fit", "#", "\ud800"])
    | st.text("#./-x 1", max_size=9),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["size", "a"]), inner),
    max_leaves=4,
)


@st.composite
def damaged(draw, document):
    """The document with one part, at any depth, replaced or left out."""
    holder = [copy.deepcopy(document)]
    parent, key = draw(st.sampled_from([(holder, 0), *_places(holder[0])]))
    if parent is not holder and draw(st.integers(0, 4)) == 0:
        del parent[key]
    else:
        parent[key] = draw(ANY_JSON)
    return holder[0]


def _places(part):
    keys = part if isinstance(part, dict) else range(min(len(part), 2)) if isinstance(part, list) else ()
    for key in keys:
        yield part, key
        yield from _places(part[key])
