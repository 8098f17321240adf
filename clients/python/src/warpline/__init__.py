"""The client of Warpline: NumPy in and out, computed on another machine's GPUs. Start with `Client`."""

from ._client import Client
from ._errors import (
    AccessError,
    BusyError,
    ConflictError,
    InvalidRequestError,
    JobTimeoutError,
    NotFoundError,
    OutputsNotKeptError,
    TooLargeError,
    UnreachableError,
    WarplineError,
)
from ._expr import Expr, StoredTensor
from ._graph import Target
from ._held import LostValueError
from ._jobs import Job, JobInfo, JobWarning, Result
from ._kernels import InOut, Kernel, Launch, Out
from ._lazy import Lazy, Loop, Next
from ._programs import Program, ProgramInfo, TensorType
from ._progress import Progress
from ._reports import KernelParameter, KernelReport
from ._tensors import TensorInfo
from ._usage import DailyUsage, Usage

__all__ = [
    "AccessError",
    "BusyError",
    "Client",
    "ConflictError",
    "DailyUsage",
    "Expr",
    "InOut",
    "InvalidRequestError",
    "Job",
    "JobInfo",
    "JobTimeoutError",
    "JobWarning",
    "Kernel",
    "KernelParameter",
    "KernelReport",
    "Launch",
    "Lazy",
    "Loop",
    "LostValueError",
    "Next",
    "NotFoundError",
    "Out",
    "OutputsNotKeptError",
    "Program",
    "ProgramInfo",
    "Progress",
    "Result",
    "StoredTensor",
    "Target",
    "TensorInfo",
    "TensorType",
    "TooLargeError",
    "UnreachableError",
    "Usage",
    "WarplineError",
]
