use crate::{Folder, assert_transcript, run};
use nqueens::InstructionSet;

#[test]
fn counts_and_tables() {
    assert_transcript!(Folder::new().transcript(&[
        "0 -q",
        "0 --unique -t 1 --simd portable",
        "-q 8",
        "-t 2 8 --simd portable",
        "count 14 -t 1 --simd portable --verify",
        "count 8 --unique --engine checkerboard -t 3 --simd portable --format json -q",
        "table 0..4",
        "table 7..9 --unique --format bfile",
        "table 7..8 --format csv -t 1 --simd portable",
        "table 7..8 --format json -t 1 --simd portable --verify",
    ]));
}

#[test]
fn bad_usage() {
    assert_transcript!(Folder::new().transcript(&[
        "-1",
        "33",
        "abc",
        "''",
        "8.5",
        "count",
        "8 --threads 0",
        "8 --threads 1000000",
        "8 --engine fast",
        "table 9..4",
        "table 9",
        "table 0..33",
        "8 --verify --checkpoint file --shard 1/2",
        "8 --shard 1/2",
        "8 --shard 3/2 --checkpoint file",
        "merge file --audit 101",
    ]));
}

#[test]
fn a_table_is_one_json_array() {
    assert_eq!(run("table 0..9 --format json").json()[9]["count"], "352");
    assert_eq!(run("table 5..5 --format json").json()[0]["n"], 5);
}

#[test]
fn an_instruction_set_that_the_cpu_lacks_is_refused() {
    let missing =
        InstructionSet::ALL.into_iter().find(|&set| InstructionSet::available().all(|has| has != set)).unwrap();
    for command in ["count 8", "table 1..2", "list 4 --format json", "bench"] {
        run(&format!("{command} --simd {missing}")).fails(2, &format!("this CPU has no {missing}"));
    }
}

#[test]
fn every_help_has_examples() {
    for command in ["", "count", "table", "list", "check", "bench", "merge", "completions"] {
        assert!(run(&format!("{command} --help")).success().contains("Examples:\n  "), "{command}");
    }
    assert!(run("completions bash").success().contains("--checkpoint"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_closed_pipe_is_quiet_and_a_full_disk_is_an_error() {
    let folder = Folder::new();
    crate::Outcome::from(folder.shell("nqueens 8 >/dev/full").output().unwrap()).fails(1, "the count for n=8 is 92");
    for args in ["8", "table 0..30", "list 26", "list 6 --format svg", "completions zsh", "bench 8 -q"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let closed = crate::Outcome::from(folder.command(args).stdout(writer).output().unwrap());
        assert_eq!((closed.status, &*closed.stderr), (Some(0), ""), "{args}");

        let full = || std::fs::File::create("/dev/full").unwrap();
        crate::Outcome::from(folder.command(args).stdout(full()).output().unwrap()).fails(1, "No space left");
        assert_eq!(folder.command(args).stdout(full()).stderr(full()).status().unwrap().code(), Some(1));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_count_that_cannot_fit_is_refused_with_the_amount() {
    let folder = Folder::new();
    let under_limit = |args| under_limit(&folder, 2_000_000, args);
    under_limit("32 --engine checkerboard --checkpoint file").fails(2, "iB of memory, and the process may use 1.9 GiB");
    assert!(!folder.0.path().join("file").exists());
    // These lists of tasks would take far more than the limit, so they must be refused before they are made.
    under_limit("32 --block 0,0 --engine checkerboard --verify")
        .fails(2, "1.9 GiB; give it more memory, or count without");
    under_limit("25 --engine checkerboard --threads 64").fails(2, "give it more memory, or use --threads");
}

#[test]
#[cfg(target_os = "linux")]
fn under_a_limit_on_address_space_a_count_succeeds_or_names_a_thread_count_that_does() {
    let (folder, mut advised) = (Folder::new(), 0);
    // Just above 1 GiB, an arena of that size would leave no room for the threads.
    for mebibytes in [100, 200, 350, 600, 1055] {
        let count = |threads: &str| under_limit(&folder, mebibytes << 10, &format!("18 --threads {threads}"));
        let mut outcome = count("24");
        if let Some((_, advice)) = outcome.stderr.split_once("use --threads ") {
            assert_eq!(outcome.status, Some(2));
            (outcome, advised) = (count(advice.split([',', '\n']).next().unwrap()), advised + 1);
        }
        assert_eq!(outcome.success(), "666090624\n");
    }
    assert!(advised >= 3);
}

#[test]
#[cfg(target_os = "linux")]
fn threads_take_little_address_space_beyond_their_data() {
    for (kibibytes, args, total) in [
        (4_000_000, "18 -t 64", "666090624\n"),
        (250_000, "17 -t 1", "95815104\n"),
        (1_000_000, "13 -t 64", "73712\n"),
        (614_400, "19 -t 8", "4968057848\n"),
    ] {
        assert_eq!(under_limit(&Folder::new(), kibibytes, args).success(), total, "{args}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_thread_count_it_takes_as_many_as_fit_and_says_so() {
    let folder = Folder::new();
    let limits = (40..128).map(|mebibytes| mebibytes << 10);
    let least = limits.into_iter().find(|&limit| under_limit(&folder, limit, "18 -t 1").status == Some(0)).unwrap();
    let count = under_limit(&folder, least, "18 --format json");
    assert_eq!(count.stderr.contains("note: counting on 1 of"), nqueens::usable_cpus() > 1, "{count}");
    assert_eq!(count.json()["threads"], 1);
}

#[cfg(target_os = "linux")]
fn under_limit(folder: &Folder, kibibytes: u64, args: &str) -> crate::Outcome {
    folder.shell(&format!("ulimit -v {kibibytes} && nqueens {args}")).output().unwrap().into()
}

#[test]
fn a_b_file_has_only_the_terms_of_its_sequence() {
    assert_eq!(run("table 0..2 --format bfile").success(), "0 1\n1 1\n2 0\n");
    for option in ["--unique", "--symmetric half"] {
        assert_eq!(run(&format!("table 0..2 --format bfile {option}")).success(), "1 1\n2 0\n");
    }
}

/// `table` fails on any count that differs from the OEIS.
#[test]
fn symmetric_solutions_are_those_of_the_oeis() {
    let half = run("table 0..20 --symmetric half --format json").json();
    assert_eq!([&half[20]["count"], &half[20]["oeis"], &half[20]["symmetric"]], ["144620", "144620", "half"]);
    let quarter = run("table 0..27 --symmetric quarter --format markdown").success();
    assert!(quarter.starts_with("| n | count | A033148 | time | engine |\n| --: |"), "{quarter}");
    assert!(quarter.contains("\n| 25 | 3264 | 3264 | "), "{quarter}");
    assert_eq!(run("30 --symmetric quarter").success(), "0\n");
    for option in ["--unique", "--verify", "--gpu"] {
        run(&format!("8 --symmetric half {option}")).fails(2, "cannot be used with");
    }
    for option in ["--queen 0,0", "--engine stars"] {
        run(&format!("8 --symmetric half {option}")).fails(2, "only on an empty board, by the backtrack engine");
    }
}

#[test]
fn a_symmetric_count_is_saved_sharded_and_kept_apart_from_other_counts() {
    let folder = Folder::new();
    for shard in [1, 2] {
        folder.run(&format!("16 --symmetric half --shard {shard}/2 --checkpoint {shard}")).success();
    }
    assert_eq!(folder.run("merge 1 2 --audit 100 --output whole").success(), "3000\n");
    folder.run("merge whole --unique").fails(2, "only symmetric ones");
    for option in ["", "--symmetric quarter", "--unique"] {
        folder.run(&format!("16 --checkpoint whole {option}")).fails(2, "n=16, symmetric half, backtrack");
    }
    folder.write("cut", folder.read("whole").split_inclusive('\n').take(40).collect::<String>());
    let resumed = folder.run("16 --symmetric half --checkpoint cut");
    assert!(resumed.stderr.contains("resuming at") && resumed.stdout == "3000\n", "{resumed}");
}

#[test]
fn an_option_of_other_subcommands_is_answered_with_their_names() {
    run("8 --limit 1").fails(2, "`nqueens count` has no option --limit; it belongs to: list\n");
    for command in ["table 4..10 --queen 0,0", "table --queen=0,0 4..10"] {
        run(command).fails(2, "`nqueens table` has no option --queen; it belongs to: count, estimate, list, check\n");
    }
}
