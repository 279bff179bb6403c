"""Processor seconds from an edit of each cat game to its new book, in the workbench's server."""

import shutil
import statistics
import tempfile
import time
from pathlib import Path

from rulespec import catalog
from rulespec.workbench.project import Project

with tempfile.TemporaryDirectory() as folder:
    for name in ("cat-between-us", "cathood", "cat-therapy", "cat-opoly"):
        project = Project(shutil.copytree(catalog.FOLDER / name, Path(folder, name)) / catalog.MAIN)
        saved, seconds = project.saved(project.main), []
        for number in range(3):
            start = time.process_time()
            project.edit(project.main, f"{saved.text}# {number}\n", saved.version)
            seconds.append(time.process_time() - start)
        print(f"{name}: {statistics.median(seconds):.2f}")
