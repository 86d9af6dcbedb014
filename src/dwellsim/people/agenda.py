"""Decides what someone with a routine does next, and what may interrupt that."""

from collections.abc import Mapping
from dataclasses import dataclass

from dwellsim.core.specs.episodes import FOREVER
from dwellsim.core.units import HOUR, MINUTE, SECOND
from dwellsim.people.blocks import Actor, CallFrame, Step, StepBlock
from dwellsim.people.days import DayPlan, PlannedActivity
from dwellsim.people.joint import BEGINS_WITHIN, EXPECTED, MAIN, Answer, Invitation, Reply
from dwellsim.people.outer_doors import ComeHome
from dwellsim.people.routine_activities import NO_GAP, CompiledHabit, RoutineActivity, spend
from dwellsim.people.steps import Labelled, Rest
from dwellsim.people.walking import Span

_SHORTEST_PASTIME = 4 * MINUTE
_REMEMBERED = 12 * HOUR  # for an activity's `after`
#: People take up to this long to answer a call, and to get up at the end.
_REACTION, _LINGERING = 45 * SECOND, 90 * SECOND
#: How the current activity gives way to a joint one: not at all, by ending, or by pausing.
FIRM, ENDS, PAUSES = range(3)

#: What one person does for each part of each joint activity, and whether that is a meal.
JointParts = Mapping[tuple[str, str], tuple[RoutineActivity, bool]]


class FollowRoutine(Step):
    """The endless step that does each activity when it is due, and fills the time between."""

    def start(self, who: Actor) -> None:
        who.enter(_NEXT, self)

    def again(self, who: Actor, frame: CallFrame) -> bool:
        return True


class _Next(Step):
    def start(self, who: Actor) -> None:
        who.agenda.go_on(who)


_NEXT = StepBlock("", [_Next()])


class PersonAgenda:
    """What one person is doing by their routine, and the calls that they have yet to answer."""

    def __init__(self, day_plan: DayPlan, parts: JointParts, comes_when_called: bool) -> None:
        self.day_plan, self.parts, self.comes_when_called = day_plan, parts, comes_when_called
        #: Each with the time from which they act on it.
        self.invitations: list[tuple[int, Invitation]] = []
        self.gives_way, self.ends_at = FIRM, FOREVER
        #: The number of frames below the current activity's, or None before the first.
        self.depth: int | None = None
        self.waits_outside = False
        self.latest_pastime: str | None = None
        self.begun: dict[str, int] = {}
        #: Until then a joint activity is being prepared, and they neither go out nor to bed.
        self.expected_until = 0
        self.no_break_until = 0
        self.doing: Invitation | None = None

    def go_on(self, who: Actor) -> None:
        """Start the activity that is due, or else fill the time until the next."""
        now, plan = who.now, self.day_plan
        routine = plan.today(now).routine
        self.depth, self.waits_outside = len(who.frames), False
        if (who.left_by is None or self.comes_when_called) and (call := self._answer(who)):
            self._start(who, call[0], call[1], FIRM)
            return
        for queue in (plan.breaks if who.left_by is None else [], plan.planned):
            while queue and queue[-1].start <= now + NO_GAP:
                if self._begin(who, queue.pop()):
                    return
        end = plan.next_start()
        if routine.goes_out:
            self.waits_outside = True
            block = StepBlock("", [routine.goes_out, _WaitOutside()])
            self._start(who, Labelled(block, "activities", routine.between.label, "out"), end, ENDS)
        elif end - now > _SHORTEST_PASTIME and (
            drawn := plan.draw_pastime(now, self.latest_pastime)
        ):
            pastime, length = drawn
            self.latest_pastime = pastime.step.label
            end = now + length if now + length + _SHORTEST_PASTIME < end else end
            self._start(who, pastime.step, end, FIRM if pastime.step.is_sleep else ENDS, end)
        else:
            end = min(end, now + HOUR) if routine.pastimes else end
            self._start(who, routine.between, end, ENDS, end)

    # Joint activities

    def hear(self, who: Actor, invitation: Invitation) -> None:
        if invitation.part == EXPECTED:
            self.expected_until = invitation.end or 0
            return
        if invitation.part in (MAIN, "missed"):
            today = self.day_plan.today(who.now)
            activity, _ = self.parts[invitation.joint, invitation.part]
            if today.stays_away or (today.report.kind == "ill" and not activity.suits_the_ill):
                return
        else:
            is_free = self._is_free(who)
            _reply(who, invitation, "accepts" if is_free else "declines")
            if not is_free:
                return
            self.expected_until = max(self.expected_until, who.now + invitation.length)
        self._drop_lapsed(who)
        reaction = round(self.day_plan.free_time.uniform(1, _REACTION))
        self.invitations.append((who.now + reaction, invitation))

    def _is_free(self, who: Actor) -> bool:
        is_in = who.left_by is None or (self.comes_when_called and self.waits_outside)
        today = self.day_plan.today(who.now)
        is_well = not (today.report.kind == "ill" or today.stays_away or who.is_shielded())
        is_soon_free = self.gives_way != FIRM or self.ends_at < who.now + BEGINS_WITHIN // 2
        return who.present and is_in and is_well and is_soon_free and not who.is_asleep()

    def _drop_lapsed(self, who: Actor) -> None:
        kept = []
        for time, invitation in self.invitations:
            if invitation.expires >= who.now:
                kept.append((time, invitation))
            elif invitation.part == "before":
                _reply(who, invitation, "declines")
            elif (instead := invitation.otherwise) and instead.expires >= who.now:
                kept.append((time, instead))
        self.invitations = kept

    def _answer(self, who: Actor) -> tuple[Step, int] | None:
        """The step for the earliest call that still holds, and when it is to end."""
        if self.invitations:
            self._drop_lapsed(who)
        if not self.invitations:
            return None
        _, invitation = self.invitations.pop(0)
        activity, is_meal = self.parts[invitation.joint, invitation.part]
        end = who.now + invitation.length
        if invitation.end is not None:
            end = invitation.end + round(self.day_plan.free_time.uniform(0, _LINGERING))
        if is_meal and who.anomaly_schedule.take("skipped_meal", who.now):
            return _CutOff(self._skipped_meal(who)), end
        return _JointPart(invitation, activity), end

    # Interruptions

    def next_interruption(self, who: Actor) -> int:
        """When a call or a break is next due, if the current activity gives way to it."""
        if self.gives_way == FIRM:
            return FOREVER
        due = self.invitations[0][0] if self.invitations else FOREVER
        if who.left_by is not None:
            return due if self.waits_outside and self.comes_when_called else FOREVER
        breaks = self.day_plan.breaks
        return min(due, max(breaks[-1].start, self.no_break_until)) if breaks else due

    def resume(self, gives_way: int, now: int) -> None:
        """Go on with an activity after an interruption, for a while at least."""
        self.gives_way, self.no_break_until = gives_way, now + _SHORTEST_PASTIME

    def interruption(self, who: Actor) -> tuple[Step, int] | None:
        """What is due now, and when it is to end. With None, nothing comes between."""
        now, breaks = who.now, self.day_plan.breaks
        if self.invitations and self.invitations[0][0] <= now:
            self._drop_lapsed(who)
            if self.invitations and self.gives_way == ENDS:
                self._end_early(who)
                return None
            return self._answer(who)
        planned = breaks[-1]
        if (
            self.gives_way == ENDS
            and planned.expires >= now
            and self.ends_at < planned.end + NO_GAP
        ):
            self._end_early(who)
            return None
        return self._chosen(who, breaks.pop())

    def _end_early(self, who: Actor) -> None:
        assert self.depth is not None
        who.end_waits(self.depth)
        self.gives_way = FIRM

    # The routine's own activities

    def _begin(self, who: Actor, planned: PlannedActivity) -> bool:
        compiled, now = planned.compiled, who.now
        is_in_the_way = compiled.step.is_sleep or (
            compiled.step.leaves and not compiled.habit.until
        )
        if is_in_the_way and who.left_by is None and self.expected_until > now + NO_GAP:
            self.day_plan.put_off(planned, self.expected_until)
            return False
        if (found := self._chosen(who, planned)) is None:
            return False
        step, end = found
        if not compiled.habit.flexible:
            self._start(who, step, end, FIRM)
        elif compiled.habit.until:
            self._start(who, step, end, PAUSES)
        else:
            end = min(end, self.day_plan.next_start())
            if end < now + _SHORTEST_PASTIME:
                return False
            self._start(who, step, end, ENDS, end)
        return True

    def _chosen(self, who: Actor, planned: PlannedActivity) -> tuple[Step, int] | None:
        """The step for a habit that is due, and when it is to end. None if it is dropped."""
        compiled: CompiledHabit = planned.compiled
        habit, now = compiled.habit, who.now
        under_way = habit.until is not None or planned.start < 0
        end = planned.end if under_way else now + planned.end - planned.start
        if end <= now or (not under_way and now > planned.expires):
            return None
        if habit.after and self.begun.get(habit.after, -FOREVER) < now - _REMEMBERED:
            return None
        weather = (habit.rain if who.knows("rain") else 1) * (
            habit.dark if who.knows("dark") else 1
        )
        step = compiled.step if planned.roll < planned.chance * weather else compiled.instead
        if step is None:
            return None
        if habit.meal and who.anomaly_schedule.take("skipped_meal", now):
            return _CutOff(self._skipped_meal(who)), end
        if step is compiled.step:
            self.begun[compiled.name] = now
        else:
            end = now + (end - now) * 3 // 5  # what they do instead takes 60 % of the time
        return step, end

    def _skipped_meal(self, who: Actor) -> Step:
        between = self.day_plan.today(who.now).routine.between
        return Labelled(StepBlock("", [between]), "incidents", "skipped_meal")

    def _start(
        self, who: Actor, step: Step, end: int, gives_way: int, cut_off: int = FOREVER
    ) -> None:
        self.gives_way, self.ends_at = gives_way, end
        if (
            who.left_by is not None
            and not self.waits_outside
            and not getattr(step, "leaves", False)
        ):
            step = StepBlock("", [ComeHome(), step])
        spend(who, step, end, cut_off)


def _reply(who: Actor, invitation: Invitation, answer: Answer) -> None:
    who.say(who.replies, Reply(invitation.joint, invitation.part, who.name, answer))


@dataclass(eq=False)
class _CutOff(Step):
    """Runs a step whose waits end with the activity's time."""

    step: Step

    def start(self, who: Actor) -> None:
        spend(who, self.step, who.span.end, who.span.end)


@dataclass(eq=False)
class _JointPart(Step):
    """Does a part of a joint activity, and tells its model when that begins."""

    invitation: Invitation
    activity: RoutineActivity

    def start(self, who: Actor) -> None:
        who.caller = self.invitation.caller
        _reply(who, self.invitation, "begins")
        who.agenda.doing = self.invitation
        self.activity.start(who)


class ReportDone(Step):
    """The last step of a part of a joint activity.

    It is an action, so the label lasts a microsecond more, in which they get any call that follows.
    """

    def start(self, who: Actor) -> None:
        invitation = who.agenda.doing
        who.act(who.replies, Reply(invitation.joint, invitation.part, who.name, "ends"))


class _WaitOutside(Step):
    """Waits until the next activity is due, however many days off that is."""

    def start(self, who: Actor) -> None:
        who.enter(StepBlock("", []), self)

    def again(self, who: Actor, frame: CallFrame) -> bool:
        agenda: PersonAgenda = who.agenda
        routine, next_start = agenda.day_plan.today(who.now).routine, agenda.day_plan.next_start()
        end = min(next_start, agenda.day_plan.tomorrow_begins())
        is_due = next_start <= who.now + NO_GAP
        if is_due or agenda.gives_way == FIRM or not routine.goes_out:
            return False
        frame.block, frame.span = _REST, Span(end, end - who.now, FOREVER)
        return True


_REST = StepBlock("", [Rest()])
