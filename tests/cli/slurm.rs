//! What the Slurm script asks of `sbatch`, which a stand-in writes down.
#![cfg(unix)]

use crate::{Folder, Outcome};

/// The arguments for the job array, and those for the merge.
fn submit(options: &str) -> [String; 2] {
    submit_with("", options)
}

fn submit_with(variable: &str, options: &str) -> [String; 2] {
    let (folder, script) = (Folder::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/slurm-submit.sh"));
    folder.write("sbatch", "#!/bin/sh\necho ${SBATCH_GPUS-}${SBATCH_GRES-} \"$@\" >>calls; echo 7\n");
    let command = format!("chmod +x sbatch && PATH=$PWD:$PATH {variable} \"$SCRIPT\" 26 64 {options}");
    Outcome::from(folder.shell(&command).env("SCRIPT", script).output().unwrap()).success();
    folder.read("calls").lines().map(|line| format!("{line} ")).collect::<Vec<_>>().try_into().unwrap()
}

#[test]
fn each_job_gets_one_memory_option_and_only_the_shards_are_an_array() {
    for memory in ["", "--mem-per-cpu=2G", "--mem-per-cpu 2G", "--mem=9G", "--mem-per-gpu=9G"] {
        let [shards, merge] = submit(&format!("{memory} --array=1-64%8 -p long --account physics --time=9:00:00"));
        assert!(shards.matches("--mem").count() == 1 && merge.matches("--mem").count() == 1, "{shards}\n{merge}");
        assert!(shards.contains(memory) && shards.contains("--array=1-64%8 -p long"), "{shards}");
        assert!(merge.contains("-p long --account physics --dependency") && !merge.contains("--array"), "{merge}");
    }
}

#[test]
fn a_shard_counts_on_the_gpu_that_it_is_given_and_takes_options_of_its_own() {
    for gpu in ["--gpus=1", "--gres=gpu:1", "--gres scratch:9,gpu:h100:1", "-G 1", "--tres-per-task=cpu=5,gres/gpu=1"] {
        let [shards, merge] = submit(&format!("{gpu} -- --unique"));
        assert!(shards.ends_with(" 26 64 --gpu --unique ") && !merge.contains(gpu), "{shards}\n{merge}");
    }
    for variable in ["SBATCH_GPUS=a100:1", "SBATCH_GRES=gpu:a100:1"] {
        let [shards, merge] = submit_with(variable, "");
        assert!(shards.ends_with(" --gpu ") && shards.contains("a100") && !merge.contains("a100"), "{shards}\n{merge}");
    }
    assert!(submit("-- --engine checkerboard")[0].ends_with(" 26 64 --engine checkerboard "));
}
