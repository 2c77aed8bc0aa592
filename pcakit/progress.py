"""Progress bars. They appear inside `showing` on a terminal, and cost nothing anywhere else."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

T = TypeVar("T")

_display: ContextVar["Progress | None"] = ContextVar("display", default=None)


@contextmanager
def showing(activity: str) -> Iterator[None]:
    """Show a running clock for ``activity``, and under it a bar for each `track` loop."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as display:
        display.add_task(activity, total=None)
        token = _display.set(display)
        try:
            yield
        finally:
            _display.reset(token)


def track(items: Collection[T], activity: str) -> Iterator[T]:
    """Yield the items, advancing a bar if one is being shown."""
    display = _display.get()
    if display is None:
        yield from items
        return
    task = display.add_task(f"  {activity}", total=len(items))
    for item in items:
        yield item
        display.advance(task)
    display.remove_task(task)
