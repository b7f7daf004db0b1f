//! Tables and the lines around them, for people to read: as aligned text or as Markdown.

#[derive(Clone, Copy, PartialEq)]
pub enum Markup {
    Text,
    Markdown,
}

/// Lines of text, and tables between them.
pub struct Page {
    markup: Markup,
    pub text: String,
}

impl Page {
    pub fn new(markup: Markup) -> Self {
        Self { markup, text: String::new() }
    }

    /// Markdown would join plain lines, so there each line is a paragraph. No line may start with a user's text.
    pub fn line(&mut self, line: &str) {
        match self.markup {
            Markup::Text => self.text += &format!("{line}\n"),
            Markup::Markdown => self.text += &format!("{}\n\n", escaped(line.trim_start())),
        }
    }

    /// The space before a table. A paragraph of Markdown has its own.
    pub fn gap(&mut self) {
        self.text.extend((self.markup == Markup::Text).then_some('\n'));
    }

    /// The first of the `rows` has the titles.
    pub fn table(&mut self, rows: &[Vec<String>]) {
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let widths: Vec<_> = (0..rows[0].len()).map(width).collect();
        self.titles(&rows[0], &widths);
        rows[1..].iter().for_each(|row| self.row(row, &widths));
        self.text.extend((self.markup == Markup::Markdown).then_some('\n'));
    }

    /// Starts a table whose rows are not all known yet.
    pub fn titles(&mut self, titles: &[impl AsRef<str>], widths: &[usize]) {
        self.row(titles, widths);
        if self.markup == Markup::Markdown {
            self.row(&vec!["--:"; titles.len()], widths);
        }
    }

    pub fn row(&mut self, cells: &[impl AsRef<str>], widths: &[usize]) {
        let cells = cells.iter().map(AsRef::as_ref);
        let row: String = match self.markup {
            Markup::Text => cells.zip(widths).map(|(cell, &width)| format!("{cell:>width$}  ")).collect(),
            Markup::Markdown => cells.map(|cell| format!("| {} ", escaped(cell.trim()))).chain(["|".into()]).collect(),
        };
        self.text += &format!("{}\n", row.trim_end());
    }
}

/// Puts a backslash before each character that Markdown or a forge would take for markup, within a line.
fn escaped(text: &str) -> String {
    text.chars().flat_map(|it| r"\`*_[]<>|&~$#@".contains(it).then_some('\\').into_iter().chain([it])).collect()
}
