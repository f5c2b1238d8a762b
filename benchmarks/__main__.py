"""Runs the named benchmarks, or all of them, and prints their figures as JSON."""

import asyncio
import importlib
import json
import sys
from pathlib import Path

FOLDER = Path(__file__).parent
AVAILABLE = [
    path.stem for path in sorted(FOLDER.glob("[a-z]*.py")) if "async def measure(" in path.read_text()
]

if unknown := set(sys.argv[1:]) - set(AVAILABLE):
    sys.exit(f"No benchmark is called {', '.join(unknown)}. There are: {', '.join(AVAILABLE)}.")
for name in sys.argv[1:] or AVAILABLE:
    figures = asyncio.run(importlib.import_module(f"benchmarks.{name}").measure())
    print(json.dumps({name: figures}, indent=2, ensure_ascii=False), flush=True)
