"""The tool bar's icons, as SVG on a square of 18."""

from __future__ import annotations

from PySide6.QtGui import QIcon, QPixmap

from dgsim_ui import theme

_CUBE = "M9 2 15.5 5.2V12.8L9 16 2.5 12.8V5.2Z"
_CUBE_EDGES = "M2.5 5.2 9 8.4 15.5 5.2M9 8.4V16"
_LIT_CUBE = (
    f'<path d="{_CUBE}" fill="#8f98a6" stroke="none"/>'
    '<path d="M9 2 15.5 5.2 9 8.4 2.5 5.2Z" fill="#d5d9e0" stroke="none"/>'
    '<path d="M9 8.4 15.5 5.2V12.8L9 16Z" fill="#666e7b" stroke="none"/>'
)
_DRAWINGS = {
    "Wireframe": f'<path d="{_CUBE}{_CUBE_EDGES}"/>',
    "Shaded": _LIT_CUBE,
    "Wireframe on Shaded": f'{_LIT_CUBE}<path d="{_CUBE}{_CUBE_EDGES}" stroke="#5fb4f5"/>',
    "Grid": '<path d="M2.5 2.5h13v13h-13ZM6.8 2.5v13M11.2 2.5v13M2.5 6.8h13M2.5 11.2h13" stroke-width="1"/>',
    "Pins": '<path d="M3 15 9 9"/><circle cx="11.5" cy="6.5" r="3.8" fill="#ff5a3c" stroke="none"/>',
    "Constraints": '<path d="M4 2v14M14 2v14"/><path d="M4 4.5h10M4 9h10M4 13.5h10" stroke="#3fe0e8"/>',
    "Thickness": '<path d="M2 10q3.5-5 7-1t7-1" stroke="#ffcc00" stroke-opacity=".55" stroke-width="7" '
    'stroke-linecap="butt"/><path d="M2 10q3.5-5 7-1t7-1"/>',
    "Sources": '<path d="M3 3h9v9H3Z" stroke-dasharray="1.5 2.2"/>'
    '<path d="M7 8q4-2.5 8 0v7q-4-2.5-8 0Z" fill="#6f9fd8" stroke="none"/>',
    "Proxies": '<circle cx="9" cy="9" r="6" fill="#666e7b" stroke="none"/>'
    '<path d="M9 2 16 9 9 16 2 9ZM2 9h14M9 2v14" stroke="#ffd24a" stroke-width="1"/>',
    "Forces": '<path d="M2 5.5h12m-3-3 3 3-3 3M2 12.5h8m-3-3 3 3-3 3" stroke="#f2b04c"/>',
    "Crossings": '<path d="M2 3l14 12M2 15 16 3"/><circle cx="9" cy="9" r="3" fill="#ff2d75" stroke="none"/>',
}


def icon(title: str) -> QIcon | None:
    """None for an item that is only in the menu."""
    if title not in _DRAWINGS:
        return None
    style = (
        f'fill="none" stroke="{theme.TEXT}" stroke-width="1.3" stroke-linecap="round" stroke-linejoin="round"'
    )
    text = f'<svg xmlns="http://www.w3.org/2000/svg" width="36" height="36" viewBox="0 0 18 18" {style}>'
    picture = QPixmap()
    picture.loadFromData(f"{text}{_DRAWINGS[title]}</svg>".encode())
    return QIcon(picture)
