//! Checkpoints, shards and merging.

use crate::{Folder, assert_transcript};
use std::process::Child;
use std::time::Duration;

pub const HEADER_LINES: usize = 10;

/// Waits until the file has more than so many lines, or the process has ended.
pub fn wait_for_lines(folder: &Folder, name: &str, lines: usize, child: &mut Child) {
    while folder.read(name).lines().count() <= lines && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(2));
    }
}

#[test]
fn shards_merges_and_refusals() {
    let folder = Folder::new();
    let run = |commands: &[&str]| folder.transcript(commands);
    let mut transcript = run(&[
        "12 --shard 1/5 --checkpoint 1 -q",
        "12 --shard 4/5 --checkpoint 4 -q",
        "12 --shard 2/5 --checkpoint 4",
        "13 --shard 4/5 --checkpoint 4",
        "12 --shard 4/5 --checkpoint 4 --engine checkerboard",
    ]);
    let whole = folder.read("4");
    folder.write("part", whole.split_inclusive('\n').take(HEADER_LINES + 4).collect::<String>());
    folder.write("damaged", whole.replacen("size 12", "size 13", 1));
    folder.write("newer", whole.replacen("checkpoint 2", "checkpoint 3", 1));
    folder.write("bad-line", whole.clone() + "1 2 3\n");
    folder.write("edited", format!("\u{feff}{}", whole.replace('\n', " \r\n").trim_end()));
    folder.write("old-mac", whole.replace('\n', "\r"));
    folder.write("notes", "my notes\n");
    folder.write("empty", "");
    transcript += &run(&[
        "merge 1 part",
        "merge 1 --format json",
        "12 --shard 2/5 --checkpoint 2 -q",
        "12 --shard 3/5 --checkpoint 3 -q",
        "12 --shard 5/5 --checkpoint 5 -q",
        "merge 5 edited 3 2 1 1 part empty --audit 100 --seed 1",
        "merge 1 2 3 4 5 --format json -q",
        "8 --unique --checkpoint eight -q",
        "8 --unique --checkpoint eight",
        "merge 1 eight",
        "12 --shard 2/5 --checkpoint other-engine --engine stars -q",
        "merge 1 other-engine",
        "merge empty",
        "12 --shard 4/5 --checkpoint damaged",
        "12 --shard 4/5 --checkpoint newer",
        "12 --shard 4/5 --checkpoint bad-line",
        "merge old-mac",
        "12 --checkpoint notes",
        "12 --checkpoint .",
    ]);
    assert_transcript!(transcript);
    assert_eq!((folder.read("4"), folder.read("notes")), (whole, "my notes\n".into()));
    folder.run("22 --checkpoint missing/file").fails(2, "missing/file: cannot open the checkpoint");
}

#[test]
fn a_count_killed_again_and_again_ends_with_the_right_total() {
    let (mut random, mut kills) = (fastrand::Rng::with_seed(6), 0);
    let counts = [("16 --engine backtrack", "14772512\n"), ("18 --unique", "83263591\n")];
    for (count, total) in counts.into_iter().cycle() {
        let (folder, mut patience) = (Folder::new(), 100);
        let output = loop {
            let mut child =
                folder.command(&format!("{count} --checkpoint file -t {}", random.usize(1..5))).spawn().unwrap();
            std::thread::sleep(Duration::from_millis(random.u64(..patience)));
            child.kill().unwrap();
            let output = child.wait_with_output().unwrap();
            if !output.stdout.is_empty() {
                break output.stdout;
            }
            assert_eq!(String::from_utf8_lossy(&output.stderr).matches("error").count(), 0, "{output:?}");
            (kills, patience) = (kills + 1, patience + 10);
        };
        assert_eq!(output, total.as_bytes());
        if kills >= 48 && count.ends_with("unique") {
            break;
        }
    }
}

#[cfg(unix)]
mod unix {
    use super::*;
    use crate::Outcome;

    #[test]
    fn merge_reads_a_pipe_but_a_count_cannot_save_to_one() {
        let folder = Folder::new();
        folder.run("12 --checkpoint file").success();
        let shell = |script| Outcome::from(folder.shell(script).output().unwrap());
        assert_eq!(shell("cat file | nqueens merge /dev/stdin").success(), "14200\n");
        shell("cat file | nqueens 12 --checkpoint /dev/stdin").fails(2, "only save to an ordinary file");
        folder.run("merge /dev/zero").fails(2, "not an nqueens checkpoint");
    }

    #[test]
    fn a_disk_that_fills_up_is_reported_and_the_file_resumes() {
        let (folder, count) = (Folder::new(), "15 --engine backtrack --checkpoint file");
        Outcome::from(folder.shell(&format!("ulimit -f 4; nqueens {count}")).output().unwrap()).fails(1, "cannot save");
        let resumed = folder.run(count);
        assert!(resumed.stderr.contains("resuming at"), "{resumed}");
        assert_eq!(resumed.success(), "2279184\n");
    }
}
