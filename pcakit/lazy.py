"""Public names that are imported on first use, so that ``--help`` never waits for scikit-learn."""

from collections.abc import Callable
from importlib import import_module


def exports(package: str, **modules: str) -> Callable[[str], object]:
    """A module ``__getattr__`` that finds each keyword's name in the submodule given for it."""

    def find(name: str) -> object:
        if name not in modules:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(f"{package}.{modules[name]}"), name)

    return find
