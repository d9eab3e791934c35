"""Run with an installed app's own Python: performs every import in its source, those inside functions too."""

import ast
import sys
from pathlib import Path

import ahmm_gui
import engine


def main() -> None:
    if not Path(engine.__file__).is_relative_to(Path(sys.prefix)):
        sys.exit(f"this is not the installed app: {engine.__file__}")
    statements = {
        ast.unparse(node)
        for package in (engine, ahmm_gui)
        for path in Path(package.__path__[0]).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Import) or (isinstance(node, ast.ImportFrom) and not node.level)
    }
    # Qt before torch, as in the window; and torch.optim imports its compiler only on first use.
    for statement in [*sorted(statements), "import torch._dynamo"]:
        exec(statement, {})
    print(f"{len(statements)} imports: ok")


if __name__ == "__main__":
    main()
