"""Finds the layout of plain tiling structs in an object's debugging information, with binutils' readelf."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from opsrepo.model.tiling import TilingField, TilingStruct
from opsrepo.toolchain.compiler import Compiler

_ENTRY = re.compile(r" <(\d+)><([0-9a-f]+)>: Abbrev Number: \d+ \(DW_TAG_(\w+)\)")
_ATTRIBUTE = re.compile(r" +<[0-9a-f]+> +DW_AT_(\w+) *: (?:\(\w+\) )?(?:\((?:indirect|indexed|offset)[^)]*\): )?(.*)")
_STRUCTS = ("structure_type", "class_type")
_ALIASES = ("typedef", "const_type", "volatile_type", "enumeration_type")
_FLOAT, _SIGNED = 4, (5, 6)
"""Values of DW_AT_encoding."""


@dataclass
class _Entry:
    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["_Entry"] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.attributes.get("name", "")

    def number(self, attribute: str) -> int:
        return int(self.attributes[attribute].split()[0], 0)


def tiling_structs(compiler: Compiler, compiled: Path) -> list[TilingStruct]:
    """Those that GetTilingData<T>() is called with; failing that, any struct of numbers that is named for tiling."""
    listing = compiler.run(["readelf", "--debug-dump=info", "--wide", compiled], f"cannot read {compiled}")
    entries = _Entries(listing)
    claimed = [
        entries.target(parameter)
        for function in entries.tagged("subprogram")
        if function.name.startswith("GetTilingData<")
        for parameter in function.children
        if parameter.tag == "template_type_param"
    ]
    named = (entry for entry in entries.tagged(*_STRUCTS) if re.search("tiling", entry.name, re.IGNORECASE))
    layouts = map(entries.layout, claimed or named)
    return list(dict.fromkeys(layout for layout in layouts if layout and layout.fields))


class _Entries:
    def __init__(self, listing: str) -> None:
        self._by_offset: dict[int, _Entry] = {}
        parents = [_Entry("file")]
        for line in listing.splitlines():
            if match := _ATTRIBUTE.match(line):
                parents[-1].attributes[match[1]] = match[2]
            elif match := _ENTRY.match(line):
                entry = self._by_offset[int(match[2], 16)] = _Entry(match[3])
                del parents[int(match[1]) + 1 :]
                parents[-1].children.append(entry)
                parents.append(entry)

    def tagged(self, *tags: str) -> Iterator[_Entry]:
        return (entry for entry in self._by_offset.values() if entry.tag in tags)

    def target(self, entry: _Entry) -> _Entry:
        """The entry's type, behind any aliases."""
        reference = re.search(r"<0x([0-9a-f]+)>", entry.attributes.get("type", ""))
        found = self._by_offset.get(int(reference[1], 16), _Entry("void")) if reference else _Entry("void")
        return self.target(found) if found.tag in _ALIASES else found

    def layout(self, struct: _Entry) -> TilingStruct | None:
        """None unless it holds only numbers, arrays of them and such structs."""
        if struct.tag not in _STRUCTS or "byte_size" not in struct.attributes:
            return None
        fields: list[TilingField] = []
        for member in struct.children:
            if "data_member_location" not in member.attributes:
                continue
            kind, length = self.target(member), 0
            while kind.tag == "array_type":
                length = max(length, 1) * math.prod(map(_extent, kind.children))
                kind = self.target(kind)
            element = _number_name(kind) if kind.tag == "base_type" else self.layout(kind)
            if element is None:
                return None
            offset = member.number("data_member_location")
            if member.tag == "inheritance" and isinstance(element, TilingStruct):
                fields += [TilingField(f.name, f.type, f.offset + offset, f.length) for f in element.fields]
            else:
                fields.append(TilingField(member.name, element, offset, length))
        return TilingStruct(struct.name, struct.number("byte_size"), tuple(fields))


def _extent(subrange: _Entry) -> int:
    if "count" in subrange.attributes:
        return subrange.number("count")
    return subrange.number("upper_bound") + 1 if "upper_bound" in subrange.attributes else 0


def _number_name(base: _Entry) -> str | None:
    bits, encoding = 8 * base.number("byte_size"), base.number("encoding")
    if encoding == _FLOAT:
        return {32: "float", 64: "double"}.get(bits)
    return f"{'' if encoding in _SIGNED else 'u'}int{bits}_t" if bits <= 64 else None
