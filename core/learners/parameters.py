"""A learner's parameters: the values that they take, and the ranges that a search tries."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from ..errors import LeafcubeError
from ..formulas import Formula

Value = int | float | str
Setting = Mapping[str, Value]

# Relative values, so that one setting suits any units and any number of features.
TIMES_SD = "sd"
PER_FEATURE = "/n"


@dataclass(frozen=True)
class Parameter:
    """A number from `low` to `high`, or one of `words`.

    With a `unit`, the number may be relative: "10sd" is 10 times the target's SD, and "0.1/n" is
    0.1 over the scaled features' total variance, which is their number if they are standardised.
    A `share` is a fraction up to 1.0 or else a whole count, as in scikit-learn. Where `high` is
    None, only the words are allowed.
    """

    name: str
    summary: str
    default: Value
    low: float = 0
    high: float | None = None
    whole: bool = False
    share: bool = False
    unit: str = ""
    words: tuple[str, ...] = ()

    def read(self, given: Value | None) -> Value:
        """The value that a user's text or number stands for."""
        text = str(given).strip().lower()
        if text in self.words:
            return text
        unit = self.unit if text.endswith(self.unit) else ""
        number = _number(text.removesuffix(unit).rstrip("* "))
        whole = self.whole or (self.share and (number > 1 or text.isdecimal()))
        if self.high is None or not self.low <= number <= self.high or (whole and number % 1):
            raise LeafcubeError(f"{self.name} cannot be {str(given)[:40]!r}. Give {self.allowed}.")
        if unit:
            return f"{number:g}{unit}"
        return int(number) if whole else number

    @property
    def allowed(self) -> str:
        """The values that it takes, in words."""
        choices = list(self.words)
        if self.share:
            choices[:0] = ["a fraction above 0 and up to 1.0", "a whole count"]
        elif self.high is not None:
            kind = "a whole number" if self.whole else "a number"
            choices[:0] = [f"{kind} from {self.low:g} to {self.high:g}"]
        if self.unit:
            choices.append(f"a relative value such as 0.1{self.unit}")
        return " or ".join(choices)


def _number(text: str) -> float:
    """The value of a number or of arithmetic such as 1/270, or NaN."""
    with suppress(ValueError):
        return float(text)
    try:
        return float(Formula(text).evaluate({}))
    except LeafcubeError:
        return math.nan


def absolute(value: Value, one_unit: float) -> float:
    """A value as a plain number, where a relative value's unit is worth `one_unit`."""
    if isinstance(value, str):
        return float(value.removesuffix(TIMES_SD).removesuffix(PER_FEATURE)) * one_unit
    return float(value)


@dataclass(frozen=True)
class Range:
    """The values that a Bayesian search may try for a parameter."""

    low: float
    high: float
    log: bool = True
    whole: bool = False
    unit: str = ""

    def at(self, fraction: float) -> Value:
        """The value that lies this fraction, from 0 to 1, of the way along."""
        if self.log:
            number = self.low * (self.high / self.low) ** fraction
        else:
            number = self.low + (self.high - self.low) * fraction
        if self.unit:
            return f"{number:.3g}{self.unit}"
        return round(number) if self.whole else float(f"{number:.3g}")
