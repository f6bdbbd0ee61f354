"""Writes Rust and C that compile only if every public item of a release is still there, with its signature.

Run it once, in a checkout of the release, and commit what it prints:

    RUSTC_BOOTSTRAP=1 RUSTDOCFLAGS="-Z unstable-options --output-format json" cargo doc --no-deps --workspace --lib
    list_api.py rust target/doc runtime model check evolve games > api.rs
    list_api.py rust target/doc bevy > bevy.rs
    list_api.py c bindings/c/include/foreknow.h > api.c

It reads the JSON of Rust 1.95, which leaves out what is `#[doc(hidden)]`.
"""

import itertools
import json
import re
import sys
from pathlib import Path

# The compiler's own traits, which no program can name.
UNSTABLE = {"Freeze", "StructuralPartialEq", "TrivialClone", "UnsafeUnpin"}
NUMBERS = itertools.count(1)


def tagged(value):
    """The variant and the contents of one of rustdoc's enums."""
    return (value, None) if isinstance(value, str) else next(iter(value.items()))


def angled(parts):
    return f"<{', '.join(parts)}>" if parts else ""


class Crate:
    """One crate's JSON."""

    def __init__(self, file):
        data = json.loads(file.read_text())
        self.index = {int(key): item for key, item in data["index"].items()}
        self.definitions = {int(key): tuple(each["path"]) for key, each in data["paths"].items()}
        self.exports = list(self.walk(data["root"], file.stem))

    def walk(self, module, prefix):
        """Each public path, with its item."""
        for item in (self.index[each] for each in self.index[module]["inner"]["module"]["items"]):
            name = item["name"]
            if "use" in item["inner"]:
                name = item["inner"]["use"]["name"]
                item = self.index.get(item["inner"]["use"]["id"], item)
            if "module" in item["inner"]:
                yield from self.walk(item["id"], f"{prefix}::{name}")
            else:
                yield f"{prefix}::{name}", item


class Signatures:
    """Writes the types and bounds of one crate as Rust."""

    def __init__(self, crate, public_paths):
        self.crate = crate
        self.public_paths = public_paths
        # What to write for `Self` and for an elided lifetime.
        self.own = "Self"
        self.elided = "'_"

    def path(self, path, constraints=()):
        definition = self.crate.definitions[path["id"]]
        if definition[0].startswith("foreknow"):
            name = self.public_paths[definition]
        else:
            # Other crates define their items in private modules, and export them from the first.
            root = {"core": "std", "alloc": "std", "serde_core": "serde"}.get(definition[0], definition[0])
            modules = [] if root == "bevy_app" else definition[1 : 3 if "atomic" in definition else 2]
            name = "::".join([root, *modules, definition[-1]])
        kind, args = tagged(path["args"] or {"angle_bracketed": {"args": [], "constraints": []}})
        if kind == "parenthesized":
            output = f" -> {self.type(args['output'])}" if args["output"] else ""
            return f"{name}({', '.join(map(self.type, args['inputs']))}){output}"
        parts = [
            self.lifetime(each["lifetime"]) if "lifetime" in each else self.type(each["type"]) for each in args["args"]
        ]
        for each in args["constraints"]:
            kind, binding = tagged(each["binding"])
            is_equality = kind == "equality"
            parts.append(
                each["name"] + (f" = {self.type(binding['type'])}" if is_equality else f": {self.bounds(binding)}")
            )
        return name + angled([*parts, *constraints])

    def lifetime(self, name):
        return self.elided if name in (None, "'_") else name

    def bounds(self, bounds):
        parts = []
        for kind, bound in map(tagged, bounds):
            if kind == "outlives":
                parts.append(self.lifetime(bound))
            elif kind == "trait_bound":
                parts.append(("?" if bound["modifier"] == "maybe" else "") + self.path(bound["trait"]))
        return " + ".join(parts)

    def type(self, value):
        match tagged(value):
            case "generic", "Self":
                return self.own
            case "generic" | "primitive", name:
                return name
            case "resolved_path", path:
                return self.path(path)
            case "tuple", parts:
                return "(" + ", ".join(map(self.type, parts)) + ("," if len(parts) == 1 else "") + ")"
            case "slice", item:
                return f"[{self.type(item)}]"
            case "array", array:
                return f"[{self.type(array['type'])}; {array['len']}]"
            case "borrowed_ref", reference:
                lifetime = self.lifetime(reference["lifetime"])
                prefix = ("" if lifetime == "'_" else f"{lifetime} ") + ("mut " if reference["is_mutable"] else "")
                return f"&{prefix}{self.type(reference['type'])}"
            case "impl_trait", bounds:
                return f"impl {self.bounds(bounds)}"
            case "dyn_trait", dynamic:
                parts = [self.path(each["trait"]) for each in dynamic["traits"]]
                return f"(dyn {' + '.join(filter(None, [*parts, dynamic['lifetime']]))})"
            case "qualified_path", path:
                return f"{self.type(path['self_type'])}::{path['name']}"
        raise ValueError(f"cannot write the type {value}")

    def generics(self, *all_generics, lifetimes=()):
        """The parameters, and a `where` clause with all their bounds."""
        lifetimes = list(lifetimes)
        types = []
        clauses = []
        for generics in all_generics:
            for parameter in generics["params"]:
                kind, details = tagged(parameter["kind"])
                if kind == "lifetime":
                    lifetimes.append(parameter["name"])
                elif not details["is_synthetic"]:
                    types.append(parameter["name"])
                    if details["bounds"]:
                        clauses.append(f"{parameter['name']}: {self.bounds(details['bounds'])}")
            for each in generics["where_predicates"]:
                clause = each["bound_predicate"]
                clauses.append(f"{self.type(clause['type'])}: {self.bounds(clause['bounds'])}")
        return angled(dict.fromkeys(lifetimes + types)), f" where {', '.join(clauses)}" if clauses else ""


class Uses(Signatures):
    """Writes a use of each item of one crate."""

    def item(self, path, item):
        yield f"use {path} as _;"
        match tagged(item["inner"]):
            case "function", function:
                yield self.call(path, function)
            case "constant", constant:
                yield f"const _: {self.type(constant['type'])} = {path};"
            case "type_alias", alias:
                yield f"fn _{next(NUMBERS)}(it: {path}) -> {self.type(alias['type'])} {{ it }}"
            case "trait", trait:
                yield from self.trait(path, trait)
            case "struct" | "enum" as kind, data:
                parameters, clause = self.generics(data["generics"])
                self.own = path + parameters
                head = f"{parameters}(it: {self.own}){clause}"
                is_exhaustive = "non_exhaustive" not in item["attrs"]
                yield from getattr(self, kind)(path, data, head, is_exhaustive)
                yield from self.impls(data["impls"], data["generics"])
            case "use", _:
                pass
            case kind, _:
                raise ValueError(f"cannot use the {kind} {path}")

    def call(self, callee, function, *outer):
        """A function with the same signature, which calls it."""
        inputs = function["sig"]["inputs"]
        types = [self.type(each) for _, each in inputs]
        # Outside an `impl`, the result must be told that it borrows from `self`.
        lifetimes = []
        if inputs and inputs[0][0] == "self" and re.match(r"&(?!')", types[0]):
            lifetimes = ["'this"]
            types[0] = "&'this " + types[0][1:]
            self.elided = "'this"
        output = f" -> {self.type(function['sig']['output'])}" if function["sig"]["output"] else ""
        self.elided = "'_"
        parameters, clause = self.generics(*outer, function["generics"], lifetimes=lifetimes)
        names = [
            name if name.isidentifier() and name not in ("self", "_") else f"arg{at}"
            for at, (name, _) in enumerate(inputs)
        ]
        arguments = ", ".join(f"{name}: {each}" for name, each in zip(names, types, strict=True))
        const = "const " if function["header"]["is_const"] else ""
        return f"{const}fn _{next(NUMBERS)}{parameters}({arguments}){output}{clause} {{ {callee}({', '.join(names)}) }}"

    def pattern(self, path, fields, is_whole):
        """A pattern that binds each public field, and statements that check their types."""
        fields = [self.crate.index[each] for each in fields if each is not None]
        bindings = [f"{field['name']}: f_{field['name']}" for field in fields] + ([] if is_whole else [".."])
        checks = [f"let _: {self.type(field['inner']['struct_field'])} = f_{field['name']}; " for field in fields]
        return f"{path} {{ {', '.join(bindings)} }}", "".join(checks)

    def fields(self, shape):
        """The fields of a struct or a variant, and whether they are all public."""
        kind, contents = tagged(shape)
        if kind == "tuple":
            return contents, None not in contents
        return (contents["fields"], not contents["has_stripped_fields"]) if contents else ([], True)

    def struct(self, path, data, head, is_exhaustive):
        fields, are_public = self.fields(data["kind"])
        if are_public or any(each is not None for each in fields):
            pattern, checks = self.pattern(path, fields, are_public and is_exhaustive)
            yield f"fn _{next(NUMBERS)}{head} {{ let {pattern} = it; {checks}}}"

    def enum(self, path, data, head, is_exhaustive):
        yield f"fn _{next(NUMBERS)}{head} {{ match it {{"
        for variant in (self.crate.index[each] for each in data["variants"]):
            fields, are_public = self.fields(variant["inner"]["variant"]["kind"])
            is_whole = are_public and "non_exhaustive" not in variant["attrs"]
            pattern, checks = self.pattern(f"{path}::{variant['name']}", fields, is_whole)
            yield f"    {pattern} => {{ {checks}}}"
        yield "} }" if is_exhaustive and not data["has_stripped_variants"] else "    _ => {}\n} }"

    def impls(self, impls, own_generics):
        traits = {}
        for impl in (self.crate.index[each]["inner"]["impl"] for each in impls):
            if impl["blanket_impl"] or impl["is_negative"]:
                continue
            self.own = self.type(impl["for"])
            members = [self.crate.index[each] for each in impl["items"]]
            if not impl["trait"]:
                for member in members:
                    name = f"<{self.own}>::{member['name']}"
                    if "function" in member["inner"]:
                        yield self.call(name, member["inner"]["function"], impl["generics"])
                    else:
                        yield f"const _: {self.type(member['inner']['assoc_const']['type'])} = {name};"
            elif self.crate.definitions[impl["trait"]["id"]][-1] not in UNSTABLE:
                # Bevy's derives choose their own associated types.
                is_derived = self.crate.definitions[impl["trait"]["id"]][0].startswith("bevy")
                types = [each for each in members if "assoc_type" in each["inner"] and not is_derived]
                constraints = [f"{each['name']} = {self.type(each['inner']['assoc_type']['type'])}" for each in types]
                # For `Send` and its like, rustdoc leaves out the bounds that the type itself has.
                generics = [impl["generics"], own_generics] if impl["is_synthetic"] else [impl["generics"]]
                key = (self.own, *self.generics(*generics))
                traits.setdefault(key, []).append(self.path(impl["trait"], constraints))
        # An `impl` of a new trait compiles only if the type has all of that trait's supertraits.
        for (own, parameters, clause), bounds in traits.items():
            name = f"_{next(NUMBERS)}{parameters}"
            yield f"trait {name}: {' + '.join(bounds)}{clause} {{}} impl{parameters} {name} for {own}{clause} {{}}"

    def trait(self, path, trait):
        """One implementation with only what is required, and one with every method."""
        self.own = "Self"
        members = [self.crate.index[each] for each in trait["items"]]
        for is_full in (False, True):
            name = f"_{next(NUMBERS)}"
            yield f"struct {name}; impl {path} for {name} {{"
            for member in members:
                kind, details = tagged(member["inner"])
                if kind == "assoc_type":
                    yield f"    type {member['name']} = u8;"
                elif is_full or not details["has_body"]:
                    inputs = details["sig"]["inputs"]
                    arguments = ", ".join(f"{name}: {self.type(each)}" for name, each in inputs)
                    output = f" -> {self.type(details['sig']['output'])}" if details["sig"]["output"] else ""
                    yield f"    fn {member['name']}({arguments}){output} {{ loop {{}} }}"
            yield "}"
        if trait["is_dyn_compatible"] and not any("assoc_type" in each["inner"] for each in members):
            yield f"fn _{next(NUMBERS)}(_: &dyn {path}) {{}}"


def rust(folder, *names):
    crates = {file.stem: Crate(file) for file in sorted(Path(folder).glob("foreknow_*.json"))}
    public_paths = {}
    for crate in crates.values():
        for path, item in crate.exports:
            public_paths[crate.definitions.get(item["id"])] = path
    yield "#![allow(warnings)]"
    for name in names:
        crate = crates[f"foreknow_{name}"]
        for path, item in crate.exports:
            yield ""
            yield from Uses(crate, public_paths).item(path, item)


def c(header):
    """Checks each constant and each struct's layout, and links each function through a pointer of its old type."""
    text = re.sub(r"\s*//.*", "", Path(header).read_text())
    yield '#include <stddef.h>\n\n#include "foreknow.h"\n'
    yield "#define SAME(old, new) _Static_assert((old) == (new), #new)"
    yield "#define FIELD(name, field) \\"
    yield "  SAME(offsetof(struct old_##name, field), offsetof(name, field)); \\"
    old_type = "__typeof__(((struct old_##name *)0)->field)"
    yield f"  SAME(1, __builtin_types_compatible_p({old_type}, __typeof__(((name *)0)->field)))\n"
    for name, value in re.findall(r"\b(FK_\w+)(?: =)? (\d+)", text):
        yield f"SAME({value}u, {name});"
    for old, name in re.findall(r"^typedef (\w+) (fk_\w+);", text, re.MULTILINE):
        yield f"SAME(1, __builtin_types_compatible_p({old}, {name}));"
    for name, body in re.findall(r"typedef struct (\w+) \{(.*?)\}", text, re.DOTALL):
        yield f"\nstruct old_{name} {{{body}}};\nSAME(sizeof(struct old_{name}), sizeof({name}));"
        for field in body.split(";")[:-1]:
            found = re.search(r"\(\*(\w+)\)|(\w+)$", field)
            yield f"FIELD({name}, {found[1] or found[2]});"
    yield ""
    for result, name, arguments in re.findall(r"^(\w[\w ]*[ *])(fk_\w+)\((.*?)\);", text, re.DOTALL | re.MULTILINE):
        yield f"{result}(*old_{name})({' '.join(arguments.split())}) = {name};"
    yield "\nint main(void) { return 0; }"


if __name__ == "__main__":
    print("// The public interface of a release, as list_api.py wrote it. Never change it: make the code fit it.\n")
    print("\n".join({"rust": rust, "c": c}[sys.argv[1]](*sys.argv[2:])))
