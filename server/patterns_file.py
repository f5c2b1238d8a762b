"""Loads the shipped state_patterns.py, merges the user's over it, and reloads that when it is saved."""

import ast
import re
import warnings
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from vigilo.paths import config_folder
from vigilo.reading.patterns import Agent, Patterns, Programs, Signatures

SECTIONS = ("COMMON", "AGENTS", "PROGRAMS")
KEY_SEQUENCES = ("interrupt", "clear", "submit")
LARGEST_FILE = 1 << 20
Table = dict[str, Any]
Compiled = TypeVar("Compiled")


class Mistake(Exception):
    def __init__(self, line: int | None, reason: str) -> None:
        super().__init__(f"line {line or 1}: {reason.rstrip('.')}")


class PatternsFile:
    """The patterns in force. A broken file is reported in `problem`, and changes nothing."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or config_folder() / "state_patterns.py"
        self.patterns = shipped_patterns()
        self.problem: str | None = None
        self._stamp: tuple[int, ...] | None = None
        self.refresh()

    def refresh(self) -> bool:
        """Read the file again if it was saved, and say whether the patterns or the problem changed."""
        try:
            status = self.path.stat()
            stamp = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        except OSError:
            stamp = None
        if stamp == self._stamp:
            return False
        self._stamp = stamp
        patterns, problem = self.patterns, self.problem
        try:
            self.patterns = self._load() if stamp else shipped_patterns()
            self.problem = None
        except Mistake as mistake:
            self.problem = f"{self.path}, {mistake}. The last good patterns stay in force."
        except OSError as error:
            self.problem = f"Cannot read {self.path}: {error.strerror}. The last good patterns stay in force."
        return self.patterns is not patterns or self.problem != problem

    def _load(self) -> Patterns:
        with self.path.open("rb") as file:
            source = file.read(LARGEST_FILE + 1)
        if len(source) > LARGEST_FILE:
            raise Mistake(1, "the file is larger than 1 MiB")
        return compile_patterns(source)


@cache
def shipped_patterns() -> Patterns:
    return compile_patterns(b"")


def compile_patterns(source: bytes) -> Patterns:
    """The shipped patterns with a user's file merged over them."""
    shipped, own = _shipped_tables(), _parse(source)
    common = _merge(shipped["COMMON"], own["COMMON"])
    agents = {
        name: _convert(
            {**_merge(_merge(common, shipped["AGENTS"].get(name, {})), entry), "name": name}, Agent
        )
        for name in {**own["AGENTS"], **shipped["AGENTS"]}
        if (entry := own["AGENTS"].get(name, {})) is not None
    }
    programs = _convert(_merge(shipped["PROGRAMS"], own["PROGRAMS"]), Programs)
    return Patterns(agents, _convert(common, Agent), programs)


@cache
def _shipped_tables() -> dict[str, Table]:
    return _parse(files("vigilo").joinpath("state_patterns.py").read_bytes(), check=False)


def _merge(base: Table, over: Table) -> Table:
    """Lists grow, with the new entries first, unless `replace` names them. Other values are replaced."""
    merged = {key: value for key, value in base.items() if key not in over.get("replace", ())}
    for key, value in over.items():
        if isinstance(value, dict):
            merged[key] = _merge(merged.get(key, {}), value)
        elif key not in KEY_SEQUENCES and isinstance(merged.get(key), list | tuple):
            merged[key] = [*([value] if isinstance(value, str) else value), *merged[key]]
        else:
            merged[key] = value
    merged.pop("replace", None)
    return merged


def _convert(table: Table, kind: type[Compiled]) -> Compiled:
    def signatures(_: type, value: object) -> Signatures:
        return Signatures(msgspec.convert([value] if isinstance(value, str) else value, list[str]))

    return msgspec.convert(table, kind, dec_hook=signatures)


def _parse(source: bytes, check: bool = True) -> dict[str, Table]:
    try:
        with warnings.catch_warnings(action="ignore"):  # "\d" without the r means what its author meant
            module = ast.parse(source)
    except (SyntaxError, ValueError) as error:
        raise Mistake(getattr(error, "lineno", 1), str(error.args[0])) from error
    except (RecursionError, MemoryError) as error:
        raise Mistake(1, "the file is nested too deeply") from error
    tables: dict[str, Table] = {section: {} for section in SECTIONS}
    for statement in module.body:
        match statement:
            case ast.Expr(ast.Constant()):
                pass
            case ast.Assign([ast.Name(section)], ast.Dict() as node) if section in SECTIONS:
                if check:
                    _check_section(section, node)
                tables[section] |= _literal(node)
            case _:
                raise Mistake(statement.lineno, "expected COMMON, AGENTS or PROGRAMS = {...}")
    return tables


def _literal(node: ast.expr) -> Any:
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError) as error:
        code = (part for part in ast.walk(node) if isinstance(part, ast.Name | ast.Call | ast.BinOp))
        raise Mistake(
            next(code, node).lineno, "only plain strings, numbers, lists and dicts work here"
        ) from error


def _check_section(section: str, node: ast.Dict) -> None:
    _literal(node)
    if section != "AGENTS":
        _check_entry(node, Agent if section == "COMMON" else Programs)
        return
    for name, entry in zip(node.keys, node.values, strict=True):
        if not (isinstance(name, ast.Constant) and isinstance(name.value, str) and name.value):
            raise Mistake(entry.lineno, "an agent's name is a string")
        if isinstance(entry, ast.Dict):
            _check_entry(entry, Agent)
        elif _literal(entry) is not None:
            raise Mistake(entry.lineno, "an agent is a dict, or None to remove it")


def _check_entry(node: ast.Dict, kind: type[Agent | Programs]) -> None:
    """Compile one key at a time, so that a mistake has a line."""
    for key_node, value_node in zip(node.keys, node.values, strict=True):
        key, value = _literal(key_node or value_node), _literal(value_node)
        try:
            if key != "replace":
                _convert({key: value}, kind)
            elif unknown := set(msgspec.convert(value, list[str])) - set(kind.__struct_fields__):
                raise Mistake(value_node.lineno, f"there is no {min(unknown)!r} to replace")
        except (msgspec.ValidationError, OverflowError) as error:
            raise Mistake(value_node.lineno, f"{key!r} is not valid: {error}") from error
        except re.error as error:
            strings = (part for part in ast.walk(value_node) if isinstance(part, ast.Constant))
            line = next((part.lineno for part in strings if part.value == error.pattern), value_node.lineno)
            raise Mistake(line, f"bad regular expression in {key!r}: {error}") from error
