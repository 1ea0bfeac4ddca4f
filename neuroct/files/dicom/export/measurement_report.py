"""Measured values as a DICOM structured report, template TID 1500."""

from collections.abc import Iterator, Sequence
from typing import Any
from zlib import crc32

import highdicom as hd
from pydicom.uid import generate_uid

from neuroct import __version__
from neuroct.files.dicom.export.groups import Group, Value
from neuroct.files.dicom.export.segmentation import concept
from neuroct.files.dicom.export.source import PRODUCT, Source, new_uid
from neuroct.segments import Code

SERIES_NUMBER_OFFSET = 8000
OWN_SCHEME = "99NEUROCT"  # for what no standard has a code for
UNITS = {
    "mm": Code("mm", "millimeter", "UCUM"),
    "mm²": Code("mm2", "square millimeter", "UCUM"),
    "mm³": Code("mm3", "cubic millimeter", "UCUM"),
    "ml": Code("ml", "milliliter", "UCUM"),
    "°": Code("deg", "degree", "UCUM"),
    "%": Code("%", "percent", "UCUM"),
    "": Code("1", "no units", "UCUM"),
}
STANDARD_NAMES = {
    "volume_mm3": Code("118565006", "Volume"),
    "volume_ml": Code("118565006", "Volume"),
    "width_mm": Code("103355008", "Width"),
    "depth_mm": Code("131197000", "Depth"),
}
PROCEDURES = {  # by the source's modality
    "CT": Code("24725-4", "CT Head", "LN"),
    "MR": Code("25056-3", "MRI unspecified body region", "LN"),
    "XA": Code("77343006", "Angiography"),
}
ANY_PROCEDURE = Code("363679005", "Imaging procedure")
COMMENT = Code("121106", "Comment", "DCM")
DEVICE = Code("121007", "Device", "DCM")

GroupTemplate = hd.sr.VolumetricROIMeasurementsAndQualitativeEvaluations | hd.sr.MeasurementsAndQualitativeEvaluations


def build_report(
    source: Source, segmentation: hd.seg.Segmentation, groups: Sequence[Group], title: str
) -> hd.sr.Comprehensive3DSR:
    device = hd.sr.DeviceObserverIdentifyingAttributes(generate_uid(entropy_srcs=[PRODUCT, __version__]), PRODUCT)
    content = hd.sr.MeasurementReport(
        observation_context=hd.sr.ObservationContext(
            observer_device_context=hd.sr.ObserverContext(concept(DEVICE), device)
        ),
        procedure_reported=concept(PROCEDURES.get(source.headers[0].get("Modality"), ANY_PROCEDURE)),
        imaging_measurements=[_measurement_group(group, source, segmentation) for group in groups],
    )
    report = hd.sr.Comprehensive3DSR(
        evidence=[*source.headers, segmentation],
        content=content,
        is_complete=True,
        coding_schemes=[hd.coding_schemes.CodingSchemeIdentificationItem(OWN_SCHEME, f"{PRODUCT} measurements")],
        **source.new_series(SERIES_NUMBER_OFFSET, f"{PRODUCT} {title} measurements"),
    )
    # The values come last, since highdicom copies and searches all that it is given several times over.
    for group, container in zip(groups, report.ContentSequence[-1].ContentSequence, strict=True):
        for value in group.values:
            container.ContentSequence.extend(one[0] for one in _measurements(value, source.frame_of_reference_uid))
        container.ContentSequence.extend(
            hd.sr.TextContentItem(concept(COMMENT), comment, "CONTAINS") for comment in group.comments
        )
    return report


def _measurement_group(group: Group, source: Source, segmentation: hd.seg.Segmentation) -> GroupTemplate:
    """What is measured, still without its values."""
    common: dict[str, Any] = {
        "finding_type": concept(group.kind),
        "finding_sites": [hd.sr.FindingSite(concept(group.kind), concept(group.side))] if group.side else None,
        "algorithm_id": hd.sr.AlgorithmIdentification(PRODUCT, __version__),
    }
    if group.label is not None and (images := list(source.images_with(group.label))):
        return hd.sr.VolumetricROIMeasurementsAndQualitativeEvaluations(
            hd.sr.TrackingIdentifier(segmentation.get_segment_description(group.label).tracking_uid, group.name),
            referenced_segment=hd.sr.ReferencedSegment(
                segmentation.SOPClassUID,
                segmentation.SOPInstanceUID,
                group.label,
                source_images=[
                    hd.sr.SourceImageForSegmentation(image.SOPClassUID, image.SOPInstanceUID, frames)
                    for image, frames in images
                ],
            ),
            **common,
        )
    return hd.sr.MeasurementsAndQualitativeEvaluations(hd.sr.TrackingIdentifier(new_uid(), group.name), **common)


def _measurements(value: Value, frame_of_reference_uid: str) -> Iterator[hd.sr.Measurement]:
    """The value with its calipers, then the ends of its interval."""
    label, unit = value.quantity.label, concept(UNITS[value.quantity.unit])
    scale = 100 if value.quantity.unit == "%" else 1
    lines = [hd.sr.CoordinatesForMeasurement3D("POLYLINE", ends, frame_of_reference_uid) for ends in value.calipers]
    name = STANDARD_NAMES.get(value.key, _own_code(value.key, label))
    yield hd.sr.Measurement(concept(name), round(scale * value.number, 4), unit, referenced_coordinates=lines or None)
    for end, number in zip(("low", "high"), value.interval or (), strict=False):
        name = _own_code(f"{value.key}_{end}", f"{label}, {end} end of the 90 % interval")
        yield hd.sr.Measurement(concept(name), round(scale * number, 4), unit)


def _own_code(key: str, meaning: str) -> Code:
    """From the value's name in result.json, which never changes. Readers stumble over codes of over 16 characters."""
    return Code(f"{crc32(key.encode()):08X}", meaning, OWN_SCHEME)
