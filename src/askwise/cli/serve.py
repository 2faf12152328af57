"""`askwise serve`, and the commands on its store: `conversations`, `bookings`, `erase` and `copy-store`."""

import json
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from askwise.cli.shared import Json, Now, OwnUnderstander, note
from askwise.util.errors import AskwiseError
from askwise.util.terminal import printable

Place = Annotated[
    str, typer.Argument(metavar="DIR", help="A folder that was served, or a whole store by its file or URL.")
]


def serve(
    folders: Annotated[
        list[Path], typer.Argument(metavar="DIR...", help="Saved agents, assigned at random, and fitted policies.")
    ],
    port: Annotated[int, typer.Option(help="0 takes a free one.")] = 8000,
    host: Annotated[str, typer.Option(help="On any address but loopback, requests need the token.")] = "127.0.0.1",
    opened: Annotated[
        list[str] | None,
        typer.Option(
            "--open", metavar="CHANNEL", help="Let anyone use api (and the page), confirmer, rasa or voicexml."
        ),
    ] = None,
    public_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The address that a proxy or a tunnel gives the server.")
    ] = None,
    origin: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="Another site whose pages may call the server.")
    ] = None,
    store: Annotated[
        str | None,
        typer.Option(
            metavar="FILE|URL",
            envvar="ASKWISE_STORE",
            help="An SQLite file, or postgresql://...  [default: in .askwise, beside the first DIR]",
        ),
    ] = None,
    table: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take the rows from this file, and follow it as it is edited.")
    ] = None,
    hours: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take the working hours from this file, and follow it.")
    ] = None,
    busy: Annotated[
        list[str] | None,
        typer.Option(metavar="[NAME=]FILE", help="Do not offer the times of this iCalendar file, for all or for NAME."),
    ] = None,
    max_bookings: Annotated[
        int, typer.Option(help="That one person or chat can hold, and an address twice. 0 is no limit.")
    ] = 5,
    backend: Annotated[
        str | None, typer.Option(metavar="URL", help="Your own booking system, in place of the server's ledger.")
    ] = None,
    workers: Annotated[int, typer.Option(help="Processes, which share the store.")] = 1,
    idle_minutes: Annotated[float, typer.Option(help="After which a conversation expires.")] = 30,
    rate: Annotated[
        int | None, typer.Option(help="Requests a second from one address.  [default: 50 for the public]")
    ] = None,
    hand_off: Annotated[
        str | None, typer.Option(metavar="NUMBER", help="Where to put callers through when the agent gives up.")
    ] = None,
    recogniser: Annotated[
        str | None, typer.Option(metavar="NAME", help="For the page's microphone: a model, a folder, or none.")
    ] = None,
    voice: Annotated[str | None, typer.Option(metavar="NAME", help="For the page's spoken replies.")] = None,
    understander: OwnUnderstander = None,
    now: Now = None,
) -> None:
    """Serve agents on the web and the phone, and store their conversations."""
    from askwise.serve import run
    from askwise.serve.options import Options
    from askwise.util.validation import validate

    given = {"folders": folders, "port": port, "host": host, "public_url": public_url, "origin": origin or []}
    given |= {"open": [name.strip().lower() for each in opened or () for name in each.split(",")], "store": store}
    given |= {"workers": workers, "idle_minutes": idle_minutes, "rate": rate, "hand_off": hand_off}
    given |= {"recogniser": recogniser, "voice": voice, "understander": understander, "now": now}
    given |= {"table": table, "hours": hours, "busy": busy or [], "max_bookings": max_bookings, "backend": backend}
    run.serve(validate(Options, given, lambda keys: f"--{keys[0]}".replace("_", "-")), note)


def conversations(
    place: Place,
    export: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write them to a new .csv or .jsonl file.")
    ] = None,
    delete: Annotated[list[str] | None, typer.Option(metavar="ID", help="Delete this one.")] = None,
    delete_before: Annotated[
        datetime | None, typer.Option(metavar="DATE", help="Delete those that began before this, in local time.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Measure, export or delete stored conversations. The server may be running."""
    from askwise.logs.stored import export_lines, export_sheet
    from askwise.serve.measures import measures, report_lines
    from askwise.serve.summarising import catch_up
    from askwise.store.database import delete_from
    from askwise.store.homes import open_stores
    from askwise.store.postgresql import name_of
    from askwise.util.files import creating

    if export and export.suffix.lower() not in (".csv", ".jsonl"):
        raise AskwiseError(f"--export: {export} ends in neither .csv nor .jsonl. Choose one.")
    with open_stores(place) as stores:
        for id in delete or ():
            if not any(store.conversation(id) for store in stores):
                raise AskwiseError(f"--delete: {name_of(place)} has no conversation {id}. Take an id from an export.")
        if export:
            with creating(export, private=True) as file:
                file.writelines((export_sheet if export.suffix.lower() == ".csv" else export_lines)(stores))
            note(f"Saved in {export}")
        before = delete_before.timestamp() if delete_before else None
        deleted = delete_from(stores, delete or (), before) if delete or delete_before else 0
        if delete or delete_before:
            note(f"Deleted {deleted} conversation(s). {stores[0].connections.left_to_owner}".strip())
        for store in stores:
            catch_up(store)
        agents = measures(stores)
    print(json.dumps({"deleted": deleted, "agents": agents}, indent=2) if as_json else "\n".join(report_lines(agents)))


def bookings(
    place: Place,
    export: Annotated[Path | None, typer.Option(metavar="FILE", help="Write them to a new .csv or .ics file.")] = None,
    cancel: Annotated[str | None, typer.Option(metavar="REFERENCE", help="Cancel this one first.")] = None,
    as_json: Json = False,
) -> None:
    """List, export or cancel the bookings that a server has made. It may be running."""
    from askwise.agent.storage import saved_spec
    from askwise.serve.bookings import cancel_booking, listed_bookings
    from askwise.serve.exports import bookings_calendar, bookings_sheet
    from askwise.store.homes import open_stores
    from askwise.store.ledger import Stale
    from askwise.util.files import creating

    if export and export.suffix.lower() not in (".csv", ".ics"):
        raise AskwiseError(f"--export: {export} does not end in .csv or .ics. Choose such a name, or use --json.")
    spec = saved_spec(Path(place).expanduser())
    with open_stores(place, [spec.name or ""] if spec else []) as stores:
        try:
            if cancel is not None:
                cancel_booking(stores, cancel)
        except Stale:
            raise AskwiseError(f"Booking {cancel} has just been changed. Look at it again.") from None
        listed = listed_bookings(stores)
    if export:
        with creating(export, private=True) as file:
            file.writelines((bookings_sheet if export.suffix.lower() == ".csv" else bookings_calendar)(listed))
        note(f"Saved in {export}")
    lines = [f"{each.reference:10}{each.status:11}{', '.join(each.details.values())}" for each in listed]
    text = "\n".join(map(printable, lines)) or "Nothing has been booked yet."
    print(json.dumps([each.model_dump(mode="json") for each in listed], indent=2) if as_json else text)


def erase(
    place: Place,
    person: Annotated[str, typer.Argument(metavar="PERSON", help="A name, a phone number or an e-mail address.")],
    yes: Annotated[bool, typer.Option("--yes", help="Erase what is found. Without this it is only shown.")] = False,
    keep: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="An id or a reference that is somebody else's.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Erase a person's conversations and bookings, and cancel those that stand. The server may be running."""
    from askwise.serve.erasure import Person, erase_person
    from askwise.serve.summarising import catch_up
    from askwise.store.homes import open_stores
    from askwise.util.validation import validate

    asked = validate(Person, {"person": person, "dry_run": not yes, "keep": keep or []}, lambda _: "PERSON")
    with open_stores(place) as stores:
        for store in stores:
            catch_up(store.of(None))
        found = [erase_person(store, asked) for store in stores]
    chats, made = [one for each in found for one in each.conversations], [b for each in found for b in each.bookings]
    lines = [f"{e.id}  conversation of {e.began.astimezone():%Y-%m-%d %H:%M}: {', '.join(e.details)}" for e in chats]
    lines += [f"{each.id}  {each.status} {each.reference}: {', '.join(each.details.values())}" for each in made]
    counts = f"{len(chats)} conversation(s) and {len(made)} booking(s)"
    lines.append(f"Erased {counts}." if yes else f"Found {counts}. To erase them, add --yes.")
    lines += [line for each in found for line in each.left]
    as_data = [each.model_dump(mode="json") for each in found]
    print(json.dumps(as_data, indent=2) if as_json else "\n".join(map(printable, lines)))


def copy_store(
    source: Annotated[str, typer.Argument(metavar="FROM", help="A store's file or URL, or a folder that was served.")],
    target: Annotated[str, typer.Argument(metavar="TO", help="An empty database, as postgresql://..., or a new file.")],
    as_json: Json = False,
) -> None:
    """Copy a whole store: its conversations, its ledger and its agents' versions. Stop its servers first."""
    from askwise.serve.summarising import catch_up
    from askwise.store import copying
    from askwise.store.database import Store
    from askwise.store.hashes import SECRET_SUFFIX
    from askwise.store.homes import open_stores, supersede

    with open_stores(source) as (store, *others):
        if others:
            names = ", ".join(each.connections.name for each in (store, *others))
            raise AskwiseError(f"{source} has conversations in several stores: {names}. Name one.")
        catch_up(whole := store.of(None))
        with Store(target, create=True) as copy:
            counts = copying.copy_store(whole, copy)
        if whole.path and not copy.path:
            supersede(whole.path, copy.connections.name)
    text = "Copied {conversations} conversation(s) with {entries} turn(s), and {bookings} booking(s).".format(**counts)
    if whole.path and (secret := whole.path.with_suffix(SECRET_SUFFIX)).exists():
        note(
            f"The copy has no secret. To know its senders again, a server needs what is in {secret} as ASKWISE_SECRET."
        )
    print(json.dumps(counts, indent=2) if as_json else text)
