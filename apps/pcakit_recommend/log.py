"""An interaction log with one row for each pair of user and item, and ways to hold rows out."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp

from pcakit.arrays import Array, Matrix

TEST_SHARE = 0.1
VALIDATION_SHARE = 0.12
FIT, VALIDATION, TEST = range(3)


@dataclass(frozen=True)
class Log:
    """Row i pairs ``users[user[i]]`` with ``items[item[i]]``. One that is not ``liked`` was only seen."""

    users: Array
    items: Array
    user: Array
    item: Array
    liked: Array
    time: Array | None

    @classmethod
    def of(
        cls, users: Array, items: Array, user: Array, item: Array, liked: Array, time: Array | None
    ) -> Self:
        """Repeats become one row: at the first one's time, and liked as the latest one says."""
        pairs = user.astype(np.int64) * len(items) + item
        order = np.argsort(pairs, kind="stable") if time is None else np.lexsort((time, pairs))
        starts = np.flatnonzero(np.diff(pairs[order], prepend=-1))
        first, last = order[starts], order[np.append(starts[1:], len(order)) - 1]
        codes = user[first].astype(np.int32), item[first].astype(np.int32)
        return cls(users, items, *codes, liked[last], None if time is None else time[first])

    def matrix(self, rows: Array) -> Matrix:
        """Users by items, with a one for each of ``rows`` (a mask)."""
        ones = np.ones(np.count_nonzero(rows), np.float32)
        return sp.csr_array(
            (ones, (self.user[rows], self.item[rows])), shape=(len(self.users), len(self.items))
        )

    def parts(self, rng: np.random.Generator) -> Array:
        """`FIT`, `VALIDATION` or `TEST` for each row. With times, each user's latest rows are held out.

        Shares are rounded at random, so that users with short histories are tested too.
        """
        rows = np.flatnonzero(self.liked)
        keys = (
            rng.random(len(rows)),
            *(() if self.time is None else (-self.time[rows],)),
            self.user[rows],
        )
        rows = rows[np.lexsort(keys)]
        user = self.user[rows]
        sizes = np.bincount(user, minlength=len(self.users))
        from_last = np.arange(len(rows)) - (np.cumsum(sizes) - sizes)[user]
        tests, checks = (
            (sizes * s + rng.random(len(sizes))).astype(int) for s in (TEST_SHARE, VALIDATION_SHARE)
        )
        held = np.select(
            [from_last < tests[user], from_last < (tests + checks)[user]], [TEST, VALIDATION], FIT
        )
        parts = np.full(len(self.user), FIT, np.int8)
        parts[rows] = np.where(from_last < sizes[user] - 1, held, FIT)
        return parts

    def reshuffled(self, parts: Array, rng: np.random.Generator) -> Array:
        """The same test rows, with each user's other rows dealt at random to fitting and validation."""
        rows = np.flatnonzero(self.liked & (parts != TEST))  # in order of user
        dealt = parts.copy()
        dealt[rows] = parts[rows[np.lexsort((rng.random(len(rows)), self.user[rows]))]]
        return dealt
