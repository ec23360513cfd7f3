"""An IPython extension for the kernel that marks, which is not the machine of any student.

A line may work for a student and fail here: ``%matplotlib widget``, mounting Colab's drive, an
import that is never used. Such a line must not take the answer below it down with it.
"""

import ast
from typing import Any

import matplotlib

GO_ON = "try:\n    pass\nexcept Exception:\n    get_ipython().showtraceback(tb_offset=0)"


class EachStatement(ast.NodeTransformer):
    """Lets a cell go on after a statement that fails. The error is shown as usual."""

    def visit_Module(self, cell: ast.Module) -> ast.Module:
        """Guard each statement but the last, whose value may be a test's partial credit."""
        for number, statement in enumerate(cell.body[:-1]):
            if getattr(statement, "module", "") != "__future__":
                guard: Any = ast.parse(GO_ON).body[0]
                for node in ast.walk(guard):
                    ast.copy_location(node, statement)  # so that the traceback names this line
                guard.body = [statement]
                cell.body[number] = guard
        return cell


def load_ipython_extension(shell: Any) -> None:
    """Guard the statements, and keep every figure inline, where no window can wait for a click."""
    shell.ast_transformers.append(EachStatement())
    shell.register_magic_function(lambda line: None, magic_name="matplotlib")
    matplotlib.use = lambda *backend, **options: None
