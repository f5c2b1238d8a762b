import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.host.box import HOST
from vigilo.errors import VigiloError
from vigilo.host.mappings import Served, normal_target, parse_served, unix_target
from vigilo.host.ports import HTTPS_PORTS, choose_https_port

OURS = "http://127.0.0.1:8473"


def serving(target):
    site = {f"{HOST}:443": {"Handlers": {"/": {"Proxy": target}}}}
    return parse_served(json.dumps({"TCP": {"443": {"HTTPS": True}}, "Web": site}).encode())


@pytest.mark.parametrize("text", [b"{}", b"null\n", b'{"TCP": null, "Web": null, "Services": {"svc:a": {}}}'])
def test_nothing_is_served(text):
    assert parse_served(text) == Served()


@pytest.mark.parametrize("target", [OURS, f"{OURS}/", "http://localhost:8473", "localhost:8473"])
def test_every_spelling_of_our_port_is_ours(target):
    assert [each.url for each in serving(target).usable(HOST, [OURS])] == [f"https://{HOST}/"]


@pytest.mark.parametrize(
    "target", ["", "http://127.0.0.1:84730", "http://127.0.0.1:847", "http://10.0.0.1:8473"]
)
def test_a_target_that_only_looks_like_ours_is_not(target):
    assert not serving(target).leading_to([OURS])


def test_a_socket_is_recognised_through_a_linked_folder(home):
    (home / "link").symlink_to(home)
    assert serving(unix_target(home / "link" / "web.sock")).leading_to([unix_target(home / "web.sock")])


@given(st.text())
def test_any_target_has_one_normal_form(target):
    assert normal_target(normal_target(target)) == normal_target(target)


some_ports = st.frozensets(st.sampled_from([*HTTPS_PORTS[:5], *HTTPS_PORTS[-5:]]))


@given(some_ports, some_ports, st.sampled_from([0, 997, 999, 1000, 1002, 2**31]))
def test_the_chosen_port_is_never_served_or_funnelled(served, funnelled, uid):
    assert (
        choose_https_port(Served((), served, funnelled), uid, None) in set(HTTPS_PORTS) - served - funnelled
    )


def test_with_every_port_taken_it_says_what_to_do():
    with pytest.raises(VigiloError, match="--https-port"):
        choose_https_port(Served((), frozenset(HTTPS_PORTS)), 1000, None)
