//! From the times of the runs to the figures of the report.

/// The runs of one thread count.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summary {
    pub median: f64,
    pub minimum: f64,
    /// The slowest minus the fastest, over the median.
    pub spread: f64,
}

impl Summary {
    /// There is at least one time.
    pub fn of(times: &[f64]) -> Self {
        let mut sorted = times.to_vec();
        sorted.sort_by(f64::total_cmp);
        let last = sorted.len() - 1;
        let median = sorted[last / 2].midpoint(sorted[last.div_ceil(2)]);
        Self { median, minimum: sorted[0], spread: (sorted[last] - sorted[0]) / median }
    }
}

/// One thread count against the baseline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scaling {
    pub speedup: f64,
    pub efficiency: f64,
    /// The serial share of one thread's time for which Amdahl's law gives this speed-up. The baseline has none, and
    /// neither has a time so slow that no share explains it. Against one thread it is the Karp–Flatt metric.
    pub serial_fraction: Option<f64>,
}

impl Scaling {
    /// Each argument is a thread count and its time.
    pub fn of((base_threads, base_time): (usize, f64), (threads, time): (usize, f64)) -> Self {
        let (base, threads, slowdown) = (base_threads as f64, threads as f64, time / base_time);
        // Solves slowdown = (s + (1 − s) / threads) / (s + (1 − s) / base) for s.
        let divisor = (1.0 - 1.0 / threads) - slowdown * (1.0 - 1.0 / base);
        let serial_fraction = (threads != base && divisor > 0.0).then(|| (slowdown / base - 1.0 / threads) / divisor);
        let speedup = base_time / time;
        Self { speedup, efficiency: speedup * base / threads, serial_fraction }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn summaries() {
        assert_eq!(Summary::of(&[5.0, 1.0, 2.0]), Summary { median: 2.0, minimum: 1.0, spread: 2.0 });
        assert_eq!(Summary::of(&[9.0, 3.0, 1.0, 5.0]), Summary { median: 4.0, minimum: 1.0, spread: 2.0 });
        assert_eq!(Summary::of(&[7.0]), Summary { median: 7.0, minimum: 7.0, spread: 0.0 });
    }

    #[test]
    fn karp_flatt_recovers_amdahls_serial_share() {
        // Of 100 seconds, 20 are serial: eight threads take 20 + 80 / 8.
        let scaling = Scaling::of((1, 100.0), (8, 30.0));
        assert!((scaling.speedup - 3.333_333).abs() < 1e-6);
        assert!((scaling.efficiency - 0.416_667).abs() < 1e-6);
        assert!((scaling.serial_fraction.unwrap() - 0.2).abs() < 1e-12);
    }

    #[test]
    fn the_serial_share_is_the_same_from_any_baseline() {
        let amdahl = |threads: usize| (threads, 20.0 + 80.0 / threads as f64);
        for (base, threads) in [(4, 8), (2, 3), (16, 128)] {
            assert!((Scaling::of(amdahl(base), amdahl(threads)).serial_fraction.unwrap() - 0.2).abs() < 1e-9);
        }
        assert_eq!(Scaling::of((4, 1.0), (8, 2.0)).serial_fraction, None);
    }

    #[test]
    fn another_baseline_scales_the_ideal() {
        assert_eq!(
            Scaling::of((4, 6.0), (8, 3.0)),
            Scaling { speedup: 2.0, efficiency: 1.0, serial_fraction: Some(0.0) }
        );
        assert_eq!(Scaling::of((4, 6.0), (4, 6.0)), Scaling { speedup: 1.0, efficiency: 1.0, serial_fraction: None });
    }
}
