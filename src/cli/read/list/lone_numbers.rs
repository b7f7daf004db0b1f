//! Numbers on lines of their own. Such a number may be a solution that was cut short, so it needs another explanation:
//! it is n or the total at the start, the total at the end, or one of the counters that every solution has.

use super::Fault;
use crate::oeis;

struct Number {
    value: i64,
    line: usize,
    solutions_before: usize,
}

#[derive(Default)]
pub struct LoneNumbers {
    /// How many of them count the solutions so far, or number the next.
    counters: usize,
    first_counter: Option<Number>,
    others: Vec<Number>,
}

impl LoneNumbers {
    pub fn add(&mut self, value: i64, line: usize, solutions_before: usize) -> Result<(), Fault> {
        let number = Number { value, line, solutions_before };
        if matches!(value - solutions_before as i64, 0 | 1) {
            self.counters += 1;
            self.first_counter.get_or_insert(number);
        } else if solutions_before == 0 && self.others.len() < 2 {
            self.others.push(number);
        } else {
            return Err(number.unexplained());
        }
        Ok(())
    }

    pub fn finish(&self, solutions: usize, size: Option<usize>) -> Result<(), Fault> {
        let at_start =
            [Some(solutions as u128), size.map(|size| size as u128), size.and_then(|size| oeis::ALL.get(size))];
        let is_total = |number: &&Number| match number.solutions_before {
            0 => at_start.contains(&Some(number.value as u128)),
            before => before == solutions && number.value == solutions as i64,
        };
        let counter = self.first_counter.iter().filter(|_| !(1..=self.counters).contains(&solutions));
        counter.chain(&self.others).find(|number| !is_total(number)).map_or(Ok(()), |number| Err(number.unexplained()))
    }
}

impl Number {
    fn unexplained(&self) -> Fault {
        Fault::unclear(self.line, "this number is no solution, and is neither n nor a count of the solutions")
    }
}
