import re
from pathlib import Path

from Testing.Unit.files.results import checked_result

PAGE = Path(__file__).parents[3] / "docs" / "python.md"


def test_the_examples_of_the_python_reference_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)), {})
    assert checked_result(tmp_path / "recut")["aneurysms"][0]["edited"] == ["neck_curve"]
    assert checked_result(tmp_path / "ventricles")["volume_ml"]["total"] > 0
    assert capsys.readouterr().out.endswith("stopped\n")
