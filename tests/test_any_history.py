"""Whatever happens to a project, no decision is lost and no figure differs from a fresh one.

The test keeps its own account of what was decided about each eye, and computes the figures from
that with `retina.measure`, which knows nothing of projects or caches.
"""

import os
import random
import shutil
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image, PngImagePlugin

import napari_retina as retina
from napari_retina.analysis.decisions import Annotation
from napari_retina.io import atomic
from napari_retina.io.fingerprints import pixel_id
from napari_retina.project.autosave import Autosaver
from napari_retina.project.library import Library
from tests.projects import by_file, decide, swapped

STEPS = 60
FIGURES = ("avr", "crae_px", "disc_x", "vein_field_density_share")


@dataclass(frozen=True, eq=False)
class Decided:
    labels: np.ndarray | None = None
    verdict: str = ""
    disc: retina.Disc | None = None
    note: str = ""

    def reopened(self):
        return replace(self, verdict="")


@dataclass(eq=False)
class Eye:
    pixels: np.ndarray
    prediction: object
    name: str | None  # This is None while the photograph is out of the folder.
    decided: Decided = field(default_factory=Decided)
    saved_as: str | None = None
    withheld: dict = field(default_factory=dict)


class Study:
    def __init__(self, folder, photograph, seed, cli):
        self.rng, self.cli, self.folder = random.Random(seed), cli, folder
        self.photos, self.count = folder / "photos", 0
        self.small = cv2.resize(photograph, None, None, 0.6, 0.6, cv2.INTER_AREA)
        self.eyes, self.fresh = [], {}
        for _ in range(3):
            self.add(self.new_name())
        self.project = retina.open_project(self.photos)

    def new_name(self):
        self.count += 1
        return f"{self.rng.choice(['', 'left/', 'visit 2/'])}eye{self.count}.png"

    def add(self, name):
        number = len(self.eyes)
        pixels = np.rot90(self.small[number:], number).copy()
        self.eyes.append(Eye(pixels, retina.predict(pixels), name))
        self.write(self.eyes[-1])

    def write(self, eye):
        text = PngImagePlugin.PngInfo()
        text.add_text("Comment", str(self.rng.random()))
        self.path(eye).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(eye.pixels).save(self.path(eye), pnginfo=text, compress_level=1)

    def path(self, eye):
        return self.photos / eye.name

    def present(self):
        return [eye for eye in self.eyes if eye.name]

    def any_eye(self, whole=False):
        eyes = [eye for eye in self.present() if not (whole and eye.withheld)]
        return self.rng.choice(eyes) if eyes else None

    def labels_of(self, eye):
        return eye.prediction.labels if eye.decided.labels is None else eye.decided.labels

    def edited(self, eye):
        labels, row = self.labels_of(eye).copy(), self.rng.randrange(40, 280)
        labels[row : row + 60] = swapped(labels[row : row + 60])
        return labels

    def some_decision(self, eye):
        """Give a change, and what should be stored after it."""
        now, labels, note = eye.decided, self.edited(eye), str(self.rng.random())
        found = retina.find_landmarks(eye.pixels).disc
        disc = retina.Disc(centre=found.centre, radius=self.rng.uniform(20, 30))
        after_disc = now.reopened() if now.verdict == "done" else now
        approved = replace(now, verdict="done", labels=self.labels_of(eye))
        edit = (
            lambda a: a.edited(labels, eye.prediction, "g"),
            replace(now.reopened(), labels=labels),
        )
        approve = lambda a: a.approved(eye.prediction, "g"), approved
        return self.rng.choice(
            [
                *[edit, approve] * 2,
                (lambda a: a.ungradable("g"), replace(now, verdict="ungradable")),
                (lambda a: a.deciding(disc=disc), replace(after_disc, disc=disc)),
                (lambda a: a.deciding(note=note), replace(now, note=note)),
                (Annotation.without_labels, replace(now.reopened(), labels=None)),
            ]
        )

    def decide(self):
        if eye := self.any_eye(whole=True):
            change, eye.decided = self.some_decision(eye)
            decide(self.path(eye), change)
            eye.saved_as = eye.name

    def kill_while_saving(self):
        """A process of its own ends just before one of the renames that a save is made of."""
        eye = self.any_eye(whole=True)
        if eye is None:
            return
        (change, after), survived = self.some_decision(eye), self.rng.randrange(3)
        if os.fork() == 0:
            calls = iter(range(survived))

            def rename_or_die(rename):
                return rename if next(calls, None) is not None else os._exit(0)

            try:
                atomic.retry_if_locked = rename_or_die
                saver = Autosaver()
                claim = saver.open(Library(for_a_window=True).look_up(self.path(eye)))
                saver.save(claim, change(claim.latest).deciding(active_seconds=self.count + 0.5))
                saver.flush()
            finally:
                os._exit(0)
        os.wait()
        if retina.analyse(self.path(eye)).decisions.active_seconds == self.count + 0.5:
            eye.decided, eye.saved_as = after, eye.name
        self.count += 1

    def import_labels(self):
        if eye := self.any_eye(whole=True):
            given, labels = self.folder / "given", self.edited(eye)
            shutil.rmtree(given, ignore_errors=True)
            retina.write_labels(given / eye.name, labels)
            assert self.cli("import", self.photos, given, "--overwrite").status == 0
            now = eye.decided.reopened() if eye.decided.verdict == "done" else eye.decided
            eye.decided, eye.saved_as = replace(now, labels=labels), eye.name

    def rename(self):
        eye, name = self.any_eye(), self.new_name()
        (self.photos / name).parent.mkdir(exist_ok=True)
        self.path(eye).rename(self.photos / name)
        eye.name = name

    def swap(self):
        first, second = self.rng.sample(self.present(), 2)
        self.path(first).rename(self.folder / "spare")
        self.path(second).rename(self.path(first))
        (self.folder / "spare").rename(self.path(second))
        first.name, second.name = second.name, first.name

    def new_metadata(self):
        self.write(self.any_eye())

    def replace_photograph(self):
        eye, away = self.any_eye(), [eye for eye in self.eyes if not eye.name]
        name, eye.name = eye.name, None
        if away and len(self.eyes) > 4:
            returning = self.rng.choice(away)
            returning.name = name
            self.write(returning)
        else:
            self.add(name)

    def withhold_or_deliver(self):
        """A file of the work is late or damaged, and then arrives whole."""
        eye = self.any_eye()
        for path, content in eye.withheld.items():
            path.write_bytes(content)
        files = self.files_in_force(eye)
        if eye.withheld or eye.decided.labels is None:
            eye.withheld = {}
            return
        path = self.rng.choice(files)
        eye.withheld = {path: path.read_bytes()}
        self.rng.choice([path.unlink, lambda: path.write_bytes(eye.withheld[path][:40])])()

    def files_in_force(self, eye):
        entry = Library().look_up(self.path(eye)).entry
        assert entry is None or entry.identity.pixels == pixel_id(eye.pixels)
        return entry and [self.project.folder / f for f in (entry.record, entry.labels_file)]

    def harm_the_cache(self):
        files = sorted(path for path in self.project.folder.glob("cache/**/*") if path.is_file())
        for path in self.rng.sample(files, len(files) // 2):
            with suppress(FileNotFoundError):
                other = self.rng.choice(files).read_bytes()
                path.write_bytes(self.rng.choice([other, other[:50], b""]))
        if self.rng.random() < 0.3:
            shutil.rmtree(self.project.folder / "cache", ignore_errors=True)

    def may_fail(self, eye):
        """Its own files are late, or it took the name of a photograph with labels."""
        gone = [other for other in self.eyes if not other.name and other.saved_as == eye.name]
        took_a_name = any(other.decided.labels is not None for other in gone)
        is_undecided = eye.decided.labels is None and not eye.decided.verdict
        return bool(eye.withheld) or (took_a_name and is_undecided)

    def fresh_figures(self, eye):
        if (eye, eye.decided) not in self.fresh:
            landmarks = eye.decided.disc and retina.Landmarks(disc=eye.decided.disc)
            values = retina.measure(eye.pixels, self.labels_of(eye), landmarks).values
            self.fresh[eye, eye.decided] = [values[name] for name in FIGURES]
        return self.fresh[eye, eye.decided]

    def check_measures(self):
        self.cli("measure", self.photos, "--out", self.folder / "table.csv", "--overwrite")
        rows = by_file(self.folder / "table.csv")
        for eye in self.present():
            row = rows.pop(eye.name)
            if row["status"] == "failed" or eye.withheld:
                assert (row["status"], self.may_fail(eye)) == ("failed", True), row["reasons"]
            elif eye.decided.verdict == "ungradable":
                assert row["status"] == "ungradable"
            else:
                figures = [float(row[name]) if row[name] else None for name in FIGURES]
                assert figures == pytest.approx(self.fresh_figures(eye), 1e-5)
        for name, row in rows.items():
            assert not row["avr"]
            assert name in [eye.saved_as for eye in self.eyes if not eye.name or eye.withheld]

    def check_export(self):
        out = self.folder / "out"
        result = self.cli("export", self.photos, "--out", out, "--overwrite")
        done = [e for e in self.present() if e.decided.verdict == "done" and not e.withheld]
        if "no image is done" in result.err:
            assert not done
            return
        rows = by_file(out / "manifest.csv")
        listed = {row["exported_as"] for row in rows.values()} - {""}
        assert listed == {p.relative_to(out / "rite").as_posix() for p in out.rglob("*.png")}
        for eye in self.present():
            row = rows[eye.name]
            if eye in done:
                exported = retina.read_labels(out / "rite" / row["exported_as"])
                assert (np.array_equal(exported, eye.decided.labels), row["problem"]) == (True, "")
            else:
                assert not row["exported_as"] or (row["problem"] and self.may_fail(eye))

    def check_decisions(self):
        for eye in self.present():
            if not eye.withheld:
                stored, expected = retina.analyse(self.path(eye)).annotation, eye.decided
                assert np.array_equal(stored.labels and stored.labels.array, expected.labels)
                decisions = stored.decisions
                assert (decisions.verdict, decisions.note) == (expected.verdict, expected.note)
                assert decisions.disc == (expected.disc or "automatic")

    def bring_everything_back(self):
        for eye in self.eyes:
            for path, content in eye.withheld.items():
                path.write_bytes(content)
            eye.withheld = {}
            if not eye.name:
                eye.name = self.new_name()
                self.write(eye)


ODDS = {
    Study.decide: 8,
    Study.kill_while_saving: 3 if hasattr(os, "fork") else 0,
    Study.import_labels: 2,
    Study.rename: 3,
    Study.swap: 3,
    Study.new_metadata: 2,
    Study.replace_photograph: 2,
    Study.withhold_or_deliver: 3,
    Study.harm_the_cache: 2,
    Study.check_measures: 4,
    Study.check_export: 3,
    Study.check_decisions: 1,
}


@pytest.mark.parametrize("seed", os.environ.get("RETINA_SEEDS", "1 2 3").split())
def test_any_history_of_a_project(tmp_path: Path, photograph, cli, seed):
    study = Study(tmp_path, photograph, seed, cli)
    for step in study.rng.choices(list(ODDS), list(ODDS.values()), k=STEPS):
        step(study)
    study.check_measures()
    study.bring_everything_back()
    study.check_decisions()
    study.check_measures()
    study.check_export()
