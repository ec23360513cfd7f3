"""Small mechanical changes to a solution, each of which its check should refuse."""

import ast
import warnings
from copy import deepcopy

from iristeach.course import slicing
from iristeach.course.copies import CHECK, SOLUTION


def both_ways(*pairs):
    return dict(pairs) | {second: first for first, second in pairs}


OPERATORS = both_ways(
    (ast.Add, ast.Sub), (ast.Mult, ast.Div), (ast.BitAnd, ast.BitOr), (ast.And, ast.Or)
) | {ast.FloorDiv: ast.Mult, ast.Mod: ast.FloorDiv, ast.Pow: ast.Mult, ast.BitXor: ast.BitOr}
REVERSED = both_ways((ast.Lt, ast.Gt), (ast.LtE, ast.GtE), (ast.Eq, ast.NotEq), (ast.Is, ast.IsNot))
TIES = both_ways((ast.Lt, ast.LtE), (ast.Gt, ast.GtE))
SIBLINGS = both_ways(
    ("min", "max"), ("argmin", "argmax"), ("minimum", "maximum"), ("sin", "cos"),
    ("any", "all"), ("floor", "ceil"), ("mean", "sum"),
) | {"median": "mean", "std": "var"}  # fmt: skip
DISPENSABLE = {"abs", "sqrt", "radians", "degrees", "deg2rad", "rad2deg", "exp", "log", "sorted"}
MAX_TURNS = 20_000


def changes(node):
    """Yield each node that could take this one's place."""

    def but(**fields):
        return type(node)(**dict(ast.iter_fields(node)) | fields)

    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op) if type(op) in OPERATORS:
            yield but(op=OPERATORS[type(op)]())
        case ast.Compare(ops=ops):
            for place, op in enumerate(ops):
                for table in (table for table in (REVERSED, TIES) if type(op) in table):
                    yield but(ops=[*ops[:place], table[type(op)](), *ops[place + 1 :]])
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)) if not 0 < abs(value) < 1e-4:
            yield ast.Constant(value + 1)
        case ast.Call(ast.Attribute(owner, "copy"), []):
            yield owner
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name), [only], []) if name in DISPENSABLE:
            yield only
        case ast.Call(ast.Name(name)) if name in SIBLINGS:
            yield but(func=ast.Name(SIBLINGS[name], ast.Load()))
        case ast.Call(ast.Attribute(owner, name)) if name in SIBLINGS:
            yield but(func=ast.Attribute(owner, SIBLINGS[name], ast.Load()))
        case ast.Assign([ast.Subscript()]) | ast.Break() | ast.Continue():
            yield ast.Pass()


def text(node):
    return ast.unparse(ast.fix_missing_locations(node)).splitlines()[0]


def mutants(cell):
    """Yield the name and the code of each mutation of the solution in an exercise's cell."""
    spans = [[cell.count("\n", 0, at) + 1 for at in m.span(2)] for m in SOLUTION.finditer(cell)]
    tree = ast.Module([n for n in ast.parse(cell).body if isinstance(n, ast.FunctionDef)], [])
    parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
    for node in ast.walk(tree):
        if not any(first <= getattr(node, "lineno", 0) < last for first, last in spans):
            continue
        context = node  # a bare number is named by the expression round it
        while isinstance(context, ast.Constant | ast.UnaryOp | ast.Tuple | ast.Slice | ast.keyword):
            context = parents[context]
        for other in changes(node):
            # To deepcopy, `other` is the copy of `node` that it has already made.
            copied = {id(node): deepcopy(other)}
            mutant = deepcopy(tree, copied)
            yield f"{text(context)} -> {text(copied[id(context)])}", finite(mutant)


def finite(tree):
    """Compile a tree so that no ``while`` loop can run for ever."""
    for node in [node for node in ast.walk(tree) if isinstance(node, ast.While)]:
        node.body.insert(0, ast.parse("next(_turns)").body[0])
    return compile(ast.unparse(ast.fix_missing_locations(tree)), "mutant", "exec")


def survivors(exercise, cells):
    """Return the mutations of a lesson's solution that its check takes for right."""
    cell = next(cell for cell in cells if exercise.name in CHECK.findall(cell))
    program = compile(slicing.program(cells, exercise.name), "solution", "exec")
    names = {"__name__": "solution"}
    exec(program, names)
    alone = exercise.verdict(names[exercise.name])
    assert alone.state == "right", f"cut out of its lesson, the solution fails: {alone}"
    solution, found = dict(names), set()

    def answer(*arguments, **keywords):
        names["_turns"] = iter(range(MAX_TURNS))
        return names[exercise.name](*arguments, **keywords)

    for name, code in mutants(cell):
        names.update(solution)
        exec(code, names)
        with warnings.catch_warnings(action="ignore"):
            if exercise.verdict(answer).state == "right":
                found.add(name)
    return found
