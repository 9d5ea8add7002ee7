"""Finds the recipes whose harnesses obey the API and cover the most of a library."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import structlog

from crs.scaffold.generate.api import Function
from crs.scaffold.generate.catalog import Catalog, is_driver, takes_note
from crs.scaffold.generate.composer import compose
from crs.scaffold.generate.harness import Harness, Recipe
from crs.scaffold.generate.library import Library
from crs.scaffold.generate.misuse import fault_of
from crs.scaffold.generate.trial import Edge, Effort, Observation, Trials

log = structlog.get_logger()

MOST_KEPT = 5
THOROUGH = Effort(30_000, 2.5)

_SCREENING, _EXTENDING = Effort(5000, 0.6), Effort(1500, 0.3)
_MOST_ENTRIES, _MOST_LAZY = 24, 3
_USES_TRIED, _MOST_USES = 8, 4
_REPAIR_ROUNDS, _REPAIRS_OF_ONE = 3, 3
# A harness must add this many edges, and this share of those that are covered already.
_LEAST_EDGES, _LEAST_SHARE = 5, 0.05
# Two short runs of the same code differ by more than that.
_SCREENING_MARGIN = 2
_LEAST_EDGES_OF_A_USE, _LEAST_SHARE_OF_A_USE = 3, 0.03
_FEW_EDGES = 100
# Among those that add nearly the most, the API decides, so that noise does not change the choice.
_NEARLY, _NEARLY_FOR_USES = 0.8, 0.97


@dataclass(frozen=True)
class Tried:
    """A harness, and what it did in a trial."""

    harness: Harness
    seen: Observation


@dataclass(frozen=True)
class Sound(Tried):
    """One that has passed, and the recipe for it."""

    recipe: Recipe


def covered_by(tried: Iterable[Tried]) -> frozenset[Edge]:
    return frozenset[Edge]().union(*(each.seen.edges for each in tried))


def adds_enough(edges: frozenset[Edge], covered: frozenset[Edge], margin: int = 1) -> bool:
    if not covered:
        return len(edges) > 1
    return len(edges - covered) >= margin * max(_LEAST_EDGES, _LEAST_SHARE * len(covered))


class Search:
    """Tries each function that takes input, and then what can follow the best of them."""

    def __init__(self, library: Library, trials: Trials, earlier: Sequence[Tried]) -> None:
        self._earlier = earlier
        self.rejected: dict[Function, str] = {}
        """Why each function that was tried gave no harness."""
        self._trials = trials
        self._catalogs = [Catalog(api, library.usage) for api in library.apis]
        self._catalog_of = {f: each for each in self._catalogs for f in each.api.functions}

    def run(self) -> list[Sound]:
        """Those to keep besides the earlier ones."""
        if len(self._earlier) >= MOST_KEPT:
            return []
        entries: list[Recipe] = []
        for catalog in self._catalogs:
            usable = filter(self._compose, map(Recipe, catalog.entries()))
            entries += islice(usable, _MOST_ENTRIES)
        screened = list(self._settle(entries, _SCREENING, {}).values())
        for each in screened:
            self.rejected[each.recipe.entry] = "covers almost nothing"
        bases = self._select(screened, _SCREENING_MARGIN)
        bases += [each for each in self._lazy(screened) if each not in bases][:_MOST_LAZY]
        return self._select(self._finish(self._extend(bases)))

    def _lazy(self, screened: Sequence[Sound]) -> Iterator[Sound]:
        """Those that may only take note of the input, and leave the work to the next call."""
        driven = set[Function]()
        for each in sorted(screened, key=lambda s: (not takes_note(s.recipe.entry), self._rank(s))):
            drivers = set(filter(is_driver, self._uses(each.recipe, each.harness)))
            if drivers - driven and len(each.seen.edges) < _FEW_EDGES:
                driven |= drivers
                yield each

    def _extend(self, bases: Sequence[Sound]) -> list[tuple[Sound, list[Recipe]]]:
        """For each, the recipes to try at length, the fullest first."""
        options = {
            base.recipe: [
                replace(base.recipe, uses=(u,)) for u in self._uses(base.recipe, base.harness)
            ]
            for base in bases
        }
        corpora = {base.recipe.entry: base.seen.corpus for base in bases}
        sound = self._settle([r for each in options.values() for r in each], _EXTENDING, corpora)
        found = []
        for base in bases:
            tried = [sound[recipe] for recipe in options[base.recipe] if recipe in sound]
            # What the entry itself reached by fuzzing on is no merit of the call after it.
            common = base.seen.edges
            if len(tried) > 1:
                entered = {symbol for symbol, _ in common}
                shared = frozenset.intersection(*(each.seen.edges for each in tried))
                common |= {edge for edge in shared if edge[0] in entered}
            chosen: list[Recipe] = []
            least = max(_LEAST_EDGES_OF_A_USE, _LEAST_SHARE_OF_A_USE * len(base.seen.edges))
            while len(chosen) < _MOST_USES and (
                best := _best(tried, common, least, _NEARLY_FOR_USES)
            ):
                chosen.append(best.recipe)
                common |= best.seen.edges
                tried = [
                    each
                    for each in tried
                    if not (is_driver(best.recipe.uses[0]) and is_driver(each.recipe.uses[0]))
                ]
            uses = sorted((recipe.uses[0] for recipe in chosen), key=lambda use: not is_driver(use))
            choices = dict(sorted(c for recipe in (base.recipe, *chosen) for c in recipe.choices))
            full = Recipe(base.recipe.entry, tuple(uses), choices=frozenset(choices.items()))
            found.append((base, [replace(full, varied=True), full, *chosen[:1], base.recipe]))
        return found

    def _finish(self, plans: Sequence[tuple[Sound, list[Recipe]]]) -> list[Sound]:
        """Each gets the first of its recipes that passes a longer trial."""
        waiting = []
        for base, recipes in plans:
            written = ((recipe, self._compose(recipe)) for recipe in reversed(recipes))
            distinct: dict[str, tuple[Recipe, Harness]] = {}
            for recipe, harness in written:
                if harness and self._trials.compiles_alone(harness):
                    distinct.setdefault(harness.source, (recipe, harness))
            waiting.append((base, list(distinct.values())))
        found = []
        while waiting := [(base, left) for base, left in waiting if left]:
            batch = [left.pop() for _, left in waiting]
            corpora = [base.seen.corpus for base, _ in waiting]
            results = self._trials.run([harness for _, harness in batch], THOROUGH, corpora)
            for (recipe, harness), seen, (_, left) in zip(batch, results, waiting, strict=True):
                # An option may change what the caller owes, in ways that no rule foresees.
                suspect = recipe.varied and (seen.crashes or any(n for _, n in seen.branches))
                if self._passes(recipe, harness, seen) and not suspect:
                    found.append(Sound(harness, seen, recipe))
                    left.clear()
        return found

    def _settle(
        self, recipes: Sequence[Recipe], effort: Effort, corpora: Mapping[Function, str]
    ) -> dict[Recipe, Sound]:
        """Those that pass as they are, or with other choices where a fault points to some."""
        found: dict[Recipe, Sound] = {}
        waiting, known = [(recipe, recipe) for recipe in recipes], set(recipes)
        for _ in range(1 + _REPAIR_ROUNDS):
            batch = [(first, r, h) for first, r in waiting if (h := self._compose(r))]
            earlier = [corpora.get(recipe.entry, "") for _, recipe, _ in batch]
            results = self._trials.run([harness for _, _, harness in batch], effort, earlier)
            repairs: dict[Recipe, list[Recipe]] = {}
            for (first, recipe, harness), seen in zip(batch, results, strict=True):
                if self._passes(recipe, harness, seen):
                    found.setdefault(first, Sound(harness, seen, recipe))
                elif fault := fault_of(harness, seen):
                    others = map(recipe.with_next, fault.choices)
                    repairs.setdefault(first, []).extend(r for r in others if r not in known)
                    known.update(repairs[first])
            waiting = [
                (first, recipe)
                for first, others in repairs.items()
                for recipe in others[:_REPAIRS_OF_ONE]
                if first not in found
            ]
        return found

    def _passes(self, recipe: Recipe, harness: Harness, seen: Observation) -> bool:
        fault = fault_of(harness, seen)
        log.debug(
            "tried a harness",
            calls=[function.title for function in (recipe.entry, *recipe.uses)],
            edges=len(seen.edges),
            crashes=[crash.kind for crash in seen.crashes],
            fault=fault and fault.reason,
        )
        if fault and not recipe.uses:
            self.rejected[recipe.entry] = fault.reason
        return not fault

    def _select(self, sound: Iterable[Sound], margin: int = 1) -> list[Sound]:
        taken = {each.harness.name for each in self._earlier}
        left = sorted((each for each in sound if each.harness.name not in taken), key=self._rank)
        kept, covered = list[Sound](), covered_by(self._earlier)
        while len(kept) + len(taken) < MOST_KEPT:
            left = [each for each in left if adds_enough(each.seen.edges, covered, margin)]
            if not (best := _best(left, covered, 1, _NEARLY)):
                break
            kept.append(best)
            covered |= best.seen.edges
            left = [each for each in left if each.harness.name != best.harness.name]
        return kept

    def _uses(self, recipe: Recipe, harness: Harness) -> list[Function]:
        catalog = self._catalog_of[recipe.entry]
        found = dict.fromkeys(
            u for name in harness.objects for u in catalog.uses(name, recipe.entry)
        )
        usable = (use for use in found if self._compose(replace(recipe, uses=(use,))))
        return list(islice(usable, _USES_TRIED))

    def _compose(self, recipe: Recipe) -> Harness | None:
        return compose(self._catalog_of[recipe.entry], recipe)

    def _rank(self, sound: Sound) -> tuple[int, int, int, str]:
        return self._catalog_of[sound.recipe.entry].rank(sound.recipe.entry)


def _best(
    ranked: Sequence[Sound], covered: frozenset[Edge], least: float, nearly: float
) -> Sound | None:
    gains = [len(each.seen.edges - covered) for each in ranked]
    enough = max(least, nearly * max(gains, default=0))
    return next((each for each, gain in zip(ranked, gains, strict=True) if gain >= enough), None)
