"""How a job differs from a saved one, other than by growing."""

from collections.abc import Iterator
from typing import Any

from mars_cli.errors import listing

_LISTS = {"arms": "arm", "policies": "policy", "experiments": "experiment"}


def differences(old: Any, new: Any, path: tuple[str, ...] = ()) -> Iterator[str]:
    """A job may gain policies, experiments, plugins, tuned keys, and values to vary or tune."""
    name, last = " ".join(path), path[-1] if path else ""
    if old == new or (name, old, new) == ("command", "run", "compare") or last == "description":
        return
    if not path and ("experiments" in old) != ("experiments" in new):  # all else differs too
        yield f"command was {old.get('command')} and is now {new['command']}"
        return
    if old is None and path[0] in ("plugin", "tune"):
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from differences(old.get(key), new.get(key), (*path, key))
    elif isinstance(old, list) and isinstance(new, list) and path[0] in ("vary", "tune"):
        if lost := [str(value) for value in old if value not in new]:
            yield f"{name} has lost {listing(lost, 8)}"
    elif isinstance(old, list) and isinstance(new, list) and last in _LISTS:
        was, now = (
            {item.get("label", str(place)): item for place, item in enumerate(items, 1)}
            for items in (old, new)
        )
        if list(was) != list(now) and (last == "arms" or was.keys() - now.keys()):
            change = f"the {last} were [{listing(was, 8)}] and are now [{listing(now, 8)}]"
            yield " ".join([*path[:-1], change])
            return
        for label in was:
            yield from differences(was[label], now[label], (*path[:-1], f"{_LISTS[last]} {label}"))
    elif name in ("vary", "tune"):
        yield f"the keys to {name} were [{listing(old or ())}] and are now [{listing(new or ())}]"
    elif path[0] == "plugin" or name.endswith("_sha256"):
        yield f"{name.removesuffix('_sha256')} has changed"
    else:
        before, after = ("not given" if value is None else value for value in (old, new))
        yield f"{name} was {before} and is now {after}"
