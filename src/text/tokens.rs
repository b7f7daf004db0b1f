//! Cutting text into tokens: brackets, bars and colons, and the fields between them.

use logos::Logos;
use std::borrow::Cow;

/// White space, commas, semicolons and quotes only separate. The longest match wins, so a field is never cut in two.
#[derive(Clone, Copy, Debug, PartialEq, Logos)]
#[logos(skip r#"[ \t-\r,;"'`]+"#)]
#[logos(subpattern field = r#"[^ \t-\r,;"'`|:=\[\](){}]"#)]
#[logos(subpattern nothing = "(?i:none|null|nil|nan|undefined)")]
pub enum Kind {
    /// `True` and `False` are 1 and 0. A negative number, `None` and the like are all -1.
    #[regex(r"[0-9]+(\.0?)?", |lexer| value_of(lexer.slice()), priority = 90)]
    #[regex(r"-[0-9]+(\.0?)?|(?&nothing)", |_| -1, priority = 90)]
    #[regex("(?i:true|false)_?", |lexer| i64::from(lexer.slice().starts_with(['t', 'T'])), priority = 90)]
    Number(i64),
    /// One or more squares, as in `d4` or `a2b4`.
    #[regex("(Q?[a-zA-Z]([1-9]|1[0-9]|2[0-6]))+", priority = 80)]
    Chess,
    /// Has a word in it, or is a fraction, a date or a time.
    #[regex(
        r"[0-9]+\.[0-9](?&field)*|[0-9]{4}[-/][01][0-9][-/][0-9](?&field)*|([0-9]{1,2}[-/]){2}20[0-9]{2}",
        priority = 70
    )]
    #[regex("(?&field)*[0-9](:[0-5][0-9](?&field)*)+", priority = 60)]
    Word,
    /// Any other field, which may be squares of a grid, as in `.Q..`.
    #[regex("[.Q]+|[0-9]*((?&nothing)[0-9]*)+", priority = 50)]
    #[regex("(?&field)+", |lexer| if has_word(lexer.slice()) { Kind::Word } else { Kind::Marks }, priority = 0)]
    Marks,
    #[token("|")]
    Bar,
    #[regex("[:=]")]
    Colon,
    #[regex(r"[\[({]")]
    Open,
    #[regex(r"[\])}]")]
    Close,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
}

impl<'a> Token<'a> {
    pub fn is_field(&self) -> bool {
        !matches!(self.kind, Kind::Bar | Kind::Colon | Kind::Open | Kind::Close)
    }

    pub fn number(&self) -> Option<i64> {
        if let Kind::Number(number) = self.kind { Some(number) } else { None }
    }

    /// The field as squares of a grid.
    #[inline]
    pub fn marks(&self) -> &'a str {
        match self.kind {
            Kind::Number(bit @ 0..=1) if !self.text.as_bytes()[0].is_ascii_digit() => ["0", "1"][bit as usize],
            Kind::Number(0..) => self.text.split('.').next().unwrap_or_default(),
            _ => self.text,
        }
    }
}

/// The text with one kind of line end, of queen, of bar and of quote, and with `3` for NumPy's `np.int64(3)`.
pub fn plain(text: &str) -> Cow<'_, str> {
    let plain_character = |character: char| match character {
        '♛' | '♕' | '👑' => Some('Q'),
        '│' | '┃' | '║' => Some('|'),
        '\u{2500}'..'\u{2580}' => Some('+'),
        '“' | '”' | '‘' | '’' => Some('"'),
        // These choose the look of an emoji.
        '\u{fe0e}' | '\u{fe0f}' => None,
        _ => Some(if character.is_whitespace() && !character.is_ascii() { ' ' } else { character }),
    };
    let unwrapped = |call: &str| {
        let (name, argument) =
            call.split_once('(').filter(|(name, _)| !name.contains([' ', '\n']) && *name != "array")?;
        name.starts_with(char::is_lowercase).then(|| argument.replacen(')', "", 1))
    };
    let mut text = Cow::from(text);
    if !text.is_ascii() {
        text = text.chars().filter_map(plain_character).collect();
    }
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n").into();
    }
    // `contains` is far quicker than `split_once`.
    if text.contains("np.")
        && let Some((start, calls)) = text.split_once("np.")
    {
        text = calls
            .split("np.")
            .fold(start.to_owned(), |text, call| text + unwrapped(call).as_deref().unwrap_or(call))
            .into();
    }
    text
}

/// The tokens of [`plain`] text.
pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let (mut lexer, mut tokens) = (Kind::lexer(text), Vec::with_capacity(32));
    while let Some(kind) = lexer.next() {
        tokens.push(Token { kind: kind.unwrap_or(Kind::Marks), text: lexer.slice() });
    }
    tokens
}

/// Any large number will do for one that is too large.
fn value_of(number: &str) -> i64 {
    number.bytes().take(18).take_while(u8::is_ascii_digit).fold(0, |value, digit| 10 * value + i64::from(digit - b'0'))
}

/// Letters are no word but marks if they are Q, X and O, or if all but one of four or more are the same.
fn has_word(field: &str) -> bool {
    field.split(|it: char| !it.is_alphabetic()).any(|run| {
        let letters = run.chars().count();
        let is_row = letters > 3 && run.chars().take(2).any(|letter| run.matches(letter).count() + 1 >= letters);
        letters > 1 && !is_row && !run.chars().all(|letter| "QqXxOo".contains(letter))
    })
}

/// The file, counting from 0, and the rank, from 1, of each square in a field of [`Kind::Chess`].
pub fn chess_squares(field: &str) -> impl Iterator<Item = (usize, usize)> {
    let files = field.split(|it: char| it.is_ascii_digit()).filter_map(|letters| letters.bytes().last());
    let ranks = field.split(char::is_alphabetic).filter_map(|digits| digits.parse().ok());
    files.map(|file| usize::from(file.to_ascii_lowercase() - b'a')).zip(ranks)
}
