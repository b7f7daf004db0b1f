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

/// If the line starts with words, such as `Solution 1:` or `Output =`, what follows them.
pub fn after_caption(line: &str) -> Option<&str> {
    let text = line.trim_start_matches(is_separator);
    // A number may lead, as in "92 solutions" and "8-Queens".
    let word = text.trim_start_matches(|it: char| it.is_ascii_digit() || it == ' ' || it == '-');
    let letters = word.chars().take_while(|it| it.is_alphabetic());
    let is_word = letters.clone().count() > 1 && letters.clone().any(|letter| !matches!(letter, 'Q' | 'q'));
    let is_assignment = letters.count() == 1 && word.contains('=');
    // As in "NaN 3 0 2": a solution with a fault in it.
    let is_spoilt = || {
        let numbers =
            text.rsplit(is_separator).filter(|field| !field.is_empty()).take_while(|field| field.parse::<u8>().is_ok());
        !text.contains([':', '=', '[']) && numbers.count() >= 3
    };
    ((is_word || is_assignment) && !is_spoilt()).then(|| {
        let rest = text.find('[').or_else(|| text.rfind([':', '=']).map(|at| at + 1)).map_or("", |at| &text[at..]);
        // What is left of "Total: 92" or "Time: 0.1 s" is no solution.
        let pieces = || tokens(rest);
        let is_data = pieces().all(|token| !matches!(token, Token::Unknown(_)))
            && (rest.starts_with('[') || !(rest.contains('.') && rest.contains(|it: char| it.is_ascii_digit())))
            && !matches!(pieces().take(2).collect::<Vec<_>>()[..], [Token::Digits(_)]);
        if is_data || rest.starts_with('[') { rest } else { "" }
    })
}

pub fn tokens(mut line: &str) -> impl Iterator<Item = Token<'_>> {
    std::iter::from_fn(move || {
        line = line.trim_start_matches(is_separator);
        let first = line.chars().next().filter(|&first| first != '#' && !line.starts_with("//"))?;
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
