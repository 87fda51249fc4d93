"""Promises 4 and 8: what the owner's answers bring about."""

from tests.histories.model import DAY, EXECUTED_KINDS, HOUR, changes_something
from tests.histories.outside import OWNER, AutomaticPost
from tests.histories.promises.base import Promise


class AtMostOnce(Promise):
    """An action happens at most once, with exactly the content that was checked or approved."""

    number = 4

    def __init__(self, history):
        super().__init__(history)
        self._decided_at, self._automatic_writes = {}, []

    def accepted(self, caller, operation, arguments, result):
        if (said := self.history.event_behind(caller)) and changes_something(operation, arguments):
            self.require(not said.effects, f"{said.event.id} had a second effect: {operation}")
        earlier = self.model.keys.get((caller.source, operation, arguments.get("key")))
        if earlier and arguments.get("key"):
            self.require(result["id"] == earlier, f"the key of {earlier} also made {result['id']}")
        if operation == "decide":
            self._check_answer(self.model.decisions[arguments["id"]], caller, arguments, result)
        elif operation == "claim_call" and result["outcome"] == "claimed":
            decision = self.model.decisions[arguments["id"]]
            self.count("call claimed")
            self.require(decision.claimant in (None, arguments["claimant"]), f"two calls claimed {decision.id}")
            decided_at = self._decided_at.get(decision.id)
            self.require(decided_at and self.model.now < decided_at + HOUR, f"{decision.id} had no answer to claim")
        elif operation == "dismiss_decisions":
            self._decided_at |= dict.fromkeys(result["ids"], self.model.now)

    def _check_answer(self, decision, caller, arguments, result):
        choice = arguments["choice"]
        if decision.is_second_thought(choice, result["state"]):
            self.count(f"owner's {choice} of an action")
            return
        self.count(f"answer through {caller.surface}")
        self._decided_at[decision.id] = self.model.now
        self.require(decision.choice is None, f"{decision.id} was decided twice")
        self.require(not decision.closed, f"{decision.id} was decided after it had ended")
        if "expires_at" in decision.arguments:
            self.require(self.model.now < decision.deadline, f"{decision.id} was decided after it had expired")
        if decision.arguments.get("risk") == "high" and choice != "reject" and "@" in caller.source:
            said = self.history.event_behind(caller)
            confirmed = said.to.part.buttons[0].action == "confirm" if said else arguments.get("confirmed")
            self.require(confirmed, f"{decision.id} is high risk, and was approved with no confirmation")

    def received(self, received):
        decision = self.model.decisions.get(received.subject)
        if decision and decision.choice is None:
            self.require(decision.text in received.text, f"the card of {decision.id} does not show what it asks")

    def written(self, decision_id, target, payload):
        decision = self.model.decisions[decision_id]
        self.require(decision.writes <= decision.retries, f"{decision_id} was posted twice")
        self.require(not decision.given_up, f"{decision_id} was posted after the owner gave it up")
        wanted = decision.arguments["target"], decision.payload
        self.require((target, payload) == wanted, f"{decision_id} posted {payload} on {target}, and not {wanted}")
        if decision.automatic and not (decision.choice or decision.retries):
            self._automatic_writes.append(self.model.now)
            today = sum(at > self.model.now - DAY for at in self._automatic_writes)
            given_up = sum(
                each.automatic and bool(each.given_up or each.retries) for each in self.model.decisions.values()
            )
            self.require(today <= AutomaticPost.autonomy.daily_limit + given_up, f"{today} automatic posts in a day")

    def ended(self, notices, decisions):
        for decision in self.model.decisions.values():
            record = decisions[decision.id]
            state = record["state"]
            self.count(f"decision {state}")
            if decision.kind in EXECUTED_KINDS:
                self.require(state not in ("approved", "executing"), f"{decision.id} is still {state}")
                self.require(decision.writes or state != "executed", f"{decision.id} is executed, and was never posted")
                knows = state in ("executed", "unknown") or decision.given_up or decision.retries
                self.require(knows or not decision.writes, f"{decision.id} was posted, and is {state}")
            elif decision.is_approved:
                edited = decision.payload != decision.arguments["payload"]
                self.require(state == ("edited" if edited else "approved"), f"{decision.id} is {state}")
                self.require(record["payload"] == decision.payload, f"{decision.id} allows {record['payload']}")


class AnsweredWhereItArrives(Promise):
    """Whatever asks can be answered where it arrives."""

    number = 8

    def __init__(self, history):
        super().__init__(history)
        # For each chat, the owner's answers that changed nothing and are owed a message.
        self._owed = []

    def received(self, received):
        if [kind for _, kind, _ in received.part.notices] != ["decision"]:
            return
        for asked in self.model.decisions.values():
            # After its deadline, what comes is only the news that it has expired.
            if f"({asked.id})" in received.text and self.model.now < asked.deadline:
                by_button = received.shown and received.subject == asked.id
                by_command = any(f"bellpull {verb} {asked.id}" in received.text for verb in ("approve", "answer"))
                self.require(by_button or by_command, f"{asked.id} cannot be answered in {received.service.name}")

    def accepted(self, caller, operation, arguments, result):
        if operation == "decide" and (said := self.history.event_behind(caller)):
            meant, done = (said.to and said.to.subject, said.choice), (arguments["id"], arguments["choice"])
            self.require(meant == done, f"{said.event.id} meant {meant}, and did {done}")

    def handled(self, said, toast):
        event, card = said.event, said.to
        if said.handled or event.user != OWNER or event.forwarded or not event.private or card is None:
            return
        if (event.is_tap or said.choice) and not (said.effects or (toast and said.service.name == "phone")):
            self._owed.append(said)
        if said.choice is None:
            return
        state = self.history.look("get_decisions", ids=[card.subject])["decisions"][0]["state"]
        decision = self.model.decisions[card.subject]
        if not card.confirmed:
            self.count("answer to a copy whose arrival was in doubt")
        elif state == "open":
            needs_confirming = decision.arguments.get("risk") == "high" and said.choice == "approve"
            self.count("confirmation asked for")
            self.require(needs_confirming, f"{event.id} left {decision.id} open")
        elif not said.effects:
            self.count("late answer")
            if toast and said.service.name == "phone":
                self.require(
                    f"{decision.id} is {state}" in toast, f"a late tap was not told that {decision.id} is {state}"
                )

    def attempted(self, service, part, mishap):
        # A service that refuses a reply or an edit for good cannot be made to show it.
        if mishap in ("rejection", "gone"):
            service.has_refused = True

    def ended(self, notices, decisions):
        history = self.history
        for service in history.chats:
            for said in service.said.values():
                self.require(said.is_read, f"{said.event.id} in {service.name} was never read")
        for said in self._owed:
            replies = [each for each in history.received[said.position :] if each.service is said.service]
            answered = any(not each.part.message for each in replies) or said.service.has_refused
            self.require(answered, f"{said.event.id} in {said.service.name} got no answer")
        for decision in self.model.decisions.values():
            record = decisions[decision.id]
            if decision.choice and decision.kind == "question":
                self.require(record["choice"] == decision.choice, f"{decision.id} has the answer {record['choice']}")
        for card in history.received:
            if card.shown and card.confirmed and card.subject in decisions and not card.service.has_refused:
                is_open = decisions[card.subject]["state"] == "open"
                unpaired = card.shown.chat != OWNER
                self.require(
                    bool(card.shown.labels) == is_open or unpaired, f"a card of {card.subject} has wrong buttons"
                )
