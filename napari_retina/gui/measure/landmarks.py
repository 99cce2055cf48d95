"""A person's decisions about the disc, the fovea, and what is left out of the measures."""

from napari_retina.gui.workspace.workspace import Workspace
from napari_retina.vessels.graph import DISC_RADIUS
from napari_retina.vessels.landmarks import Disc


def decide(workspace: Workspace, **fields: object) -> None:
    workspace.require_labels().decide(lambda annotation: annotation.deciding(**fields))


def set_in_view(workspace: Workspace, name: str, in_view: bool) -> None:
    """One that was not in view appears in the middle of the field, to be dragged from there."""
    if not in_view:
        decide(workspace, **{name: "not in view"})
        workspace.say("")
        return
    field = workspace.require_labels().analysis.result("field")
    row, col = ((field.outline.min(axis=0) + field.outline.max(axis=0)) / 2).tolist()
    if name == "disc":
        decide(workspace, disc=Disc(centre=(row, col), radius=DISC_RADIUS * field.diameter))
    else:
        decide(workspace, fovea=(row, col))
    workspace.say(f"Drag the {name} to its place.")


def find_again(workspace: Workspace) -> None:
    decide(workspace, disc="automatic", fovea="automatic")


def take_all_back_in(workspace: Workspace) -> None:
    decide(workspace, left_out=())
