"""Prints the public names of a checkout, with their parameters, for `test_old_names.py`.

Run it once for each release: `python tests/released/list_names.py CHECKOUT > COMMIT.txt`.
"""

import ast
import sys
from pathlib import Path


def parameters(function):
    """As in a signature, with `=` after each name that has a default."""
    spec = function.args
    positional = [argument.arg for argument in spec.posonlyargs + spec.args]
    required = len(positional) - len(spec.defaults)
    names = [name + "=" * (index >= required) for index, name in enumerate(positional)]
    if spec.vararg or spec.kwonlyargs:
        names.append("*" + (spec.vararg.arg if spec.vararg else ""))
    keywords = zip(spec.kwonlyargs, spec.kw_defaults, strict=True)
    return names + [argument.arg + "=" * bool(default) for argument, default in keywords]


def fields(cls):
    stated = [node for node in cls.body if isinstance(node, ast.AnnAssign)]
    return [
        node.target.id + "=" * bool(node.value and "field(repr" not in ast.unparse(node.value))
        for node in stated
    ]


def names_in(body, prefix=""):
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            decorators = " ".join(map(ast.unparse, node.decorator_list))
            taken = parameters(node)[bool(prefix) and "staticmethod" not in decorators :]
            if node.name == "__init__":
                yield f"{prefix[:-1]}({','.join(taken)})"
            elif "property" in decorators or "setter" in decorators:
                yield prefix + node.name
            else:
                yield f"{prefix}{node.name}({','.join(taken)})"
        elif isinstance(node, ast.ClassDef):
            is_record = node.decorator_list or "NamedTuple" in map(ast.unparse, node.bases)
            by_keyword = "kw_only=True" in "".join(map(ast.unparse, node.decorator_list))
            first = "*" if by_keyword else "..."
            yield node.name + (f"({first},{','.join(fields(node))})" if is_record else "")
            yield from names_in(node.body, f"{node.name}.")
        elif isinstance(node, ast.Assign) or (isinstance(node, ast.AnnAssign) and not prefix):
            for target in getattr(node, "targets", None) or [node.target]:
                for name in getattr(target, "elts", [target]):
                    value = ast.unparse(node.value) if node.value else ""
                    if isinstance(name, ast.Name) and not value.startswith("TypeVar("):
                        yield prefix + name.id


def main(source):
    for file in sorted(source.rglob("*.py")):
        module = ".".join(file.relative_to(source).with_suffix("").parts).removesuffix(".__init__")
        if module.startswith("_"):
            continue
        print(module)
        for entry in names_in(ast.parse(file.read_text("utf-8")).body):
            path = entry.partition("(")[0]
            if path != "log" and not any(part.startswith("_") for part in path.split(".")):
                print(f"{module}:{entry}")


if __name__ == "__main__":
    main(Path(sys.argv[1]) / "src")
