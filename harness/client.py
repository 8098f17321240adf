"""As much of a client as the benchmarks need. Arrays pass between the socket and NumPy without a copy."""

import contextlib
import http.client
import io
import json
import secrets
import socket
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Json = dict[str, Any]
Arrays = Mapping[str, NDArray[Any]]

_SAFETENSORS_TYPES = {"F16": "<f2", "F32": "<f4", "F64": "<f8", "I32": "<i4", "I64": "<i8"}


class RefusedError(Exception):
    """The service answered with a problem document."""


@dataclass(frozen=True)
class Reply:
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self) -> Json:
        return dict(json.loads(self.text))


@dataclass(frozen=True)
class Client:
    port: int
    key: str | None = None

    def get(self, path: str) -> Json:
        with self._request("GET", path, [], {}) as response:
            return dict(json.load(response))

    @contextlib.contextmanager
    def stored(self, name: str, array: NDArray[Any], dtype: str) -> Iterator[None]:
        """Keeps the array's bytes as a stored tensor of that type, for the length of a `with`."""
        path = f"/v1/tensors/{name}"
        headers = {
            "Content-Type": "application/octet-stream",
            "Content-Length": str(array.nbytes),
            "Warpline-Dtype": dtype,
            "Warpline-Shape": ",".join(map(str, array.shape)),
        }
        with self._request("PUT", f"{path}?durable=false", [_bytes_of(array)], headers):
            pass
        try:
            yield
        finally:
            with self._request("DELETE", path, [], {}):
                pass

    def post(self, path: str, document: Json) -> Json:
        with self._request("POST", path, [json.dumps(document).encode()], {}) as response:
            return dict(json.load(response))

    def send(self, method: str, path: str, body: Json | bytes | None = None, headers: Mapping[str, str] = {}) -> Reply:
        """Gives the reply whatever its status."""
        content = json.dumps(body).encode() if isinstance(body, dict) else body
        with self._exchange(method, path, [content] if content else [], headers) as response:
            return Reply(response.status, response.headers, response.read().decode())

    def begin(self, path: str, headers: Mapping[str, object], first_bytes: bytes) -> socket.socket:
        """Sends the start of a POST, and gives its socket, for a caller that will misbehave."""
        fields = {"Host": "localhost", **self._credentials(), **headers}
        head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
        connection = socket.create_connection(("127.0.0.1", self.port), timeout=60)
        connection.sendall(f"POST {path} HTTP/1.1\r\n{head}\r\n".encode() + first_bytes)
        return connection

    def report(self, job: Json, inputs: Arrays) -> Json:
        """Runs a job and gives its JSON reply, with the kernels and their times."""
        with self._post(job, inputs, "application/json") as response:
            return dict(json.load(response))

    def outputs(self, job: Json, inputs: Arrays) -> tuple[Arrays, list[str]]:
        """Runs a job and gives its outputs, and the names of the kernels that ran."""
        with self._post(job, inputs, "application/x-safetensors") as response:
            header = json.loads(response.read(int.from_bytes(response.read(8), "little")))
            header.pop("__metadata__", None)
            arrays = {}
            for name, entry in sorted(header.items(), key=lambda item: item[1]["data_offsets"]):
                array = arrays[name] = np.empty(entry["shape"], _SAFETENSORS_TYPES[entry["dtype"]])
                if response.readinto(_bytes_of(array)) != array.nbytes:
                    raise http.client.HTTPException(f"the reply ended inside {name}")
            return arrays, [name.strip() for name in response.headers["Warpline-Kernels"].split(",")]

    def _post(
        self, job: Json, inputs: Arrays, accept: str
    ) -> contextlib.AbstractContextManager[http.client.HTTPResponse]:
        boundary = secrets.token_hex(32)

        def opening(name: str, media_type: str) -> bytes:
            headers = f'Content-Disposition: form-data; name="{name}"\r\nContent-Type: {media_type}'
            return f"--{boundary}\r\n{headers}\r\n\r\n".encode()

        body: list[bytes | memoryview] = [opening("job", "application/json"), json.dumps(job).encode(), b"\r\n"]
        for name, array in inputs.items():
            body += [opening(name, "application/x-npy"), _npy_header(array), _bytes_of(array), b"\r\n"]
        body.append(f"--{boundary}--\r\n".encode())
        headers = {"Accept": accept, "Content-Type": f"multipart/form-data; boundary={boundary}"}
        return self._request("POST", "/v1/jobs", body, headers)

    @contextlib.contextmanager
    def _request(
        self, method: str, path: str, body: list[bytes | memoryview], headers: Mapping[str, str]
    ) -> Iterator[http.client.HTTPResponse]:
        with self._exchange(method, path, body, headers) as response:
            if not http.HTTPStatus(response.status).is_success:
                raise RefusedError(f"{response.status}: {json.load(response).get('detail', path)}")
            yield response

    @contextlib.contextmanager
    def _exchange(
        self, method: str, path: str, body: list[bytes | memoryview], headers: Mapping[str, str]
    ) -> Iterator[http.client.HTTPResponse]:
        length = {"Content-Length": str(sum(map(len, body)))} if body else {}
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(method, path, body or None, {**length, **self._credentials(), **headers})
            yield connection.getresponse()

    def _credentials(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.key}"} if self.key else {}


def _bytes_of(array: NDArray[Any]) -> memoryview:
    return array.reshape(-1).view(np.uint8).data


def _npy_header(array: NDArray[Any]) -> bytes:
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": array.dtype.str, "fortran_order": False, "shape": array.shape}
    )
    return header.getvalue()
