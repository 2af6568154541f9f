//! Instants to the millisecond, how they are written, and conversions from each browser's own
//! units.

use std::fmt;

use chrono::{
    DateTime, Datelike, FixedOffset, Local, NaiveDate, NaiveDateTime, SecondsFormat, Utc,
};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

pub const HOUR_MS: i64 = 3_600_000;
pub const DAY_MS: i64 = 24 * HOUR_MS;
pub const WEEK_MS: i64 = 7 * DAY_MS;

const YEAR_3000_MS: i64 = 32_503_680_000_000;
const FROM_1601_TO_1970_MS: i64 = 11_644_473_600_000;
const FROM_1970_TO_2001_SECONDS: f64 = 978_307_200.0;

/// Milliseconds since 1970 UTC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timestamp(pub i64);

/// The moment of a call, with its local date and the instant at which that local day began.
#[derive(Clone, Copy, Debug)]
pub struct Now {
    pub at: Timestamp,
    pub date: NaiveDate,
    pub day_start: Timestamp,
}

/// The time zone: the offset of a pinned clock, or `None` for the system's zone.
#[derive(Clone, Copy)]
pub struct Zone(pub Option<FixedOffset>);

impl Zone {
    pub const UTC: Zone = Zone(FixedOffset::east_opt(0));

    pub fn start_of(self, date: NaiveDate) -> Timestamp {
        let instant = |time: NaiveDateTime| match self.0 {
            Some(offset) => Some(time.and_local_timezone(offset).earliest()?.timestamp_millis()),
            None => Some(time.and_local_timezone(Local).earliest()?.timestamp_millis()),
        };
        // Where summer time skips midnight, the day starts an hour later.
        let start = (0..24).find_map(|hour| instant(date.and_hms_opt(hour, 0, 0)?));
        start.map_or(Timestamp::start_of(date), Timestamp)
    }

    pub fn date_of(self, at: Timestamp) -> NaiveDate {
        match self.0 {
            Some(offset) => at.utc().with_timezone(&offset).date_naive(),
            None => at.utc().with_timezone(&Local).date_naive(),
        }
    }

    pub fn year_of(self, at: Timestamp) -> i32 {
        self.date_of(at).year()
    }

    pub fn end_of(self, date: NaiveDate) -> Timestamp {
        self.start_of(date.succ_opt().unwrap_or(date)).plus(-1)
    }
}

impl Timestamp {
    /// A date from another program's file. Zero and nonsense mean "unknown".
    pub fn plausible(unix_ms: i64) -> Option<Self> {
        (1..YEAR_3000_MS).contains(&unix_ms).then_some(Self(unix_ms))
    }

    pub fn from_chromium(micros_since_1601: i64) -> Option<Self> {
        Self::plausible(micros_since_1601 / 1000 - FROM_1601_TO_1970_MS)
    }

    pub fn from_firefox(micros_since_1970: i64) -> Option<Self> {
        Self::plausible(micros_since_1970 / 1000)
    }

    pub fn from_apple(seconds_since_2001: f64) -> Option<Self> {
        if seconds_since_2001 == 0.0 {
            return None;
        }
        let unix_ms = (seconds_since_2001 + FROM_1970_TO_2001_SECONDS) * 1000.0;
        Self::plausible(unix_ms as i64)
    }

    pub fn start_of(date: NaiveDate) -> Self {
        Self(date.and_time(chrono::NaiveTime::MIN).and_utc().timestamp_millis())
    }

    /// Reads RFC 3339.
    pub fn parse(text: &str) -> Option<Self> {
        let strict = DateTime::parse_from_rfc3339(text);
        Some(Self(strict.or_else(|_| text.parse()).ok()?.timestamp_millis()))
    }

    pub fn span_of_year(year: i32) -> Option<std::ops::Range<Timestamp>> {
        let start = |year| NaiveDate::from_yo_opt(year, 1).map(Timestamp::start_of);
        Some(start(year)?..start(year + 1)?)
    }

    pub fn plus(self, ms: i64) -> Self {
        Self(self.0.saturating_add(ms))
    }

    pub fn utc(self) -> DateTime<Utc> {
        DateTime::from_timestamp_millis(self.0).unwrap_or(DateTime::<Utc>::MAX_UTC)
    }

    /// `2026-01-05`.
    pub fn day(self) -> String {
        self.utc().date_naive().to_string()
    }
}

/// The earlier of two dates, ignoring one that is unknown. An HTML export keeps only whole seconds,
/// so if `found` is just `known` without its milliseconds, `known` is kept.
pub fn earliest(known: Option<Timestamp>, found: Option<Timestamp>) -> Option<Timestamp> {
    let cut_to_second = known.map(|at| Timestamp(at.0 - at.0.rem_euclid(1000)));
    if found == cut_to_second { known } else { known.into_iter().chain(found).min() }
}

/// Writes `2026-01-05T09:00:00.000Z`.
impl fmt::Display for Timestamp {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.utc().to_rfc3339_opts(SecondsFormat::Millis, true))
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Timestamp {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        struct Spelling;
        impl de::Visitor<'_> for Spelling {
            type Value = Timestamp;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("a time such as 2026-01-05T09:00:00.000Z")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Timestamp, E> {
                Timestamp::parse(text)
                    .ok_or_else(|| E::invalid_value(de::Unexpected::Str(text), &self))
            }
        }
        input.deserialize_str(Spelling)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn impossible_days_are_refused_and_offsets_applied() {
        assert_eq!(Timestamp::parse("2026-02-30T00:00:00.000Z"), None);
        assert_eq!(Timestamp::parse("1970-01-01T02:00:01+02:00"), Some(Timestamp(1000)));
    }
}
