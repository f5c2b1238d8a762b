"""The keys: ours in vapid.json, which signs, and each browser's, which encrypts.

Its libraries weigh many megabytes, so it is imported only once somebody wants pushes.
"""

import base64
from pathlib import Path

import http_ece
import msgspec
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from msgspec import Struct
from py_vapid import Vapid

from vigilo.alerts.subscriptions import Keys, base64url
from vigilo.errors import VigiloError
from vigilo.paths import write_private

# Half of the 24 hours allowed, which leaves room for a wrong clock on either side.
TOKEN_SECONDS = 12 * 3600
REUSE_SECONDS = 6 * 3600
AUTH_BYTES = 16
POINT_BYTES = 65


class _KeyFile(Struct):
    private_key: str


class Signer:
    def __init__(self, path: Path) -> None:
        """Reads the key, or makes it. This blocks."""
        self._vapid = _load(path)
        # py-vapid's own check refuses valid https subjects, and the config has checked this one.
        self._vapid.conf = {"no-strict": True}
        self.public_key = base64url(
            self._vapid.public_key.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        )
        self._tokens: dict[tuple[str, str], tuple[float, str]] = {}

    def authorization(self, audience: str, subject: str, wall: float) -> str:
        """The header's value. It is reused, since Apple refuses tokens that are renewed more than hourly."""
        self._tokens = {
            key: kept for key, kept in self._tokens.items() if abs(wall - kept[0]) < REUSE_SECONDS
        }
        if (audience, subject) not in self._tokens:
            claims = {"aud": audience, "sub": subject, "exp": int(wall) + TOKEN_SECONDS}
            token = self._vapid.sign(claims)["Authorization"].partition("t=")[2].partition(",")[0]
            self._tokens[audience, subject] = wall, f"vapid t={token}, k={self.public_key}"
        return self._tokens[audience, subject][1]

    @staticmethod
    def encrypt(keys: Keys, message: bytes) -> bytes:
        point, auth = _decoded(keys)
        sender = ec.generate_private_key(ec.SECP256R1())
        return bytes(http_ece.encrypt(message, private_key=sender, dh=point, auth_secret=auth))

    @staticmethod
    def check(keys: Keys) -> None:
        try:
            point, auth = _decoded(keys)
            ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)
            if (len(point), len(auth)) == (POINT_BYTES, AUTH_BYTES):
                return
        except ValueError:
            pass
        message = (
            "`keys` needs `p256dh`, an uncompressed P-256 point, and `auth`, 16 bytes, both in base64url."
        )
        raise VigiloError("bad_subscription", message)


def _decoded(keys: Keys) -> tuple[bytes, bytes]:
    return base64.urlsafe_b64decode(f"{keys.p256dh}=="), base64.urlsafe_b64decode(f"{keys.auth}==")


def _load(path: Path) -> Vapid:
    try:
        return Vapid.from_pem(msgspec.json.decode(path.read_bytes(), type=_KeyFile).private_key.encode())
    except FileNotFoundError:
        vapid = Vapid()
        vapid.generate_keys()
        write_private(path, msgspec.json.encode(_KeyFile(vapid.private_pem().decode())))
        return vapid
    except OSError as error:
        raise VigiloError("storage", f"Cannot read {path}: {error.strerror}.", 507) from error
    except (msgspec.DecodeError, ValueError) as error:
        message = f"{path} is damaged; restore it, or move it away and open the app on each device."
        raise VigiloError("damaged_key", message, 500) from error
