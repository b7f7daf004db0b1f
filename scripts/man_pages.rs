//! Writes the man pages and the shell completions of an archive into a folder. `scripts/archives.sh` runs it.

use clap::ValueEnum;
use clap_complete::Shell;
use std::fs;
use std::path::PathBuf;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("usage: man_pages FOLDER")?);
    let (pages, completions) = (folder.join("man/man1"), folder.join("completions"));
    fs::create_dir_all(&pages)?;
    clap_mangen::generate_to(nqueens::cli::definition(), pages)?;
    fs::create_dir_all(&completions)?;
    for &shell in Shell::value_variants() {
        clap_complete::generate_to(shell, &mut nqueens::cli::definition(), "nqueens", &completions)?;
    }
    Ok(())
}
