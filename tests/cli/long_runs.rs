//! Checkpoints, shards and merging.

use crate::{Folder, assert_transcript};
use std::time::Duration;

pub const HEADER_LINES: usize = 10;

/// Waits until the file has more than so many lines, or the process has ended.
#[cfg(unix)]
pub fn wait_for_lines(folder: &Folder, name: &str, lines: usize, child: &mut std::process::Child) {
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
    folder.write("newer", whole.replacen("checkpoint 3", "checkpoint 4", 1));
    folder.write("bad-line", whole.clone() + "1 2 3\n");
    folder.write("edited", format!("\u{feff}{}", whole.replace('\n', " \r\n").trim_end()));
    folder.write("old-mac", whole.replace('\n', "\r"));
    folder.write("notes", "my notes\n");
    folder.write("empty", "");
    folder.write("zeros", vec![0; 1 << 20]);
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
        "merge 1 2 3 bad-line 5 -q",
        "12 --checkpoint zeros",
        "merge 1 --output zeros",
        "merge old-mac",
        "12 --checkpoint notes",
        "12 --checkpoint .",
    ]);
    assert_transcript!(transcript);
    assert_eq!((folder.read("4"), folder.read("notes")), (whole, "my notes\n".into()));
    assert!(folder.read("zeros") == "\0".repeat(1 << 20));
    folder.run("22 --checkpoint missing/file").fails(2, "missing/file: cannot open the checkpoint");
}

#[test]
fn the_rest_of_a_slow_shard_is_dealt_again_and_merge_says_what_is_lacking() {
    let folder = Folder::new();
    for (shard, file) in [("1/2", "first"), ("2/2", "slow")] {
        folder.run(&format!("12 --simd portable --shard {shard} --checkpoint {file}")).success();
    }
    for (file, tasks) in [("first", 20), ("slow", 10)] {
        let text = folder.read(file);
        // The tasks that come first in the order of work, whichever thread finished first.
        let order: Vec<_> =
            (0..55u64).map(|task| (task.wrapping_mul(0x9e37_79b9_7f4a_7c15), format!("{task} "))).collect();
        let mut lines: Vec<_> = text.split_inclusive('\n').collect();
        lines[HEADER_LINES + 1..].sort_by_key(|line| order.iter().find(|(_, task)| line.starts_with(task)));
        folder.write(file, lines[..HEADER_LINES + 1 + tasks].concat());
    }
    let slow = folder.read("slow");
    assert_transcript!(folder.transcript(&[
        "12 --simd portable --shard 4/4 --checkpoint 4 --skip slow -q",
        "merge first slow 4",
        "12 --simd portable --shard 3/4 --checkpoint 3 --skip slow -t 1",
        "merge first 3 4 --partial",
        "merge first slow 3 4 --partial",
        "12 --simd portable --skip first --skip slow --skip 3 --skip 4 --checkpoint rest -t 1",
        "merge first slow 3 4 rest",
        "merge rest",
        "13 --skip slow",
        "12 --skip slow --engine stars",
        "12 --skip missing",
    ]));
    assert_eq!(folder.read("slow"), slow);
}

#[test]
fn a_resumed_count_reports_the_time_of_all_its_runs_as_merge_does() {
    let folder = Folder::new();
    folder.write("file", include_str!("../fixtures/v2-stars-unique.checkpoint"));
    let hours = |args: &str| folder.run(&format!("{args} --format json")).json()["core_hours"].as_f64().unwrap();
    let (before, resumed) = (hours("merge file --partial"), hours("17 --unique --checkpoint file"));
    // The file has whole microseconds.
    assert!(before < resumed && (resumed - hours("merge file")).abs() * 3600.0 < 1e-3);
    assert_eq!(hours("17 --unique --checkpoint file"), hours("merge file"));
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
