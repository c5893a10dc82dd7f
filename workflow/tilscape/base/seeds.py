"""An independent random stream for each task."""

import hashlib
import json

import numpy as np


def stream(seed: int, *task: str | float) -> np.random.Generator:
    """A generator that depends on the seed and the task's own ids, and on nothing else."""
    digest = hashlib.sha256(json.dumps([seed, *map(str, task)]).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest[:16]))
