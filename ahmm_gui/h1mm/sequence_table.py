"""A table of sequences, with their scores once there are any."""

import math
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtWidgets import QTableView

from engine.arrays import Floats, Ints
from engine.formats.text import shorten
from engine.h1mm.observations import Observations
from engine.h1mm.reports import IMPOSSIBLE

_HEADINGS = ("Name", "Length", "Log-likelihood", "Symbols")
_NAME, _LENGTH, _SCORE, _SYMBOLS = range(4)
_MOST_SYMBOLS_SHOWN = 120

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


class _Rows(QAbstractTableModel):
    """`order[row]` is the index of the sequence in that row."""

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.observations: Observations | None = None
        self.scores: Floats | None = None
        self.order: Ints = np.arange(0)

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.order)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(_HEADINGS)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        return _HEADINGS[section] if role == Qt.ItemDataRole.DisplayRole else self._alignment(section, role)

    def _alignment(self, column: int, role: int) -> Any:
        side = Qt.AlignmentFlag.AlignHCenter if column in (_LENGTH, _SCORE) else Qt.AlignmentFlag.AlignLeft
        return side | Qt.AlignmentFlag.AlignVCenter if role == Qt.ItemDataRole.TextAlignmentRole else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role != Qt.ItemDataRole.DisplayRole or self.observations is None:
            return self._alignment(index.column(), role)
        at, column = int(self.order[index.row()]), index.column()
        if column == _NAME:
            return shorten(self.observations.names[at], 200)
        if column == _LENGTH:
            return f"{len(self.observations.sequences[at]):,}"
        if column == _SYMBOLS:
            return "  ".join(
                shorten(symbol, 30) for symbol in self.observations.spelled(at, _MOST_SYMBOLS_SHOWN)
            )
        if self.scores is None:
            return ""
        return f"{self.scores[at]:.2f}".replace("-", "−") if math.isfinite(self.scores[at]) else IMPOSSIBLE

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        """By length or score; the other columns give the file's order."""
        self.beginResetModel()
        keys: Floats | Ints = np.arange(len(self.observations or ()))
        if self.observations and column == _LENGTH:
            keys = self.observations.lengths
        elif self.scores is not None and column == _SCORE:
            keys = self.scores
        self.order = np.argsort(keys if order == Qt.SortOrder.AscendingOrder else -keys, kind="stable")
        self.endResetModel()


class SequenceTable(QTableView):
    """`picked` carries the index of the current sequence."""

    picked = Signal(int)

    def __init__(self) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setAlternatingRowColors(True)
        self.setAccessibleName("Sequences")
        self._rows = _Rows(self)
        self.current = 0
        self.setModel(self._rows)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.horizontalHeader().setStretchLastSection(True)
        for column, letters in ((_NAME, 18), (_LENGTH, 12), (_SCORE, 20)):
            self.setColumnWidth(column, letters * self.fontMetrics().averageCharWidth())
        self.sortByColumn(_NAME, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        self.selectionModel().currentRowChanged.connect(self._pick)
        self._rows.modelReset.connect(self._select_current)

    def show_sequences(self, observations: Observations | None, scores: Floats | None = None) -> None:
        if observations is not self._rows.observations:
            self.current = 0
        self._rows.observations, self._rows.scores = observations, scores
        header = self.horizontalHeader()
        self._rows.sort(header.sortIndicatorSection(), header.sortIndicatorOrder())
        self.setColumnHidden(_SCORE, scores is None)

    def _select_current(self) -> None:
        for row in np.flatnonzero(self._rows.order == self.current):
            self.selectRow(int(row))

    def _pick(self, index: QModelIndex) -> None:
        if index.isValid() and self._rows.order[index.row()] != self.current:
            self.current = int(self._rows.order[index.row()])
            self.picked.emit(self.current)
