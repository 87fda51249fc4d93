"""Small files to attach."""

from base64 import b64decode, b64encode

# One pixel.
PNG = b64decode("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==")
DIFF = b"--- a/shop.py\n+++ b/shop.py\n@@ -1 +1 @@\n-old\n+new\n"
SECRET = "ghp_" + "a1B2c3D4e" * 4


def attached(name, content):
    return {"name": name, "content": b64encode(content).decode()}
