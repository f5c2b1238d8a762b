"""The keys by which tmux itself checks, in one step with the typing, which pane the typing reaches.

A client's keys go to whatever pane is active for it, and that changes when a pane ends or is split. So each
piece of input is written between two private keys. tmux handles all that it read at once without a pause,
and the first key's binding either makes the pane the right one or detaches the client, which drops the rest.
The person's own keys stay unbound, since tmux notes every bound key in `show-messages`.
"""

from vigilo.tmux.escape import quoted

# From Unicode's private use area: no keyboard sends them, and they need no escape sequence.
CHECK, CHECK_AND_LEAVE_MODE, DONE, ESCAPE, SCROLL_UP, SCROLL_DOWN = PRIVATE_KEYS = tuple(
    map(chr, range(0xF8F0, 0xF8F6))
)


def when(condition: str, then: str, otherwise: str = "", *, target: str = "") -> str:
    """A command that runs `then` if the format `condition` is true."""
    place = f"-t {target} " if target else ""
    branches = f"{{ {then} }} {{ {otherwise} }}" if otherwise else f"{{ {then} }}"
    return f"if -F {place}{quoted(condition)} {branches}"


def _rarely(condition: str, then: str) -> str:
    """`when`, for a key that goes with every other. tmux logs a string faster than it does a block."""
    return f"if -F {quoted(condition)} {quoted(then)}"


def bind_keys(session: str, pane: str) -> list[str]:
    """Commands that fill the key table named like `session`."""
    unsynchronize = when(
        "#{pane_synchronized}",
        f"set -p -t {pane} synchronize-panes off ; set -t {session} @unsynchronized 1",
        target=pane,
    )
    resynchronize = f"set -u -t {session} @unsynchronized ; set -pu -t {pane} synchronize-panes ; " + when(
        "#{==:#{pane_synchronized},0}", f"set -p -t {pane} synchronize-panes on", target=pane
    )

    def check(also: str = "") -> str:
        in_this_window = f"#{{P:#{{?#{{==:#{{pane_id}},{pane}}},1,}}}}"
        put_right = when(in_this_window, f"select-pane -Z -t {pane} ; {unsynchronize}{also}", "detach-client")
        return _rarely(f"#{{!=:#{{pane_id}} #{{pane_synchronized}} #{{pane_in_mode}},{pane} 0 0}}", put_right)

    def scroll(direction: str, from_live_screen: str = "") -> str:
        # The alternate screen has no history; like any terminal, we send its program arrows.
        live = when("#{alternate_on}", f"send-keys {direction.title()}", from_live_screen)
        return when("#{==:#{pane_mode},copy-mode}", f"send-keys -X scroll-{direction}", live)

    enter_history = f"copy-mode -e ; set -p @vigilo-scrolled {session} ; send-keys -X scroll-up"
    bindings = {
        CHECK: check(),
        CHECK_AND_LEAVE_MODE: check(f" ; copy-mode -q -t {pane}"),
        DONE: _rarely("#{@unsynchronized}", resynchronize),
        # A bare ESC would be held back for `escape-time`, and so arrive long after its check.
        ESCAPE: "send-keys Escape",
        SCROLL_UP: scroll("up", when("#{history_size}", enter_history)),
        SCROLL_DOWN: scroll("down"),
    }
    return [f"bind -T {session} {quoted(key)} {{ {command} }}" for key, command in bindings.items()]


def unbind_keys(session: str, pane: str) -> list[str]:
    """Commands that remove the key table, and leave the history if it was entered through it."""
    leave_history = f"copy-mode -q -t {pane} ; set -pu -t {pane} @vigilo-scrolled"
    return [
        f"unbind -q -a -T {session}",
        when(f"#{{==:#{{@vigilo-scrolled}},{session}}}", leave_history, target=pane),
    ]
