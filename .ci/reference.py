"""Write docs/commands.md from the app. A test fails when the two drift apart."""

from pathlib import Path

from typer.main import get_command

from mars_cli.cli.app import make_app

HEAD = """# Command reference

`python .ci/reference.py` writes this page from the app. [Output](output.md) has the columns and
exit codes. `mars --version` prints the version, and every command takes `--help`.
"""
SHARED = ("Reading data", "Workers")


def table(options) -> list[str]:
    rows = ["| Flag | Meaning |", "|---|---|"]
    for option in options:
        flag = f"{', '.join(sorted(option.opts, key=len))} {option.metavar}".strip()
        rows.append(f"| `{flag.replace('|', chr(92) + '|')}` | {option.help} |")
    return [*rows, ""]


def reference() -> str:
    lines, shared = [HEAD], {}
    for name, command in get_command(make_app()).commands.items():
        [*arguments] = (p for p in command.params if p.param_type_name == "argument")
        options = [p for p in command.params if p not in arguments and "--help" not in p.opts]
        usage = "".join(f" {p.metavar}..." if p.required else f" [{p.metavar}]" for p in arguments)
        lines += [f"## `mars {name}{usage}`", "", command.help, ""]
        lines += [f"`{p.metavar}`: {p.help}\n" for p in arguments]
        lines += table(p for p in options if p.rich_help_panel not in SHARED)
        for panel in SHARED:
            if group := [p for p in options if p.rich_help_panel == panel]:
                shared[panel] = group
                lines.append(
                    f"Also the flags under [{panel}](#{panel.lower().replace(' ', '-')}).\n"
                )
    for panel, group in shared.items():
        lines += [f"## {panel}", "", *table(group)]
    return "\n".join(lines)


if __name__ == "__main__":
    (Path(__file__).parent.parent / "docs/commands.md").write_text(reference(), encoding="utf-8")
