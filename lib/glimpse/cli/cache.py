"""`glimpse cache`: what is cached, its size and its cost."""

from collections.abc import Sequence

from glimpse.cache.inventory import Entry, entries, remove
from glimpse.errors import GlimpseError
from glimpse.files.places import Place, cache_folders


def cache(runs: Place, clear: Sequence[str] | None) -> None:
    own, shared = cache_folders(runs)
    if runs and not (own.is_dir() or shared):
        raise GlimpseError(f"{runs}: no such folder")
    found = entries(own / "stages")
    if clear is not None:
        _clear(_chosen(found, clear))
        kept = entries(own / "stages")
        advice = "" if clear or not kept else "; trained models and checkpoints go only by name, or with --clear all"
        print(f"Kept {_total(kept)}{advice}")
        return
    _list(f"{own / 'stages'}: {_total(found)}", found)
    if shared:
        theirs = entries(shared / "stages")
        _list(f"\nShared, and only read: {shared / 'stages'}: {_total(theirs)}", theirs)


def _chosen(found: list[Entry], names: Sequence[str]) -> list[Entry]:
    """With no names, all that holds no weights."""

    def is_named(entry: Entry, name: str) -> bool:
        return name in ("all", entry.state) or (bool(name) and entry.folder.name.startswith(name))

    for name in set(names) - {"all", "finished", "unfinished", "damaged"}:
        if not any(is_named(entry, name) for entry in found):
            raise GlimpseError(f"no stage's name starts with {name!r}; `glimpse cache` lists them")
    if not names:
        return [entry for entry in found if not entry.holds_weights]
    return [entry for entry in found if any(is_named(entry, name) for name in names)]


def _clear(chosen: list[Entry]) -> None:
    removed = []
    for entry in chosen:
        if remove(entry):
            removed.append(entry)
        else:
            print(f"{entry.folder.name} is being computed, and is left alone")
    print(f"Removed {_total(removed)}")


def _list(heading: str, found: list[Entry]) -> None:
    print(heading)
    if found:
        print(f"{'MB':>9}{'seconds':>9}  {'written':18}{'made by':20}stage")
    for entry in found:
        seconds = "" if entry.seconds is None else f"{entry.seconds:,.1f}"
        maker = entry.made_by if entry.state == "finished" else f"({entry.state})"
        print(f"{entry.size / 1e6:9,.1f}{seconds:>9}  {entry.written:%Y-%m-%d %H:%M}  {maker:20}{entry.folder.name}")


def _total(found: list[Entry]) -> str:
    megabytes = sum(entry.size for entry in found) / 1e6
    minutes = sum(entry.seconds or 0 for entry in found) / 60
    return f"{len(found)} stages, {megabytes:,.1f} MB, which took {minutes:,.1f} minutes to make"
