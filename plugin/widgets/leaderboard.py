"""The models that training has tried, best first."""

import math
from collections.abc import Sequence

from ...core.reports.wording import figure, with_units
from ...core.training.evidence import Contender
from ..qt import Qt, QtCore, QtGui, QtWidgets, tr
from .labels import tip
from .plot import GREEN, tint

_MOST_ROWS = 200


class _Bars(QtWidgets.QStyledItemDelegate):
    def paint(
        self,
        painter: QtGui.QPainter,
        option: QtWidgets.QStyleOptionViewItem,
        index: QtCore.QModelIndex,
    ) -> None:
        super().paint(painter, option, index)
        bar = QtCore.QRectF(option.rect).adjusted(0, 2, 0, -2)
        bar.setWidth(bar.width() * (index.data(Qt.ItemDataRole.UserRole) or 0))
        painter.fillRect(bar, tint(GREEN, 0.3))


class Leaderboard(QtWidgets.QTreeWidget):
    """Each error is a number and a bar."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Leaderboard"))
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setItemDelegateForColumn(1, _Bars(self))
        self.clear_for("")
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, self.header().ResizeMode.Stretch)
        self.setColumnWidth(1, 20 * self.fontMetrics().horizontalAdvance("x"))
        self.setColumnWidth(2, 8 * self.fontMetrics().horizontalAdvance("x"))

    def clear_for(self, units: str) -> None:
        self.clear()
        self.setHeaderLabels([tr("Model"), with_units("RMSE", units), "R²"])

    def show_so_far(self, scores: Sequence[tuple[str, float]]) -> None:
        unknown = (math.nan,) * 3
        self.show_contenders([Contender(name, rmse, *unknown) for name, rmse in scores])

    def show_contenders(self, contenders: Sequence[Contender]) -> None:
        scored = (each for each in contenders if math.isfinite(each.rmse))
        ranked = sorted(scored, key=lambda each: each.rmse)[:_MOST_ROWS]
        scrolled = self.verticalScrollBar().value()
        self.clear()
        bold = self.font()
        bold.setBold(True)
        for each in ranked:
            name = tr("Chosen: {name}").format(name=each.name) if each.chosen else each.name
            r2 = f"{each.r2:.3f}" if math.isfinite(each.r2) else ""
            item = QtWidgets.QTreeWidgetItem(self, [name, figure(each.rmse), r2])
            item.setToolTip(0, tip(name))
            item.setData(1, Qt.ItemDataRole.UserRole, each.rmse / (ranked[-1].rmse or 1))
            for column in range(3 if each.chosen else 0):
                item.setFont(column, bold)
        self.verticalScrollBar().setValue(scrolled)
