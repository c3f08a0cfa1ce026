"""Finds every failure code in the source, by following values through its syntax tree."""

import ast
import itertools
from collections import defaultdict

_ARGUMENTS = {"Failed": ("code", "message", "category"), "Failure": ("code", "category")}
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Module)


class Untraceable(Exception):
    pass


class Source:
    def __init__(self, texts):
        """`texts`: each file's name and its Python."""
        self._parents, self._calls, self._files = {}, defaultdict(list), {}
        heirs = []
        for name, text in texts.items():
            self._files[tree := ast.parse(text)] = name
            for node in ast.walk(tree):
                self._parents |= dict.fromkeys(ast.iter_child_nodes(node), node)
                if isinstance(node, ast.Call):
                    self._calls[self._callee(node)].append(node)
                elif isinstance(node, ast.ClassDef) and all(getattr(n, "name", "") != "__init__" for n in node.body):
                    heirs += [(_last_name(base), node.name) for base in node.bases]
        for base, heir in heirs:
            self._calls[base] += self._calls[heir]

    def codes(self):
        """Each code, with the categories that it is given and the first place where it is made."""
        found = {}
        sites = [(call, names) for kind, names in _ARGUMENTS.items() for call in self._calls[kind]]
        for call, names in sites + [(call, ()) for call in self._calls["replace"]]:
            code, category = (_argument(call, names, name) for name in ("code", "category"))
            if code is None or getattr(self._around(call, ast.ClassDef), "name", "") == "Failed":
                continue
            try:
                codes = {node.value for node in self._values(code)}
            except Untraceable:
                place = self._place(call)
                raise Untraceable(f"{place}: this failure's code cannot be traced to a string; spell it out") from None
            for each in codes:
                categories, _ = found.setdefault(each, (set(), self._place(call)))
                if category is None or isinstance(category, ast.Constant):
                    categories |= {category.value if category else "input"} if names else set()
        return found

    def _values(self, node, seen=()):
        """The literals that an expression can come to. What hands on another failure's code comes to none."""
        if node in seen:
            return []

        def of(*nodes):
            return [value for each in nodes for value in self._values(each, (*seen, node))]

        match node:
            case ast.Constant() | ast.Tuple() | ast.Dict():
                return [node]
            case ast.Attribute(attr="code") | ast.Subscript(slice=ast.Constant("code")):
                return []
            case ast.IfExp():
                return of(node.body, node.orelse)
            case ast.BoolOp():
                return of(*node.values)
            case ast.NamedExpr() | ast.FormattedValue():
                return of(node.value)
            case ast.JoinedStr():
                ways = itertools.product(*map(of, node.values))
                return [ast.Constant("".join(part.value for part in parts)) for parts in ways]
            case ast.Starred():
                return of(*(_item(each, 0) for each in of(node.value)))
            case ast.Subscript() | ast.Call(func=ast.Attribute(attr="get")):
                is_get = isinstance(node, ast.Call)
                whole, key = (node.func.value, None) if is_get else (node.value, getattr(node.slice, "value", None))
                inside = [each.values if isinstance(each, ast.Dict) else [_item(each, key)] for each in of(whole)]
                return of(*itertools.chain(*inside), *(node.args[1:] if is_get else ()))
            case ast.Name():
                return of(*self._bindings(node))
        raise Untraceable

    def _bindings(self, name):
        scope = name
        while scope := self._around(scope, _SCOPES):
            found = list(self._passed(scope, name.id))
            for node in scope.body if isinstance(scope, ast.Module) else ast.walk(scope):
                if isinstance(node, ast.Assign | ast.AnnAssign | ast.NamedExpr) and node.value:
                    for target in getattr(node, "targets", None) or [node.target]:
                        found += _assigned(target, node.value, name.id)
            if found:
                return found
        raise Untraceable

    def _passed(self, function, name):
        """What its callers give for a parameter, and its default."""
        if isinstance(function, ast.Module):
            return
        own = function.args
        names = [each.arg for each in own.args if each.arg not in ("self", "cls")]
        defaults = dict(zip(reversed(names), reversed(own.defaults), strict=False))
        defaults |= {each.arg: default for each, default in zip(own.kwonlyargs, own.kw_defaults, strict=True)}
        if name in names or name in defaults:
            called = self._around(function, ast.ClassDef).name if function.name == "__init__" else function.name
            home = self._around(function, ast.Module)
            calls = [c for c in self._calls[called] if called[0] != "_" or self._around(c, ast.Module) is home]
            yield from filter(None, (defaults.get(name), *(_argument(call, names, name) for call in calls)))

    def _callee(self, call):
        if (name := _last_name(call.func)) == "__init__" and (heir := self._around(call, ast.ClassDef)) and heir.bases:
            return _last_name(heir.bases[0])
        return name

    def _around(self, node, kinds):
        while (node := self._parents.get(node)) and not isinstance(node, kinds):
            pass
        return node

    def _place(self, node):
        return f"{self._files[self._around(node, ast.Module)]}:{node.lineno}"


def _last_name(node):
    return getattr(node, "id", None) or getattr(node, "attr", "")


def _argument(call, names, name):
    by_place = dict(zip(names, call.args, strict=False))
    if call.args and isinstance(call.args[0], ast.Starred):
        by_place = dict.fromkeys(names, call.args[0])
    return (by_place | {keyword.arg: keyword.value for keyword in call.keywords}).get(name)


def _item(node, index):
    if not (isinstance(node, ast.Tuple) and isinstance(index, int)):
        raise Untraceable
    return node.elts[index]


def _assigned(target, value, name):
    if isinstance(target, ast.Tuple):
        places = [place for place, each in enumerate(target.elts) if getattr(each, "id", "") == name]
        return [ast.Subscript(value, ast.Constant(place)) for place in places]
    return [value] * (getattr(target, "id", "") == name)
