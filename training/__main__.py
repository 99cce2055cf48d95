"""`python -m napari_retina.training JOB_FOLDER` runs or resumes the job in a folder."""

import logging
import re
import sys
from pathlib import Path

from napari_retina.errors import RetinaError
from napari_retina.jobs.folder import JobFolder, Status, StoppedWhilePreparingError


def main(job: JobFolder) -> int:
    """Run the job, write any failure into its status, and return the exit code."""
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s", datefmt="%X")
    with job.lock(timeout=5):
        try:
            # Watchers wait for the lock, so it is taken before the slow import of torch.
            from .loop import Run

            Run(job).train()
        except StoppedWhilePreparingError:
            job.write_status(Status(state="stopped"))
        except Exception as error:
            logging.exception("training failed")
            job.write_status(Status(state="failed", message=_in_plain_words(error)))
            return 1
    return 0


def _in_plain_words(error: Exception) -> str:
    """Word an error for the user."""
    if isinstance(error, RetinaError):
        return str(error)
    if isinstance(error, MemoryError) or re.search("out of memory|allocate", str(error)):
        return "there is not enough memory; choose a smaller batch or crop, or fewer images"
    if isinstance(error, OSError):
        return str(error)
    return f"an unexpected error, {error!r}"


if __name__ == "__main__":
    sys.exit(main(JobFolder(Path(sys.argv[1]))))
