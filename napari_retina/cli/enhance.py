from pathlib import Path
from typing import Literal

from napari_retina.cli.batch import Inputs, Out, Overwrite, Settings, parse_settings, write_each
from napari_retina.errors import RetinaError


def enhance(
    inputs: Inputs,
    out: Out,
    method: Literal["vessels", "illumination", "msrcr", "clahe"] = "vessels",
    settings: Settings = None,
    overwrite: Overwrite = False,
) -> None:
    """Enhance photographs and write OUT/<stem>.png."""
    from napari_retina.batch.result_files import FileMaker, Made
    from napari_retina.batch.workers import Workers
    from napari_retina.inspection.enhance import ENHANCEMENTS
    from napari_retina.inspection.settings import check_setting, settings_of
    from napari_retina.io.fingerprints import key_of
    from napari_retina.io.images import encode_png

    function, values = ENHANCEMENTS[method], {}
    known = settings_of(function)
    for name, number in parse_settings(settings).items():
        if name not in known:
            examples = " and ".join(f"{name}={p.default}" for name, p in known.items())
            raise RetinaError(f"cannot set '{name}': {method} takes {examples}")
        values[name] = type(known[name].default)(number)
        check_setting(known[name], values[name])

    def make(photograph: Path) -> Made:
        return Made([encode_png(function(photograph, **values))])

    maker = FileMaker(make, "photograph", key_of(method, sorted(values.items())), overwrite)
    write_each("Enhancing", maker, inputs, [out], Workers(threads=1))
