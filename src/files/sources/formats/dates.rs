//! Dates as exports and spreadsheets spell them.
//!
//! A link's date decides its turn in the queue, so we never guess. A date that cannot be read for
//! certain stays unknown, and is reported. A date with no time zone is taken to be UTC.

use chrono::{DateTime, NaiveDate, NaiveTime};

use super::{ParseLog, Problem};
use crate::model::{DAY_MS, Timestamp};

/// Days from a spreadsheet's day zero to 1970.
const SPREADSHEET_1970: f64 = 25_569.0;
const WORDED_DAYS: &[&str] = &[
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%Y年%m月%d日",
    "%B %d %Y",
    "%d %B %Y",
    "%d-%B-%Y",
    "%d/%B/%Y",
    "%d. %B %Y",
    "%A %B %d %Y",
    "%A %d %B %Y",
];
const CLOCKS: &[&str] = &["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];

/// How a file means `01/02/2024`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DayOrder {
    DayFirst,
    MonthFirst,
    Unknown,
}

impl DayOrder {
    /// The order that a column's dates prove. One `31/01/2024` shows that the day comes first.
    pub fn shown_by(dates: impl Iterator<Item = String>) -> DayOrder {
        let (mut day_first, mut month_first) = (false, false);
        for [first, second, _] in dates.filter_map(|date| numeric_day(split_clock(date.trim()).0)) {
            day_first |= first > 12;
            month_first |= second > 12;
        }
        match (day_first, month_first) {
            (true, false) => DayOrder::DayFirst,
            (false, true) => DayOrder::MonthFirst,
            _ => DayOrder::Unknown,
        }
    }

    /// Reads a date. If that fails, the log gets a warning that names `place`.
    pub fn read(
        self,
        text: &str,
        log: &mut ParseLog,
        place: impl FnOnce() -> String,
    ) -> Option<Timestamp> {
        let text = text.trim();
        if text.is_empty() || text == "0" {
            return None;
        }
        let unix_ms = number(text).map_or_else(|| self.spelt(text), Ok);
        let date = unix_ms.and_then(|ms| Timestamp::plausible(ms).ok_or(Problem::UnreadableDate));
        date.map_err(|problem| log.report(problem, place)).ok()
    }

    /// Like `read`, but a five-digit number is a spreadsheet's count of days.
    pub fn read_cell(
        self,
        text: &str,
        log: &mut ParseLog,
        place: impl FnOnce() -> String,
    ) -> Option<Timestamp> {
        match text.replace(',', ".").parse::<f64>() {
            Ok(days) if (SPREADSHEET_1970..100_000.0).contains(&days) => {
                let seconds = ((days - SPREADSHEET_1970) * (DAY_MS / 1000) as f64).round();
                Timestamp::plausible(seconds as i64 * 1000)
            }
            _ => self.read(text, log, place),
        }
    }

    /// Reads a date that is more than one number, as Unix time in milliseconds.
    fn spelt(self, text: &str) -> Result<i64, Problem> {
        if let Ok(time) = DateTime::parse_from_rfc3339(text).or(DateTime::parse_from_rfc2822(text))
        {
            return Ok(time.timestamp_millis());
        }
        let (day, clock) = split_clock(text);
        let since_midnight =
            if clock.is_empty() { 0 } else { utc_clock(clock).ok_or(Problem::UnreadableDate)? };
        Ok(Timestamp::start_of(self.day(day)?).0 + since_midnight)
    }

    fn day(self, text: &str) -> Result<NaiveDate, Problem> {
        let Some([first, second, year]) = numeric_day(text) else {
            let plain = text.replace(',', " ");
            let parse = |form: &&str| NaiveDate::parse_from_str(&plain, form).ok();
            return WORDED_DAYS.iter().find_map(parse).ok_or(Problem::UnreadableDate);
        };
        // `24-01-31` may be 24 January 2031 or 31 January 2024. With slashes the year seldom comes
        // first, so `24/01/31` is doubted only because that reading gives the earlier year.
        let is_year_short = text.len() == 8 && text.as_bytes()[5].is_ascii_punctuation();
        let could_start_with_year = is_year_short && year % 100 <= 31 && second <= 12;
        let seems_year_first =
            text.contains('-') || (text.contains('/') && first > 12 && first < year % 100);
        if could_start_with_year && seems_year_first {
            return Err(Problem::AmbiguousDate);
        }
        let is_day_first = match self {
            _ if first > 12 || first == second => true,
            _ if second > 12 => false,
            // Nobody writes the month first with dots.
            DayOrder::Unknown if !text.contains('.') => return Err(Problem::AmbiguousDate),
            order => order != DayOrder::MonthFirst,
        };
        let (day, month) = if is_day_first { (first, second) } else { (second, first) };
        NaiveDate::from_ymd_opt(year as i32, month, day).ok_or(Problem::UnreadableDate)
    }
}

/// Reads a number as Unix time in milliseconds. Its length tells its unit: seconds, milli-, micro-
/// or nanoseconds, Chromium's time, or a day such as `20240131`. It may have thousands separators.
fn number(text: &str) -> Option<i64> {
    let groups: Vec<_> = text.split([',', '.', ' ', '\'', '\u{a0}', '\u{202f}']).collect();
    if !groups.iter().all(|group| !group.is_empty() && group.bytes().all(|b| b.is_ascii_digit())) {
        return None;
    }
    let is_thousands =
        |groups: &[&str]| groups.len() > 2 && groups[1..].iter().all(|g| g.len() == 3);
    let digits = match &groups[..] {
        [whole] | [whole, _] => whole.to_string(),
        all if is_thousands(all) => all.concat(),
        [whole @ .., _fraction] if is_thousands(whole) => whole.concat(),
        _ => return None,
    };
    let value: i64 = digits.parse().ok()?;
    match digits.len() {
        8 => Some(Timestamp::start_of(NaiveDate::parse_from_str(&digits, "%Y%m%d").ok()?).0),
        9..=11 => Some(value * 1000),
        12..=14 => Some(value),
        15..=16 => Some(value / 1000),
        17 => Some(Timestamp::from_chromium(value)?.0),
        18..=19 => Some(value / 1_000_000),
        _ => None,
    }
}

/// Splits `31/01/2024` or `1-2-24` into its three numbers, with the year in full.
fn numeric_day(text: &str) -> Option<[u32; 3]> {
    let [first, second, year] = text.split(['/', '.', '-']).collect::<Vec<_>>()[..] else {
        return None;
    };
    if first.len() > 2 {
        return None;
    }
    let year = match (year.len(), year.parse::<u32>().ok()?) {
        (4, year) => year,
        (2, year) => year + if year < 70 { 2000 } else { 1900 },
        _ => return None,
    };
    Some([first.parse().ok()?, second.parse().ok()?, year])
}

/// Splits a date into the day and the time of day, which may be empty.
fn split_clock(text: &str) -> (&str, &str) {
    let Some((before, _)) = text.split_once(':') else { return (text, "") };
    let day = before.trim_end_matches(|c: char| c.is_ascii_digit());
    // Web server logs join the two with a colon: `10/Oct/2000:13:55:36`.
    if before.len() - day.len() == 4 {
        return (before, &text[before.len() + 1..]);
    }
    let clock = &text[day.len()..];
    (day.trim_end().trim_end_matches(" at").trim_end_matches([' ', ',', 'T', 't']), clock)
}

/// Reads a time such as `04:40 +0200` as milliseconds since the day's midnight in UTC.
fn utc_clock(text: &str) -> Option<i64> {
    let (clock, offset) = text.find(['+', '-']).map_or((text, ""), |sign| text.split_at(sign));
    let clock = clock.trim().trim_end_matches("UTC").trim_end_matches("GMT");
    let clock = clock.trim_end_matches(['Z', 'z', ' ']);
    let time = CLOCKS.iter().find_map(|form| NaiveTime::parse_from_str(clock, form).ok())?;
    let offset_seconds = match offset.len() {
        0 => 0,
        3 => offset.parse::<i32>().ok()? * 3600,
        _ => offset.parse::<chrono::FixedOffset>().ok()?.local_minus_utc(),
    };
    Some((time - NaiveTime::MIN).num_milliseconds() - i64::from(offset_seconds) * 1000)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(order: DayOrder, text: &str) -> (Option<String>, String) {
        let mut log = ParseLog::default();
        let date = order.read_cell(text, &mut log, || "here".into());
        (date.map(|date| date.to_string()), log.into_warnings().concat())
    }

    #[test]
    fn one_moment_in_many_spellings() {
        for text in [
            "1500000000",
            "1500000000000",
            "1500000000000000",
            "1500000000.0",
            "1,500,000,000",
            "1.500.000.000,00",
            "2017-07-14T02:40:00Z",
            "2017-07-14 04:40:00 +0200",
            "2017-07-14T02:40",
            "2017/07/14 02:40:00 UTC",
            "14/Jul/2017:05:40:00 +0300",
            "Fri, 14 Jul 2017 02:40:00 GMT",
            "July 14, 2017 at 2:40 AM",
            "14 Jul 2017 02:40",
            "14.07.2017 02:40",
            "7/14/17 2:40:00 AM",
            "42930.1111111",
        ] {
            let read = check(DayOrder::Unknown, text);
            assert_eq!(read, (Some("2017-07-14T02:40:00.000Z".into()), String::new()), "{text}");
        }
    }

    #[test]
    fn a_doubtful_date_is_reported_and_never_guessed() {
        for (text, word) in
            [("01/02/2024", "ambiguous"), ("1.5E+09", "read"), ("soon", "read"), ("-5", "read")]
        {
            let (date, warning) = check(DayOrder::Unknown, text);
            assert!(date.is_none() && warning.contains(word), "{text}: {warning}");
        }
        assert_eq!(check(DayOrder::Unknown, "0"), (None, String::new()));
    }

    #[test]
    fn one_clear_date_settles_its_column() {
        let order =
            DayOrder::shown_by(["01/02/2024".into(), "12/31/2023 10:00".into()].into_iter());
        assert_eq!(check(order, "01/02/2024").0.unwrap(), "2024-01-02T00:00:00.000Z");
    }
}
