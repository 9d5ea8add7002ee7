"""One model: its limits, its prices and how it is asked."""

from dataclasses import dataclass
from typing import NamedTuple

# Providers add text of their own to a prompt, most of it to explain tools.
_HIDDEN_TOKENS = 1000
_BYTES_PER_TOKEN = 3


class Surcharge(NamedTuple):
    """Higher prices that a prompt of more than `above` tokens may be billed at."""

    above: int
    input_price: float
    output_price: float


@dataclass(frozen=True)
class ModelSpec:
    """A model's limits and prices. Prices are USD for a million tokens."""

    name: str
    rpm: int | None
    tpm: int | None
    context: int
    input_price: float
    output_price: float
    max_output: int = 4096
    surcharges: tuple[Surcharge, ...] = ()
    price_assumed: bool = False
    provider: str = ""
    reasons: bool = False
    effort: str | None = None
    caches: bool = False
    cache_markers: bool = False
    """Whether it caches only the prefixes that a request marks."""

    @property
    def window(self) -> int:
        """The tokens that one call may have, in and out."""
        return min(self.context, self.tpm or self.context)

    def cost(self, input_tokens: int, output_tokens: int) -> float:
        """With every surcharge that may apply, and no discount."""
        due = [each for each in self.surcharges if input_tokens > each.above]
        input_price = max([self.input_price, *(each.input_price for each in due)])
        output_price = max([self.output_price, *(each.output_price for each in due)])
        return (input_tokens * input_price + output_tokens * output_price) / 1e6

    def worst_cost(self, size: int) -> float:
        """For a prompt of `size` bytes. No token is shorter than a byte."""
        return self.cost(size + _HIDDEN_TOKENS, self.max_output)

    def likely_tokens(self, size: int) -> int:
        """The tokens that such a call is likely to need."""
        return size // _BYTES_PER_TOKEN + self.max_output

    def prompt_chars(self) -> int:
        """The longest prompt, with a sixth left for JSON's escapes."""
        return (self.window - self.max_output) * _BYTES_PER_TOKEN * 5 // 6


class Preference(NamedTuple):
    """Which model should answer: a `cheap` one, or one that has not been `tried` on the task."""

    cheap: bool = False
    tried: frozenset[str] = frozenset()


NO_PREFERENCE = Preference()
