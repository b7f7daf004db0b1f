//! Shares, times and amounts as people read them.

use indicatif::HumanDuration;
use std::time::Duration;

/// Rounded down, so that unfinished work never reads 100%.
pub fn percent(share: f64) -> String {
    format!("{:.1}%", (share * 1000.0).floor() / 10.0)
}

/// A time to about three digits.
pub fn clock(time: Duration) -> String {
    match time.as_secs() {
        0 if time.as_millis() < 100 => format!("{:.2} ms", time.as_secs_f64() * 1000.0),
        0..10 => format!("{:.2} s", time.as_secs_f64()),
        10..60 => format!("{:.1} s", time.as_secs_f64()),
        seconds @ 60..3600 => format!("{} min {:02} s", seconds / 60, seconds % 60),
        seconds @ 3600..360_000 => format!("{} h {:02} min", seconds / 3600, seconds / 60 % 60),
        _ => HumanDuration(time).to_string(),
    }
}

/// The time of one core or of one GPU, as in "12.3 core-hours".
pub fn device_time(time: Duration, is_gpu: bool) -> String {
    let (number, unit) = match time.as_secs_f64() {
        seconds @ ..360.0 => (seconds, "seconds"),
        seconds => (seconds / 3600.0, "hours"),
    };
    format!("{} {}-{unit}", three_digits(number), if is_gpu { "GPU" } else { "core" })
}

/// A number with the prefix of its thousands, as in "85.2 M".
pub fn with_prefix(number: f64) -> String {
    let thousands = ((number / 0.9995).log10() / 3.0).clamp(0.0, 4.0) as usize;
    three_digits(number / 1000f64.powi(thousands as i32)) + ["", " k", " M", " G", " T"][thousands]
}

fn three_digits(number: f64) -> String {
    let decimals = (2.0 - (number / 0.9995).log10().floor()).clamp(0.0, 3.0) as usize;
    format!("{number:.decimals$}")
}

/// As in "1 thread" and "2 threads".
pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
