"""The `vigilo` command."""

import sys


def main() -> None:
    arguments = sys.argv[1:]
    # The status line hook runs after every message, and importing click would more than double its cost.
    if arguments[:2] == ["usage", "statusline"] and not "".join(arguments[2:3]).startswith("-"):
        from vigilo.usage.hook import run

        run(arguments[2:])
    else:
        from vigilo.cli import vigilo

        vigilo(prog_name="vigilo")


if __name__ == "__main__":
    main()
