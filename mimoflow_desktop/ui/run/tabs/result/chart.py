"""A result's `chart: {title, x, y, points: [{x, y, label?, kept?}]}`."""

import math

import msgspec
from msgspec import Struct
from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.ui.formatting import joined
from mimoflow_desktop.ui.theme.tokens import GAP, colours, font
from mimoflow_desktop.ui.widgets.basics import tip
from mimoflow_desktop.ui.widgets.painting import Line, draw_card

HEIGHT, DOT, AXIS = 320, 4, 72
Align = Qt.AlignmentFlag


class Point(Struct):
    x: float
    y: float | None  # a trial that gave no figure
    label: str | None = None
    kept: bool = True


class Chart(Struct):
    points: list[Point]
    title: str = ""
    x: str = ""
    y: str = ""


def read_chart(value: Json) -> Chart | None:
    """None if it cannot be drawn, and is to be shown as plain data."""
    try:
        chart = msgspec.convert(value, Chart)
    except msgspec.ValidationError:
        return None
    numbers = [abs(n) for point in chart.points if point.y is not None for n in (point.x, point.y)]
    return chart if numbers and max(numbers) < 1e300 else None


def _ticks(values: list[float]) -> list[float]:
    """Round numbers from below the least to above the greatest."""
    low, high = min(values), max(values)
    if math.isclose(low, high, abs_tol=1e-300):
        low, high = low - (abs(low) / 10 or 1), high + (abs(high) / 10 or 1)
    power = 10 ** math.floor(math.log10((high - low) / 5))
    step = next(power * size for size in (1, 2, 5, 10) if (high - low) / (power * size) <= 6)
    if all(value.is_integer() for value in values):
        step = max(step, 1)
    return [n * step for n in range(math.floor(low / step), math.ceil(high / step) + 1)]


class ChartView(QWidget):
    """A scatter chart. A line joins the points that were kept, and the others are hollow."""

    def __init__(self, chart: Chart) -> None:
        super().__init__()
        self._chart = chart
        self._points = [(point, point.y) for point in chart.points if point.y is not None]
        self._xs, self._ys = _ticks([point.x for point in chart.points]), _ticks([y for _, y in self._points])
        self.setFixedHeight(HEIGHT)
        self.setMouseTracking(True)
        self.setAccessibleName(chart.title or tr("Chart"))
        self.setAccessibleDescription("; ".join(self._words(*each) for each in self._points))

    def _words(self, point: Point, y: float) -> str:
        kept = "" if point.kept else tr("not kept")
        return joined(point.label or "", f"{self._chart.x} {point.x:g}", f"{self._chart.y} {y:g}", kept)

    @property
    def _plot(self) -> QRect:
        return self.rect().adjusted(AXIS, 64, -32, -52)

    def _at(self, x: float, y: float) -> QPointF:
        plot, xs, ys = self._plot, self._xs, self._ys
        across, up = (x - xs[0]) / (xs[-1] - xs[0]), (y - ys[0]) / (ys[-1] - ys[0])
        return QPointF(plot.left() + across * plot.width(), plot.bottom() - up * plot.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_card(painter, self.rect())
            self._draw_frame(painter)
            accent = colours().of("accent")
            painter.setPen(QPen(accent, 2))
            painter.drawPolyline([self._at(point.x, y) for point, y in self._points if point.kept])
            for point, y in self._points:
                painter.setPen(QPen(accent if point.kept else colours().of("muted"), 1.5))
                painter.setBrush(accent if point.kept else colours().of("card"))
                painter.drawEllipse(self._at(point.x, y), DOT, DOT)

    def _draw_frame(self, painter: QPainter) -> None:
        chart, plot = self._chart, self._plot
        notes = []
        if not all(point.kept for point, _ in self._points):
            notes.append(tr("hollow points were not kept"))
        if missing := len(chart.points) - len(self._points):
            notes.append(tr("{n} without a value", n=missing))
        top = Line(painter, QRect(16, 12, self.width() - 32, 20))
        top.text(joined(*notes), "small", "muted", right=True)
        top.text(chart.title, "strong")
        Line(painter, QRect(16, 32, self.width() - 32, 20)).text(chart.y, "small", "muted")
        painter.setFont(font("small"))
        painter.drawText(QRect(plot.left(), self.height() - 28, plot.width(), 20), Align.AlignCenter, chart.x)
        for x in self._xs:
            box = QRect(round(self._at(x, 0).x()) - AXIS // 2, plot.bottom() + 6, AXIS, 18)
            painter.drawText(box, Align.AlignCenter, f"{x:g}")
        for y in self._ys:
            level = round(self._at(0, y).y())
            painter.fillRect(plot.left(), level, plot.width(), 1, colours().of("border"))
            painter.drawText(
                QRect(0, level - 9, AXIS - GAP, 18), Align.AlignRight | Align.AlignVCenter, f"{y:g}"
            )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        near = (
            self._words(point, y)
            for point, y in self._points
            if (self._at(point.x, y) - event.position()).manhattanLength() < 3 * DOT
        )
        QToolTip.showText(event.globalPosition().toPoint(), tip(next(near, "")), self)
