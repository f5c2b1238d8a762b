import sys


def shortened(module, constant, seconds):
    """The command for a vigilo in which one of the alerts' long waits is short."""
    change = f"import runpy, vigilo.alerts.{module} as m; assert m.{constant}; m.{constant} = {seconds}"
    return sys.executable, "-c", f"{change}; runpy.run_module('vigilo', run_name='__main__')"
