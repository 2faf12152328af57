"""PyDial's simulated user, error model and evaluator as an askwise environment. PyDial allows one in a process."""

import csv
import os
import sys
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np
import yaml

from askwise import ANY, Meaning

DONT_CARE, UNUSED_MODULES = "dontcare", ("curiosity", "curiosity.curiosity_module", "matplotlib.pyplot")


class PyDial:
    """It keeps PyDial's own agent around the policy, so that the ending of a call and its reward are PyDial's.

    An offer names the slots that the user has wished for or, with `full_offers`, all that can be searched by.
    """

    def __init__(self, folder, environment, domain):
        os.chdir(folder)  # its files name one another by relative paths
        sys.path.insert(0, str(folder))
        sys.modules.update(dict.fromkeys(UNUSED_MODULES, MagicMock()))
        from ontology import Ontology
        from utils import Settings

        Settings.init(f"config/pydial_benchmarks/env{environment}-hdc-{domain}.cfg")
        _spare_needless_work()
        Ontology.init_global_ontology()
        import Simulate

        system = Simulate.SimulationSystem(Settings.config.getint("exec_config", "testerrorrate") / 100)
        self._settings, self._users, (self._agent,) = Settings, system.simulator, system.agent_factory.agents.values()
        self._name, self._ontology = Settings.config.get("GENERAL", "domains"), Ontology.global_ontology
        self._roles = self._ontology.get_system_requestable_slots(self._name)
        self._told = [each for each in self._ontology.get_requestable_slots(self._name) if each != "name"]
        self._policy = self._agent.policy_manager.domainPolicies[self._name]
        self._agent.evaluation_manager._bootup_domain(self._name)
        self._evaluator = self._agent.evaluation_manager.domainEvaluators[self._name]
        self._handcrafted, self.full_offers = self._policy.nextAction, False

    def write_domain(self, folder):
        """A domain with the ontology's values, its database as the table, and its rewards for planning."""
        columns = list(dict.fromkeys(["name", *self._roles, *self._told]))
        with (Path(folder) / "table.csv").open("w", newline="") as file:
            rows = self._ontology.entity_by_features(self._name, {})
            cells = [[row[each] for each in columns] for row in rows]
            csv.writer(file).writerows([columns, *([c if c != "not available" else "" for c in row] for row in cells)])
        values = self._ontology.get_informable_slots_and_values(self._name)
        keys = {
            "format": 2,
            "name": self._name,
            "concepts": {role: {"values": values[role]} for role in self._roles},
            "roles": {role: {"optional": True} for role in self._roles},
            "tasks": {
                "find": {"table": "table.csv", "books": False, "tell": [c for c in columns if c not in self._roles]}
            },
            # The last exchange pays for two turns of the system, and the user hears no echo.
            "simulation": {
                "rewards": {"success": 18, "failure": -2},
                "goal_user": {"timed": False, "overlook_rate": 1},
            },
        }
        keys["simulation"]["max_exchanges"] = 30  # beyond PyDial's own limit
        (Path(folder) / "domain.yaml").write_text(yaml.safe_dump(keys, sort_keys=False))
        return folder

    def reset(self, seed):
        self._settings.random = np.random.RandomState(seed)
        self._users.restart()
        self._settings.random = np.random.RandomState(seed // 2)  # so that no policy changes which goals come
        self._agent.session_id = None
        self._agent.start_call("call", self._users.simUserManagers)
        self._offered, self._mentioned, self._is_listing = None, set(), False
        self._hear_user()
        return self._readings()

    def step(self, acts):
        return self._exchange(lambda _: self._system_act(acts))

    def play_handcrafted(self, seed):
        """The success and the reward of one dialogue with PyDial's own policy."""
        self.reset(seed)
        while (success := self._exchange(self._handcrafted)[2]) is None:
            pass
        return success, self._evaluator.total_reward

    def _exchange(self, policy):
        before = self._evaluator.total_reward
        if self._speak(policy).act != "bye" and self._said.act != "bye":
            self._hear_user()
            if self._said.act != "bye":
                return self._readings(), self._evaluator.total_reward - before, None
            self._speak(lambda _: "bye()")  # a last turn is paid for, and nothing in it counts
        self._agent.end_call(self._users.simUserManagers, noTraining=True)
        return [], self._evaluator.total_reward - before, bool(self._evaluator.outcome)

    def _speak(self, policy):
        self._policy.nextAction = policy
        return self._agent.continue_call(self._heard, self._name, self._users.simUserManagers)

    def _hear_user(self):
        """What was truly said only ends the call."""
        self._said, _, self._heard = self._users.act_on(self._agent.retrieve_last_sys_act())

    def _readings(self):
        readings = [(self._meanings(each), min(float(each.P_Au_O), 1)) for each in self._heard]
        for each in max(readings, key=lambda pair: pair[1], default=[()])[0]:
            if each.kind == "inform":
                self._mentioned = self._mentioned - {each.slot} if each.value == ANY else self._mentioned | {each.slot}
        return readings

    def _meanings(self, act):
        """Thanks and goodbyes are left out. They are often misheard, and a true goodbye ends the call anyway."""
        meanings, asked = [], str(self._agent.retrieve_last_sys_act()).partition("(")[0]
        for item in act.items[act.act == "deny" and len(act.items) > 1 :]:  # of two, the first is the wrong value
            slot = None if item.slot in ("", "this", None) else item.slot
            if item.val is not None and (slot is None or slot in self._roles):
                kind = "refuse" if item.op == "!=" or (act.act == "deny" and len(act.items) == 1) else "inform"
                meanings.append(Meaning(kind, slot, ANY if item.val == DONT_CARE else item.val))
            if slot in self._told and (act.act == "confirm" or (act.act == "request" and item.val is None)):
                meanings.append(Meaning("request", slot))
        if asked == "confirm" and act.act in ("affirm", "negate", "deny"):
            meanings.append(Meaning("yes" if act.act == "affirm" else "no"))
        elif asked == "reqmore" and act.act == "negate" and not act.items:
            meanings.append(Meaning("no"))
        elif act.act == "reqalts":
            meanings.append(Meaning("another"))
        elif self._is_listing and all(each.kind == "request" for each in meanings):
            meanings.append(Meaning("choose", None, "1"))  # the only row that PyDial was told of
        return meanings

    def _system_act(self, acts):
        """PyDial takes one act a turn, about one row."""
        prompt, by_type = acts[-1], {act.type: act for act in acts}
        self._is_listing = False
        if prompt.type in ("thanks", "closing"):
            return "bye()"
        if prompt.type == "confirm_question" and prompt.inform:
            return _written("confirm", prompt.inform)
        if prompt.role:
            return f"request({prompt.role})"
        if "no_match" in by_type:
            wishes = {slot: wish.single for slot, wish in by_type["no_match"].wishes.items() if wish.single}
            return _written("inform", {"name": "none"} | wishes)
        row = next((act.named_rows[0] for act in reversed(acts) if act.named_rows), None)
        if "no_more" in by_type and self._offered:
            return _written("inform", {"name": "none"} | self._cells(self._offered, self._mentioned))
        if row is None:
            return "reqmore()"
        is_new, self._offered, self._is_listing = row != self._offered, row, prompt.type == "offer"
        wished = by_type["found"].values if "found" in by_type else self._mentioned
        answered = [slot for act in acts if act.type == "inform" for slot in act.inform]
        # A user who gets answers with a new row insists on the old one.
        slots = answered if answered and not is_new else self._roles if self.full_offers else wished
        return _written("inform", self._cells(row, ["name", *sorted(filter(None, slots))]))

    def _cells(self, row, slots):
        return {slot: row.cells.get(slot, "not available") for slot in sorted(filter(None, slots))}


def _written(type, values):
    items = (f'{slot}="{DONT_CARE if value == ANY else value}"' for slot, value in values.items())
    return f"{type}({','.join(items)})"


def _spare_needless_work():
    """Most of PyDial's time goes to a log that is off, features that only its own learners read, and edit distances."""
    from belieftracking import BeliefTracker
    from usersimulator.ConfusionModel import EMLevenshteinConfusionModel as Confusions
    from utils import ContextLogger

    for level in "debug", "info", "dial", "warning", "results":
        setattr(ContextLogger.ContextLogger, level, lambda *_: None)
    BeliefTracker.pprint, BeliefTracker.BeliefTracker.str = SimpleNamespace(pformat=type), lambda _: ""
    BeliefTracker.SummaryUtils = SimpleNamespace(actionSpecificInformSummary=lambda *_: [])
    Confusions.levenshteinDistance = staticmethod(cache(partial(Confusions.levenshteinDistance, None)))
