"""The app's entry point and its settings."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from pcakit.app.contract import App
from pcakit.app.settings import ApplySettings, Settings, Stage, TableOptions


class CorpusOptions(TableOptions):
    text: Annotated[str | None, Stage.PREPARE] = None
    """In a table, the column of documents. By default, the one with the most text."""


class TextSettings(CorpusOptions, Settings):
    label: Annotated[str | None, Stage.PREPARE] = None
    """In a table, the column of classes. By default `label` or `category`; in a folder, the subfolders."""
    components: Annotated[int, Field(ge=2, le=1000)] = 100
    """Dimensions to keep, if the documents allow that many."""


class TextApplySettings(CorpusOptions, ApplySettings):
    pass


def search(fitted: Path, query: str, *, top: int = 10) -> None:
    """Print the documents nearest in meaning to a query: score, id and opening, between tabs.

    Parameters
    ----------
    fitted
        The folder of a finished run, or its model.npz.
    query
        A few words, or a whole document.
    top
        How many to print.
    """
    from pcakit.app.cli import harmless
    from pcakit.app.runner import load_model

    for score, name, opening in load_model(APP, fitted).search(query, top):
        print(f"{score:.3f}", harmless(name), harmless(opening), sep="\t")


APP = App(
    name="text",
    package="pcakit_text",
    title="Text",
    purpose="Find the themes of a folder of documents or a text column, map them, and search by meaning.",
    settings=TextSettings,
    apply_settings=TextApplySettings,
    commands=(search,),
)
