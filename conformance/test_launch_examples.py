"""Each kernel of examples/kernels, by curl, from Python and from a saved program."""

import json

import numpy as np
import pytest
import warpline

from conformance.expected import exactly
from conformance.launches import EXAMPLES, example, out, report
from conformance.programs import whole
from conformance.service import from_json

pytestmark = pytest.mark.launch


@pytest.fixture(params=sorted(file.stem for file in EXAMPLES.glob("*.cu")))
def case(request, rng, launches):
    case = example(request.param, rng)
    planned = launches.plan(case.file.read_text(), *case.arguments, **case.fields, **case.inputs).plan
    assert report(planned)["log"] == ""
    assert planned.document["outputs"] == {
        name: {"dtype": it.dtype.name, "shape": list(it.shape)} for name, it in case.outputs.items()
    }
    return case


def test_by_curl(service, launches, case, tmp_path):
    parts = [f"source=@{case.file}", f"arguments={json.dumps(case.arguments)}"]
    parts += [f"{name}={value}" for name, value in case.fields.items()]
    for name, array in case.inputs.items():
        np.save(tmp_path / f"{name}.npy", array)
        parts.append(f"{name}=@{tmp_path / name}.npy")
    words = [word for part in parts for word in ("-F", part)]
    assert json.loads(service.curl("/v1/ops/launch?dryRun=true", *words))["status"] == "planned"
    launches.need_gpu()

    reply = json.loads(service.curl("/v1/ops/launch", *words))
    assert reply["outputs"].keys() == case.outputs.keys()
    for name, truth in case.outputs.items():
        exactly(truth).check(from_json(reply["outputs"][name]))
    case.check_printed(next(it["printed"] for it in reply["kernels"] if it["name"] == "launch"))


def test_from_python(service, launches, case):
    kernel = warpline.Client(service.url, device=service.device).kernel(case.file, case.fields.get("entry"))
    fields = case.fields
    launch = (
        kernel[fields["grid"], fields["block"]]
        if "grid" in fields
        else kernel.forall(fields["threads"], fields.get("block"))
    )
    arguments = [
        warpline.Out(it["shape"]) if isinstance(it, dict) else case.inputs.get(it, it) for it in case.arguments
    ]
    assert case.file.stem in launch.dry_run(*arguments).entry
    launches.need_gpu()

    result = launch.run(*arguments)
    for got, truth in zip(result, case.outputs.values(), strict=True):
        exactly(truth).check(got)
    case.check_printed(result.report.printed)
    assert result.report.ms > 0


def test_from_a_saved_program(launches, programs, case):
    step = {"id": "k", "op": "launch", "source": case.file.read_text(), "arguments": case.arguments, **case.fields}
    parameters = {name: {"dtype": it.dtype.name, "shape": it.shape} for name, it in case.inputs.items()}
    name = programs.put({"parameters": parameters, "steps": [step]})
    planned = launches.plan_call(f"/v1/programs/{name}", case.inputs)

    for _ in range(3):  # The later calls find the plan cached.
        reply = planned.run().ok()
        for got, truth in zip(reply.document["outputs"].values(), case.outputs.values(), strict=True):
            exactly(truth).check(from_json(got))
        case.check_printed(report(reply)["printed"])


def test_a_program_takes_its_sizes_from_each_call(launches, programs, rng):
    source, vector = (EXAMPLES / "vector_add.cu").read_text(), {"dtype": "float32", "shape": ["n"]}
    launches.plan_call("/v1/ops/launch", {"source": source})  # This skips with no NVRTC, where the put would fail.
    step = {"id": "k", "op": "launch", "source": source, "threads": "n", "arguments": ["a", "b", out("c", "n"), "n"]}
    name = programs.put({"parameters": {"a": vector, "b": vector}, "steps": [step], "outputs": {"c": "k.c"}})
    calls = [{"a": whole(rng, n), "b": whole(rng, n)} for n in (1, 256, 257, 100_003, 1)]
    plans = [launches.plan_call(f"/v1/programs/{name}", call) for call in calls]
    assert [report(it.plan)["grid"][0] for it in plans] == [1, 1, 2, 391, 1]

    for call, planned in zip(calls, plans, strict=True):
        exactly(call["a"] + call["b"]).check(planned.run().output("c"))


@pytest.mark.parametrize("tile", [8, 32])
def test_each_instance_of_the_tiled_product(launches, rng, tile):
    m, n, k = 130, 65, 97
    a, b = whole(rng, m, k), whole(rng, k, n)
    fields = {"entry": f"tiled_product<{tile}>", "threads": [n, m], "block": [tile, tile], "a": a, "b": b}
    planned = launches.plan((EXAMPLES / "tiled_product.cu").read_text(), "a", "b", out("c", m, n), m, n, k, **fields)
    assert report(planned.plan)["sharedBytes"] == 2 * 4 * tile**2
    exactly(a @ b).check(planned.run().output("c"))
