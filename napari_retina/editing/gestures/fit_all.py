"""One command moves the edges of all vessels to where the photograph shows them."""

from napari_retina.editing.edit import Edit
from napari_retina.editing.fitting import fit_segments
from napari_retina.editing.scene import Scene
from napari_retina.editing.tool import Tool


def fit_all(scene: Scene) -> Edit:
    """Fit every vessel to the photograph's edges, as `fit` does with one.

    Parameters
    ----------
    scene : Scene
        The photograph and its labels.

    Returns
    -------
    Edit

    Examples
    --------
    >>> import napari_retina as retina
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> labels = retina.segment(PHOTOGRAPH)
    >>> fitted = retina.fit_all(retina.Scene.of(PHOTOGRAPH, labels)).applied_to(labels)
    >>> print(retina.score(fitted, labels)["av_accuracy"] > 0.99)
    True
    """
    return fit_segments(scene, scene.graph.segments())


TOOL = Tool(
    name="fit all",
    key="Shift-I",
    help="Move the edges of all vessels to where the photograph shows them.",
    edit=lambda scene, gesture: fit_all(scene),
    mouse="none",
    uses_class=False,
    nothing_to_do="The photograph shows no edges that the labels miss.",
)
