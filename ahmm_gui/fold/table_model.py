"""The rows of the sequence table. It sorts and filters a list itself: a proxy would call Python per cell."""

import re
from functools import lru_cache
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QFont

from ahmm_gui import theme
from ahmm_gui.fold.columns import COLUMN_INDEX, COLUMNS, Value, status
from ahmm_gui.fold.document import Document, Item
from ahmm_gui.fold.summaries import Summaries
from ahmm_gui.fold.wording import guidance
from ahmm_gui.widgets import tooltip
from engine.formats.limits import MAX_WINDOW_RECORDS

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
# Plain integers: Qt asks for several roles a cell, and comparing enums is slow.
_DISPLAY, _TOOLTIP, _ALIGNMENT, _FOREGROUND, _FONT = (
    role.value
    for role in (
        Qt.ItemDataRole.DisplayRole,
        Qt.ItemDataRole.ToolTipRole,
        Qt.ItemDataRole.TextAlignmentRole,
        Qt.ItemDataRole.ForegroundRole,
        Qt.ItemDataRole.FontRole,
    )
)
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_REFRESH_MS = 250
_DIGITS = re.compile(r"\d+")


@lru_cache(maxsize=MAX_WINDOW_RECORDS)
def _natural_key(text: str) -> str:
    """Sorts `mut2` before `Mut10`."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(12), text.casefold())


class SequenceTableModel(QAbstractTableModel):
    rearranged = Signal()

    def __init__(self, document: Document, summaries: Summaries) -> None:
        super().__init__(document)
        self._document, self._summaries = document, summaries
        self.rows: list[Item] = []
        self._words: list[str] = []
        self._sort_column, self._descending = -1, False
        self._timer = QTimer(self, singleShot=True, interval=_REFRESH_MS)
        self._timer.timeout.connect(self._arrange)
        document.setup_changed.connect(self._arrange)
        document.entries_changed.connect(self._values_changed)
        summaries.changed.connect(self._values_changed)

    @property
    def busy(self) -> bool:
        """Whether the order is about to be brought up to date."""
        return self._timer.isActive()

    def stop(self) -> None:
        self._timer.stop()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        column = COLUMNS[section]
        if role == _ALIGNMENT:
            return _RIGHT if column.pattern else _LEFT
        return column.title if role == _DISPLAY else column.tip if role == _TOOLTIP else None

    def value(self, item: Item, column: int) -> Value:
        return COLUMNS[column].value(item, self._summaries.of(item))

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role == _DISPLAY:
            value = self.value(self.rows[index.row()], index.column())
            return "" if value is None else format(value, COLUMNS[index.column()].pattern)
        if role == _ALIGNMENT:
            return _RIGHT if COLUMNS[index.column()].pattern else _LEFT
        if role == _FOREGROUND and index.column() == COLUMN_INDEX["status"]:
            colours = theme.colours()
            special = {"Failed": colours.error, "Unfamiliar": colours.warning}
            return QColor(special.get(status(self.rows[index.row()]), colours.muted))
        if role == _FONT and self._document.setup.wild_type is self.rows[index.row()]:
            font = QFont()
            font.setBold(True)
            return font
        return self._tip(self.rows[index.row()]) if role == _TOOLTIP else None

    def _tip(self, item: Item) -> str:
        record = item.entry.record
        mutations = self.value(item, COLUMN_INDEX["mutations"])
        unfamiliar = "Unlike the training data: trust it less." if status(item) == "Unfamiliar" else ""
        steered = guidance(item.entry) and f"Folded with {guidance(item.entry)}."
        lines = (
            record.name,
            record.description,
            record.family,
            mutations,
            item.entry.error,
            steered,
            unfamiliar,
        )
        return tooltip("\n".join(str(line)[:300] for line in lines if line))

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        """Rows without a value come last in either order; column −1 is the order of loading."""
        self._sort_column, self._descending = column, order == Qt.SortOrder.DescendingOrder
        self._arrange()

    def set_filter(self, text: str) -> None:
        """Keep the rows that hold every word in their name, description, family, status or mutations."""
        self._words = text.casefold().split()
        self._arrange()

    def _matches(self, item: Item) -> bool:
        record, summary = item.entry.record, self._summaries.of(item)
        mutations = summary.mutations if summary else ""
        text = f"{record.name} {record.description} {record.family} {status(item)} {mutations}".casefold()
        return all(word in text for word in self._words)

    def _ordered(self) -> list[Item]:
        rows = list(filter(self._matches, self._document.items) if self._words else self._document.items)
        if self._sort_column < 0:
            return rows
        value_of, summary_of = COLUMNS[self._sort_column].value, self._summaries.of
        values: dict[Item, Any] = {item: value_of(item, summary_of(item)) for item in rows}
        present = [item for item in rows if values[item] is not None]
        if not COLUMNS[self._sort_column].pattern:
            values |= {item: _natural_key(values[item]) for item in present}
        present.sort(key=values.__getitem__, reverse=self._descending)
        return present + [item for item in rows if values[item] is None]

    def _arrange(self) -> None:
        rows = self._ordered()
        if rows != self.rows:
            self.beginResetModel()
            self.rows = rows
            self.endResetModel()
            self.rearranged.emit()
        self._repaint()

    def _repaint(self) -> None:
        if self.rows:
            self.dataChanged.emit(self.index(0, 0), self.index(len(self.rows) - 1, len(COLUMNS) - 1))

    def _values_changed(self) -> None:
        if not self._timer.isActive():
            self._repaint()
            self._timer.start()
