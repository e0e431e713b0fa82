"""Converts the random_state of scikit-learn and scanpy."""

from typing import TypeAlias

import numpy as np

RandomState: TypeAlias = int | np.random.RandomState | np.random.Generator | None


def convert_to_seed(random_state: RandomState) -> int:
    """Return an integer as it is, 0 for None, and otherwise a draw."""
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(4))
    return 0 if random_state is None else random_state
