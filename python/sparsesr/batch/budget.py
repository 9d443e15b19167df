"""A bound on the memory of the images that are in work at once."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Budget:
    def __init__(self, limit: float) -> None:
        self._limit, self._used = limit, 0.0
        self.holders = 0
        self._changed = threading.Condition()

    @contextmanager
    def account(self) -> Iterator[Callable[[float], None]]:
        """Gives a function that waits for room. Its first call counts; what is too large runs alone."""
        held = 0.0

        def reserve(amount: float) -> None:
            nonlocal held
            with self._changed:
                if not held:
                    amount = float(int(min(max(amount, 1), self._limit)))
                    self._changed.wait_for(lambda: self._used + amount <= self._limit)
                    self._used += amount
                    self.holders += 1
                    held = amount

        try:
            yield reserve
        finally:
            with self._changed:
                self._used -= held
                self.holders -= bool(held)
                self._changed.notify_all()
