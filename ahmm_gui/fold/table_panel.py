"""The table of sequences, with its filter."""

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QLineEdit, QTableView

from ahmm_gui import theme
from ahmm_gui.fold.columns import COLUMN_INDEX, COLUMNS
from ahmm_gui.fold.document import Document, Item
from ahmm_gui.fold.summaries import Summaries
from ahmm_gui.fold.table_model import SequenceTableModel
from ahmm_gui.fold.viewpoint import Viewpoint
from ahmm_gui.fold.wording import counted, runs_of
from ahmm_gui.widgets import Card, label, row

_Flag = QItemSelectionModel.SelectionFlag
_NAME_SAMPLE = "tRNA-Phe-GAA"


class TablePanel(Card):
    def __init__(self, document: Document, summaries: Summaries, viewpoint: Viewpoint) -> None:
        super().__init__()
        self._document, self._viewpoint = document, viewpoint
        self.model = SequenceTableModel(document, summaries)
        self._selected: list[Item] = []
        self._current_row = 0
        self._following = False

        self.filter = QLineEdit(placeholderText="Filter by name, family or status", clearButtonEnabled=True)
        self.filter.setAccessibleName("Filter sequences")
        self.filter.addAction(theme.icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.filter.textChanged.connect(self.model.set_filter)
        self.count = label(role="muted")
        self.view = self._make_view()
        self.body.setContentsMargins(6, 8, 6, 4)
        self.body.addLayout(row(self.filter, self.count))
        self.body.addWidget(self.view)

        self.view.selectionModel().currentRowChanged.connect(self._show_current_row)
        self.model.modelAboutToBeReset.connect(self._remember_selection)
        self.model.rearranged.connect(self._restore_selection)
        document.setup_changed.connect(self._follow_setup)
        viewpoint.changed.connect(self._follow_viewpoint)
        self._follow_setup()

    def _make_view(self) -> QTableView:
        view = QTableView(showGrid=False, wordWrap=False)
        view.setTabKeyNavigation(False)
        view.setAlternatingRowColors(True)
        view.setAccessibleName("Sequences")
        view.setModel(self.model)
        view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        view.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        view.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        metrics = view.fontMetrics()
        view.verticalHeader().hide()
        view.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        view.verticalHeader().setDefaultSectionSize(metrics.height() + 8)
        header = view.horizontalHeader()
        header.setHighlightSections(False)
        header.setMinimumSectionSize(24)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorClearable(True)
        view.setSortingEnabled(True)
        for index, column in enumerate(COLUMNS):
            widest = max(metrics.horizontalAdvance(text) for text in (column.title, column.sample))
            header.resizeSection(index, widest + 12)
        return view

    def selected_items(self) -> list[Item]:
        selection = self.view.selectionModel().selection()
        ranges = (selection.at(index) for index in range(selection.count()))
        rows = sorted({row for each in ranges for row in range(each.top(), each.bottom() + 1)})
        return [self.model.rows[row] for row in rows]

    @property
    def sorting(self) -> tuple[str, bool]:
        """The column's key, empty for the order of loading, and whether the order is descending."""
        header = self.view.horizontalHeader()
        section = header.sortIndicatorSection()
        descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        return COLUMNS[section].key if 0 <= section < len(COLUMNS) else "", descending

    def sort_by(self, key: str, descending: bool) -> None:
        order = Qt.SortOrder.DescendingOrder if descending else Qt.SortOrder.AscendingOrder
        self.view.sortByColumn(COLUMN_INDEX.get(key, -1), order)

    def sizeHint(self) -> QSize:
        header = self.view.horizontalHeader()
        usual = sum(
            header.sectionSize(k) for k, column in enumerate(COLUMNS) if k and not column.needs_wild_type
        )
        return QSize(usual + self.fontMetrics().horizontalAdvance(_NAME_SAMPLE) + 30, 400)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_name_column()

    def _fit_name_column(self) -> None:
        """Names get the room that is left; where that is too little, the table scrolls sideways."""
        header = self.view.horizontalHeader()
        left = self.view.width() - 14 - (header.length() - header.sectionSize(0))
        header.resizeSection(0, max(left, self.fontMetrics().horizontalAdvance(_NAME_SAMPLE)))

    def _follow_setup(self) -> None:
        no_wild_type = self._document.setup.wild_type is None
        for index, column in enumerate(COLUMNS):
            self.view.setColumnHidden(index, column.needs_wild_type and no_wild_type)
        self._fit_name_column()
        self._replace_vanished()

    def _replace_vanished(self) -> None:
        shown, total = len(self.model.rows), len(self._document.items)
        self.count.setText(counted(total, "sequence") if shown == total else f"{shown:,} of {total:,}")
        if self._viewpoint.item not in (self.model.rows or self._document.items):
            candidates = self.model.rows or self._document.items
            self._viewpoint.show(
                candidates[min(self._current_row, len(candidates) - 1)] if candidates else None
            )

    def _show_current_row(self) -> None:
        index = self.view.currentIndex()
        if index.isValid() and not self._following:
            self._current_row = index.row()
            self._following = True
            self._viewpoint.show(self.model.rows[index.row()])
            self._following = False

    def _remember_selection(self) -> None:
        self._selected = self.selected_items()

    def _restore_selection(self) -> None:
        chosen = set(self._selected)
        rows = [row for row, item in enumerate(self.model.rows) if item in chosen]
        selection = QItemSelection()
        for run in runs_of(rows):
            selection.select(self.model.index(run[0], 0), self.model.index(run[-1], len(COLUMNS) - 1))
        self.view.selectionModel().select(selection, _Flag.Select)
        self._mark_current(scroll=False)
        self._replace_vanished()

    def _follow_viewpoint(self) -> None:
        index = self.view.currentIndex()
        if not self._following and not (
            index.isValid() and self.model.rows[index.row()] is self._viewpoint.item
        ):
            self._mark_current(scroll=True)

    def _mark_current(self, scroll: bool) -> None:
        item = self._viewpoint.item
        if item is None or item not in self.model.rows:
            return
        self._current_row = self.model.rows.index(item)
        index, selection = self.model.index(self._current_row, 0), self.view.selectionModel()
        self._following = True
        self.view.setAutoScroll(scroll)
        selection.setCurrentIndex(
            index, _Flag.NoUpdate if selection.isSelected(index) else _Flag.ClearAndSelect | _Flag.Rows
        )
        self.view.setAutoScroll(True)
        self._following = False
