"""Follows docs/tutorial.md as a reader would, and compares what each block prints with what the page shows."""

import doctest
import re

import pytest
import warpline


def shows(expected, printed):
    """Whether the page's text matches, where `...` stands for anything. An indented line continues the one before."""
    return doctest.OutputChecker().check_output(expected.replace("\n ", "").strip(), printed.strip(), doctest.ELLIPSIS)


def test_the_tutorial_runs_and_prints_what_it_shows(run, url, key, clients, tmp_path, monkeypatch, capsys):
    page = (clients.parent / "docs/tutorial.md").read_text()
    # The first block installs the client and starts the service, which the fixtures have done.
    setup, *blocks = re.findall(r"^(<!-- needs a GPU -->\n)?```(\w+)\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    assert "bin/warpline" in setup[2]
    assert {language for _, language, _ in blocks} == {"sh", "python", "text"}

    # The tests' service has a key and another port, which curl and the client learn from their surroundings.
    (tmp_path / ".curlrc").write_text(f'header = "Authorization: Bearer {key}"\n')
    monkeypatch.setenv("WARPLINE_URL", url)
    monkeypatch.setenv("WARPLINE_KEY", key)
    monkeypatch.chdir(tmp_path)

    session, printed = {}, ""
    for needs_gpu, language, text in blocks:
        if language == "text":
            assert shows(text, printed), f"the page shows\n{text}\nbut the block before it printed\n{printed}"
            printed = ""
            continue
        assert not printed, "the page does not show what a block printed"
        if language == "sh":
            printed = run("bash", "-ec", text.replace("localhost:8080", url), CURL_HOME=str(tmp_path))
        elif needs_gpu:
            with pytest.raises(warpline.InvalidRequestError, match="only on a GPU"):
                exec(text, session)
        else:
            exec(text, session)
            printed = capsys.readouterr().out
    assert not printed, "the page does not show what the last block printed"


def test_its_kernels_are_the_examples_which_the_conformance_suite_runs(clients):
    page = (clients.parent / "docs/tutorial.md").read_text()
    kernels = dict(re.findall(r"^cat > (\w+\.cu) <<'END'\n(.*?)^END", page, re.DOTALL | re.MULTILINE))
    assert kernels.keys() == {"naive_product.cu", "tiled_product.cu"}
    for name, source in kernels.items():
        assert (clients.parent / "examples/kernels" / name).read_text().endswith(source)
