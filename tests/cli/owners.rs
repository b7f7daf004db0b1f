//! A seeded model of one folder: random commands, names and signals, two processes at a time. Whatever happens, every
//! file of the user's keeps all that it had, and every total is right.
#![cfg(unix)]

use crate::{Folder, Outcome};
use fastrand::Rng;
use std::collections::BTreeMap;
use std::time::Duration;

/// All but the last look automatic.
const NAMES: [&str; 5] =
    ["nqueens-15.checkpoint", "nqueens-15-2.checkpoint", "nqueens-17.checkpoint", DATED, "mine.checkpoint"];
const DATED: &str = "nqueens-15-20270104.checkpoint";

struct Command {
    args: String,
    output: &'static str,
    /// The file that the command names as its own.
    named: Option<&'static str>,
}

fn command(random: &mut Rng) -> Command {
    let (size, total) = random.choice([(15, "2279184\n"), (15, "2279184\n"), (17, "95815104\n")]).unwrap();
    let [name, other] = [(); 2].map(|()| random.choice(NAMES).unwrap());
    let (args, output, named) = match random.u8(..9) {
        0..3 => (format!("{size} --autosave-after 0"), total, None),
        3 => ("15 --verify --autosave-after 0".into(), "2279184\n", None),
        4 => ("table 15..17 --format bfile --autosave-after 0".into(), "15 2279184\n16 14772512\n17 95815104\n", None),
        5 | 6 => (format!("{size} --checkpoint {name}"), total, Some(name)),
        7 => (format!("15 --shard 1/2 --checkpoint {name}"), "shard 1/2 of n=15 is finished\n", Some(name)),
        _ => (format!("merge {other} --partial --output {name}"), "", Some(name)),
    };
    Command { args, output, named }
}

/// The user's files, each with a text that it must keep.
#[derive(Default)]
struct Model(BTreeMap<&'static str, String>);

impl Model {
    /// Makes a file by hand, or deletes one, which frees its name.
    fn meddle(&mut self, folder: &Folder, random: &mut Rng) {
        let name = random.choice(NAMES).unwrap();
        if std::fs::remove_file(folder.0.path().join(name)).is_ok() {
            self.0.remove(name);
            return;
        }
        let text = match random.u8(..4) {
            _ if name == DATED => folder.read(NAMES[0]),
            0 => "my notes".into(),
            1 => "\0".repeat(5000),
            2 => include_str!("../fixtures/v1-checkerboard.checkpoint").into(),
            _ => include_str!("../fixtures/v1-backtrack.checkpoint").into(),
        };
        folder.write(name, &text);
        self.0.insert(name, text);
    }

    fn judge(&mut self, command: &Command, outcome: &Outcome, was_signalled: bool) {
        let is_right = match command.args.starts_with("merge") {
            true => ["", "2279184\n", "95815104\n"].contains(&&*outcome.stdout),
            false if outcome.status == Some(0) => outcome.stdout == command.output,
            false => command.output.starts_with(&outcome.stdout),
        };
        // Only a file that was named can be a reason to refuse.
        let is_refusal =
            command.named.is_some() && (outcome.status == Some(2) || outcome.stderr.contains("no count has"));
        let was_stopped = was_signalled && outcome.status > Some(128);
        assert!(is_right && (outcome.status == Some(0) || is_refusal || was_stopped), "{}\n{outcome}", command.args);
        if let Some(name) =
            command.named.filter(|_| outcome.status == Some(0) || outcome.stderr.contains("work is saved"))
        {
            self.0.entry(name).or_default();
        }
    }

    fn check(&mut self, folder: &Folder, log: &str) {
        for (name, before) in &mut self.0 {
            let now = folder.read(name);
            // A checkpoint may grow, and lose its mark of an automatic file and a torn last line.
            let kept =
                before.split_inclusive('\n').filter(|line| line.ends_with('\n') && !line.starts_with("automatic"));
            let mut lines = now.split_inclusive('\n');
            let is_checkpoint = before.is_empty() || before.starts_with("nqueens");
            let has_all =
                if is_checkpoint { kept.into_iter().all(|old| lines.any(|new| new == old)) } else { now == *before };
            assert!(folder.0.path().join(name).exists() && has_all, "{name} has lost something:\n{log}");
            *before = now;
        }
    }
}

#[test]
fn no_commands_names_or_signals_lose_a_file_or_give_a_wrong_total() {
    let mut log = String::new();
    for seed in 0..std::env::var("NQUEENS_SEEDS").map_or(6, |seeds| seeds.parse().unwrap()) {
        let (folder, mut random, mut model) = (Folder::new(), Rng::with_seed(seed), Model::default());
        let start = log.len();
        for _ in 0..20 {
            if random.bool() {
                model.meddle(&folder, &mut random);
            }
            let running =
                [(); 2].map(|()| command(&mut random)).map(|it| (folder.command(&it.args).spawn().unwrap(), it));
            let signalled = running.each_ref().map(|(child, _)| {
                let signal = random.choice(["KILL", "TERM", "USR1"]).filter(|_| random.bool())?;
                std::thread::sleep(Duration::from_millis(random.u64(..150)));
                folder.shell(&format!("kill -{signal} {}", child.id())).output().ok()
            });
            for ((child, command), signalled) in running.into_iter().zip(signalled) {
                let outcome = Outcome::from(child.wait_with_output().unwrap());
                log += &format!("$ nqueens {}\n{outcome}", command.args);
                model.judge(&command, &outcome, signalled.is_some());
            }
            model.check(&folder, &log[start..]);
        }
    }
    for words in ["resuming at", "it is finished", "stays;", "wrote "] {
        assert!(log.contains(words), "the model never came to: {words}");
    }
}
