"""Whether the quality grade keeps the figures that hold: python -m benchmarks.quality DATA"""

import csv
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import typer

import napari_retina as retina
from benchmarks.damage import DAMAGES, degraded_copies
from napari_retina.analysis.analysis import Analysis
from napari_retina.analysis.results.quality import quality
from napari_retina.imaging.quality import Quality

MOST_AVR_CHANGE = 0.05


def grade(analysis: Analysis) -> Quality:
    try:
        return analysis.result("quality")
    except retina.RetinaError as error:
        return Quality("reject", 0.0, str(error))


def kept_avr(analysis: Analysis) -> float | None:
    """Return AVR, unless the photograph is rejected or has none."""
    return None if grade(analysis).grade == "reject" else analysis.row["avr"]


def read_rows(table: Path) -> list[list[str]]:
    with table.open(newline="") as file:
        _, *rows = csv.reader(file)
    return rows


def clear_cases(data: Path) -> dict[str, list[Path]]:
    cases = defaultdict(list)
    for name, label in read_rows(data / "clinic/test/clear_cases.csv"):
        cases[label].append(data / "clinic/test/images" / name)
    return cases


def report_clear_cases(data: Path) -> None:
    for label, files in clear_cases(data).items():
        grades: Counter[str] = Counter()
        with_avr = 0
        for file in files:
            analysis = retina.analyse(file)
            grades[grade(analysis).grade] += 1
            with_avr += kept_avr(analysis) is not None
        print(f"clinic/test, {len(files)} {label}: {dict(grades)}; {with_avr} keep an AVR")


def report_repeats(data: Path) -> None:
    pairs = read_rows(data / "clinic/repeats/pairs.csv")
    kept = 0
    for pair in pairs:
        analyses = [retina.analyse(data / "clinic/repeats/images" / name) for name in pair]
        kept += all(grade(analysis).grade != "reject" for analysis in analyses)
    print(f"clinic/repeats: neither photograph is rejected in {kept} of {len(pairs)} pairs")


def report_awkward(data: Path) -> None:
    for file in sorted((data / "awkward").iterdir()):
        print(f"awkward/{file.stem}:", *grade(retina.analyse(file)))


def report_test_sets(data: Path) -> None:
    for name in ("DRIVE", "HRF", "LES-AV", "CHASE_DB1", "STARE", "IDRiD", "Drishti-GS"):
        grades: Counter[str] = Counter()
        seconds = []
        for file in sorted((data / name / "test/images").iterdir()):
            analysis = retina.analyse(file)
            grades[grade(analysis).grade] += 1
            inputs = [analysis.result(name) for name in ("photograph", "field", "survey")]
            started = time.process_time()
            quality(*inputs)
            seconds.append(time.process_time() - started)
        print(f"{name}/test: {dict(grades)}; {1000 * np.median(seconds):.0f} ms each")


def report_degraded(data: Path) -> None:
    files = clear_cases(data)["good"][::2]
    files += sorted((data / "LES-AV/test/images").iterdir())[::2]
    files += sorted((data / "DRIVE/test/images").iterdir())[::4]

    originals = 0
    held_by_kind = defaultdict(list)
    held_by_grade = defaultdict(list)
    for file in files:
        clean = retina.analyse(file)
        clean_avr = kept_avr(clean)
        if clean_avr is None:
            continue
        originals += 1
        for kind, _, copy in degraded_copies(clean.result("photograph"), clean.result("field")):
            analysis = retina.analyse(copy)
            avr = kept_avr(analysis)
            if avr is not None:
                holds = abs(avr - clean_avr) <= MOST_AVR_CHANGE
                held_by_kind[kind].append(holds)
                held_by_grade[grade(analysis).grade].append(holds)

    print(f"Degraded copies of {originals} photographs, and those within {MOST_AVR_CHANGE} in AVR:")
    for kind, (_, amounts) in DAMAGES.items():
        held = held_by_kind[kind]
        print(f"  {kind}: {originals * len(amounts)} made, {len(held)} kept, {sum(held)} within")
    held_by_grade["all"] = held_by_grade["good"] + held_by_grade["usable"]
    for name, held in held_by_grade.items():
        print(f"  {name}: {len(held)} kept, {sum(held)} within ({np.mean(held):.1%})")


def main(data: Path, degraded: bool = True) -> None:
    report_clear_cases(data)
    report_repeats(data)
    report_awkward(data)
    report_test_sets(data)
    if degraded:
        report_degraded(data)


if __name__ == "__main__":
    typer.run(main)
