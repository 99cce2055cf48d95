"""`python -m napari_retina.training JOB_FOLDER` runs or resumes the job in a folder."""

import logging
import sys
from pathlib import Path

from napari_retina.errors import RetinaError
from napari_retina.jobs.folder import JobFolder, Status


def main(job: JobFolder) -> int:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s", datefmt="%X")
    with job.lock(timeout=5):
        try:
            from .loop import Run  # torch takes seconds to import, and watchers wait for the lock

            Run(job).train()
        except Exception as error:
            logging.exception("training failed")
            cause = str(error) if isinstance(error, RetinaError) else repr(error)
            job.write_status(Status(state="failed", message=cause))
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(JobFolder(Path(sys.argv[1]))))
