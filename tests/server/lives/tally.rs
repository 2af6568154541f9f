//! Counts of what the lives did and of what the model could not judge. A test that exempts too
//! much, or does too little, passes for the wrong reason, so both have a limit.

use std::collections::BTreeMap;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Count {
    Lives,
    ChangesCarriedOut,
    ClicksComparedWithEngine,
    /// Law 1: what `alsoTimedOut` took, and how many of those `today` had never listed, though the
    /// person had saved, restored or decided about them.
    TimedOutLinksThatLeft,
    NamedButNeverListed,
    KeywordsThatMoved,
    RepeatsAfterUndo,
    RepeatsAfterUntick,
    /// Standing rules. A run is the batch that they make in one call.
    RulesMade,
    RulesForgotten,
    UndosThatChangedTheRules,
    LooseLinksFiledByRule,
    LinksFiledFromANamedFolder,
    LinksOnlyTaggedOrKeptByRule,
    RunsUndone,
    RunsRedone,
    /// `save_links` with `into`, and `organize` with `keep`.
    LinksSavedIntoTheBrowser,
    LinksFiledAndKept,
    /// Law 3: the person's own nodes at the end of a life, and those of them that are exempt.
    Nodes,
    AmbiguousNodes,
    UndatedLookAlikes,
    /// Law 4: the edits that an undo counted, and those that showed nothing and were excused.
    UndoneEdits,
    EditsThatNeverShowed,
    EditsThatAnotherBatchCovers,
    EditsOfCopiesThatCameOrWent,
    EditsHeldBackByProtection,
    PositionsAmongOtherNeighbours,
}

/// Each exemption, what it is a share of, and the most that it may be, in percent.
const LIMITS: [(Count, Count, f64); 8] = [
    (Count::NamedButNeverListed, Count::TimedOutLinksThatLeft, 3.0),
    (Count::EditsThatAnotherBatchCovers, Count::UndoneEdits, 0.5),
    (Count::AmbiguousNodes, Count::Nodes, 3.0),
    (Count::UndatedLookAlikes, Count::Nodes, 10.0),
    (Count::EditsThatNeverShowed, Count::UndoneEdits, 3.0),
    (Count::EditsOfCopiesThatCameOrWent, Count::UndoneEdits, 5.0),
    (Count::EditsHeldBackByProtection, Count::UndoneEdits, 1.0),
    (Count::PositionsAmongOtherNeighbours, Count::UndoneEdits, 1.0),
];

/// What must happen at least so often in a hundred lives.
const FLOORS: [(Count, usize); 15] = [
    (Count::ChangesCarriedOut, 1000),
    (Count::TimedOutLinksThatLeft, 20),
    (Count::KeywordsThatMoved, 1),
    (Count::RepeatsAfterUndo, 20),
    (Count::RepeatsAfterUntick, 10),
    (Count::RulesMade, 2),
    (Count::RulesForgotten, 2),
    (Count::UndosThatChangedTheRules, 2),
    (Count::LooseLinksFiledByRule, 2),
    (Count::LinksFiledFromANamedFolder, 2),
    (Count::LinksOnlyTaggedOrKeptByRule, 2),
    (Count::RunsUndone, 2),
    (Count::RunsRedone, 2),
    (Count::LinksSavedIntoTheBrowser, 2),
    (Count::LinksFiledAndKept, 2),
];

/// In a shorter run, one odd life decides a share.
const FEWEST_LIVES_TO_JUDGE: usize = 200;

#[derive(Default)]
pub struct Tally(BTreeMap<Count, usize>);

impl Tally {
    pub fn add(&mut self, count: Count, amount: usize) {
        *self.0.entry(count).or_default() += amount;
    }

    pub fn absorb(&mut self, other: Tally) {
        other.0.into_iter().for_each(|(count, amount)| self.add(count, amount));
    }

    fn get(&self, count: Count) -> usize {
        self.0.get(&count).copied().unwrap_or(0)
    }

    fn percent(&self, part: Count, whole: Count) -> f64 {
        100.0 * self.get(part) as f64 / self.get(whole).max(1) as f64
    }

    pub fn check(&self) {
        let lives = self.get(Count::Lives);
        assert!(lives < 10 || self.get(Count::ChangesCarriedOut) > 5 * lives, "too few changes");
        if lives < FEWEST_LIVES_TO_JUDGE {
            return;
        }
        for (part, whole, limit) in LIMITS {
            assert!(self.percent(part, whole) <= limit, "{part:?} are over {limit}% of {whole:?}");
        }
        for (count, floor) in FLOORS {
            assert!(self.get(count) * 100 >= floor * lives, "too few {count:?}");
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (count, amount) in &self.0 {
            write!(out, "{amount:>8} {count:?}")?;
            if let Some((_, whole, limit)) = LIMITS.iter().find(|(part, ..)| part == count) {
                let share = self.percent(*count, *whole);
                write!(out, ": {share:.2}% of {whole:?}, and the limit is {limit}%")?;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}
