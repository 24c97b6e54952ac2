"""The report of a training run, as one HTML file."""

from pathlib import Path

from ..models.card import ModelCard
from ..training.evidence import Diagnostics
from .pages import write_page
from .training_figures import diagnostic_figures
from .validation_figures import ranking_figures, validation_figures


def write_training_report(path: Path, card: ModelCard, diagnostics: Diagnostics | None) -> None:
    """Write the model's error, how far to trust it, every figure and the results tables."""
    write_page(
        path,
        "training.html",
        card=card,
        validation=validation_figures(card),
        ranking=ranking_figures(card),
        diagnostics=diagnostic_figures(card, diagnostics),
    )
