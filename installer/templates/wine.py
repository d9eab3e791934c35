# Wine 8 lacks the service that Qt asks for the desktop's colours, and Qt aborts without it.
import ctypes
import os

if hasattr(ctypes.CDLL("ntdll"), "wine_get_version"):
    from PySide6.QtGui import QGuiApplication

    QGuiApplication.setDesktopSettingsAware(False)
    os.environ["QT_STYLE_OVERRIDE"] = "Fusion"
