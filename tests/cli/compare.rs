//! `compare`. The files in tests/fixtures are as their releases wrote them; the other figures here are made up.

use crate::{Folder, assert_transcript, utf16};
use serde_json::{Value, json};

const OLD: &str = include_str!("../fixtures/bench-0.1.0.json");
const NEW: &str = include_str!("../fixtures/bench-0.2.0.json");

/// Each row is a thread count, the median time, and how much slower the slowest run was. The median is also
/// the fastest.
fn made_up(label: &str, rows: &[(usize, f64, f64)]) -> Value {
    let mut report: Value = serde_json::from_str(NEW).unwrap();
    let row = |&(threads, seconds, spread): &(usize, f64, f64)| {
        let speedup = rows[0].1 / seconds;
        json!({
            "threads": threads, "seconds": seconds, "min_seconds": seconds, "spread": spread, "score": 1e8 / seconds,
            "speedup": speedup, "efficiency": speedup / threads as f64, "beyond_physical_cores": false,
        })
    };
    (report["label"], report["results"]) = (label.into(), rows.iter().map(row).collect());
    report
}

#[test]
fn files_of_every_release_open_with_their_scores_and_a_warning_that_they_differ() {
    let folder = Folder::new();
    folder.write("old.json", utf16(OLD));
    folder.write("new.json", NEW);
    let compared = folder.run("compare old.json new.json --format json").json();
    let [old, new] =
        [OLD, NEW].map(|text| serde_json::from_str::<Value>(text).unwrap()["results"][1]["seconds"].as_f64().unwrap());
    let is_near = |value: &Value, expected: f64| (value.as_f64().unwrap() / expected - 1.0).abs() < 1e-9;
    assert!(is_near(&compared["files"][0]["results"][1]["score"], 95_815_104.0 / old), "{compared}");
    assert!(is_near(&compared["files"][1]["results"][1]["ratio"], old / new), "{compared}");
    assert!(
        compared["warnings"][0]
            .as_str()
            .unwrap()
            .contains("version 0.2.0, but old.json has n=17, backtrack, version 0.1.0")
    );
}

#[test]
fn ratios_noise_and_refusals() {
    let folder = Folder::new();
    let (desk, server) = (
        made_up("desk", &[(1, 1.0, 0.05), (2, 0.5, 0.0)]),
        made_up("", &[(1, 1.04, 0.0), (2, 0.625, 0.05), (64, 0.02, 0.2)]),
    );
    folder.write("desk", desk.to_string());
    folder.write("server", server.to_string());
    for (name, pointer, value) in [
        ("once", "/runs", json!(1)),
        ("larger", "/n", json!(18)),
        ("no-rows", "/results", json!([])),
        ("negative", "/results/0/seconds", json!(-1)),
        ("unsorted", "/results/0/threads", json!(2)),
    ] {
        let mut changed = desk.clone();
        *changed.pointer_mut(pointer).unwrap() = value;
        folder.write(name, changed.to_string());
    }
    folder.write("count", folder.run("8 --format json").success());
    folder.write("text", "threads,seconds\n1,2\n");
    folder.write("cut", &NEW[..100]);
    folder.write("empty", "");
    let mut transcript = folder.transcript(&[
        "compare desk server",
        "compare desk server --format markdown",
        "compare server desk --format csv",
        "compare desk once larger",
    ]);
    for name in ["no-rows", "negative", "unsorted", "text", "cut", "empty"] {
        transcript += &folder.transcript(&[&format!("compare desk {name}")]);
    }
    assert_transcript!(transcript);
    folder.run("compare count").fails(2, "count is not a result of `nqueens bench --format json`: missing field");
    folder.run("compare missing").fails(2, "cannot read missing");
}

#[test]
fn a_label_stays_text_and_each_file_has_its_line() {
    let folder = Folder::new();
    folder.write("one", made_up("=HYPERLINK(\"x\")", &[(1, 1.0, 0.0)]).to_string());
    folder.write("two", made_up("<script>&\u{1b}[2J", &[(2, 1.0, 0.3), (128, 0.02, 0.0)]).to_string());
    let csv = folder.run("compare one two --format csv --plot plot.svg").success();
    assert!(csv.contains(r#"one,"'=HYPERLINK(""x"")",1,"#) && !csv.contains('\u{1b}'), "{csv}");
    let svg = folder.read("plot.svg");
    assert!(
        svg.contains("&lt;script&gt;&amp; [2J")
            && svg.contains("=HYPERLINK(&quot;x&quot;)")
            && !svg.contains("<script")
    );
    // In each of two panels: two circles for each of three rows, and a ring around the noisy one.
    assert_eq!(svg.matches("<circle").count(), 2 * (2 * 3 + 1));
}
