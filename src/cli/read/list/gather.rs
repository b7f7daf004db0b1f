//! Turning lines into items. This step knows no layout, and refuses only what fits none.

use super::lines::{self, Line};
use super::parts::{Parts, Row};
use super::{Fault, Form, Item, NO_COLUMN, shortcut};
use crate::text::{self, Kind, Token};
use std::collections::HashMap;
use std::io::Read;

/// The tokens between two brackets or ends of lines.
struct Piece<'a> {
    /// All up to the last word or colon, and the rest.
    label: &'a [Token<'a>],
    body: &'a [Token<'a>],
    /// The bracket just before the piece, if that opens, and whether the one after it closes.
    opener: Option<&'a str>,
    closes: bool,
    /// How many brackets are open around the piece.
    depth: usize,
}

struct Gatherer<'a> {
    parts: Parts<'a>,
    size: Option<usize>,
    depth: usize,
    /// The first line of the last grid in which a blank line followed the first row, so that one may follow each.
    double_spaced: usize,
    /// The marks of the rules that were as wide as a row, since the last solution.
    ruled: usize,
    /// Lines that are one row and nothing else. A list of millions of grids has only a few different ones.
    known_rows: HashMap<String, Row>,
}

/// Calls `visit` with each item. `size` is n, if it is known.
pub fn for_each(
    source: impl Read,
    size: Option<usize>,
    visit: &mut dyn FnMut(Item) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let parts = Parts { visit, rows: vec![], squares: vec![], start: Default::default(), is_spread: false };
    let mut gatherer = Gatherer { parts, size, depth: 0, double_spaced: 0, ruled: 0, known_rows: HashMap::new() };
    let last = lines::for_each(source, |line| gatherer.add_line(line))?;
    let open = Fault::unclear(last, "a bracket is still open, as if the input were cut short");
    if gatherer.depth > 0 { Err(open) } else { gatherer.parts.end() }
}

impl Gatherer<'_> {
    fn add_line(&mut self, mut line: Line) -> Result<(), Fault> {
        let item = &Item { line: line.number, text: line.text, ..Item::default() };
        if let Some(&row) = self.known_rows.get(line.text) {
            self.ruled = 0;
            return self.parts.add_row(row, item);
        }
        let size = self.size.filter(|&size| size > 2 && self.parts.rows.is_empty());
        if let Some(columns) =
            size.filter(|_| self.depth == 0 && line.is_whole).and_then(|size| shortcut::columns(line.text, size))
        {
            return self.add_list(Form::Columns, &columns, item);
        }
        while let Some((columns, rest)) =
            size.filter(|_| self.depth > 0).and_then(|size| shortcut::json_board(line.text, size))
        {
            self.add_list(Form::Grid, &columns, &Item { queen: Some('Q'), ..*item })?;
            line.text = rest;
        }
        let (tokens, was_inside, squares_before) = (text::tokens(line.text), self.depth > 0, self.parts.squares.len());
        if tokens.is_empty() {
            return if line.has_comment { (self.parts.visit)(*item) } else { self.add_blank_line(item) };
        }
        let pieces = self.cut(&tokens);
        // The words on a line that opens or closes a long list belong to that list, and not to one solution.
        let words = if was_inside || self.depth > 0 || !line.is_whole { String::new() } else { words(&pieces) };
        let (item, mut has_parts) = (&Item { words: &words, text: line.text, tokens: &tokens, ..*item }, false);
        for piece in &pieces {
            let parts_before = self.parts.rows.len() + self.parts.squares.len();
            has_parts |= self.add_piece(piece, item)?;
            // A solution ends with a bracket that holds other brackets, or several of its parts.
            if piece.closes
                && (piece.opener.is_none() || self.parts.rows.len() + self.parts.squares.len() > parts_before + 1)
            {
                self.parts.end()?;
            }
        }
        if !has_parts && tokens.iter().any(Token::is_field) {
            let number =
                tokens[0].number().filter(|_| tokens.len() == 1 && tokens[0].text.starts_with(char::is_numeric));
            return self.parts.end().and_then(|()| (self.parts.visit)(Item { numbers: number.as_slice(), ..*item }));
        }
        // Several squares on a line are a solution. One on each line takes as many lines as n.
        let squares = self.parts.squares.len();
        let goes_on = self.depth > 0 || !line.is_ended || squares == squares_before + 1 && Some(squares) != self.size;
        if goes_on { Ok(()) } else { self.parts.end_squares() }
    }

    fn add_blank_line(&mut self, item: &Item) -> Result<(), Fault> {
        if self.size == Some(0) && item.line == 1 {
            return self.add_list(Form::Columns, &[], item);
        } else if self.parts.rows.len() == 1 {
            self.double_spaced = self.parts.start.0;
        }
        if self.depth > 0 || self.double_spaced == self.parts.start.0 { Ok(()) } else { self.parts.end() }
    }

    fn cut<'a>(&mut self, tokens: &'a [Token<'a>]) -> Vec<Piece<'a>> {
        let (mut pieces, mut start, mut label_end, mut opener) = (vec![], 0, 0, None);
        for at in 0..=tokens.len() {
            let kind = tokens.get(at).map(|token| token.kind);
            let closes = kind == Some(Kind::Close) && self.depth > 0;
            if closes || matches!(kind, None | Some(Kind::Open)) {
                pieces.push(Piece {
                    label: &tokens[start..label_end],
                    body: &tokens[label_end..at],
                    opener,
                    closes,
                    depth: self.depth,
                });
                opener = tokens.get(at).filter(|_| !closes).map(|token| token.text);
                (start, label_end, self.depth) =
                    (at + 1, at + 1, self.depth + usize::from(opener.is_some()) - usize::from(closes));
            // A bracket that closes nothing ends a label too, as in `1) 2 4 1 3`.
            } else if matches!(kind, Some(Kind::Word | Kind::Colon | Kind::Close)) {
                label_end = at + 1;
            }
        }
        pieces
    }

    /// Returns whether the body of the piece may belong to a solution.
    fn add_piece(&mut self, piece: &Piece, item: &Item) -> Result<bool, Fault> {
        if piece.body.is_empty() {
            let is_empty_list = piece.label.is_empty() && piece.opener.is_some() && piece.closes;
            return if is_empty_list { self.add_list(Form::Columns, &[], item).map(|()| true) } else { Ok(false) };
        }
        let (body, size, is_bare) = (after_dash(piece.body), self.size, piece.label.is_empty());
        let fields = || body.iter().filter(|token| token.is_field());
        let is_joined = |token: &Token, squares: Option<usize>| {
            token.number() >= Some(0)
                && token.marks().len() > 2
                && squares.is_none_or(|squares| squares == token.marks().len())
        };
        let is_row_of_bits = |token: &Token| {
            token.marks().trim_matches(['0', '1']).is_empty()
                && (is_joined(token, size) || is_joined(token, size.map(|size| size * size)))
        };
        // In `[2] 1 3 0 2`, the bracket holds no list.
        let is_index = matches!(item.tokens, [_, _, close, next, ..] if close.text == "]" && next.is_field());
        let is_in_list =
            piece.depth > 1 || piece.depth == 1 && piece.opener.is_none_or(|opener| opener == "[" && !is_index);
        let mut numbers = Vec::with_capacity(body.len());
        let are_numbers = fields().all(|token| token.number().inspect(|&number| numbers.push(number)).is_some());
        match numbers[..] {
            _ if !are_numbers && fields().all(|token| token.kind == Kind::Chess) => {
                let mut squares = fields().flat_map(|token| text::chess_squares(token.text));
                squares.try_for_each(|(file, rank)| {
                    self.parts.add_square([NO_COLUMN - rank as i64, 1 + file as i64], item)
                })
            }
            _ if !are_numbers || numbers.is_empty() => return self.add_rows(body, !item.words.is_empty(), item),
            [_, _, _, ..] if numbers.iter().all(|number| matches!(number, 0 | 1)) => {
                return self.add_rows(body, false, item);
            }
            _ if is_bare && fields().all(is_row_of_bits) => return self.add_rows(body, !item.words.is_empty(), item),
            // Joined digits may follow their number in the list.
            _ if fields().skip(usize::from(numbers.len() == 2)).all(|token| is_joined(token, size)) => {
                let digits = |token: &Token| Vec::from_iter(token.marks().bytes().map(|digit| i64::from(digit - b'0')));
                fields()
                    .filter(|it| is_joined(it, size))
                    .try_for_each(|it| self.add_list(Form::Digits, &digits(it), item))
            }
            [row, column] => self.parts.add_square([row, column], item),
            [_] if !(is_bare && is_in_list) => return Ok(false),
            _ => self.add_list(Form::Columns, &numbers, item),
        }
        .map(|()| true)
    }

    fn add_list(&mut self, form: Form, numbers: &[i64], item: &Item) -> Result<(), Fault> {
        self.ruled = 0;
        self.parts.end().and_then(|()| (self.parts.visit)(Item { form: Some(form), numbers, ..*item }))
    }

    /// `needs_queen` is for marks amid words, such as those of `--- Solution 100 ---`, which are rarely a row.
    fn add_rows(&mut self, body: &[Token], needs_queen: bool, item: &Item) -> Result<bool, Fault> {
        let rows = text::rows(body);
        if !rows.iter().any(|row| row.contains('Q')) {
            let (marks, width) = (rows.concat(), rows.first().map_or(0, |row| row.len()));
            let is_as_wide = self.size.is_some_and(|size| width == size || width == size * size);
            let is_empty_row = marks.starts_with('.') && (is_as_wide || !self.parts.rows.is_empty());
            let is_short = rows.iter().all(|row| row.chars().nth(2).is_none());
            if is_short || needs_queen && rows.len() < 3 || marks.contains(|it| matches!(it, '2'..='9')) {
                return Ok(false);
            } else if text::is_rule(&marks) && !is_empty_row {
                self.ruled += if is_as_wide && !marks.starts_with(['a', 'A']) { marks.len() } else { 0 };
                let is_grid = self.ruled > 0 && self.size.is_some_and(|size| self.ruled >= size * size);
                let empty_grid = Fault::unclear(item.line, "these rules may be a grid without queens");
                return if is_grid { Err(empty_grid) } else { self.parts.end_squares().map(|()| true) };
            }
        }
        for marks in &rows {
            // A row may be n rows run together.
            let (row, side) = (Row::of(marks), self.size.unwrap_or_else(|| marks.chars().count().isqrt().max(4)));
            if side * side == row.width && row.column == NO_COLUMN {
                let marks = Vec::from_iter(marks.chars());
                marks.chunks(side).try_for_each(|row| self.parts.add_row(Row::of(&String::from_iter(row)), item))?;
            } else if row.width > 2 || self.size == Some(1) {
                self.parts.add_row(row, item)?;
                if rows.len() == 1
                    && body.len() == item.tokens.len()
                    && row.queen.is_some()
                    && self.known_rows.len() < 4096
                {
                    self.known_rows.insert(item.text.into(), row);
                }
            } else {
                return Ok(false);
            }
        }
        self.ruled = 0;
        Ok(true)
    }
}

/// The numbers in a body such as `1 -> 2 4 1 3` or `#1 2 4 1 3`, whose start is the rest of a label.
fn after_dash<'a>(body: &'a [Token<'a>]) -> &'a [Token<'a>] {
    let is_dash = |token: &Token| matches!(token.text, "-" | "–" | ">" | "->" | "→") || token.text.starts_with('#');
    let rest = body.iter().take(2).position(is_dash).map_or(body, |dash| &body[dash + 1..]);
    let are_columns = rest.iter().all(|it| it.number().is_some()) && rest.iter().any(|it| it.number() > Some(1));
    if are_columns && (rest.len() > 2 || rest[0].text.len() > 2) { rest } else { body }
}

/// What starts with a digit, such as `3rd` or `0.1s`, differs from line to line, and is left out. So is a repetition.
fn words(pieces: &[Piece]) -> String {
    let labels = pieces.iter().flat_map(|piece| piece.label).filter(|token| !token.text.starts_with(char::is_numeric));
    labels.take(64).fold(String::new(), |words, token| {
        let letters = token.text.chars().filter(|letter| letter.is_alphabetic()).flat_map(char::to_lowercase);
        let word: String = if matches!(token.kind, Kind::Colon | Kind::Close) { ":".into() } else { letters.collect() };
        if words.ends_with(&word) { words } else { words + &word }
    })
}
