"""Copies of the tasks that make an array's chunks.

Dask keeps a chunk in memory until the last task that needs it, so two passes over one array would hold all of it. A
later pass gets its own copy of the tasks instead, which starts at a *gate*: an empty task that waits for earlier ones.
"""

import uuid
from collections.abc import Iterable, Mapping
from typing import Any

from dask._task_spec import convert_legacy_graph
from dask.base import clone_key
from dask.task_spec import Alias, DataNode, List, Task, TaskRef

# Tasks with this prefix have small results, which are kept and never computed twice.
SUMMARY = "tamis-summary"
GATE = f"{SUMMARY}-gate"


def new_name(prefix: str) -> str:
    return f"{prefix}-{uuid.uuid4().hex}"


def has_prefix(key: Any, prefix: str) -> bool:
    return str(key[0] if isinstance(key, tuple) else key).startswith(prefix)


def gate(key: Any, awaited: Iterable[Any]) -> Any:
    return Task(key, len, List(*map(TaskRef, awaited)))


def waiting(key: Any, task: Any, awaited: Any) -> Any:
    return Task(key, _first, task, TaskRef(awaited))


def _first(value: Any, _: Any) -> Any:
    return value


class Copies:
    """Grows as chunks are asked for. `tasks` has the copies, and `shared` the keys that they use as they are."""

    def __init__(self, graph: Mapping[Any, Any]) -> None:
        self.originals = convert_legacy_graph(dict(graph))
        self.seed = uuid.uuid4().hex
        self.tasks: dict[Any, Any] = {}
        self.shared: set[Any] = set()

    def renamed(self, key: Any) -> Any:
        return clone_key(key, self.seed)

    def add(self, chunk: Any, gate: Any) -> Any:
        """The key of a copy of `chunk`. Whatever it needs that has not been copied yet waits for `gate`."""
        pending = [chunk]
        while pending:
            key = pending.pop()
            if (new := self.renamed(key)) in self.tasks:
                continue
            if self._is_kept(key):
                self.tasks[new] = Alias(new, key)
                self.shared.add(key)
                continue
            task = self.originals[key]
            copied = {each: self.renamed(each) for each in task.dependencies if not self._is_kept(each)}
            gates = {each: gate for each in task.dependencies if has_prefix(each, GATE)}
            self.shared |= task.dependencies - copied.keys() - gates.keys()
            task = task.substitute(copied | gates, key=new)
            self.tasks[new] = task if copied or gates else waiting(new, task, gate)
            pending += copied
        return self.renamed(chunk)

    def _is_kept(self, key: Any) -> bool:
        """Then it is in memory anyway, here or on a cluster."""
        return key not in self.originals or isinstance(self.originals[key], DataNode) or has_prefix(key, SUMMARY)
