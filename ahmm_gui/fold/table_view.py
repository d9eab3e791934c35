"""A table that keeps its columns of numbers as narrow as they can be, and gives the names the rest."""

from PySide6.QtCore import QItemSelectionModel, QPointF, QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPolygonF, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from ahmm_gui import theme
from ahmm_gui.fold.columns import COLUMN_INDEX, COLUMNS
from ahmm_gui.fold.table_model import SequenceTableModel, status_colour

_PADDING = 11
_MARGIN = 4
_LONGEST_TEXT = 400
_ELIDE = Qt.TextElideMode.ElideRight
_WIDEST_CELL = 130
_NARROWEST_NAME = 90


class _Header(QHeaderView):
    """Marks the sorted column above its title, since there is no room beside it."""

    def paintSection(self, painter: QPainter, rect: QRect, logicalIndex: int) -> None:
        painter.save()
        super().paintSection(painter, rect, logicalIndex)
        painter.restore()
        if logicalIndex == self.sortIndicatorSection():
            x = rect.right() - 11 if COLUMNS[logicalIndex].pattern else rect.left() + 11
            tip, foot = (1, 5) if self.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder else (5, 1)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.colours().accent))
            painter.drawPolygon(QPolygonF([QPointF(x, tip), QPointF(x - 4.5, foot), QPointF(x + 4.5, foot)]))


class SequenceTableView(QTableView):
    def __init__(self, model: SequenceTableModel) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        header = _Header(Qt.Orientation.Horizontal, self)
        self.setHorizontalHeader(header)
        self.setModel(model)
        self.setAccessibleName("Sequences")
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        # A header that shares the selection asks about every row each time it is painted.
        header.setSelectionModel(QItemSelectionModel(model, self))
        header.setSectionsClickable(True)
        header.setMinimumSectionSize(24)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorClearable(True)
        self.setSortingEnabled(True)
        header.setSortIndicatorShown(False)
        header.sortIndicatorChanged.connect(header.viewport().update)
        for index, column in enumerate(COLUMNS):
            header.resizeSection(index, self._width_for([column.title, column.sample]))
        self._model = model
        model.dataChanged.connect(self._widen_columns)
        self.verticalScrollBar().valueChanged.connect(self._widen_columns)

    def _width_for(self, texts: list[str]) -> int:
        return min(max(map(self.fontMetrics().horizontalAdvance, texts)) + _PADDING, _WIDEST_CELL)

    def _rows_in_view(self) -> range:
        first = max(self.rowAt(0), 0)
        count = self.height() // self.verticalHeader().defaultSectionSize() + 2
        return range(first, min(first + count, len(self._model.rows)))

    def paintEvent(self, event: QPaintEvent) -> None:
        """In one go. Qt would ask Python seven questions a cell, and wait for the GIL each time."""
        colours, model, current = theme.colours(), self._model, self.currentIndex()
        places = [
            (index, self.columnViewportPosition(index) + _MARGIN, self.columnWidth(index) - 2 * _MARGIN)
            for index in range(len(COLUMNS))
            if not self.isColumnHidden(index)
        ]
        width, height = self.viewport().width(), self.verticalHeader().defaultSectionSize()
        selection, font = self.selectionModel().selection(), self.font()
        with QPainter(self.viewport()) as painter:
            for row in self._rows_in_view():
                item, top = model.rows[row], self.rowViewportPosition(row)
                selected = selection.contains(model.createIndex(row, 0))
                fill = colours.accent_soft if selected else colours.stripe if row % 2 else colours.surface
                painter.fillRect(0, top, width, height, QColor(fill))
                if row == current.row() and self.hasFocus():
                    painter.fillRect(0, top, 2, height, QColor(colours.accent))
                font.setBold(model.is_wild_type(item))
                painter.setFont(font)
                painter.setPen(QColor(colours.text))
                metrics = painter.fontMetrics()
                baseline = top + (height - metrics.height()) // 2 + metrics.ascent()
                for index, left, room in places:
                    text = model.text(item, index)
                    if COLUMNS[index].pattern:
                        left += room - metrics.horizontalAdvance(text)
                    else:
                        text = metrics.elidedText(" ".join(text[:_LONGEST_TEXT].split()), _ELIDE, room)
                    if index == COLUMN_INDEX["status"]:
                        painter.setPen(QColor(status_colour(item)))
                    painter.drawText(left, baseline, text)

    def _widen_columns(self) -> None:
        """To fit the rows in view."""
        items = [self._model.rows[row] for row in self._rows_in_view()]
        for index, column in enumerate(COLUMNS):
            if column.grows and items and not self.isColumnHidden(index):
                needed = self._width_for(list({self._model.text(item, index)[:40] for item in items}))
                if needed > self.columnWidth(index):
                    self.setColumnWidth(index, needed)
                    self.fit_names()

    def fit_names(self) -> None:
        """Where there is too little room, the table scrolls sideways."""
        others = self.horizontalHeader().length() - self.columnWidth(0)
        self.setColumnWidth(0, max(self.viewport().width() - others, _NARROWEST_NAME))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.fit_names()
        super().resizeEvent(event)
