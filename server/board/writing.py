"""Adding tasks, and changing what they say and wait for. Each function returns the task that it changed."""

from pathlib import Path

import msgspec
from msgspec.structs import asdict

from vigilo.board.model import Task
from vigilo.board.moves import follow_parents
from vigilo.board.requests import Edit, NewTask
from vigilo.board.rights import in_reach, only_a_person
from vigilo.board.tables import Tables
from vigilo.board.workspaces import checked_workspace
from vigilo.config import Config
from vigilo.errors import VigiloError
from vigilo.profiles import can_work, profile_argv

DEFAULT_BOARD = "default"

_IS_ANCESTOR = """
WITH RECURSIVE above (id) AS (VALUES (?) UNION SELECT parent FROM links JOIN above ON child = above.id)
SELECT 1 FROM above WHERE id = ?
"""


def add(tables: Tables, config: Config, new: NewTask) -> Task:
    """With an idempotency key that is in use, the task that has it is returned and nothing changes."""
    own = tables.actor.task
    parents = [in_reach(tables, parent) for parent in new.parents]
    like = tables.task(own) if own else next(iter(parents), None)
    tenant = new.tenant or (like and like.tenant)
    if own and like and tenant != like.tenant:
        only_a_person(tables, "add a task for another tenant")
    for known in tables.tasks("idempotency_key = ? AND tenant IS ?", new.idempotency_key, tenant):
        return in_reach(tables, known.id)
    fields = asdict(new) | {"tenant": tenant, "board": new.board or (like.board if like else DEFAULT_BOARD)}
    _check(tables, config, fields, has_parents=bool(parents))
    status = "triage" if fields.pop("triage") else "todo"
    del fields["body"], fields["parents"]
    task_id = f"t{tables.value('SELECT ifnull(max(number), 0) + 1 FROM tasks')}"
    times = {"created_at": tables.now, "moved_at": tables.now}
    tables.insert("tasks", id=task_id, status=status, created_by=own, **times, **fields)
    tables.insert("bodies", task=task_id, body=new.body)
    tables.note(task_id, "add", to=status, title=fields["title"], profile=new.profile)
    task = tables.task(task_id)
    for parent in parents:
        _link(tables, task, parent)
    follow_parents(tables, task)
    return task


def edit(tables: Tables, config: Config, task_id: str, changes: Edit) -> Task:
    task = in_reach(tables, task_id)
    if task.id == tables.actor.task:
        only_a_person(tables, "change what a worker was asked, or its limits")
    fields = msgspec.to_builtins(changes)
    _check(tables, config, fields, has_parents=bool(tables.parents(task)))
    before = asdict(task) | {"body": tables.body(task)}
    if fields := {name: value for name, value in fields.items() if value != before[name]}:
        tables.note(task.id, "edit", before={name: before[name] for name in fields}, after=dict(fields))
    if "body" in fields:
        tables.rows("UPDATE bodies SET body = ? WHERE task = ?", fields.pop("body"), task.id)
    if fields:
        tables.update(task, **fields)
    return task


def comment(tables: Tables, task_id: str, text: str) -> Task:
    task = in_reach(tables, task_id)
    tables.note(task.id, "comment", text=not_blank(text, "A comment"))
    return task


def attach(tables: Tables, task_id: str, name: str, path: Path) -> Task:
    task = in_reach(tables, task_id)
    tables.note(task.id, "attach", name=name, path=str(path), size=path.stat().st_size)
    return task


def link(tables: Tables, task_id: str, parent_id: str) -> Task:
    task, parent = in_reach(tables, task_id), in_reach(tables, parent_id)
    if tables.value(_IS_ANCESTOR, parent.id, task.id):
        cause = "itself" if parent.id == task.id else f"{parent.id}, which waits for it"
        raise VigiloError("cycle", f"{task.id} cannot wait for {cause}: that would be a cycle.", 409)
    if _link(tables, task, parent):
        follow_parents(tables, task)
    return task


def unlink(tables: Tables, task_id: str, parent_id: str) -> Task:
    task, parent = in_reach(tables, task_id), in_reach(tables, parent_id)
    if not _is_linked(tables, task, parent):
        raise VigiloError("no_link", f"{task.id} does not wait for {parent.id}.", 404)
    tables.rows("DELETE FROM links WHERE child = ? AND parent = ?", task.id, parent.id)
    tables.note(task.id, "unlink", parent=parent.id)
    follow_parents(tables, task)
    return task


def not_blank(text: str, what: str) -> str:
    if not text.strip():
        raise VigiloError("blank", f"{what} cannot be empty.", 422)
    return text


def _is_linked(tables: Tables, task: Task, parent: Task) -> bool:
    return bool(tables.rows("SELECT 1 FROM links WHERE child = ? AND parent = ?", task.id, parent.id))


def _link(tables: Tables, task: Task, parent: Task) -> bool:
    """Whether the link is new."""
    if task.tenant != parent.tenant:
        message = f"{parent.id} belongs to another tenant, and its hand-off must not cross over."
        raise VigiloError("other_tenant", message, 409)
    if _is_linked(tables, task, parent):
        return False
    tables.insert("links", child=task.id, parent=parent.id)
    tables.note(task.id, "link", parent=parent.id)
    return True


def _check(tables: Tables, config: Config, fields: dict[str, object], *, has_parents: bool) -> None:
    """Refuse what cannot work, and tidy the rest in place."""
    if fields.get("auto_accept"):
        only_a_person(tables, "set auto-accept")
    if "title" in fields:
        fields["title"] = " ".join(not_blank(str(fields["title"]), "A title").split())
    if "workspace" in fields:
        # A parent may be the one to make the folder.
        fields["workspace"] = checked_workspace(str(fields["workspace"]), must_exist=not has_parents)
    if isinstance(profile := fields.get("profile"), str):
        profile_argv(config, profile)
        if not can_work(config, profile):
            message = f"The profile {profile!r} takes no first prompt, so it cannot be given a task."
            raise VigiloError("no_prompt", message, 422)
