//! Planning a large count, publishing its record, and checking someone else's.

use crate::long_runs::HEADER_LINES;
use crate::{Folder, assert_transcript, run};
use serde_json::json;

/// Writes a file with the header of another, in which the first tasks have these subtotals.
fn forge(folder: &Folder, name: &str, like: &str, subtotals: impl IntoIterator<Item = u128>) {
    let mut text: String = folder.read(like).split_inclusive('\n').take(HEADER_LINES).collect();
    let seed = u32::from_str_radix(text.trim_end().rsplit(' ').next().unwrap(), 16).unwrap();
    for (task, subtotal) in subtotals.into_iter().enumerate() {
        let (line, mut checksum) = (format!("{task} {subtotal}"), crc32fast::Hasher::new_with_initial(seed));
        checksum.update(line.as_bytes());
        text += &format!("{line} {:08x}\n", checksum.finalize());
    }
    folder.write(name, text);
}

#[test]
fn a_total_that_differs_from_the_oeis_is_an_error_and_no_integer() {
    let folder = Folder::new();
    folder.run("8 --checkpoint file").success();
    forge(&folder, "file", "file", [9]);
    for command in ["8 --checkpoint file", "merge file", "merge file --unique", "merge file --output all"] {
        folder.run(command).fails(1, "counted 93 for n=8, but OEIS A000170 has 92");
    }
    assert_eq!(folder.read("all"), "");
}

#[test]
fn a_forged_count_past_the_oeis_is_an_error_that_shows_both_numbers_and_keeps_the_work() {
    let folder = Folder::new();
    // This shard has no task.
    folder.run("28 -t 1 --shard 1/1000000 --checkpoint shard").success();
    folder.run("merge shard --partial --output nqueens-28.checkpoint").success();
    forge(&folder, "nqueens-28.checkpoint", "nqueens-28.checkpoint", vec![3; 303_135].into_iter().chain([0]));
    let forged = folder.read("nqueens-28.checkpoint");
    let both = "counted 909405 for n=28, but 2564269152506723832 is reported by SergeyChere/colorsplit-nqueens and";
    folder.run("merge nqueens-28.checkpoint").fails(1, both);
    let count = folder.run("28 --checkpoint nqueens-28.checkpoint");
    assert!(count.stderr.contains("the work is kept in nqueens-28.checkpoint"), "{count}");
    count.fails(1, both);
    assert!(folder.read("nqueens-28.checkpoint") == forged);
}

#[test]
fn records_and_audits() {
    let folder = Folder::new();
    for (shard, file) in [("1/2", "one"), ("2/2", "two"), ("1/3", "third")] {
        folder.run(&format!("12 --simd portable --shard {shard} --checkpoint {file}")).success();
    }
    folder.run("8 --queen 3,3 --checkpoint puzzle").success();
    folder.write("notes", "my notes\n");
    let before = ["one", "third", "puzzle", "notes"].map(|name| folder.read(name));
    assert_transcript!(folder.transcript(&[
        "merge one --partial --audit 20 --seed 7 -t 1 --simd portable",
        "merge one --partial --task 0 --format json -q",
        "merge one --task 1",
        "merge one two --task 55",
        "merge one two --task 4,2 --task 3 --task 9 -q --format json",
        "merge one two --unique -q --format json",
        "merge puzzle --unique",
        "merge one --output all -q",
        "merge two --output all -q",
        "merge all --audit 100 --seed 0",
        "merge all --output ./all",
        "merge one two --output one",
        "merge one two --output third",
        "merge one two --output puzzle",
        "merge one two --output notes",
        "merge one --seed 1",
        "merge one --simd portable",
    ]));
    assert_eq!(["one", "third", "puzzle", "notes"].map(|name| folder.read(name)), before);
}

#[test]
fn an_audit_finds_a_forgery_whose_total_is_right_and_says_how_to_repeat_itself() {
    let folder = Folder::new();
    folder.run("8 --checkpoint honest").success();
    forge(&folder, "forged", "honest", [92, 0, 0, 0]);
    assert_eq!(
        folder.run("merge forged --format json").json()["checks"],
        json!(["checksums", "fingerprint", "coverage", "oeis"])
    );
    folder.run("merge forged --task 0").fails(1, "task 0 has the subtotal 92 in forged, and 8 when counted again");
    folder.run("merge forged --output honest").fails(1, "task 0 has the subtotal 8 in honest (by nqueens ");

    folder.run("15 --engine backtrack --checkpoint many").success();
    let audit = |seed: &str| folder.run(&format!("merge many --audit 1 --format json {seed}")).json()["audit"].take();
    let first = audit("");
    assert_eq!(audit(&format!("--seed {}", first["seed"])), first);
    assert_ne!(audit("--seed 1")["tasks"], audit("--seed 2")["tasks"]);
}

#[test]
fn second_counts_get_credit_and_bad_tasks_are_counted_again() {
    let folder = Folder::new();
    for args in ["8 --checkpoint one", "8 --checkpoint two --verify", "8 --checkpoint stars --engine stars"] {
        folder.run(&format!("{args} --simd portable")).success();
    }
    folder.write("joined", folder.read("one").repeat(2));
    folder.write("begun", folder.read("stars").split_inclusive('\n').take(HEADER_LINES).collect::<String>());
    forge(&folder, "forged", "one", [9, 15, 32, 36]);
    forge(&folder, "wrong", "one", [9, 16, 32, 36]);
    assert_transcript!(folder.transcript(&[
        "merge one joined",
        "merge one two",
        "merge one --task 1,2 --simd portable --output audited -q",
        "merge audited one",
        "merge two two.verify --output record -q",
        "merge record --format json",
        "8 --checkpoint record",
        "merge begun one",
        "merge wrong stars",
        "merge forged --audit 100 --seed 1",
        "merge forged one",
        "merge forged one --recount 0 --output mended",
        "merge forged --recount 0,1,2 --output mended --simd portable",
        "merge mended one -q",
        "merge forged --recount 0",
        "8 --skip forged --skip one",
    ]));
}

#[test]
#[cfg(unix)]
fn the_command_that_a_failed_audit_prints_mends_the_record() {
    let folder = Folder::new();
    folder.run("8 --checkpoint honest").success();
    forge(&folder, "-it's forged", "honest", [9, 16, 31]);
    let audit = folder.run("merge --audit 100 -- \"-it's forged\"");
    crate::Outcome::from(folder.shell(audit.stderr.lines().last().unwrap()).output().unwrap()).success();
    assert_eq!(folder.run("8 --checkpoint mended-1.checkpoint").success(), "92\n");
}

#[test]
fn one_recount_settles_the_disputes_of_two_engines() {
    let folder = Folder::new();
    folder.run("8 --verify --checkpoint v").success();
    forge(&folder, "bad", "v", [9]);
    forge(&folder, "bad.verify", "v.verify", [1, 1]);
    let mended = folder.run("merge v bad v.verify bad.verify --recount 0 --output mended --format json").json();
    assert!(mended["count"] == "92" && mended["verified"] == true, "{mended}");
    assert!(folder.run("8 --verify --skip v --skip v.verify").stderr.contains("nothing was left to count"));
    folder.run("merge v --audit 100 --output missing/file").fails(2, "missing/file: cannot open");
}

#[test]
fn verify_keeps_both_counts_beside_a_checkpoint_and_never_takes_one_engine_twice() {
    let (folder, count) = (Folder::new(), "14 --verify --checkpoint q.checkpoint");
    folder.run("14 --checkpoint q.checkpoint").success();
    folder.run("14 --engine stars --checkpoint q.checkpoint.verify").success();
    folder.write("q.checkpoint.verify", &folder.read("q.checkpoint.verify")[..400]);
    let resumed = folder.run(count);
    assert!(resumed.stderr.contains("resuming at") && resumed.stderr.contains("checkerboard and stars"), "{resumed}");
    assert_eq!([resumed.success(), folder.run("merge q.checkpoint.verify").success()], ["365596\n"; 2]);
    assert!(folder.run(count).stderr.contains("nothing was left to count"));

    forge(&folder, "q.checkpoint.verify", "q.checkpoint.verify", [1]);
    folder.run(count).fails(1, "the work is kept in q.checkpoint and q.checkpoint.verify");
    folder.write("q.checkpoint.verify", folder.read("q.checkpoint"));
    folder.run(count).fails(2, "q.checkpoint.verify: this checkpoint is for n=14, checkerboard");
}

#[test]
fn an_estimate_has_its_fields_and_refuses_bad_times() {
    let estimate = run("estimate 22 --seconds 0.1 -t 1 --time-limit 0.001 --format json").json();
    let number = |name: &str| estimate[name].as_f64().unwrap();
    assert!(number("low_seconds") < number("seconds") && number("seconds") < number("high_seconds"), "{estimate}");
    assert!(number("memory_bytes") > 1e7 && number("shards") == (number("high_seconds") / 3.6).ceil(), "{estimate}");
    let fields = ["n", "engine", "threads", "device", "tasks"].map(|name| &estimate[name]);
    assert_eq!(json!(fields), json!([22, "checkerboard", 1, "cpu", 3290]));
    assert!(run("estimate 8 --queen 0,0 --queen 1,1").success().contains("no task to count"));
    for time in ["0", "-1", "NaN", "1e30", "10s"] {
        run(&format!("estimate 8 --seconds {time}")).fails(2, "give a plain number above 0");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn an_estimate_answers_where_the_count_is_refused_for_memory() {
    let folder = Folder::new();
    let limited =
        |args| crate::Outcome::from(folder.shell(&format!("ulimit -v 614400; nqueens {args}")).output().unwrap());
    limited("20 -t 64").fails(2, "of memory");
    let estimate = limited("estimate 20 -t 64 --seconds 0.1 --format json").json();
    assert!(estimate["fits"] == false && estimate["sampled_tasks"] != 0, "{estimate}");
}

#[test]
#[cfg(windows)]
fn wildcards_work_although_the_shell_leaves_them() {
    let folder = Folder::new();
    for shard in [1, 2] {
        folder.run(&format!("12 --shard {shard}/2 --checkpoint part-{shard}")).success();
    }
    assert_eq!(folder.run("merge part-*").success(), "14200\n");
}
