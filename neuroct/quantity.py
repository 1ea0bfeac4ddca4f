"""How a measured value is named and shown."""

from typing import NamedTuple


class Quantity(NamedTuple):
    """A unit of "%" shows a share, which is stored from 0 to 1, as a percentage."""

    label: str
    unit: str
    decimals: int

    def number(self, value: float) -> str:
        return f"{value * (100 if self.unit == '%' else 1):z.{self.decimals}f}"

    def text(self, value: float | None) -> str:
        return "not measured" if value is None else f"{self.number(value)} {self.unit}".rstrip()
