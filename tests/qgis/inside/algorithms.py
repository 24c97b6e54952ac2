"""Processing, with the model and the layers that the dock's steps left."""

import processing
from builders import driving, plots
from builders.qgis_project import PROJECT, layers_of, values_of
from builders.real_qgis import workers_in
from qgis import core
from qgis.utils import iface


def run_algorithms(session):
    registry = core.QgsApplication.processingRegistry()
    algorithms = registry.providerById("leafcube").algorithms()
    assert len(algorithms) >= 10 and all(each.shortHelpString() for each in algorithms)
    for algorithm in algorithms:
        dialog = processing.createAlgorithmDialog(algorithm.id())
        dialog.deleteLater()

    cube = PROJECT.mapLayersByName("My field")[0]
    selected = core.QgsProcessingFeatureSourceDefinition(session.polygons.id(), True)
    given = {"MODEL": str(session.model), "CUBES": [cube], "OUTPUT": "TEMPORARY_OUTPUT"}
    outputs = processing.runAndLoadResults("leafcube:map", given | {"AREA": selected})
    (layer,) = layers_of(outputs["OUTPUT"])
    assert layer.renderer().type() == "singlebandpseudocolor" and (values_of(layer) > 0).sum() == 20
    try:
        processing.run("leafcube:map", given | {"OUTPUT": outputs["OUTPUT"]})
    except core.QgsProcessingException as error:
        assert "“Overwrite”" in str(error)
    else:
        raise AssertionError("a map was replaced unasked")

    twin = str(plots.write_field(session.folder / "twin.bil"))
    outputs = processing.runAndLoadResults("leafcube:map", given | {"CUBES": [cube.id(), twin]})
    assert outputs["OUTPUT"].endswith(".vrt") and len(layers_of(outputs["OUTPUT"])) == 1


def run_from_the_toolbox(session):
    """The toolbox's dialog fills in every parameter, and runs the algorithm on another thread."""
    mapping = core.QgsApplication.processingRegistry().algorithmById("leafcube:map")
    assert mapping.parameterDefinition("MODEL").checkValueIsAcceptable("chlorophyll")
    cube = str(session.field.with_suffix(".bil"))
    for name, given, output in (
        ("map", {"MODEL": str(session.model), "CUBES": [cube]}, "toolbox.tif"),
        ("spectra", {"SPECTRA": [str(session.folder / "plots.csv")]}, "gathered.csv"),
        (
            "predict",
            {"MODEL": str(session.model), "SPECTRA": [str(session.folder / "gathered.csv")]},
            "predicted.csv",
        ),
    ):
        path, ended = session.folder / output, []
        dialog = processing.createAlgorithmDialog(f"leafcube:{name}", given | {"OUTPUT": str(path)})
        dialog.algorithmFinished.connect(lambda succeeded, _, ended=ended: ended.append(succeeded))
        dialog.show()
        dialog.runAlgorithm()
        assert driving.wait_until(ended.copy) == [True] and path.is_file()
        dialog.close()


def run_a_model_of_algorithms(session):
    """Train, map and summarise, chained as the model designer chains them."""
    source, model = core.QgsProcessingModelChildParameterSource, core.QgsProcessingModelAlgorithm()
    fixed, after = source.fromStaticValue, lambda child: source.fromChildOutput(child, "OUTPUT")
    table = session.folder / "beds.csv"
    steps = {
        "train": {
            "SPECTRA": fixed([str(session.folder / "plots.csv")]),
            **{"TARGET": fixed("cover"), "LEVEL": fixed("canopy"), "LEARNER": fixed("plsr")},
        },
        "map": {"MODEL": after("train"), "CUBES": fixed([str(session.field)])},
        "fields": {"MAP": after("map"), "POLYGONS": fixed(session.polygons.id())},
    }
    for name, sources in steps.items():
        child = core.QgsProcessingModelChildAlgorithm(f"leafcube:{name}")
        child.setChildId(name)
        for parameter, value in sources.items():
            child.addParameterSources(parameter, [value])
        if name == "fields":
            output = core.QgsProcessingModelOutput("table")
            output.setChildId(name)
            output.setChildOutputName("OUTPUT")
            child.setModelOutputs({"table": output})
        model.addChildAlgorithm(child)
    model.updateDestinationParameters()
    processing.run(model, {model.destinationParameterDefinitions()[0].name(): str(table)})
    header, first, _ = (line.split(",") for line in table.read_text("utf-8-sig").splitlines())
    assert abs(float(first[header.index("mean")]) - plots.COVER[3:7, 3:8].mean()) < 1


def run_a_batch(session):
    from processing.gui.BatchAlgorithmDialog import BatchAlgorithmDialog

    algorithm = core.QgsApplication.processingRegistry().createAlgorithmById("leafcube:waterdemand")
    dialog = BatchAlgorithmDialog(algorithm, iface.mainWindow())
    outputs = [session.folder / f"water_{eto}.tif" for eto in (2, 6)]
    rows = [
        {"CUBE": str(session.field), "ETO": eto, "OUTPUT": str(path)}
        for eto, path in zip((2, 6), outputs, strict=True)
    ]
    panel, context = dialog.mainWidget(), core.QgsProcessingContext()
    while panel.batchRowCount() < len(rows):
        panel.addRow()
    for number, row in enumerate(rows):
        column = panel.parameter_to_column
        panel.tblParameters.cellWidget(number + 1, column["OUTPUT"]).setValue(row.pop("OUTPUT"))
        for name, value in row.items():
            panel.wrappers[number][column[name]].setParameterValue(value, context)
    dialog.runAlgorithm()
    driving.wait_until(lambda: all(path.exists() for path in outputs))
    driving.pause(1)
    low, high = (values_of(core.QgsRasterLayer(str(path)))[9, 9] for path in outputs)
    assert abs(high / low - 3) < 1e-3


def cancel_an_algorithm(session):
    folder, ended = session.folder / "cancelled", []
    given = {"MODEL": str(session.model), "CUBES": [session.given["gigabyte"]]}
    algorithm = core.QgsApplication.processingRegistry().algorithmById("leafcube:map")
    context, feedback = core.QgsProcessingContext(), core.QgsProcessingFeedback()
    given["OUTPUT"] = str(folder / "map.tif")
    task = core.QgsProcessingAlgRunnerTask(algorithm, given, context, feedback)
    task.executed.connect(lambda succeeded, _: ended.append(succeeded))
    core.QgsApplication.taskManager().addTask(task)
    driving.wait_until(lambda: list(folder.glob(".leafcube-draft-*/*")))
    task.cancel()
    assert driving.wait_until(ended.copy) == [False] and len(workers_in(session.folder)) == 2
    driving.wait_until(lambda: not any(folder.iterdir()), 10)


STEPS = (
    run_algorithms,
    run_from_the_toolbox,
    run_a_model_of_algorithms,
    run_a_batch,
    cancel_an_algorithm,
)
