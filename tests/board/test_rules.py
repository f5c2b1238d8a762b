"""The board's rules, on a database in memory with no server or tmux."""

import sqlite3
from contextlib import closing, suppress

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from vigilo.board import deciding, runs, views, writing
from vigilo.board.context import context
from vigilo.board.database import Database
from vigilo.board.dispatcher import dispatch
from vigilo.board.moves import MOVES
from vigilo.board.requests import Blockage, Completion, Decision, Edit, Filters, NewTask, Swarm
from vigilo.board.rights import check_current
from vigilo.board.swarm import add_swarm
from vigilo.board.tables import BOARD, Tables
from vigilo.board.turns import Turns
from vigilo.config import Config, Policy
from vigilo.devices import Actor
from vigilo.errors import VigiloError

CONFIG = Config(board=Policy(max_running=3, max_per_profile=3, starts_per_hour=1000))
PERSON = Actor("phone", is_person=True)
AGENT = Actor("agent")


class Desk:
    def __init__(self):
        self.database = Database(None)
        self.now = 1000.0

    def do(self, work, *arguments, by=PERSON, **options):
        self.now += 1
        with self.database.transaction() as connection:
            tables = Tables(connection, by, self.now)
            check_current(tables)
            result = work(tables, *arguments, **options)
            self.notices = tables.notices
            return result

    def add(self, title="a", by=PERSON, **fields):
        return self.do(writing.add, CONFIG, NewTask(title=title, **fields), by=by).id

    def decide(self, verb, task, by=PERSON, **fields):
        return self.do(deciding.decide, task, verb, Decision(**fields), by=by)

    def complete(self, task, by=PERSON, summary="Done.", **fields):
        return self.do(deciding.complete, task, Completion(summary=summary, **fields), by=by)

    def block(self, task, by=PERSON, reason="Stuck.", **fields):
        return self.do(deciding.block, task, Blockage(reason=reason, **fields), by=by)

    def finish(self, task):
        self.complete(task)
        self.decide("approve", task)

    def show(self, task):
        return self.do(lambda tables: views.detail(tables, Turns(tables, CONFIG, []), task))

    def listed(self, by=PERSON, **filters):
        return self.do(
            lambda tables: views.list_tasks(tables, Turns(tables, CONFIG, []), Filters(**filters)), by=by
        )

    def dispatch(self):
        tickets = self.do(lambda tables: dispatch(tables, Turns(tables, CONFIG, []), None), by=BOARD).tickets
        return [Actor("worker", run=ticket.run, task=ticket.task.id) for ticket in tickets]

    def worker(self, **fields):
        self.add(profile="claude", **fields)
        return self.dispatch()[0]

    def pane_ends(self, worker):
        self.do(runs.pane_ended, worker.run, 1, by=BOARD, by_person=False)


@pytest.fixture
def desk():
    desk = Desk()
    with closing(desk.database):
        yield desk


def refused(code):
    return pytest.raises(VigiloError, check=lambda error: error.code == code)


def test_a_task_is_ready_only_while_all_its_parents_are_done(desk):
    first, second = desk.add(), desk.add()
    child = desk.add(parents=(first, second))
    desk.finish(first)
    desk.decide("archive", first)
    desk.complete(second)
    assert (desk.show(child).status, desk.show(child).waiting_on) == ("todo", (second,))
    desk.decide("approve", second)
    assert desk.show(child).status == "ready"
    desk.decide("retry", second)
    assert desk.show(child).status == "todo"
    desk.decide("cancel", second)
    assert desk.show(child).status == "todo"
    assert desk.do(writing.unlink, child, second).status == "ready"


def test_a_cycle_is_refused(desk):
    chain = [desk.add()]
    for _ in range(3):
        chain.append(desk.add(parents=(chain[-1],)))
    for parent in chain:
        with refused("cycle"):
            desk.do(writing.link, chain[0], parent)
    assert desk.do(writing.link, chain[3], chain[0]).status == "todo"


def test_a_key_adds_a_task_once_for_each_tenant(desk):
    keyed = [desk.add(idempotency_key="k", tenant=tenant) for tenant in (None, None, "acme", "acme")]
    assert keyed == ["t1", "t1", "t2", "t2"]


def test_tenants_are_inherited_and_never_linked(desk):
    theirs = desk.add(tenant="acme", board="web")
    child = desk.show(desk.add(parents=(theirs,)))
    assert (child.tenant, child.board) == ("acme", "web")
    with refused("other_tenant"):
        desk.do(writing.link, desk.add(), theirs)


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"title": " \n"}, "blank"),
        ({"profile": "nope"}, "no_profile"),
        ({"profile": "shell"}, "no_prompt"),
        ({"workspace": "dir:relative"}, "bad_workspace"),
        ({"workspace": "dir:/no/such/folder"}, "bad_workspace"),
        ({"workspace": "dir:/a\0b"}, "bad_workspace"),
        ({"workspace": "worktree:/"}, "bad_workspace"),
        ({"parents": ("t9",)}, "no_task"),
    ],
)
def test_a_task_that_cannot_work_is_refused_whole(desk, fields, code):
    with refused(code):
        desk.add(**fields)
    assert desk.listed().tasks == []


def test_an_approval_of_other_work_than_was_seen_is_refused(desk):
    task = desk.add()
    seen = desk.complete(task, summary="First try.")
    desk.decide("retry", task)
    desk.complete(task, summary="Second try.")
    with refused("stale"):
        desk.decide("approve", task, revision=seen.revision)
    assert desk.decide("approve", task, revision=desk.show(task).revision).status == "done"


def test_a_refused_move_leaves_no_note_behind(desk):
    task = desk.add()
    with refused("illegal_move"):
        desk.decide("approve", task, note="Fine.")
    assert desk.show(task).comments == []


def test_events_cannot_be_edited_and_keep_what_an_edit_replaced(desk):
    task = desk.add("Old", body="Old body")
    desk.do(writing.edit, CONFIG, task, Edit(title="New", body="New body", priority=0))
    assert desk.show(task).events[-1].detail["before"] == {"title": "Old", "body": "Old body"}
    for query in ("UPDATE events SET actor = 'x'", "DELETE FROM events"):
        with pytest.raises(sqlite3.IntegrityError):
            desk.do(Tables.rows, query)


def test_a_worker_reaches_its_own_task_and_those_it_added(desk):
    other = desk.add()
    worker = desk.worker(tenant="acme")
    added = desk.add(by=worker)
    assert {task.id for task in desk.listed(by=worker).tasks} == {worker.task, added}
    assert desk.show(added).tenant == "acme"
    for deed in (
        lambda: desk.complete(other, by=worker),
        lambda: desk.do(writing.comment, other, "Hello.", by=worker),
        lambda: desk.do(writing.link, worker.task, other, by=worker),
        lambda: desk.add(by=worker, parents=(other,)),
    ):
        with refused("not_your_task"):
            deed()


@pytest.mark.parametrize("outside", [False, True], ids=["a worker", "another agent"])
def test_no_agent_approves_or_gets_round_a_review(desk, outside):
    agent = AGENT if outside else desk.worker(auto_accept=True)
    added, blocked, trusted = (desk.add(by=agent) for _ in range(3))
    desk.do(writing.edit, CONFIG, trusted, Edit(auto_accept=True))
    desk.block(blocked, by=agent)
    assert [desk.complete(task, by=agent).status for task in (added, trusted)] == ["review", "review"]
    for deed in (
        lambda: desk.decide("approve", added, by=agent),
        lambda: desk.decide("cancel", added, by=agent),
        lambda: desk.decide("unblock", blocked, by=agent),
        lambda: desk.complete(blocked, by=agent),
        lambda: desk.add(by=agent, auto_accept=True),
        lambda: desk.do(writing.edit, CONFIG, added, Edit(auto_accept=True), by=agent),
    ):
        with refused("person_only"):
            deed()


def test_a_worker_cannot_lift_its_own_limit(desk):
    worker = desk.worker(max_runtime=60)
    with refused("person_only"):
        desk.do(writing.edit, CONFIG, worker.task, Edit(max_runtime=None), by=worker)


def test_a_worker_does_not_speak_for_the_worker_of_a_task_it_added(desk):
    worker = desk.worker()
    added = desk.add(by=worker, profile="claude")
    desk.dispatch()
    with refused("person_only"):
        desk.complete(added, by=worker)
    assert desk.decide("cancel", added, by=worker).status == "archived"


@pytest.mark.parametrize("kind", ["needs_input", "capability", "transient", "dependency"])
def test_only_a_block_on_a_dependency_lifts_by_itself(desk, kind):
    worker = desk.worker()
    part = desk.add(by=worker)
    desk.do(writing.link, worker.task, part, by=worker)
    assert desk.block(worker.task, by=worker, kind=kind).status == "blocked"
    assert desk.show(worker.task).needs_you is (kind != "dependency")
    desk.finish(part)
    assert desk.show(worker.task).status == ("ready" if kind == "dependency" else "blocked")


def test_a_dependency_that_finished_just_before_the_block_is_not_waited_for(desk):
    worker = desk.worker()
    part = desk.add(by=worker)
    desk.do(writing.link, worker.task, part, by=worker)
    desk.finish(part)
    assert desk.block(worker.task, by=worker, kind="dependency").status == "ready"
    assert desk.notices[worker.task] is None


def test_a_dependency_that_names_nothing_new_stays_blocked(desk):
    desk.finish(parent := desk.add())
    worker = desk.worker(parents=(parent,))
    assert desk.block(worker.task, by=worker, kind="dependency").status == "blocked"
    assert desk.do(views.glance).needs_you == 1


def test_the_third_block_for_one_reason_goes_to_triage(desk):
    task, reached = desk.add(profile="claude"), []
    for reason in ("No key.", "Other trouble", "no  key", "NO KEY!", "No key."):
        (worker,) = desk.dispatch()
        reached.append(desk.block(task, by=worker, reason=reason).status)
        desk.pane_ends(worker)
        desk.decide("unblock", task)
    assert reached == ["blocked", "blocked", "blocked", "triage", "blocked"]


def test_the_context_has_everything_that_was_handed_over(desk, home):
    desk.complete(parent := desk.add("Plan"), summary="Use a queue.", metadata={"size": 3})
    desk.decide("approve", parent)
    worker = desk.worker(title="Build", body="Build the queue.", parents=(parent,))
    (picture := home / "a.png").write_bytes(b"x")
    desk.do(writing.attach, worker.task, "sketch.png", picture)
    desk.complete(worker.task, by=worker, summary="Built a stack.")
    desk.decide("retry", worker.task, note="A queue, please.")

    text = desk.do(lambda tables: context(tables, tables.task(worker.task)))

    said = (
        "Build the queue.",
        "Use a queue.",
        '{"size":3}',
        "Built a stack.",
        "A queue, please.",
        str(picture),
    )
    assert [each for each in said if each not in text] == []


def test_a_swarm_is_workers_then_a_verifier_then_a_synthesiser(desk):
    swarm = Swarm(task=NewTask(title="Audit", profile="claude", idempotency_key="k"), angles=("auth", "io"))
    ids = [task.id for task in desk.do(add_swarm, CONFIG, swarm)]
    assert [desk.show(task).parents for task in ids] == [(), (), ("t1", "t2"), ("t1", "t2", "t3")]
    assert desk.show("t2").body.endswith("io")
    assert [task.id for task in desk.do(add_swarm, CONFIG, swarm)] == ids
    with refused("no_profile"):
        desk.do(add_swarm, CONFIG, Swarm(task=NewTask(title="Half"), synthesiser_profile="nope"))
    assert len(desk.listed().tasks) == 4


def test_listing_filters_and_counts(desk):
    desk.add("Straße 100%", board="web")
    desk.add("b", priority=1)
    desk.decide("archive", desk.add("c"))

    def ids(**filters):
        return [task.id for task in desk.listed(**filters).tasks]

    assert (ids(), ids(archived=True), ids(status="archived")) == (["t2", "t1"], ["t2", "t1", "t3"], ["t3"])
    assert ids(board="web") == ids(search="STRASSE") == ids(search="%") == ["t1"]
    assert (ids(per_status=1), desk.listed(per_status=1).counts["ready"]) == (["t2"], 2)


def test_a_long_listing_has_the_same_runs_and_parents_as_a_short_one(desk, monkeypatch):
    desk.add(parents=(desk.worker().task,))
    short = desk.listed().tasks
    monkeypatch.setattr(views, "FEW_TASKS", 0)
    assert desk.listed().tasks == short
    assert short[0].parents and short[1].runs


class AnyOrders(RuleBasedStateMachine):
    """Whatever people, workers and crashes do, in whatever order."""

    tasks = st.sampled_from(["t1", "t2", "t3", "t4"])

    def __init__(self):
        super().__init__()
        self.desk = Desk()
        self.workers, self.alive = [], []
        for _ in range(4):
            self.desk.add(profile="claude")

    def teardown(self):
        self.desk.database.close()

    @rule(task=tasks, verb=st.sampled_from([verb for verb, move in MOVES.items() if move.by == "person"]))
    def a_person_moves(self, task, verb):
        with suppress(VigiloError):
            self.desk.decide(verb, task)

    @rule(task=tasks, parent=tasks, order=st.sampled_from([writing.link, writing.unlink]))
    def a_person_links(self, task, parent, order):
        with suppress(VigiloError):
            self.desk.do(order, task, parent)

    @rule()
    def the_board_dispatches(self):
        started = self.desk.dispatch()
        self.workers += started
        self.alive += started

    @precondition(lambda self: self.workers)
    @rule(data=st.data(), kind=st.sampled_from([None, "dependency", "transient"]))
    def any_worker_ever_gives_its_last_word(self, data, kind):
        worker = data.draw(st.sampled_from(self.workers))
        before = self.desk.show(worker.task)
        try:
            self.desk.block(worker.task, by=worker, kind=kind) if kind else self.desk.complete(
                worker.task, by=worker
            )
        except VigiloError:
            assert self.desk.show(worker.task) == before
        else:
            assert (before.status, before.runs[-1].id) == ("running", worker.run)

    @precondition(lambda self: self.alive)
    @rule(data=st.data())
    def a_pane_ends(self, data):
        self.alive.remove(worker := data.draw(st.sampled_from(self.alive)))
        self.desk.pane_ends(worker)

    @invariant()
    def the_board_is_consistent(self):
        assert len({worker.task for worker in self.alive}) == len(self.alive) <= 3
        tasks = {task.id: self.desk.show(task.id) for task in self.desk.listed(archived=True).tasks}
        assert len(tasks) == 4
        for task in tasks.values():
            assert sum(run.ended_at is None for run in task.runs) == (task.status == "running")
            if task.status in ("todo", "ready"):
                assert (task.status == "ready") == all(tasks[each].done_at for each in task.parents)
            moves = [event for event in task.events if "to" in event.detail]
            assert moves[-1].detail["to"] == task.status
            assert all(event.actor == PERSON.name for event in moves if event.detail["to"] == "done")


TestAnyOrders = AnyOrders.TestCase
TestAnyOrders.settings = settings(max_examples=60, stateful_step_count=40)
