//! The forms that `nqueens list` prints, read without tokens, which would take half as long again. Anything else, and
//! any row that is faulty, is left to the general way.

/// The numbers of a line such as `1 3 0 2`, if they are `size` many and no row of a grid.
pub fn columns(line: &str, size: usize) -> Option<Vec<i64>> {
    let mut columns = Vec::with_capacity(size);
    for number in line.as_bytes().trim_ascii_end().split(|&byte| byte == b' ') {
        columns.push(i64::from(match *number {
            [ones @ b'0'..=b'9'] => ones - b'0',
            [tens @ b'0'..=b'9', ones @ b'0'..=b'9'] => 10 * (tens - b'0') + (ones - b'0'),
            _ => return None,
        }));
    }
    (columns.len() == size && columns.iter().any(|&column| column > 1)).then_some(columns)
}

/// The columns of a board such as `["Q..",…]` at the start of `text`, and the text after it.
pub fn json_board(text: &str, size: usize) -> Option<(Vec<i64>, &str)> {
    let (board, rest) = text.trim_start_matches([' ', ',']).strip_prefix('[')?.split_at_checked(size * (size + 3))?;
    let mut columns = Vec::with_capacity(size);
    for row in board.as_bytes().chunks(size + 3) {
        let [b'"', marks @ .., b'"', end] = row else { return None };
        let others = marks.iter().rev().fold(0u32, |others, &mark| others << 1 | u32::from(mark != b'.'));
        let is_good = others.is_power_of_two() && marks[others.ilog2() as usize] == b'Q';
        let due_end = if columns.len() + 1 == size { b']' } else { b',' };
        columns.push((is_good && *end == due_end).then(|| others.ilog2().into())?);
    }
    Some((columns, rest))
}
