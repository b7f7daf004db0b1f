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
    /// The Karp–Flatt metric: the serial share for which Amdahl's law gives this speed-up. The baseline has none.
    pub serial_fraction: Option<f64>,
}

impl Scaling {
    /// Each argument is a thread count and its time.
    pub fn of((base_threads, base_time): (usize, f64), (threads, time): (usize, f64)) -> Self {
        let (speedup, ideal) = (base_time / time, threads as f64 / base_threads as f64);
        let serial_fraction = (threads != base_threads).then(|| (1.0 / speedup - 1.0 / ideal) / (1.0 - 1.0 / ideal));
        Self { speedup, efficiency: speedup / ideal, serial_fraction }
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
    fn another_baseline_scales_the_ideal() {
        assert_eq!(
            Scaling::of((4, 6.0), (8, 3.0)),
            Scaling { speedup: 2.0, efficiency: 1.0, serial_fraction: Some(0.0) }
        );
        assert_eq!(Scaling::of((4, 6.0), (4, 6.0)), Scaling { speedup: 1.0, efficiency: 1.0, serial_fraction: None });
    }
}
