"""Small books, written for these tests."""

import io
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

PARAGRAPHS = [
    "The Ferry",
    "Zoë kept the ferry for thirty years, and in all that time she never once asked a passenger why they wanted "
    "the other bank. People told her anyway, somewhere past the middle, where the current made the rope hum.",
    "“It is only a river,” said the miller, who crossed twice a day and had opinions. She let him have that one, "
    "and took his coin, and watched the café’s lamps come on along the far shore as the light went.",
    "Rope and water,\nwater and rope,\nall the way over.",
    "In the winter of the long frost nobody needed her at all, and she walked across with the rest of them, "
    "a little behind, looking down through the ice for the place where she usually was.",
]
TEXT = "\n\n".join(PARAGRAPHS)

_PACKAGE = """<?xml version="1.0"?>
<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/">
<metadata><dc:title>The Ferry</dc:title><dc:creator>Nobody</dc:creator></metadata>
<manifest>
<item id="a" href="text/a.xhtml" media-type="application/xhtml+xml"/>
<item id="z" href="text/z%20z.xhtml" media-type="application/xhtml+xml"/>
<item id="nav" href="nav.xhtml" media-type="application/xhtml+xml" properties="nav"/>
<item id="ncx" href="toc.ncx" media-type="application/x-dtbncx+xml"/>
</manifest>
<spine><itemref idref="z"/><itemref idref="a"/></spine></package>"""
PARTS = {
    "mimetype": "application/epub+zip",
    "META-INF/container.xml": '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>'
    '<rootfile full-path="book/content.opf"/></rootfiles></container>',
    "book/content.opf": _PACKAGE,
    "book/text/a.xhtml": "<html><body><h2>Two</h2><p>Ice &amp; 1 &lt; 2<br/>and frost<p>Unclosed</body></html>",
    "book/text/z z.xhtml": '<?xml version="1.0"?><html><head><title>Hidden</title><style>p {}</style>'
    '<script src="a.js"/></head><body><h1>One</h1><script>alert("<p>")</script>'
    "<p>The <em>r</em>ope\r\n  hummed&hellip;</p></body></html>",
    "book/nav.xhtml": '<nav><a href="text/z%20z.xhtml#top">The <b>Rope</b></a><a href="text/a.xhtml">The Ice</a></nav>',
    "book/toc.ncx": '<ncx xmlns="http://www.daisy.org/z3986/2005/ncx/"><navMap><navPoint><navLabel><text>Frost</text>'
    '</navLabel><content src="text/a.xhtml"/></navPoint></navMap></ncx>',
}


def epub(changes=None):
    """A part that is changed to None is left out."""
    packed = io.BytesIO()
    with ZipFile(packed, "w") as archive:
        for name, content in (PARTS | (changes or {})).items():
            if content is not None:
                # Given a name alone, it would stamp the time, and two copies of the book could differ.
                archive.writestr(ZipInfo(name), content, ZIP_DEFLATED, 1)
    return packed.getvalue()


def encrypted(path):
    listing = f'<encryption><CipherReference xmlns="http://www.w3.org/2001/04/xmlenc#" URI="{path}"/></encryption>'
    return {"META-INF/encryption.xml": listing}
