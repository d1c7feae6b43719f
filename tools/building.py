"""What is made from the executed chapters: the committed notebooks, and the website."""

import base64
import shutil
import subprocess
import sys
from pathlib import Path

from tools import chapters, execution, pictures, staging


def refresh_notebooks(root: Path) -> None:
    """Write each chapter's notebook, and the front page's figure, which the README shows."""
    for source, notebook in execution.executed(root).items():
        outputs = [out for cell in chapters.code_cells(notebook) for out in cell.outputs]
        for output in outputs:
            output.get("data", {}).pop(pictures.KIND, None)
        chapters.write(notebook, source.with_suffix(".ipynb"))
        if source == root / "book" / "index.md":
            picture = next(out for out in outputs if "image/png" in out.get("data", {}))
            (root / "book" / "cover.png").write_bytes(base64.b64decode(picture.data["image/png"]))


def build_site(root: Path) -> None:
    stage, site = root / "_build" / "source", root / "_build" / "html"
    staging.stage(root, execution.executed(root), stage)
    folders = [stage, Path(__file__).parent]
    key = execution.digest(
        [*map(execution.folder_digest, folders), execution.environment_digest(root)]
    )
    stamp = site / ".built-from"
    if not stamp.exists() or stamp.read_text(encoding="utf-8") != key:
        run_sphinx(stage, "html", root)
        stamp.write_text(key, encoding="utf-8")
    print(f"The book is at {site / 'index.html'}")


def run_sphinx(stage: Path, builder: str, root: Path) -> Path:
    """Build a staged book into a folder of ``root/_build``, and return it. A warning fails."""
    built = root / "_build" / builder
    # Afresh each time, for Sphinx does not repeat the warnings of a page that it skips.
    for folder in [built, root / "_build" / ".doctrees"]:
        shutil.rmtree(folder, ignore_errors=True)
    print("Building the pages", flush=True)
    jupyter_book = "from jupyter_book.cli.main import main; main()"
    options = ["--builder", builder, "--path-output", str(root)]
    options += ["--warningiserror", "--keep-going", "--quiet"]
    command = [sys.executable, "-c", jupyter_book, "build", str(stage), *options]
    subprocess.run(command, cwd=chapters.ROOT, check=True)
    return built
