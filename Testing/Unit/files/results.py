"""What every result folder must satisfy."""

import json
from html.parser import HTMLParser
from importlib.resources import files

import jsonschema

from neuroct.results.record import read_result
from Testing.Unit.files.dicom_writer import PATIENT, STUDY_DATE

SCHEMA = json.loads(files("neuroct.results").joinpath("result.schema.json").read_text(encoding="utf-8"))
PLANNING = {
    "neck_length_mm": 4.5,
    "neck_span_lps": [[0, 10, 25], [2, 10, 25], [4.5, 10, 25]],
    "flow_is_known": False,
    "arteries": [
        {"role": role, "artery": "", "diameter_mm": mm, "caliper": {"start_lps": [0, 9, 25], "end_lps": [mm, 9, 25]}}
        for role, mm in (("proximal", 3.5), ("distal", 2.5), ("distal", 1.75))
    ],
    "profiles": [],
}


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.text, self.addresses, self.tags = "", [], set()
        self.feed(path.read_text(encoding="utf-8"))
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def checked_result(folder):
    """Its record, once the schema, the list of files and the report's self-containment hold."""
    record, page = read_result(folder), Page(folder / "report.html")
    jsonschema.validate(record, SCHEMA)
    assert record["files"] == sorted(path.name for path in folder.iterdir())
    assert page.addresses
    assert all(address.startswith("data:image/") for address in page.addresses)
    assert all(warning in page.text for warning in record["warnings"])
    return record


def assert_names_no_patient(folder, *logs):
    texts = [log.encode() for log in logs] + [path.read_bytes() for path in folder.iterdir() if path.suffix != ".dcm"]
    for secret in ("Quixote", PATIENT["PatientID"], PATIENT["PatientBirthDate"], STUDY_DATE):
        assert not any(secret.encode() in text for text in texts)
