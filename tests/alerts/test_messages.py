"""Encryption, signatures, headers and wording, without a server."""

import json
import time

import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from hypothesis import given
from hypothesis import strategies as st

from tests.harness.push import Phone, decode, decrypt, verified_claims
from vigilo.alerts.delivery import audience, default_subject, message_headers, retry_seconds
from vigilo.alerts.message import compose
from vigilo.alerts.model import Alert
from vigilo.alerts.signing import Signer
from vigilo.alerts.subscriptions import Keys
from vigilo.errors import VigiloError


def test_the_local_service_decrypts_the_vector_of_rfc_8291():
    secret = int.from_bytes(decode("q1dXpw3UpT5VOmu_cf_v6ih07Aems3njxI-JWgLcM94"))
    body = decode(
        "DGv6ra1nlYgDCS1FRnbzlwAAEABBBP4z9KsN6nGRTbVYI_c7VJSPQTBtkgcy27mlmlMoZIIgDll6e3vCYLocInmYWAmS6TlzAC8wEqKK"
        "6PBru3jl7A_yl95bQpu6cVPTpK4Mqgkf1CXztLVBSt2Ks3oZwbuwXPXLWyouBWLVWGNWQexSgSxsj_Qulcy4a-fN"
    )
    plain = decrypt(body, ec.derive_private_key(secret, ec.SECP256R1()), decode("BTBZMqHH6r4Tts7J_aSIgg"))
    assert plain == b"When I grow up, I want to be a watermelon"


@given(st.lists(st.text(max_size=400) | st.sampled_from(["😀" * 400, '"' * 400]), min_size=1, max_size=9))
def test_any_names_fit_one_record(names):
    phone = Phone("", "")
    message = compose([Alert.of_card("a", name, "unsure") for name in names], f"https://{'a' * 490}/", 500)
    body = Signer.encrypt(Keys(**phone.subscription["keys"]), message)
    assert len(body) <= 4096
    assert decrypt(body, phone.private_key, phone.auth) == message


def test_a_summary_names_questions_first():
    alerts = [Alert.of_card(name, name, "ask" if name == "g" else "wait") for name in "abcdefg"]
    notification = json.loads(compose(alerts, "https://box/", 7))["notification"]
    lines = notification["body"].splitlines()
    assert (notification["title"], notification["navigate"]) == ("7 sessions need you", "https://box/")
    assert (lines[0], lines[1], lines[-1]) == ("g has a question", "a is waiting for you", "and 2 more")


@pytest.mark.parametrize(
    ("endpoint", "origin", "topic"),
    [
        ("https://fcm.googleapis.com/fcm/send/x", "https://fcm.googleapis.com", True),
        ("https://web.push.apple.com:443/x", "https://web.push.apple.com", False),
        ("https://WNS2.notify.windows.com/w/?token=a%2b", "https://wns2.notify.windows.com", True),
        ("https://push.example.com:8443/x", "https://push.example.com:8443", True),
    ],
)
def test_audience_and_topic(endpoint, origin, topic):
    assert audience(endpoint) == origin
    assert ("Topic" in message_headers(endpoint, "card:a")) == topic


@pytest.mark.parametrize(
    "app_url", [None, "http://localhost:1/", "https://box.tail1.ts.net:8443/app/", "https://box/"]
)
def test_each_vendor_gets_a_token_of_its_own_that_apple_would_take(home, app_url):
    signer = Signer(home / "vapid.json")
    for origin in ("https://one.example", "https://two.example"):
        header = signer.authorization(origin, default_subject(app_url), time.time())
        assert verified_claims(header, signer.public_key, origin)["aud"] == origin


@pytest.mark.parametrize(("hours", "reused"), [(1.5, True), (11, False), (-13, False)])
def test_a_token_is_reused_until_it_ages_or_the_clock_steps(home, hours, reused):
    signer = Signer(home / "vapid.json")
    first, second = (
        signer.authorization("https://a.example", "mailto:a@b.c", 1e9 + h * 3600) for h in (0, hours)
    )
    assert (first == second) == reused


def test_the_key_is_private_and_kept(home):
    path = home / "vapid.json"
    assert Signer(path).public_key == Signer(path).public_key
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("content", [b"", b"{}", b"\xff", b'{"private_key": "nonsense"}'])
def test_a_damaged_key_is_named_and_not_replaced(home, content):
    (path := home / "vapid.json").write_bytes(content)
    with pytest.raises(VigiloError, match=r"vapid\.json is damaged"):
        Signer(path)
    assert path.read_bytes() == content


@pytest.mark.parametrize(
    ("header", "seconds"),
    [("120", 120), ("Thu, 01 Jan 1970 00:02:00 GMT", 60), ("", 0), ("soon", 0), ("-5", 0), ("9" * 30, 86400)],
)
def test_retry_after(header, seconds):
    assert retry_seconds(header, 60) == seconds
