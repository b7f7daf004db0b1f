//! Runs the README's `console` examples, so that they cannot go stale.
#![cfg(unix)]

use crate::{Folder, Outcome};

#[test]
fn the_examples_print_what_the_readme_shows() {
    let (folder, mut examples) = (Folder::new(), 0);
    for block in include_str!("../../README.md").split("```console").skip(1) {
        for example in block.split("```").next().unwrap().split("\n$ ").skip(1) {
            let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
            let printed = Outcome::from(folder.shell(command).output().unwrap()).success();
            assert_eq!(printed.trim_end(), shown.trim_end(), "{command}");
            examples += 1;
        }
    }
    assert!(examples >= 5);
}
