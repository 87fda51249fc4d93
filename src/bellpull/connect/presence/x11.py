"""Prints an X display's idle time in milliseconds, and whether its screen saver is on.

It runs as a script of its own, since Xlib ends the process when the display goes away.
"""

from ctypes import CDLL, Structure, byref, c_int, c_ulong, c_void_p

_SCREEN_SAVER_ON = 1


class _ScreenSaverInfo(Structure):
    _fields_ = (
        ("window", c_ulong),
        ("state", c_int),
        ("kind", c_int),
        ("til_or_since", c_ulong),
        ("idle", c_ulong),
        ("event_mask", c_ulong),
    )


def main() -> None:
    xlib, extension, info = CDLL("libX11.so.6"), CDLL("libXss.so.1"), _ScreenSaverInfo()
    xlib.XOpenDisplay.restype, xlib.XDefaultRootWindow.restype = c_void_p, c_ulong
    display = c_void_p(xlib.XOpenDisplay(None))
    if not (
        display and extension.XScreenSaverQueryInfo(display, c_ulong(xlib.XDefaultRootWindow(display)), byref(info))
    ):
        raise SystemExit(1)
    print(info.idle, info.state == _SCREEN_SAVER_ON)


if __name__ == "__main__":
    main()
