"""The class that users start with."""

from __future__ import annotations

import datetime
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from ssl import SSLContext
from typing import Any, Literal

from numpy.typing import ArrayLike

from . import _wire
from ._arrays import Array, as_array
from ._expr import Expr, Store, StoredTensor, graph_of
from ._graph import spell_options
from ._jobs import JOB_OPTIONS, Job, JobInfo, Result, Runner, Status
from ._kernels import Defines, Kernel
from ._lazy import Lazy
from ._ops import Ops
from ._programs import Parameters, Program, ProgramInfo, model_parts, traced_program
from ._progress import Listener
from ._tensors import TensorInfo, matching
from ._transport import Transport, from_environment, route
from ._usage import Usage

OnInvalid = Literal["error", "warn"]


class Client(Ops[Array]):
    """A Warpline service. Each op is a method that runs at once and gives arrays; `lazy` has them as expressions.

    Args:
        url: by default $WARPLINE_URL, or else http://localhost:8080.
        key: by default $WARPLINE_KEY.
        device: for jobs that name none: "auto", "cpu", "cuda" or "cuda:N".
        retries: how often a request is sent again. The pauses grow; ten take about 40 s.
        progress: True shows long uploads and jobs on a terminal, and a function is told of them.
        tls: for a private certificate authority, or a client certificate.

    Threads may share one. It can be pickled, unless it has `tls`, and the pickle holds the key.
    """

    def __init__(
        self,
        url: str | None = None,
        *,
        key: str | None = None,
        device: str | None = None,
        retries: int = 10,
        progress: Listener | bool = True,
        tls: SSLContext | None = None,
    ) -> None:
        default_url, default_key = from_environment()
        url, key = url or default_url, default_key if key is None else key
        self._http = Transport(url.strip(), key.strip(), retries, progress, tls)
        self._runner = Runner(self._http, device)
        self.lazy = Lazy(self._runner)

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes idle connections."""
        self._http.reset()

    def run(
        self,
        *outputs: Expr,
        store: Store | None = None,
        device: str | None = None,
        timeout: float | None = None,
        default_dtype: Any = None,
        on_invalid: OnInvalid | None = None,
        name: str | None = None,
        key: str | None = None,
    ) -> Result:
        """Computes expressions as one job, and waits. `store` keeps others under names, all or none, exactly once.

        `key` is an idempotency key of your own, so that a program that is run again does not store again. With
        `on_invalid="warn"`, a value with no answer, such as NaN as an integer, gives a `RuntimeWarning` and no error.
        `timeout` is in seconds, and also ends the wait for a service that does not answer. `name` labels the job in
        the log, and in the list of background jobs.
        """
        graph = graph_of(outputs, store, self._runner)
        return self._runner.run(
            graph, key, device=device, timeout=timeout, default_dtype=default_dtype, on_invalid=on_invalid, name=name
        )

    def submit(
        self,
        *outputs: Expr,
        store: Store | None = None,
        after: Job | str | Iterable[Job | str] | None = None,
        webhook: str | None = None,
        key: str | None = None,
        **options: Any,
    ) -> Job:
        """As `run`, with the same options, but in the background. It returns once the job is durable.

        `after` has the jobs, or their ids, that must succeed before this one runs. `webhook` is a URL that is told of
        its end.
        """
        earlier = [after] if isinstance(after, Job | str) else after or ()
        ids = [job.id if isinstance(job, Job) else job for job in earlier]
        return self._runner.submit(graph_of(outputs, store), key, after=ids or None, webhook=webhook, **options)

    def job(self, id: str) -> Job:
        return Job(self._http, id)

    def jobs(
        self, status: Status | None = None, *, name: str | None = None, tenant: str | None = None
    ) -> Iterator[JobInfo]:
        """Background jobs, newest first. `name` is any part of theirs, in any case. `tenant` is for the operator."""
        return map(JobInfo._of, self._http.pages("jobs", status=status, name=name, tenant=tenant))

    def usage(
        self,
        first: datetime.date | str | None = None,
        last: datetime.date | str | None = None,
        *,
        tenant: str | None = None,
    ) -> Usage:
        """The use from the day `first` to the day `last`, in UTC: by default the 30 days up to today."""
        return Usage._of(self._http.json("GET", route("usage", **{"from": first, "to": last}, tenant=tenant)))

    def put(
        self,
        name: str,
        values: ArrayLike,
        *,
        durable: bool = True,
        ttl: float | None = None,
        if_match: int | None = None,
        replace: bool = True,
        key: str | None = None,
    ) -> StoredTensor:
        """Stores an array. Without `replace`, it raises `ConflictError` if the name is taken."""
        path = route("tensors", name, durable=None if durable else "false", ttl=ttl)
        headers = matching(if_match) | _unless_replacing(replace)
        self._http.json("PUT", path, _wire.encode(as_array(values)), headers=headers, idempotency_key=key)
        return self.tensor(name)

    def put_all(
        self,
        prefix: str,
        arrays: Mapping[str, ArrayLike],
        *,
        durable: bool = True,
        ttl: float | None = None,
        replace: bool = True,
        key: str | None = None,
    ) -> dict[str, StoredTensor]:
        """Stores a checkpoint's arrays, all or none, and gives the stored tensors by the names in `arrays`.

        Each is stored as `prefix` and then its name, with a dot for each slash. The options are those of `put`.
        """
        members = {name.replace("/", "."): as_array(values) for name, values in arrays.items()}
        if len(members) < len(arrays):
            raise ValueError("two names differ only by a slash for a dot, and would be stored as one; rename either")
        path = route("tensors", prefix=prefix, durable=None if durable else "false", ttl=ttl)
        self._http.json("POST", path, _wire.form(members), headers=_unless_replacing(replace), idempotency_key=key)
        return {name: self.tensor(prefix + member) for name, member in zip(arrays, members, strict=True)}

    def tensor(self, name: str) -> StoredTensor:
        """The stored tensor of this name. Nothing is sent, so it need not exist yet."""
        return StoredTensor(self._runner, name)

    def tensors(self, prefix: str | None = None) -> Iterator[TensorInfo]:
        return map(TensorInfo._of, self._http.pages("tensors", prefix=prefix))

    def renew_scratch(self, prefix: str, ttl: float) -> int:
        """Has the scratch tensors under a prefix that have a `ttl` expire that long from now, and says how many."""
        body = _wire.encode({"prefix": prefix, "ttl": ttl})
        return int(self._http.json("POST", route("scratch", "renew"), body)["renewed"])

    def drop_scratch(self, *names: str, prefix: str | None = None) -> int:
        """Deletes scratch tensors, by up to 4,096 names or by a prefix, and says how many there were."""
        body = _wire.encode({"names": names if names or prefix is None else None, "prefix": prefix})
        return int(self._http.json("POST", route("scratch", "drop"), body)["dropped"])

    def put_program(
        self,
        name: str,
        function: Callable[..., Any],
        parameters: Parameters,
        *,
        if_match: int | None = None,
        replace: bool = True,
        key: str | None = None,
        **options: Any,
    ) -> Program:
        """Saves what `function` computes as a new version of a program, and gives that version.

        `parameters` has each one's type and shape, such as `{"x": ("float32", ["batch", 64])}`. The function is called
        once, now, with an expression for each, by name. Arrays that it uses become the program's constants, and stored
        tensors are read at each call. Job options, as in `run`, become the defaults of its calls.

        A function that needs a shape with a free extent, as those of `warpline.numpy` do, is called a second time.
        """
        body = traced_program(self.lazy, function, parameters, options)
        return self._save_program(name, body, {}, matching(if_match) | _unless_replacing(replace), key)

    def put_model(
        self,
        name: str,
        model: _wire.File,
        tokenizer: _wire.File | None = None,
        *,
        external_data: Mapping[str, _wire.File] | None = None,
        if_match: int | None = None,
        replace: bool = True,
        key: str | None = None,
        **options: Any,
    ) -> Program:
        """Saves an ONNX model as a new version of a program, and gives that version. A file is a path, or its bytes.

        `external_data` has the files of weights, by the locations that the model names. With a `tokenizer.json` the
        program takes `text` and gives `embedding`. The options are `precision`; for text `max_tokens`, `truncate`,
        `pooling` and `normalize`; and the defaults of its calls, such as `device`.
        """
        body = model_parts(model, tokenizer, external_data or {})
        return self._save_program(name, body, options, matching(if_match) | _unless_replacing(replace), key)

    def _save_program(
        self, name: str, body: _wire.Body, options: Mapping[str, object], headers: dict[str, str], key: str | None
    ) -> Program:
        path = route("programs", name, **spell_options(options))
        reply = self._http.json("PUT", path, body, headers=headers, idempotency_key=key)
        return Program(self.lazy, name, reply["version"], ProgramInfo._of(reply))

    def program(self, name: str, version: int | None = None) -> Program:
        """The saved program of this name. Nothing is sent, so it need not exist yet."""
        return Program(self.lazy, name, version)

    def programs(self, prefix: str | None = None) -> Iterator[Program]:
        """The saved programs, by name."""
        return (self.program(it["name"]) for it in self._http.pages("programs", prefix=prefix))

    def kernel(
        self, source: str | os.PathLike[str], entry: str | None = None, *, defines: Defines | None = None
    ) -> Kernel:
        """Your own CUDA kernel, from its text or from a `Path`. Launch it with `kernel[grid, block](*arguments)`.

        `entry` is its name, or a template's instance such as "tiled<32>". A source with one kernel needs none.
        `defines` has macros.
        """
        return Kernel(self._runner, source, entry, defines)

    def _apply(
        self, op: str, outputs: Sequence[str | None], operands: Mapping[str, Any], /, **options: Any
    ) -> Sequence[Array]:
        of_job = {name: value for name, value in options.items() if name in JOB_OPTIONS}
        of_step = {name: value for name, value in options.items() if name not in JOB_OPTIONS}
        return self.run(*self.lazy._apply(op, outputs, operands, **of_step), **of_job).outputs


def _unless_replacing(replace: bool) -> dict[str, str]:
    return {} if replace else {"If-None-Match": "*"}
