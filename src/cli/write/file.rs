//! Files that a command writes beside its output, after work that may take minutes.

use crate::cli::failure::Failure;
use std::fmt::Display;
use std::fs;
use std::path::Path;

pub struct OutputFile<'a> {
    path: &'a Path,
    /// What goes into the file, as in "the plot".
    contents: &'static str,
}

impl<'a> OutputFile<'a> {
    /// Fails now if the file could not be written later, and leaves the path as it was.
    pub fn new(path: &'a Path, contents: &'static str) -> Result<Self, Failure> {
        let (file, is_new) = (Self { path, contents }, path.symlink_metadata().is_err());
        let opened = fs::File::options().append(true).create(true).open(path).map(drop);
        let restored = opened.and_then(|()| if is_new { fs::remove_file(path) } else { Ok(()) });
        restored.map_err(|error| Failure::Usage(file.cannot_write(error))).map(|()| file)
    }

    pub fn plot(path: &'a Path) -> Result<Self, Failure> {
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg")) {
            return Err(Failure::Usage(format!("the plot is an SVG; give {} the ending .svg", path.display())));
        }
        Self::new(path, "the plot")
    }

    pub fn write(&self, text: Result<String, impl Display>) -> Result<(), Failure> {
        let text = text.map_err(|error| Failure::Failed(self.cannot_write(error)))?;
        fs::write(self.path, text).map_err(|error| Failure::Failed(self.cannot_write(error)))
    }

    fn cannot_write(&self, error: impl Display) -> String {
        format!("cannot write {} to {}: {error}; choose another path", self.contents, self.path.display())
    }
}
