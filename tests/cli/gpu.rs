//! `--gpu`. With the feature, these take the first device that there is, which may be a software one.

use crate::run;

#[test]
#[cfg(not(feature = "gpu"))]
fn without_the_feature_it_says_how_to_get_it() {
    for command in ["8 --gpu", "table 1..8 --gpu=1"] {
        run(command).fails(2, "--features gpu");
    }
}

#[test]
#[cfg(feature = "gpu")]
fn a_wrong_index_or_engine_is_refused() {
    run("8 --gpu=99").fails(2, "there is no GPU 99; these were found:\n  0: ");
    run("8 --gpu=0 --engine backtrack").fails(2, "only the stars engine runs on a GPU");
}

#[test]
#[cfg(all(feature = "gpu", target_os = "linux"))]
fn without_a_driver_it_says_so() {
    let folder = crate::Folder::new();
    let output = folder.command("8 --gpu").env("VK_ICD_FILENAMES", "none").env("VK_DRIVER_FILES", "none").output();
    crate::Outcome::from(output.unwrap()).fails(2, "NVIDIA_DRIVER_CAPABILITIES");
}

#[test]
#[cfg(feature = "gpu")]
fn an_estimate_times_tasks_on_the_device() {
    let estimate = run("estimate 16 --gpu=0 --seconds 1 --format json").json();
    assert!(estimate["device"] != "cpu" && estimate["sampled_tasks"] != 0, "{estimate}");
    assert!(estimate["engine"] == "stars" && estimate["gpu_hours"].as_f64() > Some(0.0), "{estimate}");
}

/// `table` fails on any count that differs from the OEIS.
#[test]
#[cfg(feature = "gpu")]
fn totals_are_those_of_the_oeis() {
    let table = run("table 0..14 --gpu=0 --verify --format json").json();
    assert_eq!([&table[14]["count"], &table[14]["engine"]], ["365596", "stars"]);
    assert!(table[14]["verified"] == true && table[14]["device"].as_str().is_some_and(|name| name != "cpu"));
    assert_eq!(run("13 --unique --gpu=0").success(), "9233\n");
}

#[test]
#[cfg(feature = "gpu")]
fn a_checkpoint_moves_between_devices_and_each_audits_the_other() {
    let folder = crate::Folder::new();
    folder.run("14 --engine stars --checkpoint file").success();
    for (lines, device) in [(20, "--gpu=0"), (35, "")] {
        folder.write("file", folder.read("file").split_inclusive('\n').take(lines).collect::<String>());
        let resumed = folder.run(&format!("14 --checkpoint file {device}"));
        assert!(resumed.stderr.contains("resuming at"), "{resumed}");
        assert_eq!(resumed.success(), "365596\n");
    }
    for device in ["--gpu=0", ""] {
        assert_eq!(folder.run(&format!("merge file --audit 100 {device}")).success(), "365596\n");
    }
    let finished = folder.run("14 --checkpoint file --gpu=0 --format json").json();
    assert!(finished["device"] == "cpu" && finished["gpu_hours"] != 0.0, "{finished}");
    let record = folder.run("merge file --format json").json();
    assert!(record["gpu_hours"] != 0.0 && record["workers"][1]["gpu"] == true, "{record}");
    folder.run("14 --gpu=0 --checkpoint audited").success();
    assert!(folder.run("merge audited --format json").json()["confirmed_tasks"] != 0);
    folder.run("14 --engine checkerboard --checkpoint other").success();
    folder.run("14 --checkpoint other --gpu=0").fails(2, "this count is with checkerboard");
}
