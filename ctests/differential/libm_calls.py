"""Writes C that calls every function which libm exports, for libm.c. It reads the prototypes from GCC."""
import re
import subprocess
import sys
import tempfile

HEADERS = "#include <complex.h>\n#include <fenv.h>\n#include <math.h>\n"
# These have no numbers for arguments, so libm.c calls them itself.
ENVIRONMENT = re.compile(r"fe(clear|get|raise|set|test|hold|update|enable|disable)")
EXTENDED = re.compile(r"long double|_Float64x")


def output_of(*command: str, text: str = "") -> str:
    return subprocess.run(command, input=text, text=True, check=True, stdout=subprocess.PIPE).stdout


def exported() -> set[str]:
    library = output_of("gcc", "-print-file-name=libm.so.6").strip()
    symbols = output_of("nm", "--dynamic", "--defined-only", library)
    return set(re.findall(r" [TWi] ([a-z]\w*)@@", symbols))


def prototypes() -> dict[str, tuple[str, list[str]]]:
    with tempfile.NamedTemporaryFile("r") as file:
        output_of("gcc", "-D_GNU_SOURCE", "-xc", "-", "-fsyntax-only", "-aux-info", file.name, text=HEADERS)
        found = re.findall(r"extern (.*?) ?(\w+) \((.*)\);", file.read())
    return {name: (result, arguments.split(", ")) for result, name, arguments in found}


def value_for(kind: str) -> str:
    if "char" in kind:
        return '"12"'
    if "complex" in kind:
        part = kind.replace("complex ", "")
        return f"__builtin_complex(({part})next_real(), ({part})next_real())"
    return f"({kind})next_integer()" if "int" in kind else f"({kind})next_real()"


def call(name: str, result: str, arguments: list[str]) -> str:
    lines, passed = [], []
    for number, kind in enumerate(arguments):
        is_pointer = kind.endswith("*") and "char" not in kind
        kind = kind.removeprefix("const ").rstrip("* ") if is_pointer else kind
        lines.append(f"static {kind} a{number}; a{number} = {value_for(kind)};")
        passed.append(f"{'&' * is_pointer}a{number}")
    expression = f"{name}({', '.join(passed)})"
    lines.append(f"{expression};" if result == "void" else f"static {result} r; r = {expression}; NOTE(r);")
    lines += [f"NOTE({argument[1:]});" for argument in passed if argument[0] == "&"]
    return f"static void call_{name}(void) {{ {' '.join(lines)} }}"


def main() -> None:
    known = prototypes()
    names = sorted(name for name in exported() if not ENVIRONMENT.match(name))
    if unknown := [name for name in names if name not in known]:
        sys.exit(f"no prototype for {' '.join(unknown)}")
    print(HEADERS + '#include "ctests/differential/libm.h"')
    for name in names:
        print(call(name, *known[name]))
    print("const struct function functions[] = {")
    for name in names:
        is_extended = int(bool(EXTENDED.search(str(known[name]))))
        print(f'{{.name = "{name}", .call = call_{name}, .is_extended = {is_extended}}},')
    print("{0}};")


main()
