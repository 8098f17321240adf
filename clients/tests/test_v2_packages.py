"""The kserve and mlserver packages, unmodified, against /v2. Their pins conflict, so each has its own environment."""

import json


def test_kserves_client(run, programs_of, clients, model):
    printed = run(programs_of("kserve") / "python", clients / "tests/programs/kserve_user.py", model)
    # In JSON its client writes null for both NaN and infinity, and neither may be guessed.
    assert "send binary data" in printed


def test_mlservers_codecs(run, programs_of, clients, model):
    printed = run(programs_of("mlserver") / "python", clients / "tests/programs/mlserver_user.py", model)

    assert printed == "warpline\n"


def test_mlservers_batch_command(run, programs_of, url, key, tmp_path):
    x = {"name": "x", "datatype": "FP32", "shape": [1, 2], "data": [-1, 2], "parameters": {"content_type": "np"}}
    (tmp_path / "in.txt").write_text(json.dumps({"inputs": [x]}) + "\n")
    where = ["-u", url.removeprefix("http://"), "-H", f"Authorization: Bearer {key}"]

    run(programs_of("mlserver") / "mlserver", "infer", *where, "-m", "abs", "-i", "in.txt", "-o", "out.txt")

    assert json.loads((tmp_path / "out.txt").read_text())["outputs"][0]["data"] == [1, 2]
