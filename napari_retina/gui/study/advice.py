"""Where the grader is in a folder, and what to do next."""

from collections.abc import Mapping, Sequence

from napari_retina.project.listing import ListRow
from napari_retina.project.splits import ONE_IN

ALL_FINISHED = (
    "Every photograph in the list is finished. In/out exports the labels, and Study table, under "
    "Folder, has the numbers."
)
NEXT_STEP = {
    "new": "Segmenting…",
    "segmented": "N goes to the first doubtful place. W marks it done and goes on.",
    "in progress": "Your corrections are back. N goes on with the review; W marks it done.",
    "done": "It is done. Any change reopens it.",
    "ungradable": "It is ungradable. Reopen, under Folder, takes that back.",
}


def advice(name: str, order: Sequence[str], rows: Mapping[str, ListRow]) -> str:
    state = rows[name].state
    place = f", {order.index(name) + 1} of {len(order)}" if name in order else ""
    if rows[name].problem:
        return f"{name}{place}."
    done = sum(row.decisions.verdict == "done" for row in rows.values())
    if done == ONE_IN and state == "segmented":
        return f"{name}{place}. {done} are done, which is enough for Fine-tune, under Label."
    return f"{name}{place}. {NEXT_STEP[state]}"
