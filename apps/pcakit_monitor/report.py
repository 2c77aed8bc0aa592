"""The sections of the monitoring report."""

from collections.abc import Iterator

import numpy as np

from pcakit.report import Axis, Block, Chart, Heatmap, Line, Rule, Section, Table
from pcakit_monitor.structure import MEASURES
from pcakit_monitor.verdict import Watched, blamed

EPISODES_SHOWN = 20
COLUMNS_SHOWN = 15


def of_watched(view: Watched) -> list[Section]:
    sections = {
        "Control charts": _control,
        "Episodes": _episodes,
        "Changes of structure": _structure,
    }
    return [
        Section(title, blocks) for title, draw in sections.items() if (blocks := list(draw(view)))
    ]


def _time(view: Watched) -> Axis:
    return Axis("Time" if view.axis.dtype.kind == "M" else "Row")


def _control(view: Watched) -> Iterator[Block]:
    score, over = view.scored.score, Axis("Times the limit", log=True)
    rules = [Rule("limit", y=1)]
    if 0 < view.baseline < len(score):
        rules.append(Rule("end of baseline", x=view.axis[view.baseline]))
    series = [Line("score", view.axis, score)]
    if view.faults is not None and view.faults.any():
        series.append(
            Line(
                "labelled fault",
                view.axis,
                np.where(view.faults, 1.5 * np.nanmax(score, initial=1), np.nan),
            )
        )
    guide = "Above the limit is an alarm. Within the baseline, each stretch is scored by a fit that left it out."
    yield Chart("The alarm score", guide, _time(view), over, series, rules, beside=False)
    guides = {
        "T2": "Distance within the usual patterns.",
        "SPE": "Distance from the usual patterns.",
    }
    for (name, guide), values in zip(guides.items(), view.scored.classic.T, strict=True):
        yield Chart(
            f"Classic {name}",
            f"{guide} For comparison only.",
            _time(view),
            over,
            [Line(name, view.axis, values)],
            rules[:1],
        )


def _episodes(view: Watched) -> Iterator[Block]:
    longest = sorted(view.scored.episodes, key=lambda episode: -episode.alarms)[:EPISODES_SHOWN]
    if not (episodes := sorted(longest, key=lambda episode: episode.first)):
        return
    yield Table(
        "The longest episodes",
        "Alarms close together are one episode. episodes.csv has all.",
        ["", "Start", "End", "Alarms", "Kind", "Columns to blame"],
        [
            [
                f"{n} {view.entities[e.first]}",
                view.times[e.first],
                view.times[e.last],
                f"{e.alarms:,}",
                e.cause,
                blamed(e, view.features),
            ]
            for n, e in enumerate(episodes, 1)
        ],
    )
    blame = np.array([episode.blame for episode in episodes])
    top = np.argsort(-blame.max(axis=0), kind="stable")[:COLUMNS_SHOWN]
    yield Chart(
        "Contributions",
        "Dark cells show where a change is felt. Its cause may lie upstream, and correlated columns share the blame.",
        Axis("Episode"),
        Axis("Column", downward=True),
        [
            Heatmap(
                "Share",
                np.arange(1, len(episodes) + 1).astype(str),
                view.features[top],
                blame[:, top].T,
            )
        ],
    )


def _structure(view: Watched) -> Iterator[Block]:
    ends = view.axis[view.scored.window_ends]
    for name, values, limits in zip(
        MEASURES, view.scored.structure.T, view.structure_limits.T, strict=True
    ):
        if len(ends) and values.any():
            rules = [Rule("limit", y=limit) for limit in limits if limit > 0]
            guide = "Over a sliding window. Beyond a limit, the columns no longer move together as they did."
            yield Chart(
                name.split(" (")[0],
                guide,
                _time(view),
                Axis(name),
                [Line(name, ends, values)],
                rules,
            )
