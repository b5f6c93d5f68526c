"""The dark, dense look, and the colours that mean something."""

from __future__ import annotations

from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

WINDOW, PANEL, RAISED, FIELD, LINE = "#2b2d31", "#34373c", "#43474e", "#202225", "#1b1c1f"
TEXT, DIM_TEXT, ACCENT = "#dcdfe4", "#8d939c", "#4f8fc0"
KEYED, KEYED_NOW, CONNECTED, LOCKED = "#dd727a", "#cd2729", "#f1f1a5", "#5c6874"  # as in Maya
CHANGED, KEPT, STALE = "#7fc4f5", "#4f8fc0", "#e0893a"
LEVELS = {"note": TEXT, "warning": "#e8c15a", "error": "#ff7b72"}

_SHEET = f"""
QToolTip {{ background: {FIELD}; color: {TEXT}; border: 1px solid {RAISED}; padding: 3px; }}
QMainWindow::separator {{ background: {LINE}; width: 3px; height: 3px; }}
QDockWidget::title {{ background: {WINDOW}; padding: 3px 6px; }}
QMenuBar, QStatusBar, QToolBar {{ background: {WINDOW}; border: none; }}
QMenuBar::item:selected, QMenu::item:selected {{ background: {ACCENT}; color: white; }}
QMenu::separator {{ background: {RAISED}; height: 1px; margin: 3px 6px; }}
QStatusBar::item {{ border: none; }}
QTabWidget::pane {{ border: none; }}
QTabBar::tab {{ background: {WINDOW}; color: {DIM_TEXT}; padding: 4px 10px; border: none; }}
QTabBar::tab:selected {{ background: {PANEL}; color: {TEXT}; border-bottom: 2px solid {ACCENT}; }}
QAbstractItemView, QPlainTextEdit, QScrollArea {{ border: none; }}
QTreeView {{ selection-background-color: #33587a; }}
QHeaderView::section {{ background: {WINDOW}; color: {DIM_TEXT}; border: none; padding: 2px 6px; }}
QScrollBar {{ background: {WINDOW}; border: none; }}
QScrollBar:vertical {{ width: 10px; }}
QScrollBar:horizontal {{ height: 10px; }}
QScrollBar::handle {{ background: #565b63; border-radius: 3px; margin: 2px; }}
QScrollBar::handle:vertical {{ min-height: 24px; }}
QScrollBar::handle:horizontal {{ min-width: 24px; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
"""


def apply(application: QApplication) -> None:
    application.setStyle("Fusion")
    role, palette = QPalette.ColorRole, QPalette(QColor(RAISED), QColor(PANEL))
    colours = {
        FIELD: (role.Base, role.ToolTipBase),
        WINDOW: (role.AlternateBase,),
        TEXT: (role.WindowText, role.Text, role.ButtonText, role.ToolTipText),
        DIM_TEXT: (role.PlaceholderText,),
        ACCENT: (role.Highlight, role.Accent),
        CHANGED: (role.Link,),
        "white": (role.HighlightedText,),
    }
    for colour, roles in colours.items():
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in colours[TEXT]:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor("#6c717a"))
    application.setPalette(palette)
    font = application.font()
    font.setPixelSize(12)
    application.setFont(font)
    application.setStyleSheet(_SHEET)
