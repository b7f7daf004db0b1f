//! Default settings lose no work: automatic files, the commands that resume them, and signals.
#![cfg(unix)]

use crate::long_runs::{HEADER_LINES, wait_for_lines};
use crate::{Folder, Outcome};
use std::os::unix::process::ExitStatusExt;
use std::process::Child;

/// Takes a few seconds. Its mirror image has the same total.
const SLOW: &str = "19 --queen 9,0 -t 1";
const FILE: &str = "nqueens-19.checkpoint";

fn slow_total(folder: &Folder) -> String {
    folder.run("19 --queen 9,18").success()
}

fn signal(folder: &Folder, name: &str, child: &Child) {
    assert!(folder.shell(&format!("kill -{name} {}", child.id())).status().unwrap().success());
}

/// Starts a script, and waits until it has saved a subtotal to `file`.
fn start(folder: &Folder, script: &str, file: &str) -> Child {
    let mut child = folder.shell(script).spawn().unwrap();
    wait_for_lines(folder, file, HEADER_LINES, &mut child);
    child
}

fn stop(folder: &Folder, name: &str, child: Child) -> Outcome {
    signal(folder, name, &child);
    child.wait_with_output().unwrap().into()
}

/// Runs the command that a stopped one printed last.
fn resume(folder: &Folder, stopped: &Outcome) -> Outcome {
    assert!(stopped.stderr.contains("Resume with:"), "{stopped}");
    let resumed = Outcome::from(folder.shell(stopped.stderr.lines().last().unwrap()).output().unwrap());
    assert!(resumed.stderr.contains("resuming at"), "{resumed}");
    resumed
}

fn files(folder: &Folder) -> usize {
    folder.0.path().read_dir().unwrap().count()
}

#[test]
fn the_same_command_resumes_after_a_kill_but_leaves_files_in_use_and_of_other_counts() {
    let folder = Folder::new();
    let other = start(&folder, "exec nqueens 19 --engine backtrack -t 1 --autosave-after 0", FILE);
    let second = "nqueens-19-2.checkpoint";
    stop(&folder, "KILL", start(&folder, &format!("exec nqueens {SLOW} --autosave-after 0"), second));
    let passes_over = |args: &str, reason: &str| {
        let count = folder.run(args);
        assert!(
            !count.stderr.contains("resuming") && count.stderr.contains(&format!("{FILE} is not used: {reason}")),
            "{count}"
        );
    };
    passes_over("19 --engine checkerboard", "its engine is backtrack");
    stop(&folder, "KILL", other);
    passes_over("19", "starting anew is far faster");

    let resumed = folder.run(SLOW);
    assert!(resumed.stderr.contains("resuming at") && resumed.stderr.contains(second), "{resumed}");
    assert_eq!((resumed.success(), files(&folder)), (slow_total(&folder), 1));
}

#[test]
fn a_table_resumes_a_file_of_release_0_1_0_which_then_stays() {
    let folder = Folder::new();
    folder.write("nqueens-17-3.checkpoint", include_str!("../fixtures/v1-checkerboard.checkpoint"));
    folder.write("nqueens-17.checkpoint", "my notes");
    let table = folder.run("table 16..17 --format bfile");
    assert!(table.stderr.contains("from nqueens-17-3.checkpoint"), "{table}");
    assert!(table.stderr.contains("nqueens-17-3.checkpoint stays"), "{table}");
    assert_eq!((table.success(), files(&folder)), ("16 14772512\n17 95815104\n".into(), 2));
    assert_eq!(folder.run("merge nqueens-17-3.checkpoint").success(), "95815104\n");
}

#[test]
fn a_finished_record_with_an_automatic_name_is_mentioned_and_neither_used_nor_removed() {
    for name in ["nqueens-12.checkpoint", "nqueens-12-20270104.checkpoint"] {
        for make in ["12 --checkpoint", "merge whole --output"] {
            let folder = Folder::new();
            folder.run("12 --checkpoint whole").success();
            folder.run(&format!("{make} {name}")).success();
            let (record, count) = (folder.read(name), folder.run("12 --autosave-after 0"));
            assert!(count.stderr.contains(&format!("{name} is not used: it is finished")), "{count}");
            assert!(
                !count.stderr.contains("resuming") && folder.read(name) == record && files(&folder) == 2,
                "{count}"
            );
        }
    }
}

/// Leaves the automatic file of n=15 with its first tasks.
fn leave_unfinished(folder: &Folder) -> String {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    folder.command("15 --autosave-after 0").stdout(writer).output().unwrap();
    let text: String = folder.read("nqueens-15.checkpoint").split_inclusive('\n').take(HEADER_LINES + 8).collect();
    folder.write("nqueens-15.checkpoint", &text);
    text
}

#[test]
fn an_automatic_file_that_was_skipped_stays_and_a_count_says_what_it_no_longer_skips() {
    let folder = Folder::new();
    leave_unfinished(&folder);
    folder.run("15 --skip nqueens-15.checkpoint --checkpoint rest").success();
    assert!(folder.run("15").stderr.contains("nqueens-15.checkpoint stays"));
    assert!(folder.run("15 --checkpoint rest").stderr.contains("rest left 6 tasks to files that --skip does not name"));
}

#[test]
fn damage_to_an_automatic_file_is_named_and_the_good_lines_are_used() {
    let (folder, name) = (Folder::new(), "nqueens-15.checkpoint");
    let text = leave_unfinished(&folder);
    folder.write(name, text.replace("size 15", "size 16"));
    let count = folder.run("15");
    assert!(count.stderr.contains("is not used: the checkpoint's header is damaged") && files(&folder) == 1, "{count}");
    folder.write(name, format!("# a note\n{text}"));
    assert!(folder.run("15").stderr.contains("is not used: it does not start as a checkpoint does"));
    folder.write(name, text.replace("worker", "1 2 3\nworker"));
    let count = folder.run("15");
    assert!(count.stderr.contains("line 12 is damaged") && count.stderr.contains("resuming at"), "{count}");
    assert_eq!((count.success(), files(&folder)), ("2279184\n".into(), 0));
}

#[test]
#[cfg(target_os = "linux")]
fn read_only_work_is_used_and_stays_as_it_is() {
    let folder = Folder::new();
    let text = leave_unfinished(&folder);
    folder.run("15 --checkpoint finished").success();
    let run = |args: &str| {
        // Permissions do not hold for root until it gives up that power.
        let as_user = r#"[ "$(id -u)" = 0 ] && as_user="setpriv --bounding-set=-dac_override""#;
        let script =
            format!("chmod -R a-w .; {as_user}; $as_user nqueens {args}; status=$?; chmod -R u+w .; exit $status");
        Outcome::from(folder.shell(&script).output().unwrap())
    };
    let resumed = run("15 --autosave-after 0");
    for words in ["resuming at", "is read-only", "counting on without saving"] {
        assert!(resumed.stderr.contains(words), "{resumed}");
    }
    assert_eq!([resumed.success(), run("15 --checkpoint finished").success()], ["2279184\n"; 2]);
    run("15 --checkpoint nqueens-15.checkpoint").fails(2, "Permission denied");
    assert_eq!((folder.read("nqueens-15.checkpoint"), files(&folder)), (text, 2));
}

#[test]
#[cfg(target_os = "linux")]
fn saving_goes_on_after_a_moment_of_full_disk_and_leaves_no_empty_file() {
    use std::io::{BufRead, BufReader};
    // With no room at all there is no file. With a little, the file ends in a torn line.
    for (blocks, option) in
        [(0, "--autosave-after 0"), (1, "--autosave-after 0"), (1, "--checkpoint nqueens-22.checkpoint")]
    {
        let (folder, name) = (Folder::new(), "nqueens-22.checkpoint");
        let mut child = folder.shell(&format!("ulimit -S -f {blocks}; exec nqueens 22 -t 1 {option}")).spawn().unwrap();
        let mut notes = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        assert!(notes.any(|note| note.contains("cannot save")));
        folder.shell(&format!("prlimit --pid {} --fsize=unlimited", child.id())).status().unwrap();
        assert!(notes.any(|note| note.contains("saving works again")));
        signal(&folder, "TERM", &child);
        assert!(notes.any(|note| note.contains("the work is saved")) && !child.wait().unwrap().success());
        let merged = folder.run(&format!("merge {name} --partial"));
        assert!(
            !merged.stderr.contains("damaged") && merged.stderr.contains("work:") && files(&folder) == 1,
            "{merged}"
        );
    }
    let folder = Folder::new();
    Outcome::from(folder.shell("ulimit -f 0; nqueens 15 --autosave-after 0").output().unwrap()).success();
    Outcome::from(folder.shell("ulimit -f 0; nqueens 15 --checkpoint file").output().unwrap()).fails(1, "cannot save");
    assert_eq!(files(&folder), 0);
}

#[test]
fn the_warnings_of_schedulers_stop_a_count_as_sigterm_does() {
    use signal_hook::consts::{SIGUSR1, SIGUSR2, SIGXCPU};
    for (name, number) in [("XCPU", SIGXCPU), ("USR1", SIGUSR1), ("USR2", SIGUSR2)] {
        let folder = Folder::new();
        let child = start(&folder, "ulimit -c unlimited; exec nqueens 22 -t 1 --checkpoint file", "file");
        stop(&folder, name, child).fails(128 + number, "the work is saved. Resume with:");
        assert_eq!(files(&folder), 1, "it leaves no core dump");
    }
}

#[test]
fn a_long_count_into_a_closed_pipe_or_a_full_disk_keeps_its_file_and_tells_its_total() {
    let folder = Folder::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let closed = Outcome::from(folder.command("15 --autosave-after 0").stdout(writer).output().unwrap());
    assert_eq!(resume(&folder, &closed).success(), "2279184\n");
    closed.fails(1, "the count for n=15 is 2279184");
    assert_eq!(files(&folder), 0);

    #[cfg(target_os = "linux")]
    {
        let full = Outcome::from(folder.shell("nqueens table 15..16 --autosave-after 0 >/dev/full").output().unwrap());
        assert!(resume(&folder, &full).success().contains("14772512"));
    }
}

#[test]
fn an_incomplete_merge_into_a_closed_pipe_still_fails() {
    let folder = Folder::new();
    folder.run("12 --shard 1/2 --checkpoint file").success();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    Outcome::from(folder.command("merge file --format json").stdout(writer).output().unwrap())
        .fails(1, "shard 2/2 is missing");
}

#[test]
fn an_interrupted_table_prints_the_whole_command_and_keeps_its_finished_rows() {
    let folder = Folder::new();
    let stopped =
        stop(&folder, "INT", start(&folder, "exec nqueens table 18..19 -t 1 --format json --autosave-after 0", FILE));
    let resumed = resume(&folder, &stopped);
    assert!(resumed.stderr.contains("resuming at 100.0%, from nqueens-18.checkpoint"), "{resumed}");
    let table = resumed.json();
    assert_eq!([&table[0]["count"], &table[1]["count"]], ["666090624", "4968057848"]);
    assert_eq!(files(&folder), 0);
}

#[test]
fn the_first_count_of_verify_outlives_a_signal_and_a_kill_during_the_second() {
    let (folder, second) = (Folder::new(), "nqueens-19-2.checkpoint");
    let count = "exec nqueens 19 -t 1 --verify --format json --autosave-after 0";
    let stopped = stop(&folder, "TERM", start(&folder, count, second));
    assert!(stopped.stderr.contains("checkerboard has counted 4968057848, not yet verified"), "{stopped}");
    let mut again = folder.shell(count).spawn().unwrap();
    wait_for_lines(&folder, second, folder.read(second).lines().count(), &mut again);
    stop(&folder, "KILL", again);

    let resumed = resume(&folder, &stopped);
    assert!(
        resumed.stderr.contains("resuming at 100.0%") && resumed.stderr.contains("checkerboard and stars"),
        "{resumed}"
    );
    assert!(resumed.json()["verified"] == true && files(&folder) == 0);
}

#[test]
fn a_signal_saves_and_prints_a_command_that_resumes_whatever_the_file_is_called() {
    let not_utf8 = if cfg!(target_os = "linux") { r"$(printf '\377\303')" } else { "" };
    for (name, number) in [("INT", 2), ("TERM", 15)] {
        let folder = Folder::new();
        let script = format!(
            r#"name="-it's \$(a) file{not_utf8}"; ln -s -- "$name" link; exec nqueens {SLOW} -q --checkpoint="$name""#
        );
        let child = start(&folder, &script, "link");
        signal(&folder, name, &child);
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.signal(), Some(number), "a shell loop stops only if the command dies of the signal");
        assert_eq!((resume(&folder, &output.into()).success(), files(&folder)), (slow_total(&folder), 2));
    }
}

#[test]
fn after_a_failed_automatic_save_it_does_not_say_that_the_work_is_saved() {
    let folder = Folder::new();
    let script = "ulimit -f 2; exec nqueens 19 --engine backtrack --autosave-after 0 2>log";
    let mut child = folder.shell(script).spawn().unwrap();
    wait_for_lines(&folder, "log", 2, &mut child);
    assert_eq!(stop(&folder, "INT", child).status, Some(130));
    let log = folder.read("log");
    assert!(
        log.contains("counting on without saving") && log.contains("only the work from before saving failed"),
        "{log}"
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_signal_that_the_parent_ignores_stays_ignored() {
    for (name, status) in [("HUP", 129), ("INT", 130)] {
        for (setting, status) in [("default", status), ("ignore", 143)] {
            let folder = Folder::new();
            let script = format!("exec env --{setting}-signal={name} nqueens 22 -t 1 --checkpoint file");
            let mut child = start(&folder, &script, "file");
            signal(&folder, name, &child);
            wait_for_lines(&folder, "file", folder.read("file").lines().count() + 5, &mut child);
            if child.try_wait().unwrap().is_none() {
                signal(&folder, "TERM", &child);
            }
            Outcome::from(child.wait_with_output().unwrap()).fails(status, "Resume with:");
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_second_ctrl_c_ends_it_even_if_standard_error_is_blocked() {
    use std::io::Write;
    let (folder, (_reader, mut writer)) = (Folder::new(), std::io::pipe().unwrap());
    let size = nix::fcntl::fcntl(&writer, nix::fcntl::FcntlArg::F_GETPIPE_SZ).unwrap();
    writer.write_all(&vec![0; size as usize]).unwrap();
    let mut child = folder.shell("exec nqueens 22 -t 1 --checkpoint file").stderr(writer).spawn().unwrap();
    wait_for_lines(&folder, "file", HEADER_LINES, &mut child);
    // The first leaves it stuck in its message. Two that come too close together count as one.
    let status = loop {
        signal(&folder, "INT", &child);
        if let Some(status) = child.try_wait().unwrap() {
            break status;
        }
    };
    assert_eq!(status.signal(), Some(2));
}
