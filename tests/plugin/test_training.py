import numpy as np
import pytest
from builders.driving import (
    QTest,
    adapt,
    choose,
    click_at,
    drop,
    finish,
    press,
    type_into,
    wait_until,
)
from builders.plots import write_plots
from leafcube.core.training.recipe import load_recipe, recipe_names
from leafcube.plugin.qt import Qt
from leafcube.plugin.screens.recipe_blocks import RecipeBlocks


@pytest.fixture
def dialog(workbench):
    return workbench.open("train")


def test_from_dropped_spectra_and_a_lab_sheet_to_the_map(dialog, workbench, tmp_path, field):
    drop(dialog, write_plots(tmp_path / "plots.csv", with_cover=False))
    wait_until(lambda: dialog.found.spectra)
    assert "choose a lab sheet" in dialog.found.text()

    cover = np.linspace(50, 100, 60)
    cover[59] = 5000
    sheet = tmp_path / "lab.csv"
    sheet.write_text("id,cover\n" + "".join(f"p{n},{cover[n]}\n" for n in reversed(range(60))))
    drop(dialog.form["traits"], sheet)
    wait_until(lambda: dialog.form["target"].value() == "cover" and dialog.samples.plot.image)

    plot, samples = dialog.samples.plot, dialog.found.spectra.table
    band = int(np.abs(samples.bands.centres_nm - 850).argmin())
    x, y = plot.x_of(samples.bands.centres_nm[band]), plot.y_of(samples.reflectance[59, band])
    click_at(plot, float(x), float(y) - 3)
    assert len(dialog.samples.table.left_out) == 1
    assert dialog.samples.table.left_out <= {"p57", "p58", "p59"}
    dialog.samples.table.leave_out(frozenset())
    dialog.samples.grid.setCurrentIndex(dialog.samples.table.index(59, 0))
    QTest.keyClick(dialog.samples.grid, Qt.Key.Key_Space)
    assert dialog.samples.table.left_out == {"p59"}

    choose(dialog.form["units"], "%")
    choose(dialog.form["level"], "canopy")
    dialog.blocks.editors["search"][0].enter(["bands", "log"])
    type_into(dialog.form["learner"], "plsr")
    filled = []
    dialog.runner.stepped.connect(lambda _: filled.append(dialog.leaderboard.topLevelItemCount()))
    press(dialog.run_button)
    finish(dialog)
    result = dialog.result
    assert (result.samples, result.units, result.recipe) == (59, "%", "auto (changed)")
    assert result.rmse < 1 and max(filled) > 0
    assert result.output.is_file() and result.report == result.output.with_suffix(".html")
    assert "RPD" in dialog.trust.text()

    dialog.tabs.setCurrentIndex(2)
    assert dialog.figures.titles.count() >= 4
    for place in (0, dialog.figures.titles.count() - 1):
        dialog.figures.titles.setCurrentRow(place)
        assert not wait_until(lambda: dialog.figures.picture.image).allGray()

    drop(workbench.panel.form["cube"], field)
    press(dialog.next_steps.map_button)
    assert workbench.panel.form["model"].value() == str(result.output)
    adapt(workbench.panel)


def test_errors_stand_beside_their_fields(dialog, tmp_path):
    press(dialog.run_button)
    assert dialog.form.row("spectra").error.text().startswith("This is needed.")
    drop(dialog, write_plots(tmp_path / "plots.csv"))
    wait_until(lambda: dialog.found.spectra)
    choose(dialog.form["units"], "%")
    type_into(dialog.form["target"], "chlorophyll")
    assert dialog.form["units"].value() is None
    press(dialog.run_button)
    finish(dialog)
    assert "chlorophyll" in dialog.form.row("target").error.text()
    type_into(dialog.form["recipe"], "barley")
    assert "no recipe" in dialog.form.row("recipe").error.text()


@pytest.mark.parametrize("name", recipe_names())
def test_every_block_of_a_recipe_passes_through_its_editor_unchanged(name, tmp_path):
    recipe, blocks = load_recipe(name), RecipeBlocks()
    blocks.load(recipe)
    for place in range(len(recipe.search)):
        blocks.searches.setCurrentIndex(place)
        blocks.searches.activated.emit(place)
        for editor in (editor for editors in blocks.editors.values() for editor in editors):
            editor.edited.emit()
    assert not blocks.changed
    assert load_recipe(blocks.write(tmp_path / "copy.toml")) == recipe


def test_every_key_of_a_recipe_has_an_editor():
    recipe, blocks = load_recipe("auto"), RecipeBlocks()
    tables = {key: getattr(recipe, key) for key in ("cleaning", "tuning", "validation")}
    for block, table in (tables | {"search": recipe.search[0], "": recipe}).items():
        keys = set(vars(table)) - set(blocks.editors) - {"name", "summary", "seed"}
        assert {editor.field.name for editor in blocks.editors[block]} == keys
