//! Holding a list to its layout. An item in that layout must be a solution. Any other item is never counted as one,
//! and is passed over only if it cannot be one.

use super::caption::may_hide_solution;
use super::layout::{self, Layout, base_of_permutation};
use super::lone_numbers::LoneNumbers;
use super::{Fault, Form, Item, gather};
use crate::cli::write::figures::plural;
use crate::{Board, Puzzle};
use std::io::Read;

/// The layout is settled from at most so many bytes.
const START: u64 = 16 << 20;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    /// Up to symmetry, this is the first board of its orbit.
    pub board: Board,
    /// The line on which the solution starts.
    pub line: usize,
}

#[derive(Default)]
pub struct Reader {
    /// The n, the form and the symmetry that the user asked for.
    pub given_size: Option<usize>,
    pub given_form: Option<Form>,
    pub unique: bool,
    /// The solutions, which are valid, distinct and in order once [`Self::read`] has passed.
    pub entries: Vec<Entry>,
    /// The first line of text, which matters if there is no solution: the text may hold some in an unknown form.
    pub first_text: Option<usize>,
    layout: Option<Layout>,
    /// Whether the start of the input has a valid solution in the layout.
    is_proven: bool,
    has_header: bool,
    /// The line of the last item that was passed over.
    last_passed: usize,
    /// What the first solution is numbered with.
    first_number: Option<i64>,
    lone_numbers: LoneNumbers,
}

impl Reader {
    pub fn new(given_size: Option<usize>, given_form: Option<Form>, unique: bool) -> Self {
        Self { given_size, given_form, unique, ..Self::default() }
    }

    pub fn size(&self) -> Option<usize> {
        self.given_size.or(self.layout.as_ref().map(|layout| layout.size))
    }

    pub fn read(&mut self, mut source: impl Read) -> Result<(), Fault> {
        let mut start = vec![];
        source.by_ref().take(START).read_to_end(&mut start)?;
        let size = self.given_size;
        if matches!(start.trim_ascii(), b"0" | b"1") && size.is_none_or(|size| size == 1) {
            self.given_size = Some(1);
            return self.add_board(&[0], 1);
        }
        let mut settled = layout::settle(&start, size, self.given_form);
        // Only a short input is taken for a board of one square.
        if size.is_none() && start.len() < 100 && matches!(settled, Ok(None)) {
            let is_plain = |(layout, _): &(Layout, _)| layout.form != Form::Squares || layout.words.is_empty();
            settled = layout::settle(&start, Some(1), self.given_form).map(|settled| settled.filter(is_plain));
        }
        match settled {
            Ok(Some((layout, is_proven))) => (self.layout, self.is_proven) = (Some(layout), is_proven),
            // The fault of a start that is only part of the input may come from the cut.
            Err(fault) if start.len() < START as usize => return Err(fault),
            _ => {}
        }
        let (layout, size) = (self.layout.clone(), self.layout.as_ref().map(|layout| layout.size).or(size));
        gather::for_each(start.chain(source), size, &mut |item| match &layout {
            Some(layout)
                if (Some(layout.form), &*layout.words, layout.queen) == (item.form, item.words, item.queen) =>
            {
                self.add(layout, item)
            }
            layout => self.pass_over(layout.as_ref(), item),
        })?;
        self.lone_numbers.finish(self.entries.len(), size).and_then(|()| self.sort())
    }

    fn pass_over(&mut self, layout: Option<&Layout>, item: Item) -> Result<(), Fault> {
        let line = item.line;
        let is_header = layout.is_some_and(|layout| layout.form == Form::Grid)
            && item.form == Some(Form::Columns)
            && counts_up(item.numbers);
        let is_other_form =
            self.given_form.is_some_and(|form| layout::readings(item).any(|(other, _)| other.form != form));
        let has_label_of = |layout: &Layout| {
            layout
                .words
                .split_inclusive(':')
                .next()
                .is_some_and(|label| item.words.split_inclusive(':').next() == Some(label))
        };
        // A line may have thousands of items, and one look at its tokens is enough.
        let tokens = if std::mem::replace(&mut self.last_passed, line) == line { &[] } else { item.tokens };
        let problem = match (item.form, item.numbers) {
            (None, &[number]) => {
                self.first_text = self.first_text.or((number != 0).then_some(line));
                return self.lone_numbers.add(number, line, self.entries.len());
            }
            // This is `[]`, the list of no solution.
            (Some(_), []) if layout.is_none() && item.tokens.len() == 2 => return Ok(()),
            (_, numbers) if numbers.len() > Puzzle::MAX_SIZE => return Err(Fault::too_large(line, numbers.len())),
            _ if is_header || is_other_form => None,
            _ if layout.is_some_and(has_label_of) => Some("this has the words of a solution's line, but not its form"),
            _ if !may_hide_solution(Item { tokens, ..item }, layout, self.size()) => None,
            _ if layout.is_some() => Some("this may be a solution, but it is not written like the others"),
            _ => Some("this may be a solution, but its form is not known"),
        };
        self.first_text.get_or_insert(line);
        problem.map_or(Ok(()), |problem| Err(Fault::about(line, item.text, problem)))
    }

    fn add(&mut self, &Layout { form, size, base, is_numbered, .. }: &Layout, item: Item) -> Result<(), Fault> {
        let (Item { numbers, line, .. }, due) = (item, size + usize::from(is_numbered));
        let unclear = |problem: &str| Err(Fault::unclear(line, problem));
        if is_numbered && self.entries.is_empty() && numbers.len() == size && counts_up(numbers) {
            self.has_header = true;
            return Ok(());
        } else if numbers.len() != due {
            let has = plural(numbers.len(), if form == Form::Columns { "number" } else { "row" });
            return unclear(&format!(
                "this has {has} and the solutions have {due}, so it is a faulty solution or none"
            ));
        } else if is_numbered {
            let first = *self.first_number.get_or_insert(numbers[0].clamp(0, 1));
            if numbers[0] != first + self.entries.len() as i64 {
                return unclear("the solutions seem to be numbered, but this one is out of turn");
            } else if (first, base) == (0, 1) && !self.has_header && self.given_size.is_none() {
                return Err(Fault::unclear(line, "the 0 may be a column, or the number of this solution")
                    .advising("To settle that, give --size."));
            }
        }
        if size == 1 && self.given_size.is_none() && (!self.entries.is_empty() || numbers != [base]) {
            return unclear("this may be a solution, but its form is not known");
        }
        let (columns, is_bare) = (&numbers[due - size..], item.words.is_empty() && !item.text.is_empty());
        if is_bare && self.is_proven && size > 1 && counts_up(columns) {
            return unclear("this may be a faulty solution, or a header");
        }
        let from_0: [u8; Puzzle::MAX_SIZE] =
            std::array::from_fn(|row| columns.get(row).map_or(0, |column| (column - base) as u8));
        let added = match columns.iter().position(|column| !(base..base + size as i64).contains(column)) {
            None => self.add_board(&from_0[..size], line),
            Some(row) if columns[row] < 0 => {
                Err(Fault::wrong(line, format!("row {row}, counting from 0, needs exactly one queen")))
            }
            Some(row) => Err(Fault::wrong(line, format!("{} is off the board, counting from {base}", columns[row]))),
        };
        // Other numbers, such as statistics, may happen to be as many as the queens.
        let is_near = || {
            self.is_proven
                && size > 1
                && columns.iter().all(|&column| column <= size as i64 + 1)
                && !(item.is_spread || is_bare && form == Form::Digits)
        };
        match added {
            Err(_) if form != Form::Grid && base_of_permutation(columns) != Some(base) && !is_near() => {
                unclear("this may be a faulty solution, or other numbers")
            }
            added => added,
        }
    }

    fn add_board(&mut self, columns: &[u8], line: usize) -> Result<(), Fault> {
        if let Some(size) = self.given_size.filter(|&size| size != columns.len()) {
            return Err(Fault::wrong(
                line,
                format!("this solution has {}, but n is {size}", plural(columns.len(), "queen")),
            ));
        }
        let board = Board::new(columns)
            .map_err(|error| Fault::wrong(line, format!("{error} (row,column, from 0 at the top left)")))?;
        let board = if self.unique { board.images().into_iter().min().unwrap_or(board) } else { board };
        self.entries.push(Entry { board, line });
        // Looking at each doubling finds a repeat soon, and needs no memory beside the list.
        if self.entries.len().is_power_of_two() { self.sort() } else { Ok(()) }
    }

    /// Fails if a solution is repeated.
    fn sort(&mut self) -> Result<(), Fault> {
        self.entries.sort_unstable();
        let repeats = self.entries.array_windows().filter(|[one, next]| one.board == next.board);
        let Some([first, again]) = repeats.min_by_key(|[_, again]| again.line) else { return Ok(()) };
        let images = if self.unique { ", or a rotation or reflection of it" } else { "" };
        Err(Fault::wrong(again.line, format!("this repeats the solution on line {}{images}", first.line)))
    }
}

/// As in `0 1 2 3`, which may name the columns.
fn counts_up(numbers: &[i64]) -> bool {
    numbers
        .first()
        .is_some_and(|&first| matches!(first, 0 | 1) && numbers.iter().zip(first..).all(|(&number, due)| number == due))
}
