//! The checks of a total: against what others have published, and past the OEIS against Burnside's lemma.

use crate::cli::failure::Failure;
use crate::cli::terminal::{Console, signals};
use crate::{Counter, Engine, Error, Puzzle, Subject};
use serde::Serialize;

/// Counts of all solutions that their authors report, and that the OEIS does not have. Like its values, they serve
/// only for comparison. Each has its n, and the repositories on GitHub that give it.
const REPORTED: [(usize, u128, &str); 2] = [
    (28, 2_564_269_152_506_723_832, "SergeyChere/colorsplit-nqueens and peterallenwebb/pnqueens"),
    (29, 28_898_919_943_828_158_328, "peterallenwebb/pnqueens alone"),
];

/// Something that a result has passed. JSON has these names.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Check {
    /// Every line that was used has the right checksum.
    Checksums,
    /// The files have the tasks that this release makes.
    Fingerprint,
    /// Every task has a subtotal.
    Coverage,
    Audit,
    Oeis,
    Reported,
    Burnside,
}

/// A total, and the checks that it has passed.
pub struct Total {
    pub puzzle: Puzzle,
    pub subject: Subject,
    pub engine: Engine,
    pub count: u128,
    pub checks: Vec<Check>,
}

impl Total {
    /// Fails if a published value differs.
    pub fn compared(puzzle: Puzzle, subject: Subject, engine: Engine, count: u128) -> Result<Self, Failure> {
        let (size, mut total) = (puzzle.size(), Self { puzzle, subject, engine, count, checks: vec![] });
        let differs = |from: String| Err(Failure::Failed(format!("{engine} counted {count} for n={size}, but {from}")));
        match (total.in_oeis(), total.reported()) {
            (Some(value), _) if value != count => {
                return differs(format!(
                    "OEIS {} has {value}. Suspect the hardware or the checkpoint; if it happens again on another \
                     machine, report it as a bug",
                    subject.sequence().id
                ));
            }
            (_, Some((value, source))) if value != count => {
                return differs(format!(
                    "{value} is reported by {source}. That value is not in the OEIS, so either may be wrong; look for \
                     a faulty task with `nqueens merge --audit`"
                ));
            }
            (Some(_), _) => total.checks.push(Check::Oeis),
            (_, Some(_)) => total.checks.push(Check::Reported),
            (None, None) => {}
        }
        Ok(total)
    }

    pub fn in_oeis(&self) -> Option<u128> {
        self.subject.sequence().get(self.puzzle.size()).filter(|_| self.puzzle.is_plain())
    }

    fn reported(&self) -> Option<(u128, &'static str)> {
        let found = REPORTED.into_iter().find(|&(size, ..)| size == self.puzzle.size());
        found
            .filter(|_| self.puzzle.is_plain() && self.subject == Subject::All)
            .map(|(_, value, source)| (value, source))
    }

    /// Tests a total of an empty board past the OEIS with Burnside's lemma, which takes a minute or more. One of unique
    /// solutions has passed that already, or it would not have been divided by 8.
    pub fn test_past_the_oeis(&mut self, threads: Option<usize>, console: Console) -> Result<(), Failure> {
        let has_every_solution = self.puzzle.is_plain() && self.subject.turn().is_none();
        if has_every_solution && self.puzzle.size() > 0 && self.in_oeis().is_none() {
            if self.subject == Subject::All {
                self.count_orbits(threads, console)?;
            }
            self.checks.push(Check::Burnside);
        }
        Ok(())
    }

    /// From the total of all solutions to that of the unique ones.
    pub fn into_unique(mut self, threads: Option<usize>, console: Console) -> Result<Self, Failure> {
        let orbits = Self::compared(self.puzzle, Subject::Unique, self.engine, self.count_orbits(threads, console)?)?;
        self.checks.push(Check::Burnside);
        Ok(Self { checks: self.checks, ..orbits })
    }

    fn count_orbits(&self, threads: Option<usize>, console: Console) -> Result<u128, Failure> {
        let orbits = signals::cancelling(|cancel| {
            let mut meter = console.meter("symmetric solutions".into());
            let counter = Counter::new(self.puzzle).threads(threads).cancel_with(cancel);
            counter.unique_from_total(self.count, |progress| meter.show(progress))
        });
        orbits.map_err(|error| match error {
            Error::Burnside { .. } => error.into(),
            _ => Failure::from(error).with_first(&format!("all solutions are {}, not yet tested", self.count)),
        })
    }

    /// What it was compared with, and what it passed.
    pub fn agreement(&self) -> String {
        let all = Self { subject: Subject::All, checks: vec![], ..*self };
        let published = match all.reported().filter(|_| self.checks.contains(&Check::Reported)) {
            Some((_, source)) => format!("the count of all solutions is the one reported by {source}"),
            None if self.in_oeis().is_some() => format!("agrees with OEIS {}", self.subject.sequence().id),
            None => "no published value to compare with".into(),
        };
        match self.in_oeis().is_none() && self.checks.contains(&Check::Burnside) {
            true => format!("{published}; it passes Burnside's congruence, which is a weak test"),
            false => published,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Check, Console, Engine, Failure, Puzzle, Subject, Total};

    #[test]
    fn a_total_past_the_oeis_is_compared_with_the_reported_one_only_if_it_counts_the_same_thing() {
        let (plain, reported) = (Puzzle::new(29).unwrap(), 28_898_919_943_828_158_328);
        let compared = |puzzle, subject, count| Total::compared(puzzle, subject, Engine::Stars, count);
        let total = compared(plain, Subject::All, reported).unwrap();
        assert!(total.checks == [Check::Reported] && total.agreement().ends_with("pnqueens alone"));
        assert!(matches!(compared(plain, Subject::All, reported + 8), Err(Failure::Failed(_))));
        for (puzzle, subject) in [(plain, Subject::Unique), (plain.with_block((0, 0)).unwrap(), Subject::All)] {
            assert_eq!(compared(puzzle, subject, 8).unwrap().checks, []);
        }
    }

    /// A small board stands in for one past the OEIS, on which the search takes minutes.
    #[test]
    fn a_total_that_breaks_the_congruence_is_a_failure() {
        let puzzle = Puzzle::new(13).unwrap();
        let total = |count| Total { puzzle, subject: Subject::All, engine: Engine::Stars, count, checks: vec![] };
        assert_eq!(total(73_712).count_orbits(None, Console::new(true)).unwrap(), 9233);
        for wrong in (73_713..73_720).chain([u128::MAX]) {
            let failure = total(wrong).count_orbits(None, Console::new(true)).unwrap_err();
            assert!(matches!(failure, Failure::Failed(message) if message.contains("Burnside")), "{wrong}");
        }
    }
}
