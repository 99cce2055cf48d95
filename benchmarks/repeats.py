"""How well two photographs of one eye agree: python -m benchmarks.repeats DATA"""

import argparse
import csv
from pathlib import Path

import numpy as np

import napari_retina as retina
from napari_retina.measures.columns import MEASURES

Values = dict[str, float | None]

UNCERTAINTIES = {
    "avr": "avr_uncertainty",
    "crae_px": "crae_uncertainty_px",
    "crve_px": "crve_uncertainty_px",
}


def measure(path: Path, model: str, widths: str) -> Values:
    """Give a photograph's figures as the table has them, or none unless its row is ok."""
    row = retina.analyse(path, model=model, widths=widths).row
    return {name: row[name] for name in MEASURES} if row["status"] == "ok" else {}


def column(pairs: list[list[Values]], name: str) -> np.ndarray:
    """Give one measure as (pairs, 2), with NaN where it is missing."""
    return np.array([[values.get(name) for values in pair] for pair in pairs], float)


def icc(figures: np.ndarray) -> float:
    """Compute the one-way intraclass correlation, ICC(1,1), of (pairs, 2) figures."""
    within = np.mean(np.diff(figures) ** 2) / 2
    between = 2 * figures.mean(axis=1).var(ddof=1)
    return (between - within) / (between + within) if between + within else np.nan


def print_agreement(pairs: list[list[Values]]) -> None:
    print(f"{'column':48}{'pairs':>6}{'ICC':>7}{'mean':>11}{'difference':>12}{'median':>11}")
    for name in max((values for pair in pairs for values in pair), key=len):
        figures = column(pairs, name)
        figures = figures[~np.isnan(figures).any(axis=1)]
        if len(figures) < 2:
            continue
        differences = abs(np.diff(figures))
        print(
            f"{name:48}{len(figures):6}{icc(figures):7.2f}{figures.mean():11.4g}"
            f"{differences.mean():12.3g}{np.median(differences):11.3g}"
        )


def print_uncertainties(pairs: list[list[Values]]) -> None:
    """Compare the differences with their standard errors. 68% and 95% would be ideal."""
    for name, uncertainty in UNCERTAINTIES.items():
        differences = abs(np.diff(column(pairs, name)))[:, 0]
        errors = np.hypot(*column(pairs, uncertainty).T)
        has_both = ~np.isnan(differences)
        differences = differences[has_both]
        errors = errors[has_both]
        is_surer = errors <= np.median(errors)
        print(
            f"{name}: {np.mean(differences <= errors):.0%} of the differences are within one "
            f"standard error and {np.mean(differences <= 2 * errors):.0%} within two; the surer "
            f"half differs by {differences[is_surer].mean():.3g}, "
            f"the other by {differences[~is_surer].mean():.3g}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="compact")
    parser.add_argument("--widths", default="photograph", choices=["photograph", "mask"])
    arguments = parser.parse_args()
    folder = arguments.data / "clinic/repeats"
    paths = {path.name: path for path in folder.rglob("*.jpg")}
    with (folder / "pairs.csv").open(newline="") as file:
        names = [(row["first"], row["second"]) for row in csv.DictReader(file)]
    pairs = [
        [measure(paths[name], arguments.model, arguments.widths) for name in pair] for pair in names
    ]
    has_avr = ~np.isnan(column(pairs, "avr")).any(axis=1)
    print(f"{has_avr.sum()} of {len(pairs)} pairs ({has_avr.mean():.0%}) are ok in both")
    print_agreement(pairs)
    print_uncertainties(pairs)


if __name__ == "__main__":
    main()
