"""The undo histories of the photographs that were left, for when the grader comes back."""

from napari_retina.analysis.decisions import Annotation
from napari_retina.analysis.history import History
from napari_retina.project.autosave import Claim

MOST_PHOTOGRAPHS = 200


class Histories:
    def __init__(self) -> None:
        self._kept: dict[object, tuple[History, object]] = {}

    def keep(self, claim: Claim, history: History) -> None:
        if history:
            self._kept[_key(claim)] = history, _fingerprint(claim.latest)
        if len(self._kept) > MOST_PHOTOGRAPHS:
            del self._kept[next(iter(self._kept))]

    def take(self, claim: Claim) -> History:
        """A history is of no use once someone else has changed the decisions that it leads from."""
        history, left_with = self._kept.pop(_key(claim), (History(), None))
        return history if history and left_with == _fingerprint(claim.latest) else History()


def _fingerprint(annotation: Annotation) -> object:
    return annotation.decisions, annotation.labels and annotation.labels.sha256


def _key(claim: Claim) -> object:
    """The name is no part of it, so that a history follows a rename."""
    return claim.place.catalogue.folder, claim.place.identity.key
