"""Views that truncate a time, and dashboards that bound and group it, over the table `sale` of schema.sql."""

from dataclasses import dataclass

from test.fuzz.dice import Dice

# Beside the usual ones: a zone whose clocks go back across midnight, and one whose clocks change by half an hour.
ZONES = ["UTC", "UTC", "Europe/Berlin", "America/St_Johns", "America/Havana", "Australia/Lord_Howe"]
_ABBREVIATIONS = ["EST", "MSK"]  # The second stands for one offset in AT TIME ZONE, and for a zone in date_trunc.
_UNITS = ["hour", "day", "day", "day", "week", "month"]
_DAYS = ["2006-10-01", "2006-10-23", "2006-10-28", "2006-10-29", "2006-10-30", "2006-11-01", "2006-11-03"]
_CLOCKS = ["00:00", "00:00", "00:00:30", "01:30", "02:30", "12:00", "23:30", "23:59:59.999999"]
_STRIDES = ["15 minutes", "90 minutes", "1 day", "7 days 1 second"]
_ORIGINS = ["2000-01-01", "2006-10-29 01:30", "2030-01-01"]
_CALLS = ["count(*)", "sum(units)", "count(units)", "max(price)", "count(DISTINCT shop_id)"]


@dataclass(frozen=True)
class Calendar:
    zone: str  # Empty for the column that has none.
    unit: str
    form: str

    @property
    def column(self) -> str:
        return "at" if self.zone else "local"

    @property
    def local(self) -> str:
        return f"(at AT TIME ZONE '{self.zone}')" if self.zone else "local"

    @property
    def bucket(self) -> str:
        return self.form.format(f"date_trunc('{self.unit}', {self.local})", self.zone, self.unit)

    def sql(self) -> str:
        calls = ", ".join(f"{call} AS c{i}" for i, call in enumerate(_CALLS))
        return f"SELECT grade, {self.bucket} AS bucket, {calls} FROM sale GROUP BY 1, 2"

    @property
    def session_zone(self) -> str:
        return self.zone if self.zone in ZONES else "UTC"


def make_calendar(dice: Dice, major_version: int) -> Calendar:
    zone, unit = dice.pick([*ZONES, *_ABBREVIATIONS, "", ""]), dice.pick(_UNITS)
    forms = ["{0}"] + (["{0}::date"] if unit != "hour" else [])
    forms += ["({0} AT TIME ZONE '{1}')"] if zone and unit != "hour" else []
    forms += ["date_trunc('{2}', at, '{1}')"] * 2 if zone and major_version >= 16 else []  # Immutable since then.
    # Times before the origin are binned by other arithmetic.
    bins = f"date_bin('{dice.pick(_STRIDES)}', {'at' if zone else 'local'}, '{dice.pick(_ORIGINS)}')"
    return Calendar(zone, unit, bins if dice.chance(20) else dice.pick(forms))


def make_dashboard(dice: Dice, view: Calendar) -> str:
    """It may be finer than the view, or in another zone, and must then read the table."""
    time = dice.weighted((6, view.local), (3, view.column), (1, f"(at AT TIME ZONE '{dice.pick(ZONES)}')"))
    key = dice.weighted((4, view.bucket), (4, f"date_trunc('{dice.pick([*_UNITS, 'year'])}', {time})"),
                        (2, f"{time}::date"),
                        (1, f"extract({dice.pick(['dow', 'month', 'week', 'hour'])} FROM {time})"),
                        (1, f"to_char({time}, '{dice.pick(['YYYY-MM', 'DD.MM.YYYY', 'YYYY-DDD', 'MM-DD HH24'])}')"),
                        (1, "grade"))
    bounded = dice.weighted((6, view.column), (1, view.local), (1, f"{time}::date"))
    where = [f"{bounded} {operator} {_moment(dice, view)}"
             for operator in (dice.pick([">", ">=", ">="]), dice.pick(["<", "<", "<="])) if dice.chance(65)]
    where += [f"grade = {dice.between(0, 2)}"] if dice.chance(60) else []
    return (f"SELECT {key}, {', '.join(dice.some(_CALLS, 1, 2))} FROM sale"
            + (f" WHERE {' AND '.join(where)}" if where else "") + " GROUP BY 1")


def _moment(dice: Dice, view: Calendar) -> str:
    day, clock = dice.pick(_DAYS), dice.pick(_CLOCKS)
    value = dice.weighted((6, f"timestamptz '{day} {clock} {view.zone or 'UTC'}'"), (3, f"timestamp '{day} {clock}'"),
                          (1, f"date '{day}'"),
                          (1, dice.pick(["timestamptz 'infinity'", "timestamp '-infinity'", "NULL::timestamptz",
                                         "timestamptz '294276-12-31 12:00 UTC'", "date '4713-01-01 BC'"])))
    return dice.weighted((4, value), (1, f"(SELECT {value})"))
