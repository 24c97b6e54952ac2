"""A recipe: what to try on a set of spectra, and how to judge it. Model files hold it.

Its fields are the keys of a recipe file. Dialogs list and edit them, so this imports only numpy.
"""

import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..errors import LeafcubeError, blame
from ..folders import RESOURCES
from ..learners.parameters import Value
from ..spectra.cells import listing
from ..spectra.text import read_text
from .overrides import checked_search, with_fixed, with_learner
from .recipe_file import from_toml

SELECTORS = {
    "all": "every feature",
    "pearson": "ranked by |r| with the target",
    "vip": "ranked by variable importance in the PLS projection",
    "coefficients": "ranked by the size of their PLS coefficients",
    "impurity": "ranked by a forest's mean decrease in impurity",
    "permutation": "ranked by a forest's out-of-bag permutation importance",
    "significant": "those with VIP above 1 and a large PLS coefficient",
    "genetic": "chosen by a genetic algorithm in 5 generations",
    "each": "each feature alone",
}
RANKERS = ("pearson", "vip", "coefficients", "impurity", "permutation")
HALVING = "halving"
TARGET_SCALES = {"linear": "the target as it is", "log": "its logarithm, where it is positive"}
TUNERS = {
    "grid": "every setting of the learner's grid",
    "bayes": "Gaussian-process Bayesian search of the learner's ranges",
    "likelihood": "marginal likelihood for ridge and kernel ridge, and the grid for the others",
}
SCHEMES = {
    "k-fold": "every sample is held out once",
    "hold-out": "one share is held out, stratified by the target",
    "three-way": "stratified shares for training, tuning and testing",
}
TABLES = {
    "by-order": "errors by derivative order and learner",
    "each-feature": "the best curve of each feature alone",
    "halving": "the error as the features are halved",
    "stability": "the features' ranks over 10 forests",
    "repeats": "RPD and RMSE over the repeats",
    "train-and-test": "training and test errors of each model",
    "significant": "the significant wavelengths by VIP and coefficients",
    "components": "the residual variance by PLS components",
}

_FOLDER = RESOURCES / "recipes"
_MAX_BYTES = 200_000
_MAX_CANDIDATES = 50_000


def _among(key: str, values: Iterable[str], known: Iterable[str]) -> None:
    for value in values:
        if value not in known:
            raise ValueError(f'{key} cannot be "{value[:60]}". Choose from {", ".join(known)}')


def _within(key: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise ValueError(f"{key} must be from {low:.10g} to {high:.10g}, not {value:.10g}")


@dataclass(frozen=True)
class Cleaning:
    """Where to correct detector splices, and whether to drop deviant replicates and average."""

    splices_nm: tuple[float, ...] = ()
    drop_deviant: bool = False
    average_replicates: bool = False

    def __post_init__(self) -> None:
        for splice_nm in self.splices_nm:
            _within("splices_nm", splice_nm, 200, 20_000)


@dataclass(frozen=True)
class Search:
    """Candidates: every combination of features, selector, size, target scale and learner.

    `keep` sizes a ranking: a count, a cumulative share of the importance, or "halving".
    `parameters` gives a learner's parameter one value to fix it, or several to try.
    """

    features: tuple[str, ...]
    learners: tuple[str, ...]
    selectors: tuple[str, ...] = ("all",)
    keep: tuple[Value, ...] = (0.9,)
    target_scales: tuple[str, ...] = ("linear",)
    parameters: dict[str, dict[str, tuple[Value, ...]]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for key in ("features", "learners", "selectors", "keep", "target_scales"):
            if not getattr(self, key):
                raise ValueError(f"{key} is empty. Give at least one")
        _among("selectors", self.selectors, SELECTORS)
        _among("target_scales", self.target_scales, TARGET_SCALES)
        for size in self.keep:
            count = isinstance(size, int) and size >= 1
            if not (count or size == HALVING or (isinstance(size, float) and 0 < size < 1)):
                raise ValueError(
                    f'keep cannot be {size!r}. Give a count, a share such as 0.9, or "{HALVING}"'
                )

    def __len__(self) -> int:
        subsets = sum(len(self.keep) if each in RANKERS else 1 for each in self.selectors)
        return len(self.features) * subsets * len(self.target_scales) * len(self.learners)


@dataclass(frozen=True)
class Tuning:
    """How settings are chosen inside each training set. `trials` is for Bayesian search."""

    method: str = "grid"
    folds: int = 5
    trials: int = 15

    def __post_init__(self) -> None:
        _among("method", [self.method], TUNERS)
        _within("folds", self.folds, 2, 100)
        _within("trials", self.trials, 2, 500)


@dataclass(frozen=True)
class Scheme:
    """How samples are held out. `folds` is for k-fold, and `test_share` for the others."""

    method: str = "k-fold"
    folds: int = 5
    test_share: float = 0.25
    repeats: int = 1

    def __post_init__(self) -> None:
        _among("method", [self.method], SCHEMES)
        _within("folds", self.folds, 2, 1000)
        _within("test_share", self.test_share, 0.05, 0.4 if self.method == "three-way" else 0.6)
        _within("repeats", self.repeats, 1, 1000)


@dataclass(frozen=True)
class Recipe:
    """With `average` above 1, the model is a weighted average of the best candidates: at most so
    many that are not linear, and the linear ones, which cost next to nothing to map."""

    name: str
    search: tuple[Search, ...]
    summary: str = ""
    cleaning: Cleaning = Cleaning()
    tuning: Tuning = Tuning()
    validation: Scheme = Scheme()
    average: int = 1
    tables: tuple[str, ...] = ()
    seed: int = 0

    def __post_init__(self) -> None:
        _within("the number of candidates", sum(map(len, self.search)), 1, _MAX_CANDIDATES)
        _within("average", self.average, 1, 20)
        _within("seed", self.seed, 0, 2**31 - 1)
        _among("tables", self.tables, TABLES)


def recipe_names() -> tuple[str, ...]:
    """The recipes that come with Leafcube."""
    return tuple(sorted(path.stem for path in _FOLDER.glob("*.toml")))


def recipe_text(name_or_path: str | Path) -> str:
    """A recipe's file, to copy and edit."""
    return read_text(_path_of(name_or_path), _MAX_BYTES)


def parse_recipe(text: str, name: str) -> Recipe:
    """The recipe that a file's text describes. It is called `name` unless it names itself."""
    try:
        recipe = from_toml(Recipe, {"name": name} | tomllib.loads(text))
        return replace(recipe, search=tuple(map(checked_search, recipe.search)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise LeafcubeError(
            f'The recipe "{name}" is not valid TOML: {error}. Text goes in quotes, and lists in '
            "[brackets]."
        ) from error
    except (ValueError, LeafcubeError) as error:
        raise LeafcubeError(f'In the recipe "{name}", {str(error).rstrip(".")}.') from error


def load_recipe(
    name_or_path: str | Path,
    learner: str | None = None,
    features: str | None = None,
    fixed: Sequence[str] = (),
    seed: int = 0,
) -> Recipe:
    """A recipe by name or from a file, held to one learner, to some features or to fixed settings.

    `fixed` holds NAME=VALUE texts. A seed of 0 leaves the recipe's own.
    """
    with blame("recipe"):
        recipe = parse_recipe(recipe_text(name_or_path), Path(name_or_path).stem)
    if not 0 <= seed < 2**31:
        raise LeafcubeError(f"The seed must be from 0 to {2**31 - 1}, not {seed}.", "seed")
    searches = recipe.search
    if learner:
        with blame("learner"):
            # An average's members are cut down to map fast together, which one alone need not be.
            searches = with_learner(searches, learner, plain=recipe.average > 1)
        if recipe.average > 1:
            recipe = replace(recipe, average=1, tuning=replace(recipe.tuning, folds=Tuning.folds))
    if features:
        searches = tuple(replace(each, features=(features,)) for each in searches)
    with blame("set"):
        searches = with_fixed(searches, fixed)
    distinct = tuple(each for i, each in enumerate(searches) if each not in searches[:i])
    return replace(recipe, search=distinct, seed=seed or recipe.seed)


def fixes_features(recipe: Recipe) -> bool:
    """Whether the user chose the features, and not only a learner for one of our recipes."""
    if recipe.name not in recipe_names():
        return True
    theirs, ours = (
        {text for search in each.search for text in search.features}
        for each in (recipe, load_recipe(recipe.name))
    )
    return not (theirs == ours or (len(theirs) > 1 and theirs < ours))


def _path_of(name_or_path: str | Path) -> Path:
    name = str(name_or_path).strip().lower().replace("_", "-")
    if name in recipe_names():
        return _FOLDER / f"{name}.toml"
    path = Path(name_or_path)
    if not path.suffix and len(path.parts) <= 1 and not path.is_file():
        raise LeafcubeError(
            f'There is no recipe "{name[:60]}". Choose from {listing(recipe_names(), 20)}, '
            "or give a .toml file."
        )
    return path
