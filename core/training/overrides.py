"""Checking a recipe's learners and features, and holding it to the ones that a user names."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ..errors import LeafcubeError
from ..learners.catalogue import find_learner

if TYPE_CHECKING:
    from .recipe import Search

_MOST_SETTINGS = 5000


def checked_search(search: "Search") -> "Search":
    """The search with proper names for its learners and parameters, and their values read."""
    learners = tuple(dict.fromkeys(find_learner(name).name for name in search.learners))
    parameters = {}
    for name, grid in search.parameters.items():
        learner, settings = find_learner(name), 1
        if learner.name not in learners:
            raise LeafcubeError(f"{name} has parameters but is not among the learners. Add it.")
        read: dict[str, tuple] = {}
        for key, values in grid.items():
            settings *= len(values)
            if not 0 < settings <= _MOST_SETTINGS:
                raise LeafcubeError(f"{name} must have from 1 to {_MOST_SETTINGS} settings to try.")
            for value in values:
                for proper, typed in learner.read({key: value}).items():
                    read[proper] = (*read.get(proper, ()), typed)
        parameters[learner.name] = read
    return replace(search, learners=learners, parameters=parameters)


def with_learner(searches: Sequence["Search"], name: str, plain: bool) -> tuple["Search", ...]:
    """The searches that try this learner, or else the first, with that learner alone.

    A `plain` learner loses the parameters that the recipe gave it.
    """
    name = find_learner(name).name
    own = [search for search in searches if name in search.learners] or searches[:1]
    return tuple(
        replace(
            search,
            learners=(name,),
            target_scales=search.target_scales[:1],
            parameters={} if plain else {name: search.parameters.get(name, {})},
        )
        for search in own
    )


def with_fixed(searches: Sequence["Search"], fixed: Sequence[str]) -> tuple["Search", ...]:
    """The searches with each NAME=VALUE fixed for every learner that has such a parameter."""
    learners = [find_learner(name) for name in sorted({n for s in searches for n in s.learners})]
    values: dict[str, dict[str, tuple]] = {learner.name: {} for learner in learners}
    for text in fixed:
        name, equals, value = (part.strip() for part in text.partition("="))
        if not (name and equals and value):
            raise LeafcubeError(f'"{text[:60]}" is not NAME=VALUE, as in n_components=10.')
        takers = [
            learner
            for learner in learners
            if name.lower() in (each.name.lower() for each in learner.parameters)
        ]
        if not takers and len(learners) > 1:
            raise LeafcubeError(
                f"None of the recipe's learners ({', '.join(values)}) has a parameter "
                f'"{name[:60]}". Check its spelling, or name the learner with --learner.'
            )
        for learner in takers or learners:
            values[learner.name] |= {k: (v,) for k, v in learner.read({name: value}).items()}
    return tuple(
        replace(
            search,
            parameters={
                name: grid
                for name in search.learners
                if (grid := search.parameters.get(name, {}) | values[name])
            },
        )
        for search in searches
    )
