"""Training a model."""

from dataclasses import replace

import numpy as np

from ..canopy.checks import NotLeavesError
from ..canopy.conditions import Conditions
from ..errors import LeafcubeError, blame
from ..mapping.saved import map_tags
from ..mapping.scene import scene_of
from ..models.adapting import Sight, adapt
from ..models.archive import write_archive
from ..models.card import ModelCard
from ..models.fitting import Goal, fit_model
from ..models.model import Model
from ..progress import Progress
from ..spectra.cells import listing
from ..spectra.samples import Samples, take
from ..training.diagnostics import diagnose
from ..training.recipe import load_recipe, recipe_names
from .checks import check_outputs
from .gather import gather_samples
from .info import describe_model
from .requests.training import TrainRequest, TrainResult
from .scenes import reflectance_cube
from .wording import text_table

_SHOWN_MODELS = 8


def run(request: TrainRequest, progress: Progress) -> TrainResult:
    goal = goal_of(request)
    check_outputs(request, request.spectra)
    samples = gather_samples(request.spectra, request, progress.part(0, 0.05))
    cube = request.for_cube and reflectance_cube(request.for_cube, request, "for_cube")
    inputs = (*samples.files, *(cube.files if cube else ()), request.traits)
    check_outputs(request, inputs)

    trained_by = 0.6 if cube else 0.95
    model, trained = fit_model(
        _without(samples, request.leave_out), goal, progress.part(0.05, trained_by)
    )
    own_card, data = model.fitted[0].card, model.sources[0].data
    if cube:
        sight = scene_of([cube], "canopy", Conditions()).sight
        model = _adapted_for(model, sight, progress.part(trained_by, 0.95))
    write_archive(request.output, replace(model, sources=()) if request.strip else model)

    progress("Drawing the figures", 0.95)
    diagnostics = diagnose(data, trained) if request.report or request.figures else None
    if request.report:
        from ..reports.training_report import write_training_report

        write_training_report(request.report, own_card, diagnostics)
    info = describe_model(model.card)
    lines = _results(own_card)
    if len(model.fitted) > 1:
        lines += [describe_model(own_card).text, f"Adapted to {request.for_cube}:"]
    lines += [info.text, *(f"Wrote {path}" for path in (request.output, request.report) if path)]
    notes = tuple(dict.fromkeys(own_card.notes + info.notes))
    return TrainResult(
        **vars(replace(info, text="\n".join(lines), notes=notes, card=own_card)),
        output=request.output,
        report=request.report,
        leaderboard=own_card.leaderboard,
        diagnostics=diagnostics,
    )


def goal_of(request: TrainRequest) -> Goal:
    """What the request asks to be learnt."""
    recipe = load_recipe(
        request.recipe, request.learner, request.features, request.set, request.seed
    )
    is_ours = recipe.name in recipe_names() and recipe == load_recipe(
        recipe.name, seed=request.seed
    )
    goal = Goal(
        request.target,
        recipe,
        request.units,
        request.level,
        request.group,
        request.per,
        not is_ours,
        request.name,
    )
    if request.reference and request.target.lower() == "reference":
        # A model of one of our maps has that map's trait and units.
        with blame("reference"):
            tags = map_tags(request.reference)
        name, units = tags.get("trait", request.reference.stem), tags.get("units", "")
        goal = replace(goal, name=goal.name or name, units=goal.units or units)
    return goal


def _without(samples: Samples, ids: tuple[str, ...]) -> Samples:
    if not ids:
        return samples
    if unknown := sorted(set(ids) - set(samples.ids)):
        raise LeafcubeError(f"No sample has the id {listing(unknown)} to leave out.", "leave_out")
    kept = take(samples, ~np.isin(samples.ids, ids))
    return replace(kept, notes=(*kept.notes, f"Left out on request: {listing(ids)}."))


def _adapted_for(model: Model, sight: Sight, progress: Progress) -> Model:
    """The model with its fit for a cube. Spectra that cannot be lifted are still matched to it."""
    try:
        fitted = adapt(model, sight, progress)
    except NotLeavesError as error:
        fitted = adapt(model, replace(sight, level="leaf"), progress)
        fitted = replace(fitted, card=replace(fitted.card, notes=(*fitted.card.notes, str(error))))
    return model if fitted is model.fitted[0] else replace(model, fitted=(*model.fitted, fitted))


def _results(card: ModelCard) -> list[str]:
    """The recipe's tables, and the top of the leaderboard."""
    lines = [text_table(table.title, table.header, table.rows) + "\n" for table in card.tables]
    if len(card.leaderboard) > 1:
        shown = card.leaderboard[:_SHOWN_MODELS]
        rows = [(each.name + " *" * each.chosen, each.rmse, f"{each.r2:.3f}") for each in shown]
        title = f"Best of {len(card.leaderboard):,} models (* chosen)"
        lines.append(text_table(title, ("Model", "RMSE", "R²"), rows) + "\n")
    return lines
