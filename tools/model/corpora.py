"""People's turns from public data sets, with what their labels say in our terms. What they do not say stays unknown."""

import json
import lzma
import re
import tarfile
import tempfile
import zipfile

from settings import Setting
from sgd_data import HELD_OUT, Service, asks_yes_or_no, exchanges, read_split, same
from written import Business, Span, Turn

from askwise.english.understanding.model.inputs import prompt_of
from examples import Marked, all_but, example_of

SGD_DIALOGUES, SGD_HELD_OUT = 280, 30  # of each service, at most
_NEVER = frozenset(("human", "robot", "foreign", "restart", "plain words"))
_CLINC = {
    "yes": ("check", "yes"),
    "no": ("check", "no"),
    "goodbye": ("more", "bye"),
    "greeting": ("open", "hello"),
    "thank_you": ("booked", "thanks"),
    "are_you_a_bot": ("ask", "robot"),
    "repeat": ("list", "repeat"),
    "cancel_reservation": ("open", "cancel"),
    "confirm_reservation": ("open", "status"),
    "what_can_i_ask_you": ("open", "help"),
    "maybe": ("read_back", ""),
}
_CLINC_QUESTIONS = "oos", "carry_on", "weather", "traffic", "vaccines", "international_visa", "plug_type", "insurance"
_NLUPP_SLOTS = {"date_from": "arrival", "date_to": "departure", "adults": "adults", "kids": "children"}
_NLUPP_SLOTS |= {"rooms": "rooms", "person_name": "name", "date_period": "departure"}
_NLUPP_INTENTS = {"affirm": "yes", "deny": "no", "end_call": "bye", "handoff": "human", "repeat": "repeat"}
_NLUPP_TOPICS = frozenset(("spa", "gym", "parking", "swimming_pool", "wifi", "pets", "accesibility", "room_ammenities"))
_WOZ_FACTS = {"Addr": "address", "Phone": "phone", "Post": "postcode", "Fee": "entrance_fee", "Ticket": "fare"}
_WOZ_ROLES = {"Area": "area", "Price": "price_range", "Food": "food", "Type": "type", "Stars": "stars", "Day": "day"}
_WOZ_ROLES |= {"People": "people", "Stay": "nights", "Depart": "departure", "Dest": "destination", "Time": "time"}
_WOZ_ROLES |= {"Leave": "leave_at", "Arrive": "arrive_by", "Parking": "parking", "Internet": "internet"}


def _spans(text, marked):
    spans, at = [], 0
    for start, end, slot in sorted(marked):
        if start >= at:
            spans += [Span(text[at:start]), Span(text[start:end], slot)]
            at = end
    return tuple(each for each in (*spans, Span(text[at:])) if each.words)


def _compressed(path):
    with lzma.open(path) as file:
        return json.load(file)


def restaurants_8k(data):
    business = Business("restaurants-8k", {"date": "date", "time": "time", "people": "count", "name": "name"})
    for each in _compressed(data / "polyai" / "restaurants8k_train.json.xz"):
        text, asked = each["userInput"]["text"], each.get("context", {}).get("requestedSlots", [])
        labels = [(label["valueSpan"], label["slot"].split("_")[-1]) for label in each.get("labels", ())]
        marked = [(span.get("startIndex", 0), span["endIndex"], slot) for span, slot in labels]
        role = asked[0].split("_")[-1] if asked else None
        if marked and not re.search(r"(?i)cancel|book(?:ed|ing)|reservation", text):  # those may be about an old one
            business.turns.append(Turn("ask" if role else "open", role, (), _spans(text, marked), _NEVER))
    return business


def nlu_plus_plus(data):
    roles = {"arrival": "date", "departure": "date", "adults": "count", "children": "count", "rooms": "count"}
    business = Business("nlu++", roles | {"name": "name"})
    with tarfile.open(data / "polyai" / "nlupp.tar.xz") as archive:
        folds = [json.load(archive.extractfile(each)) for each in archive if each.isfile() and "hotel" in each.name]
    for each in (each for fold in folds for each in fold):
        text, intents, slots = each["text"], {*each.get("intents", ())}, each.get("slots", {})
        labels = [_NLUPP_INTENTS[intent] for intent in sorted(intents & _NLUPP_INTENTS.keys())]
        errand = "cancel" if "cancel_close_leave_freeze" in intents else "move" if "change" in intents else None
        if errand and "booking" in intents and intents.isdisjoint(("why", "how", "request_info", "how_much")):
            business.turns.append(Turn("open", None, (errand,), (Span(text),), frozenset(("cancel", "move", "new"))))
        elif intents & _NLUPP_TOPICS and intents & {"request_info", "how_much", "when"} and "booking" not in intents:
            business.turns.append(Turn("open", None, (), (Span(text, "question"),), all_but("hello", "thanks")))
        elif labels:
            business.turns.append(Turn("check", "arrival", tuple(labels), (Span(text),), _NEVER - {"plain words"}))
        elif (
            slots
            and slots.keys() <= _NLUPP_SLOTS.keys()
            and intents <= {"booking", "make_open_apply_setup_get_activate"}
        ):
            marked = [(*slot["span"], _NLUPP_SLOTS[name]) for name, slot in slots.items()]
            business.turns.append(Turn("open", None, (), _spans(text, marked), _NEVER))
    return business


def clinc(data, businesses, rng):
    """Yields each sentence with some business."""
    splits = _compressed(data / "clinc" / "data_full.json.xz")
    for text, intent in (*splits["train"], *splits["oos_train"]):
        business = rng.choice(businesses)
        if intent in _CLINC:
            prompt, label = _CLINC[intent]
            asked = rng.choice([*business.roles]) if prompt in ("ask", "check") else None
            known = frozenset(("human", "robot", "consent", "cancel", "move", "foreign", "yes"))
            yield business, Turn(prompt, asked, tuple(label.split()), (Span(text),), known)
        elif intent in _CLINC_QUESTIONS and re.match(r"what|how|is|do|can|will|who|where", text) and rng.random() < 0.5:
            prompt = rng.choice(("open", "list", "read_back", "booked"))
            yield business, Turn(prompt, None, (), (Span(text, "question"),), all_but())


def multiwoz(data):
    """Returns a business for each of four of its domains, with the turns that are about that one alone."""
    businesses = {name: _woz_business(data, name) for name in ("Hotel", "Restaurant", "Attraction", "Train")}
    with zipfile.ZipFile(data / "multiwoz" / "val.json.zip") as archive:
        dialogues = json.loads(archive.read(archive.namelist()[0]))
    for log in (each["log"] for each in dialogues.values()):
        for before, turn in zip([None, *log[1::2]], log[::2], strict=False):
            names = {act.split("-")[0] for act in turn["dialog_act"]}
            if len(names) == 1 and (business := businesses.get(names.pop())):
                business.turns.append(_woz_turn(business, before, turn))
    return list(businesses.values())


def _woz_business(data, name):
    rows = json.loads((data / "multiwoz" / f"{name.lower()}_db.json").read_bytes())
    listed = {"area": "area", "pricerange": "price_range", "food": "food", "type": "type"}
    listed |= {"departure": "departure", "destination": "destination"}
    values = {role: sorted({row[key] for row in rows if key in row}) for key, role in listed.items()}
    typed = {
        "Hotel": {"stars": "number", "parking": "flag", "internet": "flag", "day": "date", "nights": "count"},
        "Restaurant": {"day": "date", "time": "time"},
        "Train": {"day": "date", "leave_at": "time", "arrive_by": "time"},
    }
    roles = {role: each for role, each in values.items() if len(each) > 1}
    roles |= typed[name] | {"people": "count"} if name in typed else {}
    facts = {"Train": ["fare"], "Attraction": ["address", "phone", "postcode", "entrance_fee"]}
    return Business(f"multiwoz-{name}", roles, dict.fromkeys(facts.get(name, ["address", "phone", "postcode"]), "text"))


def _woz_turn(business, before, turn):
    def slots_in(acts):
        named = (slot for act, pairs in acts.items() if act.endswith("Request") for slot, _ in pairs)
        return [each for each in map((_WOZ_ROLES | _WOZ_FACTS).get, named) if each in business.roles | business.facts]

    tokens, text, places = turn["text"].split(), "", []
    for token in tokens:
        text += "" if not text or re.fullmatch(r"[.,?!]|n't|'\w+", token) else " "
        places.append((len(text), len(text) + len(token)))
        text += token
    marked = [
        (places[first][0], places[last][1], _WOZ_ROLES[slot])
        for act, slot, _, first, last in turn["span_info"]
        if act.endswith("Inform") and _WOZ_ROLES.get(slot) in business.roles and first <= last < len(places)
    ]
    asked = next((each for each in slots_in(before["dialog_act"]) if each in business.roles), None) if before else None
    labels = tuple(f"?{slot}" for slot in slots_in(turn["dialog_act"]))
    prompt = "ask" if asked else "list" if before else "open"
    return Turn(prompt, asked, labels, _spans(text, marked), _NEVER - {"plain words"} | {"request:", "cancel"})


def sgd(data, held_out=False):
    """Yields examples of Schema-Guided Dialogue, each in the state of a chat that has made the system's move."""
    with tempfile.TemporaryDirectory() as folder, tarfile.open(data / "sgd" / "train.tar.xz") as archive:
        archive.extractall(folder, filter="data")
        services = read_split(folder, "train")
    for name, (schema, dialogues) in services.items():
        if (name in HELD_OUT) != held_out:
            continue
        service = Service(schema, dialogues)
        setting = Setting(service.agent.domain)
        for dialogue in dialogues[: SGD_HELD_OUT if held_out else SGD_DIALOGUES]:
            known = {}
            for exchange, turn in zip(exchanges(dialogue), dialogue["turns"][::2], strict=True):
                chat, is_staged = service.stage(exchange, known)
                spotted = setting.spotter.spot(exchange.text, chat.state.now)
                if is_staged:
                    marked = _sgd_values(setting, exchange, turn["frames"][0]["slots"], spotted)
                    labels = _sgd_labels(exchange, chat.state, {each.kind for each in spotted.phrases})
                    yield example_of(setting, chat.state, spotted, marked, *labels)
                known |= {slot: value for slot, value in exchange.goal.items() if value != "dontcare"}


def _sgd_labels(exchange, state, phrases):
    """SGD gives some acts only where its outline had them, while people say them at other times too."""
    acts, prompt = exchange.acts, prompt_of(state)
    labels = {("request", slot) for slot in acts.get("REQUEST", ())}
    labels |= {("any", slot) for slot, value in acts.get("INFORM", {}).items() if value == "dontcare"}
    unknown = {"ok", "book", "thanks", "hello", "help", "chat", "wrong", "skip", "new", "options:", "bye", "yes", "no"}
    if "CONFIRM" in exchange.system or "REQ_MORE" in exchange.system:
        labels |= {"yes", "consent"} if "AFFIRM" in acts else {"no"} if "NEGATE" in acts else set()
        unknown -= {"yes", "no"} if "CONFIRM" in exchange.system else set()
    elif asks_yes_or_no(exchange.system):
        labels |= {"no"} if acts.keys() & {"NEGATE", "NEGATE_INTENT"} else set()
        labels |= {"yes"} if acts.keys() & {"AFFIRM", "AFFIRM_INTENT"} else set()
        unknown |= {"consent"} if "yes" in labels else set()
    labels |= {"thanks"} if "THANK_YOU" in acts and "thanks" in phrases else set()
    labels |= {"bye"} if "GOODBYE" in acts and ("bye" in phrases or "thanks" not in phrases) else set()
    labels |= {"ok"} if "SELECT" in acts and prompt == "list" else set()
    if acts.keys().isdisjoint(("GOODBYE", "THANK_YOU", "NEGATE", "NEGATE_INTENT")):
        unknown -= {"bye"}
    if "REQUEST_ALTS" in acts:
        labels |= set() if "INFORM" in acts else {"another"}
        unknown |= {"another", "wrong:"}
    return labels, all_but(*unknown) | {"bounds"}


def _sgd_values(setting, exchange, spans, spotted):
    """A value that only repeats what stands gets no label, since taking it would do no harm."""
    domain, given, asked = setting.domain, exchange.acts.get("INFORM", {}), exchange.acts.get("REQUEST", {})
    standing, marked = [*exchange.goal.items(), *exchange.offered.items()], []
    for cue in (each for each in spotted.cues if not each.small):
        for role in (role for role in domain.flags if cue.weights.get(role, 0) > 0.5):
            stance = "ask" if role in asked else {"True": "wish", "False": "refuse"}.get(given.get(role))
            marked.append(Marked(spotted.place(cue.start, cue.end), stance, (role,)))
    for mention in spotted.mentions:
        readings = {reading.concept: (*reading.values, reading.other) for reading in mention.readings}
        fitting, place = setting.slots.fitting(mention), spotted.place(mention.start, mention.end)

        def has(slot, value, readings=readings):
            return any(same(each, value) for each in readings.get(domain.concept_of.get(slot, slot), ()))

        if roles := tuple(slot for slot, value in given.items() if has(slot, value)):
            marked.append(Marked(place, "wish", roles))
        elif any(has(*each) for each in standing) or not {*given, *asked}.isdisjoint(fitting):
            marked.append(Marked(place, None))
    informed = (each for each in spans if each["slot"] in given)
    return marked + [Marked((each["start"], each["exclusive_end"]), "wish", (each["slot"],)) for each in informed]
