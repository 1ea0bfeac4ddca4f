import json

import numpy as np
import pytest

from neuroct.errors import InputError
from neuroct.files.points import read_points, read_ventricle_points

FCSV = """# Markups fiducial file version = 5.12
# CoordinateSystem = LPS
# columns = id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label,desc,associatedNodeID
1,1.5,-2,30,0,0,0,1,1,1,0,"MCA, left",,,2,0
2,0,0,0,0,0,0,1,1,1,0,never placed,,,0,0
3,4,5,6.25,0,0,0,1,1,1,0,ACom,,,2,0
"""
LPS = [(1.5, -2, 30), (4, 5, 6.25)]


def markups(*points, **fields):
    return json.dumps({"markups": [{"type": "Fiducial", "coordinateSystem": "LPS", "controlPoints": points} | fields]})


def saved(path, text):
    path.write_text(text, encoding="utf-8", newline="")
    return path


def positions(path):
    return np.array([point.lps for point in read_points(path)])


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text,
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace(",,,2,", ",,,2.0,").replace(",", "\t"),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("= LPS", "= lps,,,,,").replace("\n1,", "\n,,,\n\n1,"),
        lambda text: text.replace(",", ", ").replace("# CoordinateSystem = LPS", '"#CoordinateSystem=1"'),
    ],
)
def test_fcsv_gives_the_placed_points_however_it_was_saved(tmp_path, resave):
    path = saved(tmp_path / "a.fcsv", resave(FCSV))
    np.testing.assert_array_equal(positions(path), LPS)
    assert read_points(path)[1].label == "ACom"


@pytest.mark.parametrize("system", ["RAS", "0"])
def test_fcsv_in_ras_is_turned_to_lps(tmp_path, system):
    path = saved(tmp_path / "a.fcsv", f"# CoordinateSystem = {system}\n1,-1.5,2,30\n2,-4,-5,6.25\n")
    np.testing.assert_array_equal(positions(path), LPS)


@pytest.mark.parametrize(
    ("fields", "scale"), [({}, 1), ({"coordinateSystem": "RAS"}, (-1, -1, 1)), ({"coordinateUnits": "um"}, 1000)]
)
def test_json_gives_the_placed_points_in_lps(tmp_path, fields, scale):
    first, second = ({"position": np.multiply(point, scale).tolist()} for point in LPS)
    unplaced = [{"position": "", "positionStatus": "undefined"}, {"position": [0, 0, 0], "positionStatus": "missing"}]
    np.testing.assert_allclose(
        positions(saved(tmp_path / "a.mrk.json", markups(first, *unplaced, second, **fields))), LPS
    )


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.fcsv", "1,2,3,4\n", "LPS or RAS"),
        ("a.fcsv", FCSV.replace("LPS", "2"), "coordinate system '2'"),
        ("a.fcsv", FCSV.replace("-2", "nan"), "line 4: the position"),
        ("a.mrk.json", markups({"position": [1, 2, 3], "positionStatus": "placed"}), "status must be"),
        ("a.mrk.json", markups({"position": [1, 2]}), "point 1: the position"),
        ("a.mrk.json", markups({"position": [1, 2, 3]}, type="Line"), "no point"),
        ("a.mrk.json", markups()[:-5], "not valid JSON"),
        ("a.mrk.json", "[1, 2, 3]", "not a Slicer point list"),
        ("a.txt", "1 2 3", "not a point list"),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_cause(tmp_path, name, text, cause):
    with pytest.raises(InputError, match=cause):
        read_points(saved(tmp_path / name, text))


def test_ventricle_points_go_by_their_labels(tmp_path):
    labels = ["Ventricle-1", "not ventricle", "Not_Ventricle 2", "ventricles"]
    text = markups(*({"label": label, "position": [number, 0, 0]} for number, label in enumerate(labels)))
    inside, outside = read_ventricle_points(saved(tmp_path / "a.mrk.json", text))
    assert ([point[0] for point in inside], [point[0] for point in outside]) == ([0, 3], [1, 2])
    with pytest.raises(InputError, match="'ventricle' or 'not ventricle'"):
        read_ventricle_points(saved(tmp_path / "b.mrk.json", markups({"label": "notch", "position": [0, 0, 0]})))
