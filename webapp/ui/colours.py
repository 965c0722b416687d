"""Shades of one colour that stay readable, by WCAG's contrast ratio, on light and dark pages."""

from collections.abc import Sequence
from typing import NamedTuple, Self

READABLE = 4.6  # WCAG asks for 4.5
_STEPS = 50


class Colour(NamedTuple):
    red: int
    green: int
    blue: int

    @classmethod
    def of(cls, code: str) -> Self:
        """Read `#rrggbb`."""
        return cls(*bytes.fromhex(code.removeprefix("#")))

    def __str__(self) -> str:
        return f"#{bytes(self).hex()}"

    def towards(self, other: "Colour", share: float) -> "Colour":
        return Colour(*(round(a + share * (b - a)) for a, b in zip(self, other, strict=True)))

    def contrast(self, other: "Colour") -> float:
        darker, lighter = sorted([self._luminance(), other._luminance()])
        return (lighter + 0.05) / (darker + 0.05)

    def _luminance(self) -> float:
        red, green, blue = (
            share / 12.92 if share <= 0.04045 else ((share + 0.055) / 1.055) ** 2.4
            for share in (channel / 255 for channel in self)
        )
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue


WHITE, BLACK = Colour(255, 255, 255), Colour(0, 0, 0)


class Scheme(NamedTuple):
    """As `base.css` has them."""

    page: Colour
    hover: Colour  # of its greys, the nearest to the text
    extreme: Colour


LIGHT = Scheme(WHITE, Colour.of("#efefec"), BLACK)
DARK = Scheme(Colour.of("#16171b"), Colour.of("#2e3037"), WHITE)


def palette(brand: Colour, scheme: Scheme) -> dict[str, Colour]:
    """The style sheets' variables. Buttons keep the colour itself; text takes a shade of it."""
    lettering, opposite = sorted([WHITE, BLACK], key=brand.contrast, reverse=True)
    soft = scheme.page.towards(brand, 0.1)
    return {
        "brand": brand,
        "brand-hover": brand.towards(opposite, 0.12),
        "on-brand": lettering,
        "accent": _readable(brand, scheme.extreme, [soft, scheme.hover]),
        "accent-soft": soft,
    }


def _readable(colour: Colour, extreme: Colour, grounds: Sequence[Colour]) -> Colour:
    shades = (colour.towards(extreme, step / _STEPS) for step in range(_STEPS + 1))
    return next(shade for shade in shades if min(map(shade.contrast, grounds)) >= READABLE)
