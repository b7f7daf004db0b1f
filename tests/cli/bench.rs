use crate::{Folder, assert_transcript, run};

#[test]
fn the_report_has_its_setup_and_a_row_for_each_thread_count() {
    let report = run("bench 12 --threads 4,2 --runs 2 --engine checkerboard --simd portable --format json").json();
    for (field, value) in [("engine", "checkerboard"), ("simd", "portable"), ("version", env!("CARGO_PKG_VERSION"))] {
        assert_eq!(report[field], value);
    }
    assert_eq!([&report["n"], &report["runs"], &report["baseline_threads"]], [12, 2, 2]);
    assert!(report["machine"]["logical_cores"].as_u64() > Some(0) && report["machine"]["cpu"].is_string());
    let [base, other] = [0, 1].map(|row| &report["results"][row]);
    let number = |value: &serde_json::Value| value.as_f64().unwrap();
    assert_eq!([&base["threads"], &other["threads"]], [2, 4]);
    assert!((number(&other["speedup"]) * number(&other["seconds"]) / number(&base["seconds"]) - 1.0).abs() < 1e-9);
    assert!((number(&base["score"]) * number(&base["seconds"]) - 14_200.0).abs() < 1e-6);
    assert!(
        (number(&base["times"][0]).midpoint(number(&base["times"][1])) / number(&base["seconds"]) - 1.0).abs() < 1e-9
    );
    // A run goes on until it has lasted half a second, however fast the machine is.
    assert!(number(&base["repeats"]) * number(&base["times"][1]) > 0.499, "{base}");
    assert!(report["label"].is_null() && report["compiler"].as_str().unwrap().starts_with("rustc 1."));
    assert!(report["date"].as_str().unwrap().ends_with('Z') && report["machine"]["os"].is_string());
    assert_eq!(report["machine"]["arch"], std::env::consts::ARCH);
}

#[test]
fn csv_and_a_plot() {
    let folder = Folder::new();
    let csv = folder.run("bench 8 -t 1..2,3 --runs 1 --label '=1+1, <b>' --format csv --plot plot.svg").success();
    assert_eq!(csv.lines().count(), 4);
    assert!(csv.starts_with("threads,score,seconds,min_seconds,spread,cpu_share,speedup,efficiency,serial_fraction,"));
    assert!(csv.contains(r#","'=1+1, <b>","#) && folder.read("plot.svg").contains("=1+1, &lt;b&gt;"), "{csv}");
}

#[test]
#[cfg(target_os = "linux")]
fn the_cores_are_those_that_the_process_may_use() {
    let script = "taskset -c $(taskset -cp $$ | grep -o '[0-9]*$') nqueens bench 12 -t 1,2 --runs 1";
    let text = crate::Outcome::from(Folder::new().shell(script).output().unwrap()).success();
    assert!(
        text.contains("1 physical and 1 logical core") && text.contains(" 2* ") && !text.contains(" 1* "),
        "{text}"
    );
}

/// The load takes at least half of the one CPU, however fast or busy the machine is.
#[test]
#[cfg(target_os = "linux")]
fn a_steady_load_is_measured_and_its_warning_reaches_compare() {
    let folder = Folder::new();
    let script = "taskset -cp $(taskset -cp $$ | grep -o '[0-9]*$') $$ >/dev/null
        timeout 60 yes >/dev/null & nqueens bench 14 -t 1 --runs 1 --save file --format json; kill $!";
    let report = crate::Outcome::from(folder.shell(script).output().unwrap()).json();
    assert!((0.001..0.9).contains(&report["results"][0]["cpu_share"].as_f64().unwrap()), "{report}");
    assert!(folder.run("compare file").stderr.contains("warning: file: the runs on 1 thread got only"));
    assert_eq!(folder.run("compare file --format json").json()["files"][0]["warnings"], report["warnings"]);
}

#[test]
fn one_run_shows_its_table_and_saves_it_but_only_over_an_earlier_result() {
    let folder = Folder::new();
    folder.write("file", include_str!("../fixtures/bench-0.1.0.json"));
    let shown = folder.run("bench 8 -t 1 --runs 1 --label '<b>|*' --save file").success();
    assert_eq!(folder.run("compare file").success(), shown);
    let markdown = folder.run("compare file --format markdown").success();
    for part in [r"On \<b\>\|\*: ", "\n\n| threads | score |", "|\n| --: | --: |", "\nWarning: file: so few runs"] {
        assert!(markdown.contains(part), "{part} in {markdown}");
    }
    folder.write("notes", "mine");
    folder.run("bench 30 --save notes").fails(2, "notes is there already, and is no result of bench");
    folder.run("bench 30 --save missing/file").fails(2, "cannot write the result to missing/file");
    folder.run("bench 30 --save one.svg --plot one.svg").fails(2, "a file each");
    assert_eq!(folder.read("notes"), "mine");
}

/// The signal comes later and later, until a round has finished before it.
#[test]
#[cfg(target_os = "linux")]
fn ctrl_c_keeps_the_finished_rounds() {
    let folder = Folder::new();
    let interrupt = |seconds| {
        let script =
            format!("timeout --preserve-status -s INT {seconds} nqueens bench 12 -t 1,2 --runs 999 --save file");
        crate::Outcome::from(folder.shell(&script).output().unwrap())
    };
    let outcome = [4, 12, 36].into_iter().map(interrupt).find(|outcome| !outcome.stdout.is_empty()).unwrap();
    assert!(outcome.status == Some(130) && outcome.stdout.contains(", incomplete\n"), "{outcome}");
    let saved: serde_json::Value = serde_json::from_str(&folder.read("file")).unwrap();
    assert_eq!(saved["incomplete"], true);
    for row in [0, 1] {
        assert_eq!(saved["runs"], saved["results"][row]["times"].as_array().unwrap().len());
    }
}

#[test]
fn a_board_without_tasks_or_solutions_has_the_score_0() {
    assert_eq!(run("bench 2 -t 1 --runs 1 --engine checkerboard --format json").json()["results"][0]["score"], 0.0);
}

#[test]
fn bad_usage() {
    let commands = [
        "bench --runs 0",
        "bench -t 1,0",
        "bench -t 1,2,1",
        "bench -t ''",
        "bench -t 8..1",
        "bench 30 --plot plot.png",
    ];
    assert_transcript!(Folder::new().transcript(&commands));
    run("bench 30 --plot missing/plot.svg").fails(2, "cannot write the plot to missing/plot.svg");
}
