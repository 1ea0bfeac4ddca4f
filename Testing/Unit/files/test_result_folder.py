import json
from pathlib import Path

import pytest

from neuroct.errors import InputError
from neuroct.results.folder import check_folder, replacing_result
from neuroct.results.record import new_record, read_result, write_record


def write(folder, text, names=("a.vtp", "b.vtp"), then=lambda: None):
    with replacing_result(folder) as draft:
        for name in names:
            (draft / name).write_text(text)
        then()
        write_record(draft, new_record("vessels", {}, [text], None, None, 0))


def content(folder):
    files = [path for path in folder.iterdir() if not path.name.startswith(".")]
    return {
        path.name: read_result(path)["warnings"][0] if path.suffix == ".json" else path.read_text(encoding="utf-8")
        for path in files
    }


def fail(error):
    def raising():
        raise error

    return raising


def test_a_second_result_replaces_the_first_and_leaves_other_files(tmp_path):
    write(tmp_path, "old")
    (tmp_path / "sac_9.vtp").write_text("theirs")
    write(tmp_path, "new", ["a.vtp"])
    assert content(tmp_path) == {"a.vtp": "new", "result.json": "new", "sac_9.vtp": "theirs"}
    assert len(list(tmp_path.iterdir())) == 3


def test_a_new_folder_appears_whole_or_not_at_all(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path / "out", "new", then=fail(KeyboardInterrupt))
    assert not list(tmp_path.iterdir())
    write(tmp_path / "deep" / "out", "new")
    assert read_result(tmp_path / "deep" / "out")["files"] == ["a.vtp", "b.vtp", "result.json"]


def test_a_full_disk_leaves_the_earlier_result(tmp_path):
    write(tmp_path, "old")
    with pytest.raises(InputError, match="cannot be written: No space"):
        write(tmp_path, "new", then=fail(OSError(28, "No space left on device")))
    assert content(tmp_path) == dict.fromkeys(["a.vtp", "b.vtp", "result.json"], "old")
    assert len(list(tmp_path.iterdir())) == 3


@pytest.mark.parametrize("steps", range(8))
def test_a_swap_cut_short_at_any_step_never_mixes_and_the_next_run_recovers(tmp_path, monkeypatch, steps):
    write(tmp_path, "old")
    allowed = iter(range(steps))

    def until_interrupted(step):
        return lambda *paths, **options: (
            fail(KeyboardInterrupt)() if next(allowed, None) is None else step(*paths, **options)
        )

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", until_interrupted(Path.replace))
        patch.setattr(Path, "unlink", until_interrupted(Path.unlink))
        with pytest.raises(KeyboardInterrupt):
            write(tmp_path, "new", ["a.vtp", "c.vtp"])
    left = content(tmp_path)
    assert len(set(left.values())) <= 1
    assert "result.json" not in left or len(left) == 3
    write(tmp_path, "third", ["d.vtp"])
    assert content(tmp_path) == {"d.vtp": "third", "result.json": "third"}
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("name", ["a.vtp", "result.json"])
def test_a_foreign_file_with_one_of_our_names_is_not_overwritten(tmp_path, name):
    (tmp_path / name).write_text("theirs")
    with pytest.raises(InputError, match=f"{name} that is not NeuroCT's"):
        write(tmp_path, "new")
    assert [path.read_text(encoding="utf-8") for path in tmp_path.iterdir()] == ["theirs"]


def test_a_result_never_replaces_its_own_input(tmp_path):
    write(tmp_path, "old")
    with pytest.raises(InputError, match=r"its own input, a\.vtp"):
        check_folder(tmp_path, [tmp_path / "a.vtp"])


def test_a_file_is_no_place_for_results(tmp_path):
    (tmp_path / "out").write_text("theirs")
    with pytest.raises(InputError, match="out is a file"):
        write(tmp_path / "out", "new")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("{", "not a NeuroCT result"), (json.dumps({"format_version": 2, "neuroct_version": "9.0"}), "NeuroCT 9.0")],
)
def test_a_foreign_or_later_result_is_refused(tmp_path, text, cause):
    (tmp_path / "result.json").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_result(tmp_path)
