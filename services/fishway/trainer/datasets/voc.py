"""Pascal VOC as LabelImg writes it: an XML file a picture, with boxes in pixels."""

from collections.abc import Iterable
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, TreeBuilder, indent, tostring
from xml.parsers import expat

from fishway.core.errors import UsageError
from fishway.trainer.datasets.marks import Findings, Mark, class_name, number, read_bytes
from fishway.trainer.datasets.shapes import Shape, shape_of

EDGES = ("xmin", "ymin", "xmax", "ymax")


def read_labels(picture: Path, path: Path, found: Findings) -> None:
    found.marks[picture] = []
    with found.reading(path):
        root, lines = _parsed(path)
        if root.tag != "annotation":
            raise UsageError(f"{path}, line {lines[root]}: this is not Pascal VOC, which starts with <annotation>.")
        width, height = (_number(root, f"size/{side}", path, lines) or 0 for side in ("width", "height"))
        shape = shape_of(picture)
        for thing in root.iterfind("object"):
            with found.reading(place := f"{path}, line {lines[thing]}"):
                edges = [_number(thing, f"bndbox/{edge}", path, lines) for edge in EDGES]
                if None in edges:
                    raise ValueError(f"the object has no <{EDGES[edges.index(None)]}> in a <bndbox>. Draw it again.")
                left, top, right, bottom = (edge or 0 for edge in edges)
                difficult = thing.findtext("difficult", "").strip().lower() in ("1", "true")
                box = shape.shares((left, top, right, bottom), width, height)
                found.add(picture, place, class_name(thing.findtext("name", "")), box, difficult)


def label_xml(picture: Path, shape: Shape, marks: Iterable[Mark]) -> bytes:
    root = Element("annotation")
    _fill(root, folder=picture.parent.name, filename=picture.name)
    _fill(SubElement(root, "size"), width=shape.width, height=shape.height, depth=3)
    for name, box, ignored in marks:
        left, top, right, bottom = (round(edge * side) for edge, side in zip(box, shape[:2] * 2, strict=True))
        left, top = min(left, shape.width - 1), min(top, shape.height - 1)
        thing = SubElement(root, "object")
        _fill(thing, name=name, pose="Unspecified", truncated=int(0 in box or 1 in box), difficult=int(ignored))
        _fill(SubElement(thing, "bndbox"), xmin=left, ymin=top, xmax=max(right, left + 1), ymax=max(bottom, top + 1))
    indent(root)
    return tostring(root, encoding="unicode").encode(errors="replace") + b"\n"


def _fill(parent: Element, **children: object) -> None:
    for tag, text in children.items():
        SubElement(parent, tag).text = str(text)


def _number(parent: Element, child: str, path: Path, lines: dict[Element, int]) -> float | None:
    if (element := parent.find(child)) is None or not (text := (element.text or "").strip()):
        return None
    try:
        return number(text)
    except ValueError as error:
        raise UsageError(f"{path}, line {lines[element]}: {error}") from None


def _parsed(path: Path) -> tuple[Element, dict[Element, int]]:
    """The tree, and the line on which each element starts."""
    parser, builder, lines = expat.ParserCreate(), TreeBuilder(), dict[Element, int]()

    def start(tag: str, attributes: dict[str, str]) -> None:
        lines[builder.start(tag, attributes)] = parser.CurrentLineNumber

    def refuse(*_: object) -> None:  # an entity can fill the memory, or name another file
        raise UsageError(f"{path}, line {parser.CurrentLineNumber}: labels may not declare entities. Remove the line.")

    parser.StartElementHandler, parser.EndElementHandler = start, builder.end
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, refuse
    try:
        parser.Parse(read_bytes(path), True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        raise UsageError(f"{path}, line {error.lineno}: broken XML, {cause}. Mend it, and save it as UTF-8.") from None
    except (ValueError, LookupError):
        raise UsageError(f"{path}, line 1: fishway does not read this encoding. Save it as UTF-8.") from None
    return builder.close(), lines
