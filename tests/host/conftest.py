from tests.host.fixtures import box, proxy

__all__ = ["box", "proxy"]
