//! How people and programs write a board: what `check` and `--board` read alike.

use std::borrow::Cow;

pub const BARS: [char; 4] = ['|', '│', '┃', '║'];

/// What every way to draw a queen is turned into.
pub const QUEEN: char = 'Q';

/// A blank between two bars of a frame.
pub const BLANK: char = ' ';

/// The text, less the invisible characters that choose the look of an emoji.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let text = String::from_utf8_lossy(bytes);
    if text.is_ascii() { text } else { text.replace(['\u{fe0e}', '\u{fe0f}'], "").into() }
}

pub fn normal_mark(character: char) -> char {
    if matches!(character, 'q' | '♛' | '♕' | '👑') { QUEEN } else { character }
}

/// These only stand between squares or numbers.
pub fn is_separator(character: char) -> bool {
    character.is_whitespace()
        || BARS.contains(&character)
        || matches!(character, ',' | ';' | '"' | '\'' | '`' | '“' | '”' | '‘' | '’')
}

pub fn fields(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split(is_separator).filter(|field| !field.is_empty())
}

pub fn is_number(field: &str) -> bool {
    !field.is_empty() && field.bytes().all(|byte| byte.is_ascii_digit())
}

/// The marks of a row with a bar on both sides of every square, as in `3 |   | Q |   |`. Beside it may stand
/// its number.
pub fn framed_row(line: &str) -> Option<Vec<char>> {
    let (before, rest) = line.split_once(BARS)?;
    let (inside, after) = rest.rsplit_once(BARS)?;
    let mark = |cell: &str| {
        // Some frames draw their floor in the cells, as in `|_Q_|___|`.
        let mut marks = cell.chars().filter(|&it| !is_separator(it) && it != '_');
        let mark = marks.next().map_or(BLANK, normal_mark);
        marks.next().is_none().then_some(mark)
    };
    let is_label = |text: &str| fields(text).count() < 2 && fields(text).all(is_number);
    let marks: Vec<_> = inside.split(BARS).map(mark).collect::<Option<_>>()?;
    // Between bars, numbers are only separated; and `|_Q__|` has a frame only around it.
    let is_framed = marks.len() > 1 && !marks.iter().all(char::is_ascii_digit);
    (is_framed && is_label(before) && is_label(after)).then_some(marks)
}

/// Whether this is a line of a frame, such as `+---+---+`, or names the columns, as in `a b c d`.
pub fn is_frame(line: &str) -> bool {
    let is_box = |it: char| ('\u{2500}'..'\u{2580}').contains(&it) && !BARS.contains(&it);
    let marks = || line.chars().filter(|&it| !is_separator(it));
    let is_drawn = marks().all(|it| is_box(it) || "-=+:_".contains(it))
        && (marks().any(is_box)
            || marks().filter(|it| "+:=".contains(*it)).count() > 1
            || line.contains("-- -")
            || line.contains("-|-"));
    let is_lettered = marks().count() > 2 && marks().zip('a'..).all(|(letter, due)| letter.to_ascii_lowercase() == due);
    is_drawn || is_lettered
}

/// The file, counting from 0, and the rank, from 1, of each of some chess squares, as in `d4` or `Qa2b4c6`.
pub fn chess_squares(field: &str) -> Option<Vec<(usize, usize)>> {
    let mut squares = vec![];
    let mut rest = field;
    while !rest.is_empty() {
        let named = rest.strip_prefix(['Q', '♛', '♕']).filter(|it| it.starts_with(char::is_alphabetic)).unwrap_or(rest);
        let digits = named.strip_prefix(|it: char| it.is_ascii_alphabetic())?;
        rest = digits.trim_start_matches(|it: char| it.is_ascii_digit());
        let rank = digits[..digits.len() - rest.len()].parse().ok().filter(|rank| (1..=26).contains(rank))?;
        squares.push((usize::from(named.as_bytes()[0].to_ascii_lowercase() - b'a'), rank));
    }
    Some(squares).filter(|squares| !squares.is_empty())
}
