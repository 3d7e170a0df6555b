"""Prints the fictional reports and scans them into resources/samples.

    python resources/sample_sources/print_samples.py

A source is "key: value" lines, a blank line and the body. In the body "# " starts a heading,
"* " a bold line, "label | value" is a table's row, and "---" starts a new page.
expected.csv holds their codes, model-labelled, as a label file for `annotator import-labels`.
"""

import io
import tomllib
import zlib
from pathlib import Path

import numpy as np
import pymupdf
from PIL import Image, ImageDraw, ImageFilter

SOURCES = Path(__file__).resolve().parent
SAMPLES = SOURCES.parent / "samples"
WIDTH, HEIGHT = 612, 792
LEFT, RIGHT, BOTTOM = 62, 556, 725
FONTS = {"sans": ("helv", "hebo"), "serif": ("tiro", "tibo"), "typewriter": ("cobo", "cobo")}
IDENTITY = ("name", "accession", "record", "collected", "born", "reported")
NOTICE = "FICTIONAL SAMPLE - no real person or institution"


class Sheet:
    """One page of a laboratory's stationery, filled from the top down."""

    def __init__(self, page, laboratory):
        self.page, self.laboratory = page, laboratory
        self.size, self.y = laboratory["size"], 62.0

    def letterhead(self, title):
        laboratory = self.laboratory
        typed = laboratory["identity"] == "typed"
        x = None if laboratory.get("centred") else LEFT + 52 * ("emblem" in laboratory)
        self._emblem(laboratory.get("emblem"))
        self.put(laboratory["name"], x, bold=True, size=11 if typed else 17)
        for line in (laboratory["department"], laboratory["address"]):
            self.y += 14
            self.put(line, x, size=self.size - 0.5)
        self.y += 32
        self.put(title, None, bold=True, size=11 if typed else 13)
        self.y += 12

    def identity(self, report):
        top, style = self.y, self.laboratory["identity"]
        inset = 8 * (style == "boxed")
        self.y += 3
        for at, (label, key) in enumerate(zip(self.laboratory["labels"], IDENTITY)):
            x = 330 if at % 2 else LEFT + inset
            self.y += 0 if at % 2 else 15
            self.put(f"{label}:", x, bold=True)
            self.put(report[key], x + self.width(f"{label}: ", bold=True) + 2)
        self.y += 11
        if style == "boxed":
            self.page.draw_rect((LEFT, top, RIGHT, self.y), width=0.9)
        for y in () if style == "boxed" else (top, self.y):
            dashes = "[4 2] 0" if style == "typed" else None
            self.page.draw_line((LEFT, y), (RIGHT, y), width=1.1, dashes=dashes)
        self.y += 6

    def body(self, text):
        for line in text.strip("\n").split("\n"):
            if not line:
                self.y += 0.7 * self.size
            elif line.startswith("# "):
                self.y += 1.1 * self.size
                self.paragraph(line[2:], bold=True)
                self.y += 2
            elif " | " in line:
                label, value = line.split(" | ")
                self.paragraph(label, LEFT + 14)
                self.put(value, LEFT + 175)
            else:
                x = LEFT + 20 * line.startswith(" ")
                self.paragraph(line.removeprefix("* "), x, bold=line.startswith("* "))
        if self.y > BOTTOM:
            raise ValueError("The page overflows: break it with ---")

    def footer(self, number, count):
        self.y = 752
        self.page.draw_line((LEFT, 739), (RIGHT, 739), width=0.5)
        self.put(NOTICE, LEFT, size=9)
        self.put(f"Page {number} of {count}", RIGHT - 62, size=9)

    def paragraph(self, text, x=LEFT, bold=False):
        lines = [""]
        for word in text.split():
            if x + self.width(f"{lines[-1]} {word}", bold) > RIGHT:
                lines.append("")
            lines[-1] = f"{lines[-1]} {word}".strip()
        for at, line in enumerate(lines):
            self.y += 1.36 * self.size
            self.put(line, x + 7 * (at > 0 and lines[0].startswith("- ")), bold)

    def put(self, text, x, bold=False, size=None):
        """Centred where `x` is None."""
        x = (WIDTH - self.width(text, bold, size)) / 2 if x is None else x
        font = FONTS[self.laboratory["font"]][bold]
        self.page.insert_text((x, self.y), text, fontname=font, fontsize=size or self.size)

    def width(self, text, bold=False, size=None):
        font = FONTS[self.laboratory["font"]][bold]
        return pymupdf.get_text_length(text, font, size or self.size)

    def _emblem(self, kind):
        x, y, ink = LEFT + 19, 70, (0.2, 0.2, 0.2)
        if kind == "cross":
            self.page.draw_rect((x - 19, y - 19, x + 19, y + 19), fill=ink, radius=0.2)
            for across, down in ((13, 4), (4, 13)):
                bar = (x - across, y - down, x + across, y + down)
                self.page.draw_rect(bar, color=None, fill=(1, 1, 1))
        elif kind == "rings":
            self.page.draw_circle((x, y), 19, color=ink, width=2.5)
            self.page.draw_circle((x + 4, y - 3), 9, color=ink, fill=ink)
        elif kind == "tree":
            for top, half in ((-21, 10), (-11, 15), (0, 20)):
                bough = [(x, y + top), (x + half, y + top + 18), (x - half, y + top + 18)]
                self.page.draw_polyline(bough, color=None, fill=ink)


def read_source(path):
    """The header's values, and each page's body."""
    header, body = path.read_text(encoding="utf-8").split("\n\n", 1)
    return dict(line.split(": ", 1) for line in header.split("\n")), body.split("\n---\n")


def printed(report, bodies, laboratory):
    pdf = pymupdf.open()
    for number, body in enumerate(bodies, 1):
        sheet = Sheet(pdf.new_page(width=WIDTH, height=HEIGHT), laboratory)
        sheet.letterhead(report["title"])
        sheet.identity(report)
        sheet.body(body)
        sheet.footer(number, len(bodies))
    return pdf


def scanned(page, laboratory, dpi, random):
    """A little crooked, blurred and dusty, with uneven toner."""
    pixels = page.get_pixmap(dpi=dpi, colorspace="gray")
    image = Image.frombytes("L", (pixels.width, pixels.height), pixels.samples)
    pen = ImageDraw.Draw(image)
    for inches in (1.25, 5.5, 9.75) if laboratory.get("punched") else ():
        pen.circle((0.4 * dpi, inches * dpi), 0.125 * dpi, fill=25)
    for x, y, radius in random.random((45, 3)) * (*image.size, dpi / 140):
        pen.circle((x, y), radius, fill=60)
    tilt = random.uniform(0.2, 0.8) * random.choice((-1, 1))
    shift = tuple(random.integers(-dpi // 20, dpi // 20, 2))
    image = image.rotate(tilt, Image.Resampling.BICUBIC, translate=shift, fillcolor=150)
    image = image.filter(ImageFilter.GaussianBlur(dpi / 380))
    patches = Image.fromarray(random.normal(0, 1, (9, 7)).astype(np.float32))
    toner = np.asarray(patches.resize(image.size, Image.Resampling.BICUBIC))
    light, grain = np.asarray(image, np.float32), random.normal(0, 1, toner.shape)
    if laboratory["scanner"] == "grey":
        light = 22 + 0.88 * light + 1.5 * toner + 2 * grain
        return Image.fromarray(light.clip(0, 255).astype(np.uint8))
    threshold, roughness = (135, 20) if laboratory["scanner"] == "fax" else (160, 12)
    return Image.fromarray(light + 7 * toner + roughness * grain > threshold)


def scan_file(source, laboratories):
    report, bodies = read_source(source)
    laboratory = laboratories[report["laboratory"]]
    random = np.random.default_rng(zlib.crc32(report["accession"].encode()))
    dpi, options = (170, {"quality": 40}) if laboratory["scanner"] == "grey" else (240, {})
    first, *rest = (
        scanned(page, laboratory, dpi, random) for page in printed(report, bodies, laboratory)
    )
    file = io.BytesIO()
    # No dates, so that printing again gives the same bytes and a workspace sees no new report.
    about = {"title": NOTICE, "creationDate": None, "modDate": None}
    first.save(file, "PDF", resolution=dpi, save_all=True, append_images=rest, **about, **options)
    return file.getvalue()


def main():
    laboratories = tomllib.loads((SOURCES / "laboratories.toml").read_text(encoding="utf-8"))
    for source in sorted((SOURCES / "reports").glob("*/*.txt")):
        sample = SAMPLES / source.parent.name / f"{source.stem}.pdf"
        sample.parent.mkdir(parents=True, exist_ok=True)
        sample.write_bytes(scan_file(source, laboratories))
        print(sample.relative_to(SAMPLES))


if __name__ == "__main__":
    main()
