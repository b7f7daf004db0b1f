//! `--gpu` with a driver that fails: tests/drivers/faulty.rs. These need Mesa's lavapipe.
#![cfg(all(feature = "gpu", target_os = "linux"))]

use crate::{Folder, Outcome};
use std::process::Command;
use std::sync::LazyLock;

/// The file that tells the Vulkan loader of the driver.
static MANIFEST: LazyLock<String> = LazyLock::new(|| {
    let library = format!("{}/faulty-driver.so", env!("CARGO_TARGET_TMPDIR"));
    let options = ["--edition=2024", "--crate-type=cdylib", "tests/drivers/faulty.rs", "-o", &library];
    assert!(Command::new("rustc").args(options).status().unwrap().success());
    let icd = serde_json::json!({"library_path": library, "api_version": "1.3.0"});
    let (manifest, text) = (format!("{library}.json"), serde_json::json!({"file_format_version": "1.0.0", "ICD": icd}));
    std::fs::write(&manifest, text.to_string()).unwrap();
    manifest
});

fn with_driver(folder: &Folder, script: &str) -> Outcome {
    let mut shell = folder.shell(script);
    shell.env("VK_ICD_FILENAMES", &*MANIFEST).env("VK_DRIVER_FILES", &*MANIFEST);
    shell.env_remove("CUDA_VISIBLE_DEVICES").env_remove("SLURM_JOB_ID").output().unwrap().into()
}

/// Starts a count, lets the `fault` begin once it has saved some tasks, and then runs a `command`. Whatever came of
/// that, the CPU must resume the count and get the right total.
fn fail_in_mid_count(fault: &str, command: &str) -> Outcome {
    let folder = Folder::new();
    let script = format!(
        "nqueens 16 --gpu --checkpoint file & count=$!
         until grep -q '^[0-9]' file || ! kill -0 $count; do sleep 0.1; done 2>/dev/null
         echo {fault} >fault; sleep 1; {command}
         wait $count"
    );
    let outcome = with_driver(&folder, &script);
    let resumed = folder.run("16 --checkpoint file");
    assert!(resumed.stderr.contains("resuming at"), "{outcome}{resumed}");
    assert_eq!(resumed.success(), "14772512\n");
    outcome
}

#[test]
fn a_lost_device_ends_the_count_with_its_work_saved() {
    let outcome = fail_in_mid_count("lost", "");
    assert!(outcome.stderr.contains("the work is saved"), "{outcome}");
    outcome.fails(1, "error: the GPU failed");
}

#[test]
fn launches_that_did_not_run_are_noticed() {
    fail_in_mid_count("lazy", "").fails(1, "did not run to the end");
}

#[test]
fn a_signal_ends_a_count_whose_card_or_driver_hangs() {
    fail_in_mid_count("stalled", "kill $count").fails(143, "the work is saved");
    fail_in_mid_count("deaf", "kill $count").fails(143, "does not answer");
}

#[test]
fn a_card_falls_back_to_smaller_buffers_and_to_shared_memory() {
    for fault in ["small", "narrow"] {
        assert_eq!(with_driver(&Folder::new(), &format!("echo {fault} >fault; nqueens 12 --gpu")).success(), "14200\n");
    }
}

#[test]
fn a_card_that_was_not_given_is_refused() {
    with_driver(&Folder::new(), "CUDA_VISIBLE_DEVICES=-1 nqueens 8 --gpu").fails(2, "=-1 names no card");
    with_driver(&Folder::new(), "SLURM_JOB_ID=7 nqueens 8 --gpu").fails(2, "Slurm gave this job no GPU");
}
