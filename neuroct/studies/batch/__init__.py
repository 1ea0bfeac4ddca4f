"""One workflow over a cohort, on local processes or a Dask cluster."""

from neuroct.studies.batch.case import Case, Outcome, Settings, Status, Workflow
from neuroct.studies.batch.cohort import read_cohort, usual_workflow
from neuroct.studies.batch.running import run_batch
from neuroct.studies.batch.workers import dask_workers, local_workers

__all__ = [
    "Case",
    "Outcome",
    "Settings",
    "Status",
    "Workflow",
    "dask_workers",
    "local_workers",
    "read_cohort",
    "run_batch",
    "usual_workflow",
]
