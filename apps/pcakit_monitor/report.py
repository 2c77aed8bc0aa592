"""The sections of the monitoring report."""

from collections.abc import Iterator

import numpy as np

from pcakit.report import Axis, Block, Chart, Heatmap, Line, Rule, Section, Table
from pcakit_monitor.structure import MEASURES, NAMES
from pcakit_monitor.study import Episode
from pcakit_monitor.verdict import Watched

EPISODES_SHOWN = 20
COLUMNS_SHOWN = 15
CLASSIC = {
    "T2": "Distance within the usual patterns. For comparison only.",
    "SPE": "Distance from the usual patterns. For comparison only.",
}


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
    score, baseline = view.scored.score, view.scored.baseline
    time, over, limit = _time(view), Axis("Times the limit", log=True), Rule("limit", y=1)
    rules, series = [limit], [Line("score", view.axis, score)]
    guide = "Above the limit is an alarm."
    if baseline:
        guide += " Within the baseline, each stretch is scored by a fit that left it out."
    if 0 < baseline < len(score):
        rules.append(Rule("end of baseline", x=view.axis[baseline]))
    if view.faults is not None and view.faults.any():
        above = 1.5 * np.nanmax(score, initial=1)
        series.append(Line("labelled fault", view.axis, np.where(view.faults, above, np.nan)))
    yield Chart("The alarm score", guide, time, over, series, rules, beside=False)
    for (name, guide), values in zip(CLASSIC.items(), view.scored.classic.T, strict=True):
        yield Chart(f"Classic {name}", guide, time, over, [Line(name, view.axis, values)], [limit])


def _episodes(view: Watched) -> Iterator[Block]:
    longest = sorted(view.scored.episodes, key=lambda episode: -episode.alarms)[:EPISODES_SHOWN]
    if episodes := sorted(longest, key=lambda episode: episode.first):
        yield _episode_table(view, episodes)
        yield _contributions(view, episodes)


def _episode_table(view: Watched, episodes: list[Episode]) -> Table:
    names = ["Episode", "Start", "End", "Alarms", "Kind", "Columns to blame"]
    rows = [
        [str(n), view.times[e.first], view.times[e.last], f"{e.alarms:,}", e.cause, e.culprits]
        for n, e in enumerate(episodes, 1)
    ]
    if view.entities is not None:
        names.insert(1, "Entity")
        for row, episode in zip(rows, episodes, strict=True):
            row.insert(1, view.entities[episode.first])
    guide = "Alarms close together are one episode. episodes.csv has all."
    return Table("The longest episodes", guide, names, rows)


def _contributions(view: Watched, episodes: list[Episode]) -> Chart:
    blame = np.array([episode.blame for episode in episodes])
    top = np.argsort(-blame.max(axis=0), kind="stable")[:COLUMNS_SHOWN]
    numbers = np.arange(1, len(episodes) + 1).astype(str)
    cells = Heatmap("Share", numbers, view.features[top], blame[:, top].T)
    guide = (
        "Dark cells show where a change is felt. Its cause may lie upstream, and correlated "
        "columns share the blame."
    )
    return Chart("Contributions", guide, Axis("Episode"), Axis("Column", downward=True), [cells])


def _structure(view: Watched) -> Iterator[Block]:
    ends = view.axis[view.scored.window_ends]
    guide = "Over a sliding window. Beyond a limit, the columns no longer move as they did."
    for j, values in enumerate(view.scored.structure.T):
        if values.any():
            rules = [Rule("limit", y=limit) for limit in view.structure_limits[:, j] if limit > 0]
            line = Line(NAMES[j], ends, values)
            yield Chart(NAMES[j], guide, _time(view), Axis(MEASURES[j]), [line], rules)
