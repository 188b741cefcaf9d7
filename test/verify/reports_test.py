"""The reports of `gpcl compare`, read back by Python's parsers."""

import base64
import os
import re
import struct
import unittest
import zlib
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

from support import DIFFERENT, FAILED, FolderTest, run, write_pcd

POINTS = [[x, y, 0, 1] for x in range(20) for y in range(10)]
CROP = "crop --max 9,99,99"
KEPT = POINTS[:100]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.elements, self.texts = [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.texts.append(data.strip(" "))

    def find(self, wanted):
        return [attributes for tag, attributes in self.elements if tag == wanted]


def lit_pixels(address):
    """The places in a PNG that are not background. Checks every checksum."""
    data, chunks = base64.b64decode(address.split(",")[1], validate=True)[8:], {}
    while data:
        end = 8 + int.from_bytes(data[:4], "big")
        assert zlib.crc32(data[4:end]) == int.from_bytes(data[end : end + 4], "big")
        chunks[data[4:8]], data = data[8:end], data[end + 4 :]
    width, height = struct.unpack(">II", chunks[b"IHDR"][:8])
    rows = zlib.decompress(chunks[b"IDAT"])
    assert len(rows) == (width + 1) * height
    return {(i % (width + 1) - 1, i // (width + 1)) for i, shade in enumerate(rows) if shade}


class Reports(FolderTest):
    def setUp(self):
        super().setUp()
        for name in "in", "saved":
            (self.folder / name).mkdir()

    def add(self, name, saved, points=POINTS):
        write_pcd(self.folder / "in" / name, points)
        if saved is not None:
            write_pcd(self.folder / "saved" / name, saved)

    def report(self, code):
        html, xml = self.folder / "page.html", self.folder / "junit.xml"
        places = [self.folder / "in", "--against", self.folder / "saved"]
        files = self.compare(CROP, *places, "--html", html, "--junit", xml, code=code)
        return files, ElementTree.parse(xml).find("testsuite"), Page(html)

    def test_all_agree_on_each_outcome(self):
        self.add("a.pcd", KEPT)
        self.add("b.pcd", KEPT[1:])
        self.add("c.pcd", None)
        files, suite, page = self.report(DIFFERENT)
        self.assertEqual([file["result"] for file in files], ["same", "different", "error"])
        counts = [files[1][f"{kind}_points"] for kind in ("input", "output", "reference")]
        self.assertEqual(counts, [200, 100, 99])
        self.assertEqual([suite.get(key) for key in ("tests", "failures", "errors")], list("311"))
        self.assertEqual([case[0].tag for case in suite], ["system-out", "failure", "error"])
        self.assertEqual(suite[1][0].get("message"), "the point at (0, 0, 0) is extra")
        self.assertEqual([span["class"] for span in page.find("span")[:3]], ["good", "bad", "bad"])
        self.assertIn("0 missing, 1 extra, 0 moved, 0 changed, same order", self.ran.stdout)
        self.assertIn(
            "3 files against saved outputs: 1 same, 1 different, 1 error", self.ran.stdout
        )

    def test_file_names_stay_text(self):
        names = {
            "1 <script>alert(1)<\\script><img src=x onerror=\"a='b'\">.pcd": None,
            "2 &amp; ]]> --> %s%n \\u0041 {0}.pcd": None,
            "3 tab\tline\nnaïve 点云 🙂.pcd": None,
            os.fsdecode(b"4 \xff \xc0\xaf \xed\xa0\x80 \xe2\x82.pcd"): (
                r"4 \xff \xc0\xaf \xed\xa0\x80 \xe2\x82.pcd"
            ),
        }
        for name in names:
            self.add(name, None)
        self.add("5 \x1b[2J \uffff.pcd", KEPT)
        files, suite, page = self.report(FAILED)
        expected = [f"{self.folder}/in/{shown or name}" for name, shown in names.items()]
        exact, spelt = "5 \x1b[2J \uffff.pcd", r"5 \x1b[2J \xef\xbf\xbf.pcd"
        self.assertEqual([f["file"] for f in files], [*expected, f"{self.folder}/in/{exact}"])
        expected.append(f"{self.folder}/in/{spelt}")
        self.assertEqual([case.get("name") for case in suite], expected)
        self.assertLessEqual(set(expected), set(page.texts))
        self.assertEqual(page.find("script") + page.find("img"), [])
        self.assertNotIn("\x1b", self.ran.stdout)

    def test_pictures_show_the_cloud_and_mark_the_difference(self):
        self.add("a.pcd", [*KEPT[:45], *KEPT[46:], POINTS[155]])
        page = self.report(DIFFERENT)[2]
        before, after = (lit_pixels(image["href"]) for image in page.find("image"))
        self.assertLess(after, before)
        self.assertEqual((len(before), len(after)), (4 * len(POINTS), 4 * len(KEPT)))
        marks = {
            c["class"]: (int(float(c["cx"])), int(float(c["cy"]))) for c in page.find("circle")
        }
        self.assertEqual(len(page.find("circle")), 2)
        self.assertIn(marks["extra"], after)
        self.assertIn(marks["missing"], before - after)

    def test_the_page_needs_nothing_else_whatever_the_clouds(self):
        self.add("empty.pcd", [], [])
        self.add("one.pcd", [[float("nan"), 0, 0, 0]], [[1, 1, 1, 1]])
        self.add("vast.pcd", [], [[-3e38, 0, 0, 0], [3e38, float("inf"), 0, 0], [3e38, 0, 0, 0]])
        files, _, page = self.report(DIFFERENT)
        self.assertIsNone(files[1]["largest_error"])
        self.assertEqual(len([lit_pixels(image["href"]) for image in page.find("image")]), 6)
        for _, attributes in page.elements:
            self.assertNotIn("src", attributes)
            self.assertRegex(attributes.get("href", "#"), "^(#|data:)")
            self.assertNotRegex(attributes.get("cx", "") + attributes.get("d", ""), "nan|inf")
        self.assertNotRegex("".join(page.texts), r"url\(|@import")

    def test_a_report_that_cannot_be_written_fails_the_run(self):
        self.add("a.pcd", KEPT)
        words = [*CROP.split(), self.folder / "in", "--against", self.folder / "saved", "--quiet"]
        ran = run("gpcl", "compare", *words, "--html", self.folder / "absent/page.html")
        self.assertEqual((ran.returncode, ran.stdout), (FAILED, ""))
        self.assertIn("absent/page.html: cannot write", ran.stderr)

    def test_the_manual_covers_every_option(self):
        manual = Path("docs/command.md").read_text(encoding="utf-8")
        options = re.findall(r" (--\w[\w-]*)", run("gpcl", "compare", "--help").stdout)
        self.assertIn("--against", options)
        self.assertEqual([option for option in options if option not in manual], [])


if __name__ == "__main__":
    unittest.main()
