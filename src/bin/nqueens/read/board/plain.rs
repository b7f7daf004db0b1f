//! Rewriting the grids that programs print as plain ones: JSON arrays, frames, and 0 and 1.

use crate::read::notation::{BARS, BLANK, fields, framed_row, is_frame, is_number};

/// The lines of a plain grid, each with the number of the line that it came from.
pub fn lines(text: &str, is_row: impl Fn(&str) -> bool) -> Vec<(usize, String)> {
    let is_array = text.trim_end().trim_end_matches(';').ends_with(']');
    let mut lines = match text.find('[').filter(|_| is_array) {
        Some(start) => rows_of_array(text, start),
        None if text.lines().filter(|line| line.contains(BARS)).count() > 1 => {
            (1..).zip(text.lines().map(unframed)).collect()
        }
        None => (1..).zip(text.lines().map(str::to_owned)).collect(),
    };
    // A title may be a number too, so 0 and 1 are marks only where most rows have them.
    let is_binary =
        |line: &str| line.contains(['0', '1']) && fields(line).all(|field| field.trim_matches(['0', '1']).is_empty());
    let count = |is_it: &dyn Fn(&str) -> bool| lines.iter().filter(|(_, line)| is_it(line)).count();
    if count(&is_binary) > count(&is_row) {
        for (_, line) in lines.iter_mut().filter(|(_, line)| is_binary(line)) {
            *line = line.replace('0', ".").replace('1', "Q");
        }
    }
    lines
}

/// A row is a string, or an array of single marks.
fn rows_of_array(text: &str, start: usize) -> Vec<(usize, String)> {
    let (mut line, mut rows) = (1 + text[..start].matches('\n').count(), vec![]);
    for piece in text[start..].split(['[', ']']) {
        if fields(piece).all(|field| field.chars().count() == 1) {
            rows.push((line, fields(piece).collect()));
        } else {
            rows.extend(
                (line..)
                    .zip(piece.split('\n'))
                    .flat_map(|(line, text)| fields(text).map(move |row| (line, row.to_owned()))),
            );
        }
        line += piece.matches('\n').count();
    }
    rows
}

fn unframed(line: &str) -> String {
    match framed_row(line) {
        Some(marks) => marks.into_iter().map(|mark| if mark == BLANK { '.' } else { mark }).collect(),
        None if is_frame(line)
            || line.trim().trim_matches(['-', '_']).is_empty()
            || !line.contains(BARS) && fields(line).all(is_number) =>
        {
            String::new()
        }
        None => line.into(),
    }
}
