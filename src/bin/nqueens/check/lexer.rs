//! The pieces of one line of a list of solutions. Spaces, quotes, commas and comments only separate them.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    Open,
    Close,
    /// A run of `Q` and `.`.
    Squares(&'a str),
    Digits(&'a str),
    Unknown(char),
}

fn is_square(byte: u8) -> bool {
    matches!(byte, b'Q' | b'q' | b'.' | b'_' | b'-')
}

fn is_separator(character: char) -> bool {
    character.is_whitespace() || matches!(character, ',' | ';' | '|' | '"' | '\'' | '`' | '“' | '”' | '‘' | '’')
}

/// If the line starts with words, such as `Solution 1:` or `Output =`, what is left to read of it.
/// Whatever looks like a solution, even a faulty one, is never passed over.
pub fn after_caption(line: &str) -> Option<&str> {
    let text = line.trim_start_matches(is_separator);
    // One number may lead, as in "92 solutions" and "8-Queens".
    let word = text.trim_start_matches(|it: char| it.is_ascii_digit()).trim_start_matches([' ', '-']);
    let letters = word.chars().take_while(|letter| letter.is_alphabetic()).count();
    if !(letters > 1 || letters == 1 && word.contains('=')) || is_row(text) {
        return None;
    }
    let rest = match text.find('[') {
        Some(bracket) => return Some(&text[bracket..]),
        None => text.rfind([':', '=']).map_or("", |at| &text[at + 1..]),
    };
    if is_row(rest) || has_columns(rest) { Some(rest) } else { (!has_columns(text)).then_some("") }
}

/// Whether this is a queen among marks, of which not all need be ones that a solution may use.
fn is_row(text: &str) -> bool {
    text.contains(['Q', 'q']) && text.chars().all(|it| is_separator(it) || "Qq._-xXoO0#*".contains(it))
}

/// Whether two numbers follow each other.
fn has_columns(text: &str) -> bool {
    let fields = text.split(|it| is_separator(it) || "(){}".contains(it)).filter(|field| !field.is_empty());
    fields
        .clone()
        .zip(fields.skip(1))
        .any(|pair| <[&str; 2]>::from(pair).iter().all(|field| field.parse::<i8>().is_ok()))
}

pub fn tokens(mut line: &str) -> impl Iterator<Item = Token<'_>> {
    std::iter::from_fn(move || {
        line = line.trim_start_matches(is_separator);
        let first = line.chars().next().filter(|&first| (first != '#' || is_row(line)) && !line.starts_with("//"))?;
        let run = |belongs: fn(u8) -> bool| &line[..line.bytes().position(|byte| !belongs(byte)).unwrap_or(line.len())];
        let token = match first {
            '[' | '(' | '{' => Token::Open,
            ']' | ')' | '}' => Token::Close,
            '0'..='9' => Token::Digits(run(|byte| byte.is_ascii_digit())),
            _ if is_square(line.as_bytes()[0]) => Token::Squares(run(is_square)),
            _ => Token::Unknown(first),
        };
        line = &line[if let Token::Squares(run) | Token::Digits(run) = token { run.len() } else { first.len_utf8() }..];
        Some(token)
    })
}
