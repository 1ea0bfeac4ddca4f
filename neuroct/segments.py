"""The name, colour and SNOMED CT terms of every segment: the same in files, in Slicer and in DICOM."""

from dataclasses import dataclass
from typing import NamedTuple

TERMINOLOGY_CONTEXT = "NeuroCT"  # the extension loads it; none of Slicer's own lists holds an aneurysm
ANATOMY_CONTEXT = "Anatomic codes - DICOM master list"

Colour = tuple[float, float, float]


class Code(NamedTuple):
    value: str
    meaning: str
    scheme: str = "SCT"


@dataclass(frozen=True)
class Segment:
    """`colour` is red, green and blue from 0 to 1."""

    label: int
    name: str
    colour: Colour
    category: Code
    type: Code
    modifier: Code | None = None

    @property
    def terminology(self) -> str:
        """The value of Slicer's TerminologyEntry tag."""
        codes = (self.category, self.type, self.modifier)
        terms = [f"{code.scheme}^{code.value}^{code.meaning}" if code else "^^" for code in codes]
        return "~".join([TERMINOLOGY_CONTEXT, *terms, ANATOMY_CONTEXT, "^^", "^^"])


_ANATOMY = Code("123037004", "Anatomical Structure")
_LESION = Code("49755003", "Morphologically Altered Structure")
_LATERAL = Code("66720007", "Lateral ventricle")
_SAC_COLOURS = ((1.0, 0.76, 0.2), (0.68, 0.5, 0.95), (0.2, 0.62, 0.4), (0.25, 0.45, 0.9))  # none is a caliper's

CALIPER_COLOUR = (1.0, 0.9, 0.3)
NECK_COLOUR, SKULL_COLOUR = (0.45, 0.9, 1.0), (0.1, 0.85, 0.8)
GREW_COLOUR, SHRANK_COLOUR = (0.9, 0.2, 0.15), (0.25, 0.55, 0.95)
GROWTH_SCALE = {-1.0: SHRANK_COLOUR, 0.0: (0.92, 0.92, 0.9), 0.5: (1.0, 0.85, 0.35), 1.5: GREW_COLOUR}  # by mm outwards
VESSELS = Segment(1, "Vessels", (0.85, 0.33, 0.3), _ANATOMY, Code("51114001", "Artery"))
VENTRICLES = (
    Segment(1, "Left lateral ventricle", (0.3, 0.67, 1.0), _ANATOMY, _LATERAL, Code("7771000", "Left")),
    Segment(2, "Right lateral ventricle", (1.0, 0.6, 0.2), _ANATOMY, _LATERAL, Code("24028007", "Right")),
    Segment(3, "Third ventricle", (0.35, 0.85, 0.55), _ANATOMY, Code("49841001", "Third ventricle")),
    Segment(4, "Fourth ventricle", (0.9, 0.5, 0.85), _ANATOMY, Code("35918002", "Fourth ventricle")),
)
VENTRICULAR_BLOOD = Segment(5, "Ventricular blood", (0.95, 0.25, 0.25), _LESION, Code("50960005", "Hemorrhage"))
VENTRICLES_AND_BLOOD = (*VENTRICLES, VENTRICULAR_BLOOD)


def sac_segment(number: int) -> Segment:
    """Aneurysms are numbered from 1, and labelled from 2."""
    colour = _SAC_COLOURS[(number - 1) % len(_SAC_COLOURS)]
    return Segment(number + 1, f"Aneurysm {number}", colour, _LESION, Code("85659009", "Aneurysm"))


def aneurysm_segments(count: int) -> tuple[Segment, ...]:
    return (VESSELS, *map(sac_segment, range(1, count + 1)))
