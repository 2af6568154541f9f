//! What Apply did with each change of a plan. The page leaves it in the last subfolder of the
//! holding folder, as the title of an empty folder; receipt.js is the other side.
//!
//! `Dropped, receipt: plan 3fa9c1-7; folder 1767603600; made 1767603601000-1767603602000;
//! done 0-14,16; unticked 15; for chrome:Default; check 5d41`

use std::ops::RangeInclusive;

use crate::collection::lifecycle::ledger::Outcome;
use crate::model::text::lasting_hash;

/// How a receipt's title starts, and how it started in earlier releases.
const STARTS: [&str; 2] = ["Dropped, receipt: ", "Receipt: "];

#[derive(Debug, Default, PartialEq)]
pub struct Receipt {
    pub plan: String,
    /// When its holding folder was made, in seconds. That marks the folder under any name.
    pub folder_added: Option<i64>,
    /// When the page made links and folders anew, in milliseconds. It has no end while it runs.
    pub made: Option<RangeInclusive<i64>>,
    outcomes: Vec<(Outcome, RangeInclusive<usize>)>,
}

impl Receipt {
    /// `None` also for one that has been edited or cut.
    pub fn parse(title: &str) -> Option<Receipt> {
        let fields = STARTS.iter().find_map(|start| title.strip_prefix(start))?;
        let (signed, check) = title.rsplit_once("; check ")?;
        if u64::from_str_radix(check, 16) != Ok(lasting_hash(signed) & 0xffff) {
            return None;
        }
        let mut receipt = Receipt::default();
        for field in fields.split("; ") {
            match field.split_once(' ')? {
                ("for", _) => break,
                ("plan", id) => receipt.plan = id.into(),
                ("folder", seconds) => receipt.folder_added = seconds.parse().ok(),
                ("made", span) => {
                    let (first, last) = span.split_once('-')?;
                    receipt.made = Some(first.parse().ok()?..=last.parse().unwrap_or(i64::MAX));
                }
                (name, ranges) => {
                    let outcome = Outcome::named(name)?;
                    for range in ranges.split(',') {
                        let (first, last) = range.split_once('-').unwrap_or((range, range));
                        receipt.outcomes.push((outcome, first.parse().ok()?..=last.parse().ok()?));
                    }
                }
            }
        }
        Some(receipt)
    }

    pub fn is_of(&self, ledger_key: &str) -> bool {
        self.plan.rsplit_once('-').is_some_and(|(key, _)| key == ledger_key)
    }

    /// Each change that it names, of a plan that has `count`.
    pub fn outcomes(&self, count: usize) -> impl Iterator<Item = (usize, Outcome)> {
        self.outcomes.iter().flat_map(move |(outcome, range)| {
            range.clone().take_while(move |number| *number < count).map(|number| (number, *outcome))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_receipt_is_read_only_while_it_is_as_the_page_wrote_it() {
        let text = "Receipt: plan ab-7; folder 5; made 10-; done 0-2,9-99; unticked 3; for a; b";
        let title = format!("{text}; check {:x}", lasting_hash(text) & 0xffff);
        let receipt = Receipt::parse(&title).unwrap();
        assert_eq!((receipt.is_of("ab"), &receipt.made), (true, &Some(10..=i64::MAX)));
        let numbers: Vec<_> = receipt.outcomes(10).map(|(number, _)| number).collect();
        assert_eq!(numbers, [0, 1, 2, 9, 3]);
        assert_eq!(Receipt::parse(&title.replace("unticked 3", "unticked 4")), None);
        assert_eq!(Receipt::parse(&title[..title.len() - 1]), None);
    }
}
