"""Lists symbols, and lets several copies of the same code lie in one library."""

from collections.abc import Collection, Sequence
from pathlib import Path

from opsrepo.files import write_file
from opsrepo.toolchain.compiler import Compiler


def symbols_of(compiler: Compiler, compiled: Path, option: str) -> set[str]:
    listing = compiler.run(["nm", "--portability", option, compiled], f"cannot read {compiled}")
    return {line.split()[0] for line in listing.splitlines()}


def linked_symbols(compiler: Compiler, objects: Sequence[Path], which: str) -> set[str]:
    listing = compiler.run(["nm", "--portability", "--extern-only", which, *objects], "cannot list symbols")
    return {line.partition(" ")[0] for line in listing.splitlines() if not line.endswith(":")}


def make_private(
    compiler: Compiler, compiled: Path, suffix: str, shared: Collection[str], options: Sequence[str] = ()
) -> None:
    """Renames what the object defines, or the linker would keep one object's inline functions for all."""
    defined = symbols_of(compiler, compiled, "--defined-only")
    own = sorted(name for name in defined if name not in shared and name[0] not in ".$")
    renames = compiled.with_suffix(".symbols")
    write_file(renames, "".join(f"{name} {name}.{suffix}\n" for name in own))
    compiler.run(["objcopy", f"--redefine-syms={renames}", *options, compiled], f"cannot rewrite {compiled}")


def make_weak(compiler: Compiler, compiled: Path) -> None:
    """Only what it defines. A weak reference would not bring its library into a link."""
    names = compiled.with_suffix(".symbols")
    write_file(names, "".join(f"{name}\n" for name in sorted(symbols_of(compiler, compiled, "--defined-only"))))
    compiler.run(["objcopy", f"--weaken-symbols={names}", compiled], f"cannot rewrite {compiled}")
