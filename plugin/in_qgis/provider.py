"""The Processing provider: one algorithm for each job that has a command."""

from qgis.core import QgsProcessingProvider

from ...core.jobs.catalogue import JOBS
from ..qt import QtGui, icon
from .algorithm import JobAlgorithm


class Provider(QgsProcessingProvider):
    def id(self) -> str:
        return "leafcube"

    def name(self) -> str:
        return "Leafcube"

    def icon(self) -> QtGui.QIcon:
        return icon()

    def loadAlgorithms(self) -> None:
        for job in JOBS:
            if job.help:
                self.addAlgorithm(JobAlgorithm(job))

    def supportedOutputRasterLayerExtensions(self) -> list[str]:
        return ["tif"]

    def supportedOutputVectorLayerExtensions(self) -> list[str]:
        return ["gpkg", "csv", "shp", "geojson"]

    def supportsNonFileBasedOutput(self) -> bool:
        return False
