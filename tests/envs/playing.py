"""What the environments' tests share: their ids, a random legal player, and a strict comparison."""

import gymnasium
import numpy as np

IDS = {"fit": "blockenv:BlockFit-v0", "puzzle": "blockenv:BlockPuzzle-v0"}
LAYOUTS = ("dict", "flat", "planes")


def make(game="fit", **settings):
    if isinstance(game, str) and game in IDS:
        return gymnasium.make(IDS[game], **settings)
    return gymnasium.make(IDS["fit"], game=game, **settings)


def legal(masks, random):
    """A random legal action for one mask or for each of a batch."""
    return (random.random(masks.shape) + masks).argmax(-1)


def mostly_legal(masks, random):
    """One action in thirty takes no notice of the mask."""
    return legal(masks * (random.random((len(masks), 1)) > 1 / 30), random)


def allowing_all_if_empty(masks):
    """Return single environments' masks as a batch with next-step autoreset gives them."""
    return masks | ~masks.any(axis=1, keepdims=True)


def step_as_a_batch_would(singles, actions):
    """Step a `SyncVectorEnv`. The native batch differs only in the masks of `allowing_all_if_empty`."""
    *results, infos = singles.step(actions)
    if singles.autoreset_mode is gymnasium.vector.AutoresetMode.NEXT_STEP:
        infos["action_mask"] = allowing_all_if_empty(infos["action_mask"])
    return *results, infos


def assert_same(ours, theirs, path="result"):
    """Equal keys, shapes and values throughout, and equal dtypes unless one is a float."""
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys(), path
        for key in theirs:
            assert_same(ours[key], theirs[key], f"{path}[{key!r}]")
    elif isinstance(theirs, list | tuple) or getattr(theirs, "dtype", None) == np.dtype(object):
        for index, pair in enumerate(zip(ours, theirs, strict=True)):
            assert_same(*pair, f"{path}[{index}]")
    elif isinstance(theirs, np.ndarray):
        assert ours.dtype == theirs.dtype or {ours.dtype.kind, theirs.dtype.kind} in ({"f"}, {"f", "i"}), path
        assert np.array_equal(ours, theirs), path
    else:
        assert (type(ours), ours) == (type(theirs), theirs), path
