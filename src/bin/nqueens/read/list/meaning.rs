//! What one piece of the input says, taken by itself.

use crate::read::notation::{self, QUEEN, chess_squares, fields, is_number, normal_mark};

/// A grid has a queen, and one or two marks for its empty squares.
const MOST_MARKS: usize = 3;

/// What a faulty program prints in place of a number.
const NO_NUMBERS: [&str; 5] = ["none", "null", "nil", "nan", "undefined"];

pub enum Meaning<'a> {
    Nothing,
    /// A line of a frame, or one mark over and over, which might also be a row without a queen.
    Rule(Vec<char>),
    /// At least two, each apart.
    Numbers(Vec<usize>),
    /// Runs of digits, each of which may be a whole solution or a row.
    Digits(Vec<&'a str>),
    /// The file and the rank of each square.
    Chess(Vec<(usize, usize)>),
    Rows(Vec<Vec<char>>),
}

/// `None` if it is in no known form. The text has no words.
pub fn meaning(text: &str) -> Option<Meaning<'_>> {
    let all: Vec<_> = fields(text).collect();
    let marks = |fields: &[&str]| fields.iter().flat_map(|field| field.chars()).map(normal_mark).collect::<Vec<_>>();
    if let Some(digits) = all.iter().map(|field| number(field)).collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())
    {
        if digits.len() == 1 || digits.iter().all(|run| run.len() > 2) {
            return Some(Meaning::Digits(digits));
        }
        return digits.iter().map(|run| run.parse().ok()).collect::<Option<_>>().map(Meaning::Numbers);
    } else if let Some(row) = notation::framed_row(text).filter(|_| !notation::is_frame(text)) {
        return Some(if row.iter().all(|&it| it == notation::BLANK) {
            Meaning::Rule(row)
        } else {
            Meaning::Rows(vec![row])
        });
    }
    let line = marks(&all);
    if line.len() < 3 && line.iter().all(char::is_ascii_punctuation) {
        return Some(Meaning::Nothing);
    } else if line.iter().all(|&it| it == line[0] && it.is_ascii_punctuation() && it != '.') {
        return Some(Meaning::Rule(line));
    } else if notation::is_frame(text) {
        return Some(Meaning::Rule(vec![]));
    } else if let Some(squares) = all.iter().map(|field| chess_squares(field)).collect::<Option<Vec<_>>>() {
        return Some(Meaning::Chess(squares.concat()));
    }
    let all = without_label(&all);
    let rows = match all.iter().all(|field| field.chars().count() == 1) {
        true => vec![marks(all)],
        false => all.iter().map(|field| marks(&[field])).collect(),
    };
    let is_row = |row: &Vec<char>| {
        let is_mark = |it: &char| !it.is_control() && !matches!(*it, '2'..='9' | char::REPLACEMENT_CHARACTER);
        row.len() == rows[0].len() && row.iter().all(is_mark) && distinct(row.iter().copied()) <= MOST_MARKS
    };
    rows.iter().all(is_row).then_some(Meaning::Rows(rows))
}

/// Its digits, if this is a whole number. It may end a sentence, or number a line as in `1.` and `1)`.
fn number(field: &str) -> Option<&str> {
    Some(field.strip_suffix(['.', ')']).unwrap_or(field)).filter(|digits| is_number(digits))
}

/// Drops the number of a row from one side or both. In `1 . . .` it is a queen, as no other mark stands out.
fn without_label<'a, 'b>(fields: &'a [&'b str]) -> &'a [&'b str] {
    let inner = match fields {
        [first, inner @ .., last] if is_number(first) && first == last => inner,
        [label, inner @ ..] | [inner @ .., label] if is_number(label) => inner,
        _ => fields,
    };
    let marks = || inner.iter().flat_map(|field| field.chars());
    if distinct(marks()) > 1 && !marks().any(|it| it.is_ascii_digit()) { inner } else { fields }
}

fn distinct(marks: impl Iterator<Item = char>) -> usize {
    let mut marks: Vec<_> = marks.collect();
    marks.sort_unstable();
    marks.dedup();
    marks.len()
}

/// Whether there is a word in it, or a number with a fraction. Letters are marks if they are `Q`, `X` and `O`, or if
/// all but one of four or more are the same.
pub fn has_words(text: &str) -> bool {
    let is_word = |run: &str| {
        let (letters, count) = (run.chars().count(), |letter| run.matches(letter).count());
        let is_row = letters > 3 && run.chars().take(2).any(|letter| count(letter) + 1 >= letters);
        letters > 1 && !is_row && !run.chars().all(|it| "QqXxOo".contains(it))
    };
    let has_fraction = |field: &str| {
        field
            .split_once('.')
            .is_some_and(|(whole, rest)| is_number(whole) && rest.starts_with(|it: char| it.is_ascii_digit()))
    };
    fields(text).any(|field| {
        has_fraction(field)
            || field.split(|it: char| !it.is_alphabetic()).any(is_word) && chess_squares(field).is_none()
    })
}

/// Whether it starts with a caption: words, or a name before `:` or `=`.
pub fn has_caption(text: &str) -> bool {
    let is_only_numbers = text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b' ' | b','));
    let is_named = || text.split_once([':', '=']).is_some_and(|(name, _)| name.contains(char::is_alphanumeric));
    !is_only_numbers && (is_named() || has_words(text))
}

/// Cuts a text with a caption in two: the caption, and what follows it that might be part of a solution.
/// `None` if such a thing stands amid the words, where it cannot be read and must not be passed over.
pub fn split_caption(text: &str) -> Option<(&str, &str)> {
    let is_small_number = |field: &str| number(field).is_some_and(|digits| digits.len() < 3);
    let kind = |field: &str| match field {
        _ if is_small_number(field.trim_start_matches('-').trim_end_matches(".0")) => Kind::Number,
        _ if field.split(['-', '/']).count() > 2 && field.split(['-', '/']).all(is_small_number) => Kind::Garbled,
        _ if NO_NUMBERS.iter().any(|word| word.eq_ignore_ascii_case(field)) => Kind::NoNumber,
        _ if chess_squares(field).is_some() => Kind::Chess,
        _ if field.chars().all(|it| !it.is_alphanumeric() || "QqXxOo01".contains(it)) => Kind::Marks,
        _ => Kind::Word,
    };
    // Each field with its part of the text between `:` and `=`, so that a run ends at those.
    let parts = text.split([':', '=']).enumerate();
    let all: Vec<_> =
        parts.flat_map(|(nth, part)| fields(part).map(move |field| (field, (kind(field), nth)))).collect();
    let mut runs = all.chunk_by(|one, next| one.1 == next.1).peekable();
    while let Some(run) = runs.next() {
        let (is_last, marks) =
            (runs.peek().is_none(), || run.iter().flat_map(|(field, _)| field.chars()).map(normal_mark));
        let may_be_solution = match run[0].1.0 {
            Kind::Number => run.len() > if is_last { 1 } else { 2 },
            Kind::Chess => marks().filter(char::is_ascii_alphabetic).count() > 2,
            Kind::Marks => marks().count() > 2 && marks().any(|it| it == QUEEN),
            Kind::Garbled => return None,
            Kind::NoNumber if run.len() > 1 || all.len() > 2 => return None,
            Kind::NoNumber | Kind::Word => false,
        };
        if may_be_solution {
            // The field is a slice of the text.
            return is_last.then(|| text.split_at(run[0].0.as_ptr().addr() - text.as_ptr().addr()));
        }
    }
    let is_mostly_numbers = |part: &[(&str, (Kind, usize))]| {
        let numbers = part.iter().filter(|(_, (kind, _))| *kind == Kind::Number).count();
        numbers > 2 && 2 * numbers > part.len()
    };
    (!all.chunk_by(|one, next| one.1.1 == next.1.1).any(is_mostly_numbers)).then_some((text, ""))
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Number,
    Chess,
    Marks,
    /// Numbers joined in an unknown way, as in `1-3-0-2`.
    Garbled,
    NoNumber,
    Word,
}
