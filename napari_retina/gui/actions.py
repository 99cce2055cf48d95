"""The one table of actions and keys. Buttons, tooltips, bindings and docs/tools.md come from it.

`python -m napari_retina.gui.actions` prints the table for that page.
"""

from typing import Any

from napari_retina.editing.tools import TOOLS
from napari_retina.gui.label import commands
from napari_retina.gui.measure import landmarks
from napari_retina.gui.saving.rescue import save_elsewhere
from napari_retina.gui.workspace.actions import Action, key_table
from napari_retina.gui.workspace.canvas import TRAIN_PANEL
from napari_retina.vessels.classes import ARTERY, CROSSING, UNKNOWN, VEIN


def _class(title: str, key: str, label: int, meaning: str) -> Action:
    return Action(title, key, f"Label as {meaning}.", lambda app: app.hand.choose_class(label))


def _tool(name: str, key: str, help: str) -> Action:
    return Action(name.capitalize(), key, help, lambda app: app.hand.choose_tool(name))


def _cancel(app: Any) -> None:
    app.click_tools.cancel()
    app.review.measuring.stop()


# Each function is given the `App`.
ACTIONS = {
    "open folder": Action(
        "Open folder…",
        "",
        "Work through a folder of photographs.",
        lambda app: app.study.walker.ask_and_open(),
    ),
    "open": Action("Open file…", "", "Open one image file.", lambda app: app.opener.ask_and_open()),
    "segment": Action(
        "Segment",
        "Shift-S",
        "Find the vessels with the chosen model. Asks before it replaces corrections.",
        lambda app: app.segmenter.segment(),
    ),
    "artery": _class("Artery", "A", ARTERY, "artery"),
    "vein": _class("Vein", "V", VEIN, "vein"),
    "crossing": _class("Crossing", "C", CROSSING, "artery and vein at once"),
    "unknown": _class("Unknown", "U", UNKNOWN, "a vessel of unknown type"),
    "as joined": Action(
        "As joined",
        "Shift-J",
        "Trace and Connect give the type of the vessel that they join, until you choose a class.",
        lambda app: app.hand.switch_as_joined(),
    ),
    **{name: _tool(name, tool.key, tool.help) for name, tool in TOOLS.items()},
    "swap": Action(
        "Swap",
        TOOLS["swap"].key,
        f"{TOOLS['swap'].help} In the review for measuring, swap the vessel on show.",
        lambda app: app.review.swap(),
    ),
    "less": Action(
        "Thinner",
        "-",
        "For the vessel under the mouse, or the one being drawn. For faint vessels, take less.",
        lambda app: app.click_tools.change_amount(-1),
    ),
    "more": Action(
        "Thicker",
        "=",
        "The same the other way. The + key does it too.",
        lambda app: app.click_tools.change_amount(+1),
    ),
    "scope": Action(
        "Scope",
        "Q",
        "How far Relabel, Swap and Width reach: the segment, the vessel, or all downstream.",
        lambda app: app.hand.next_scope(),
    ),
    "apply": Action(
        "Apply", "Enter", "Make the change that is on show.", lambda app: app.click_tools.confirm()
    ),
    "cancel": Action(
        "Cancel",
        "Escape",
        "Drop the trace, region or other change under way.",
        _cancel,
    ),
    "brush": _tool(
        "brush",
        "P",
        "Paint the chosen class; [ and ] change the size. A stroke right across a vessel of the "
        "other type makes a crossing.",
    ),
    "erase": _tool("erase", "E", "Paint background."),
    "pan": _tool("pan", "Z", "Drag to move the view. That also works with the click tools."),
    "hold to pan": Action(
        "Pan", "Space", "Hold to pan with a brush.", lambda app: app.hand.hold_to_pan()
    ),
    "next doubt": Action(
        "Next",
        "N",
        "Go on reviewing: to a vessel that AVR rests on, a fix, or a part not yet seen.",
        lambda app: app.review.next(),
    ),
    "accept": Action(
        "Accept",
        "Y",
        "Make the fix on show, or confirm the vessel or the disc, and go on.",
        lambda app: app.review.accept(),
    ),
    "dismiss": Action(
        "Dismiss",
        "X",
        "Never list that fix again, or leave the vessel out of the measures, and go on.",
        lambda app: app.review.dismiss(),
    ),
    "measure": _tool(
        "measure", "G", "Show the measures. Drag the disc or fovea; click a vessel to leave it out."
    ),
    "find again": Action(
        "Find again",
        "",
        "Forget where you put the disc and the fovea.",
        lambda app: landmarks.find_again(app.workspace),
    ),
    "take back in": Action(
        "Use all",
        "",
        "Take back in all that you left out of the measures.",
        lambda app: landmarks.take_all_back_in(app.workspace),
    ),
    "export table": Action(
        "Table…",
        "",
        "Export a row of measures for each photograph of the folder, or for the one on show.",
        lambda app: app.measuring.export.table(),
    ),
    "export segments": Action(
        "Segments…",
        "",
        "Export a row for each segment here.",
        lambda app: app.measuring.export.segments(),
    ),
    "export report": Action(
        "Report…",
        "",
        "Export one HTML page about this photograph.",
        lambda app: app.measuring.export.report(),
    ),
    "peek": Action(
        "Hide labels",
        "H",
        "Hold to see the photograph alone.",
        lambda app: commands.peek(app.workspace),
    ),
    "outlines": Action(
        "Outlines",
        "L",
        "Switch between filled labels and outlines.",
        lambda app: app.hand.switch_outlines(),
    ),
    "flip": Action(
        "Original / enhanced",
        "O",
        "Flip between the photograph and its last enhanced view.",
        lambda app: app.inspector.flip(),
    ),
    "undo": Action(
        "Undo",
        "Control-Z",
        "Take back the last decision about this photograph, whatever it was.",
        lambda app: commands.undo(app.workspace, app.click_tools),
    ),
    "redo": Action(
        "Redo",
        "Control-Shift-Z",
        "Make that change again.",
        lambda app: commands.redo(app.workspace),
    ),
    "previous": Action(
        "◀",
        "PageUp",
        "The previous photograph.",
        lambda app: app.study.walker.step(forward=False),
        needs_a_layer=False,
    ),
    "next": Action(
        "▶",
        "PageDown",
        "The next photograph.",
        lambda app: app.study.walker.step(forward=True),
        needs_a_layer=False,
    ),
    "done": Action(
        "Done and next",
        "W",
        "Mark the photograph done and go to the next unfinished one.",
        lambda app: app.study.walker.finish(),
    ),
    "ungradable": Action(
        "Ungradable",
        "Shift-W",
        "Mark it ungradable and go on.",
        lambda app: app.study.walker.mark_ungradable(),
        needs_a_layer=False,
    ),
    "reopen": Action(
        "Reopen",
        "",
        "Take back done or ungradable. Any edit does too.",
        lambda app: app.study.walker.reopen(),
    ),
    "reset": Action(
        "Reset",
        "",
        "Go back to the prediction. Ctrl+Z undoes it.",
        lambda app: app.study.walker.reset(),
    ),
    "study": Action(
        "Study table…",
        "",
        "Every photograph's figures, what to check first, patients, visits and the study's report.",
        lambda app: app.study.show_table(),
    ),
    "second grader": Action(
        "Blind second grader and ICC…",
        "",
        "Set up a second grader who cannot see your work, and measure the agreement.",
        lambda app: app.study.show_graders(),
    ),
    "train": Action(
        "Fine-tune…",
        "",
        "Open the Train panel.",
        lambda app: app.workspace.canvas.open_panel(TRAIN_PANEL),
    ),
    "compare models": Action(
        "Compare models…",
        "",
        "See each model on this photograph, and score them on the done ones.",
        lambda app: app.comparer.open(),
    ),
    "save elsewhere": Action(
        "Save elsewhere…",
        "",
        "Copy the work to another folder and save there from now on.",
        lambda app: save_elsewhere(app.workspace),
    ),
    "export": Action(
        "Export labels…",
        "Shift-E",
        "Write a PNG in RITE colours at the photograph's size.",
        lambda app: commands.export_labels(app.workspace),
    ),
}

if __name__ == "__main__":
    print(key_table(ACTIONS), end="")
