"""The workspace and the features that serve one viewer, made once and shared by its panels.

This is the only place where one feature is connected to another.
"""

from functools import partial
from weakref import WeakKeyDictionary

from napari import Viewer
from napari.components import ViewerModel

from napari_retina.gui.actions import ACTIONS
from napari_retina.gui.compare.comparer import Comparer
from napari_retina.gui.exchange.exchange import Exchange
from napari_retina.gui.exchange.second_reader import SecondReader
from napari_retina.gui.inspect.inspector import Inspector
from napari_retina.gui.label.brush import Brush
from napari_retina.gui.label.click_tools import ClickTools
from napari_retina.gui.measure.feature import Measuring
from napari_retina.gui.review.jobs import ReviewJobs
from napari_retina.gui.review.reviewer import Reviewer
from napari_retina.gui.saving.rescue import CloseGuard
from napari_retina.gui.segment.probabilities import ProbabilityLayers
from napari_retina.gui.segment.segmenter import Segmenter
from napari_retina.gui.study.feature import Study
from napari_retina.gui.train.trainer import Trainer
from napari_retina.gui.workspace.actions import Actions
from napari_retina.gui.workspace.hand import Hand
from napari_retina.gui.workspace.layer_watch import LayerWatch
from napari_retina.gui.workspace.live_prediction import LivePrediction
from napari_retina.gui.workspace.live_scene import LiveScene
from napari_retina.gui.workspace.model_choice import ModelChoice
from napari_retina.gui.workspace.mouse import Mouse
from napari_retina.gui.workspace.napari_internals import (
    bind_plus_key,
    main_window,
    real_viewer,
    survive_removed_layers,
)
from napari_retina.gui.workspace.opener import Opener
from napari_retina.gui.workspace.preview import Preview
from napari_retina.gui.workspace.responsiveness import prepare_interpreter
from napari_retina.gui.workspace.workspace import Workspace


class App:
    def __init__(self, viewer: ViewerModel) -> None:
        prepare_interpreter()
        self.workspace = workspace = Workspace(viewer)
        self.actions = Actions(workspace, ACTIONS, self)
        self.opener = Opener(workspace)
        self.layer_watch = LayerWatch(workspace, self.opener)
        self.models = ModelChoice(workspace)
        self.prediction = LivePrediction(workspace)
        self.live = LiveScene(workspace)
        self.hand = Hand(workspace)
        self.mouse = Mouse(workspace, self.hand)
        self.preview = Preview(workspace, self.hand)

        # The features know only the parts above, so their order does not matter.
        self.segmenter = Segmenter(workspace, self.prediction)
        self.probabilities = ProbabilityLayers(workspace)
        self.click_tools = ClickTools(self.mouse, self.live, self.preview)
        self.brush = Brush(self.mouse, self.live)
        self.reviewer = Reviewer(self.live, self.preview)
        self.review = ReviewJobs(self.reviewer, self.hand)
        self.measuring = Measuring(self.mouse, self.live)
        self.inspector = Inspector(workspace, self.models)
        self.study = Study(self.prediction)
        self.exchange = Exchange(workspace)
        self.second_reader = SecondReader(self.exchange, self.live)
        self.trainer = Trainer(workspace, self.models)
        self.comparer = Comparer(self.hand, self.models)

        self.exchange.imported.connect(self.study.walker.list_again)
        self.second_reader.loaded.connect(self.reviewer.list.use_second_reader)
        self.second_reader.agreement_changed.connect(self.study.folder.show_agreement)
        self.study.folder.counted.connect(self.trainer.set_done_count)


_apps: WeakKeyDictionary[ViewerModel, App] = WeakKeyDictionary()


def app_for(viewer: Viewer) -> App:
    viewer = real_viewer(viewer)
    if viewer not in _apps:
        _apps[viewer] = App(viewer)
        survive_removed_layers(viewer)
        bind_plus_key(viewer, partial(_apps[viewer].actions.perform, "more"))
        CloseGuard(main_window(viewer), _apps[viewer].workspace)
    return _apps[viewer]
