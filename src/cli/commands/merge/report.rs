//! What `merge` prints: a total or what is lacking, who did the work, and the checks that passed.

use super::audit::Audit;
use crate::cli::counting::total::{Check, Total};
use crate::cli::failure::Failure;
use crate::cli::terminal::Console;
use crate::cli::write::figures::{clock, device_time, percent, plural};
use crate::cli::write::record::{Effort, Format, Record, hours, print_json};
use crate::{Contribution, Engine, Merged, ShardStatus};
use serde::Serialize;
use serde_json::{Value, json};
use std::io;
use std::time::Duration;

pub struct Report<'a> {
    pub merged: &'a Merged,
    pub checks: Vec<Check>,
    pub audit: Option<Audit>,
    pub format: Format,
    pub console: Console,
}

#[derive(Serialize)]
struct Json<'a, T> {
    #[serde(flatten)]
    outcome: T,
    checks: &'a [Check],
    audit: &'a Option<Audit>,
    core_hours: f64,
    gpu_hours: f64,
    untimed_tasks: usize,
    confirmed_tasks: usize,
    workers: Vec<Value>,
}

impl Report<'_> {
    pub fn complete(&self, total: &Total) -> Result<(), Failure> {
        let (mut record, others) = (Record::new(total), self.merged.other_engines());
        record.verified = others.iter().any(|&(_, done)| done == 1.0);
        let printed = if self.format == Format::Json { self.print_json(&record) } else { record.print(Format::Text) };
        printed.map_err(|error| Failure::from(error).keeping(format_args!("the count is {}", total.count)))?;
        self.note_work();
        let describe = |&(engine, done): &(Engine, f64)| match done == 1.0 {
            true => format!("; verified by a complete count with {engine}"),
            false => format!("; a second count with {engine} is at {}", percent(done)),
        };
        let (others, agreement): (String, _) = (others.iter().map(describe).collect(), total.agreement());
        self.console.note(format_args!("n={}, {}, every task covered{others}; {agreement}", record.n, record.engine));
        Ok(())
    }

    /// That is a failure unless it `is_expected`.
    pub fn incomplete(&self, is_expected: bool) -> Result<(), Failure> {
        let (size, done, unfinished) = (self.merged.puzzle().size(), self.merged.done(), self.merged.unfinished());
        // Known only if every shard is under way.
        let left = unfinished.iter().try_fold(Duration::ZERO, |most, shard| Some(most.max(shard.time_left?)));
        let seconds = |time: Option<Duration>| time.map(|time| time.as_secs_f64());
        let describe = |it: &ShardStatus| {
            let (shard, left) = (it.shard.to_string(), seconds(it.time_left));
            json!({"shard": shard, "done": it.done, "missing": !it.has_file, "seconds_left": left, "skipped_tasks": it.skipped_elsewhere})
        };
        let printed = (self.format == Format::Json).then(|| {
            let shards: Vec<_> = unfinished.iter().map(describe).collect();
            self.print_json(json!({"n": size, "done": done, "seconds_left": seconds(left), "unfinished": shards}))
        });
        self.note_work();

        let mut lines = vec![format!("the count of n={size} is {} done, so there is no total yet", percent(done))];
        lines.extend(shard_lines(&unfinished));
        if let Some(left) = left.filter(|_| unfinished.len() > 1) {
            lines.push(format!("if they all run at once, it has about {} to go", clock(left)));
        }
        if !is_expected {
            // This status and its message matter more than a failure to print.
            let advice = match unfinished.iter().all(|shard| shard.has_ended) {
                true => "",
                false if unfinished.iter().any(|shard| !shard.has_file && shard.done > 0.0) => {
                    "\nrun or resume these with `nqueens count`, and --skip for the other files; then merge again"
                }
                false => "\nrun or resume these with `nqueens count`, then merge again",
            };
            return Err(Failure::Failed(lines.join("\n  ") + advice));
        }
        self.console.note(lines.join("\n  "));
        Ok(printed.unwrap_or(Ok(()))?)
    }

    fn note_work(&self) {
        let (all, untimed) = (self.merged.contributions(), self.merged.untimed_tasks());
        effort_of(&all).text().iter().for_each(|effort| self.console.note(format_args!("work: {effort}")));
        for Contribution { version, device, is_gpu, tasks, time, .. } in &all {
            let (tasks, time) = (plural(*tasks, "task"), device_time(*time, *is_gpu));
            self.console.note(format_args!("  {tasks} in {time}, by nqueens {version} on {device}"));
        }
        if untimed > 0 {
            self.console.note(format_args!("no time or device is on record for {}", plural(untimed, "task")));
        }
        if let confirmed @ 1.. = self.merged.confirmed_tasks() {
            let tasks = plural(self.merged.tasks(), "task");
            self.console.note(format_args!("confirmed: two separate runs counted {confirmed} of {tasks} alike"));
        }
    }

    fn print_json(&self, outcome: impl Serialize) -> io::Result<()> {
        let all = self.merged.contributions();
        let effort = effort_of(&all);
        let describe = |it: &Contribution| {
            json!({
                "version": it.version,
                "device": it.device,
                "gpu": it.is_gpu,
                "tasks": it.tasks,
                "hours": hours(it.time),
            })
        };
        print_json(&Json {
            outcome,
            checks: &self.checks,
            audit: &self.audit,
            core_hours: hours(effort.cores),
            gpu_hours: hours(effort.gpus),
            untimed_tasks: self.merged.untimed_tasks(),
            confirmed_tasks: self.merged.confirmed_tasks(),
            workers: all.iter().map(describe).collect(),
        })
    }
}

fn effort_of(contributions: &[Contribution]) -> Effort {
    contributions.iter().fold(Effort::default(), |sum, it| sum.plus(it.is_gpu, it.time))
}

fn shard_lines(unfinished: &[ShardStatus]) -> impl Iterator<Item = String> {
    let both_missing = |one: &ShardStatus, next: &ShardStatus| {
        [one, next].iter().all(|it| !it.has_file && it.done == 0.0) && one.shard.index() + 1 == next.shard.index()
    };
    unfinished.chunk_by(both_missing).map(|shards| match shards {
        [one] if one.skipped_elsewhere > 0 => format!(
            "shard {} {}, and skipped {} that none of these files has; add the files of its --skip",
            one.shard,
            if one.has_ended { "has ended" } else { "is unfinished" },
            plural(one.skipped_elsewhere, "task")
        ),
        [one] if one.has_file => {
            let left = one.time_left.map(|left| format!(", with about {} to go", clock(left)));
            format!("shard {} is unfinished, at {}{}", one.shard, percent(one.done), left.unwrap_or_default())
        }
        [first, .., last] => format!("shards {} to {} are missing", first.shard, last.shard),
        [one] if one.done > 0.0 => {
            format!("shard {} is missing, but other files have {} of it", one.shard, percent(one.done))
        }
        _ => format!("shard {} is missing", shards[0].shard),
    })
}
