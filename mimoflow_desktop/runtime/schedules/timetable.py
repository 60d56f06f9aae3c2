"""Timetables. Each is a cron expression; the common ones can also be given as a period and a time of day."""

import re
import unicodedata
from contextlib import suppress
from datetime import datetime, time
from zoneinfo import ZoneInfoNotFoundError

from cronsim import CronSim, CronSimError

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import one_line

PERIODS = {
    "hour": "0 * * * *",
    "day": "{minute} {hour} * * *",
    "weekday": "{minute} {hour} * * 1-5",
    "monday": "{minute} {hour} * * 1",
    "tuesday": "{minute} {hour} * * 2",
    "wednesday": "{minute} {hour} * * 3",
    "thursday": "{minute} {hour} * * 4",
    "friday": "{minute} {hour} * * 5",
    "saturday": "{minute} {hour} * * 6",
    "sunday": "{minute} {hour} * * 0",
    "month": "{minute} {hour} 1 * *",
}
TIME_OF_DAY = re.compile(r"(\d\d?)(?:[:.](\d\d))? ?(?:([ap])\.?m\.?)?")


def period_names() -> dict[str, str]:
    """Each of `PERIODS` in words."""
    return {
        "hour": tr("Every hour"),
        "day": tr("Every day"),
        "weekday": tr("Every weekday"),
        "monday": tr("Every Monday"),
        "tuesday": tr("Every Tuesday"),
        "wednesday": tr("Every Wednesday"),
        "thursday": tr("Every Thursday"),
        "friday": tr("Every Friday"),
        "saturday": tr("Every Saturday"),
        "sunday": tr("Every Sunday"),
        "month": tr("On the first of every month"),
    }


def local_now() -> datetime:
    """The time in this machine's zone, with that zone's rules for daylight saving."""
    from tzlocal import get_localzone

    try:
        return datetime.now(get_localzone())
    except ZoneInfoNotFoundError:  # such as TZ=CST-8, of which only today's offset is known
        return datetime.now().astimezone()


def next_time(cron: str, after: datetime) -> datetime:
    """The timetable's first time after `after`, in the same zone. Raises Refused if it has none."""
    shown = one_line(cron, 80)
    if len(cron.split()) != 5:
        text = tr("“{cron}” needs five fields: minute, hour, day of the month, month and day of the week.")
        raise Refused(text.format(cron=shown))
    try:
        # In the hour that repeats when the clocks go back, cronsim may give a time that has passed.
        return next(each for each in CronSim(cron, after) if each.timestamp() > after.timestamp())
    except CronSimError as error:
        raise Refused(tr("“{cron}” is not a cron expression: {error}.", cron=shown, error=error)) from None
    except StopIteration:
        raise Refused(tr("“{cron}” names a day that never comes.", cron=shown)) from None


def cron_for(period: str, time_of_day: str) -> str:
    """The expression for one of `PERIODS` at a time such as "7:30" or "6 pm". "hour" takes no time."""
    at = time() if period == "hour" else _read_time(time_of_day)
    return PERIODS[period].format(minute=at.minute, hour=at.hour)


def period_and_time(cron: str) -> tuple[str, str] | None:
    """What `cron_for` makes this expression from, or None if it cannot."""
    minute, hour, *_ = cron.split()
    at = f"{hour:0>2}:{minute:0>2}"
    for period in PERIODS:
        with suppress(Refused):
            if cron_for(period, at) == cron:
                return period, "" if period == "hour" else at
    return None


def in_words(cron: str) -> str:
    """A common timetable as a phrase, and any other as its expression."""
    if not (found := period_and_time(cron)):
        return cron
    period, at = period_names()[found[0]], found[1]
    return tr("{period} at {time}", period=period, time=at) if at else period


def _read_time(text: str) -> time:
    if found := TIME_OF_DAY.fullmatch(unicodedata.normalize("NFKC", text).strip().lower()):
        hour, minute, half = int(found[1]), int(found[2] or 0), found[3]
        if minute < 60 and (1 <= hour <= 12 if half else hour < 24):
            return time(hour % 12 + 12 * (half == "p") if half else hour, minute)
    raise Refused(tr("“{text}” is not a time of day. Write it as 07:30 or 6 pm.", text=one_line(text, 40)))
