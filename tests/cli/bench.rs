use crate::{Folder, assert_transcript, run};

#[test]
fn the_report_has_its_setup_and_a_row_for_each_thread_count() {
    let report = run("bench 12 --threads 4,2 --runs 3 --engine checkerboard --simd portable --format json").json();
    for (field, value) in [("engine", "checkerboard"), ("simd", "portable"), ("version", env!("CARGO_PKG_VERSION"))] {
        assert_eq!(report[field], value);
    }
    assert_eq!([&report["n"], &report["runs"], &report["baseline_threads"]], [12, 3, 2]);
    assert!(report["machine"]["logical_cores"].as_u64() > Some(0) && report["machine"]["cpu"].is_string());
    let [base, other] = [0, 1].map(|row| &report["results"][row]);
    let number = |value: &serde_json::Value| value.as_f64().unwrap();
    assert_eq!([&base["threads"], &other["threads"]], [2, 4]);
    assert!((number(&other["speedup"]) * number(&other["seconds"]) / number(&base["seconds"]) - 1.0).abs() < 1e-9);
}

#[test]
fn csv_and_a_plot() {
    let folder = Folder::new();
    let csv = folder.run("bench 8 -t 1,2,3 --runs 1 --format csv --plot plot.svg").success();
    assert_eq!(csv.lines().count(), 4);
    assert!(csv.starts_with("threads,seconds,min_seconds,spread,speedup,efficiency,serial_fraction,"));
    assert_eq!(folder.read("plot.svg").matches("<circle").count(), 3);
}

#[test]
fn bad_usage() {
    let commands = ["bench --runs 0", "bench -t 1,0", "bench -t 1,2,1", "bench -t ''", "bench 30 --plot plot.png"];
    assert_transcript!(Folder::new().transcript(&commands));
    run("bench 30 --plot missing/plot.svg").fails(2, "cannot write the plot to missing/plot.svg");
}
