"""The list of commands."""

import io
import sys

import typer

from napari_retina.cli.console import report
from napari_retina.cli.enhance import enhance
from napari_retina.cli.evaluate import evaluate
from napari_retina.cli.measure import measure
from napari_retina.cli.open import open_gui
from napari_retina.cli.project import export, import_, mark, names
from napari_retina.cli.segment import segment
from napari_retina.cli.study import check, compare, grader, study_report
from napari_retina.cli.train import train
from napari_retina.errors import RetinaError

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
app.command("open")(open_gui)
for command in (segment, measure, enhance, evaluate, train, export):
    app.command()(command)
app.command("import")(import_)
for study_command in (names, check, mark, grader, compare):
    app.command()(study_command)
app.command("report")(study_report)


@app.callback(invoke_without_command=True)
def start(context: typer.Context) -> None:
    """Label retinal arteries and veins. Without a command, start napari on a sample photograph."""
    if context.invoked_subcommand is None:
        open_gui()


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # A pipe on Windows lacks most letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except (RetinaError, OSError) as error:
        report(f"Error: {error}")
        sys.exit(1)
