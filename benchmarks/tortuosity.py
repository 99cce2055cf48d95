"""How well the tortuosities agree with the human ranks of RET-TORT."""

import csv
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
import typer
from scipy.interpolate import CubicSpline
from scipy.stats import spearmanr

import napari_retina as retina

DIAMETER = 1200  # The vessels come without photographs, and span up to 1,054 px.
WIDTH = 7
MEASURES = ("tortuosity_density_per_px", "arc_chord_ratio")


def read_vessels(data):
    """Give each vessel's points as (x, y), by its type and its rank."""
    vessels = defaultdict(list)
    with (data / "RET-TORT/test/centrelines.csv").open() as file:
        for row in csv.DictReader(file):
            vessels[row["type"], int(row["rank"])].append((float(row["x"]), float(row["y"])))
    return vessels


def measure_vessel(points):
    """Draw a smooth vessel through the points, with side branches, and measure it as labels."""
    points = np.array(points)
    steps = np.hypot(*np.diff(points, axis=0).T)
    points = points[np.append(True, steps > 0)]
    along = np.append(0, np.cumsum(steps[steps > 0]))
    line = CubicSpline(along, points, bc_type="natural")(np.arange(0, along[-1]))
    middle = DIAMETER // 2 + 20
    line += middle - (line.min(axis=0) + line.max(axis=0)) / 2

    photograph = np.zeros((2 * middle, 2 * middle, 3), np.uint8)
    cv2.circle(photograph, (middle, middle), DIAMETER // 2, (150, 70, 30), cv2.FILLED)
    labels = np.zeros(photograph.shape[:2], np.uint8)
    cv2.polylines(labels, [np.int32(16 * line)], False, retina.ARTERY, WIDTH - 1, shift=4)
    for index in range(100, len(line) - 100, 150):
        # The branches cut it into segments, and are too short to have a tortuosity themselves.
        x, y = line[index + 3] - line[index - 3]
        branch = [line[index], line[index] + 30 * np.array([-y, x]) / np.hypot(x, y)]
        cv2.polylines(labels, [np.int32(branch)], False, retina.ARTERY, 2)
    photograph[labels > 0] //= 2
    return retina.measure(photograph, labels, retina.Landmarks()).values


def agreement(data):
    """Give Spearman's correlation, by measure and type."""
    values = {key: measure_vessel(points) for key, points in read_vessels(data).items()}
    correlations = {}
    for measure in MEASURES:
        for vessel_type in ("artery", "vein"):
            ranks = [rank for its_type, rank in values if its_type == vessel_type]
            figures = [values[vessel_type, rank][f"artery_field_{measure}"] for rank in ranks]
            correlations[measure, vessel_type] = spearmanr(ranks, figures).statistic
    return correlations


def main(data: Path):
    for (measure, vessel_type), correlation in agreement(data).items():
        print(f"{measure:30}{vessel_type:8}{correlation:.3f}")


if __name__ == "__main__":
    typer.run(main)
