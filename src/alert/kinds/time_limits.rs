//! Users whose time limits are far above their run times.

use std::cmp::Reverse;

use super::prelude::*;

pub const KIND: Kind = Kind {
    name: "excessive-time-gpu",
    about: "Users whose GPU jobs ask for far more time than they use",
    title: "Excessive Run Time Limits for GPU Jobs",
    subject: "Requesting Too Much Time for GPU Jobs",
    folder: "excessive_time_limits_gpu",
    report: PerUser("User|GPU-Hours-Unused|GPU-Hours|Ratio-Overall|Ratio-Mean|Ratio-Median|GPU-Rank|Jobs|Emails?"),
    mail: SortedJobs("JobID|Time-Used|Time-Allocated|Percent-Used|CPU-Cores|GPUs"),
    log: PerUser("GPU-Hours-Unused|Jobs"),
    tags: &["CASE", "MODE-UPPER", "AVERAGE", "UNUSED-HOURS", "NUM-JOBS-DISPLAY"],
    counts_cpu_jobs: true,
    columns: &[&[Column::State], &[Column::LimitRaw, Column::Limit]],
    read,
    ..Kind::USUAL
};

struct TimeLimits {
    unused: Limit,
    overall: Limit,
    mean: Limit,
    median: Limit,
    top: Limit,
    listed_jobs: usize,
    gate: Gate,
}

fn read(keys: &mut Keys) -> Box<dyn Rule> {
    let mut top = keys.limit("num_top_users", 10.0);
    top.1 = top.1.filter(|count| *count > 0.0);
    Box::new(TimeLimits {
        unused: keys.needed_limit("absolute_thres_hours"),
        overall: keys.needed_limit("overall_ratio_threshold"),
        mean: keys.limit("mean_ratio_threshold", 1.0),
        median: keys.limit("median_ratio_threshold", 1.0),
        top,
        listed_jobs: keys.number("num_jobs_display").unwrap_or(10.0).max(1.0) as usize,
        gate: keys.threshold_gate(),
    })
}

fn limit(job: &Run) -> i64 {
    job.limit.unwrap_or(0).into()
}

fn unused_seconds(job: &Run) -> i64 {
    (limit(job) - job.seconds) * i64::from(job.gpus)
}

fn ratio(job: &Run) -> f64 {
    job.seconds as f64 / limit(job) as f64
}

impl TimeLimits {
    /// The overall one, the mean and the median.
    fn ratios(&self, user: &Person) -> [f64; 3] {
        let mut each: Vec<_> = user.jobs.iter().filter(|job| job.gpus > 0).map(|job| ratio(job)).collect();
        each.sort_by(f64::total_cmp);
        let (count, overall) = (each.len(), user.gpu_seconds as f64 / (user.gpu_seconds + self.weight(user)) as f64);
        [overall, sum(each.iter().copied()) / count as f64, each[(count - 1) / 2].midpoint(each[count / 2])]
    }
}

impl Rule for TimeLimits {
    fn test_job(&self, job: &Run, tests: &mut Tests) -> Option<()> {
        tests.require("have completed", job.state().0 == "COMPLETED");
        tests.require("have a time limit of its own", job.limit.is_some());
        Some(())
    }

    fn test_user(&self, user: &Person, tests: &mut Tests) {
        let [overall, mean, median] = self.ratios(user);
        tests.compare("the rank by unused hours", user.place.into(), AtMost, self.top);
        tests.gate = self.gate;
        tests.compare("the sum of unused GPU-hours", hours(self.weight(user)), Over, self.unused);
        tests.compare("the overall ratio", overall, Under, self.overall);
        tests.compare("the mean ratio", mean, Under, self.mean);
        tests.compare("the median ratio", median, Under, self.median);
    }

    fn cell(&self, title: &str, user: &Person, job: &Run, _: In) -> Option<Cell<'static>> {
        let count = user.jobs.len();
        Some(match title {
            "GPU-Hours-Unused" | "<UNUSED-HOURS>" => whole(hours(self.weight(user))),
            "Ratio-Overall" => figure(self.ratios(user)[0], 2, ""),
            "Ratio-Mean" => figure(self.ratios(user)[1], 2, ""),
            "Ratio-Median" => figure(self.ratios(user)[2], 2, ""),
            "GPU-Rank" => whole(user.rank),
            "Time-Used" => Cell::Elapsed(job.seconds),
            "Time-Allocated" => Cell::Elapsed(limit(job)),
            "Percent-Used" => figure(100.0 * ratio(job), 0, "%"),
            "<CASE>" if count > self.listed_jobs => format!("{} of your {count} jobs", self.listed_jobs).into(),
            "<CASE>" => "your jobs".into(),
            "<MODE-UPPER>" => "GPU".into(),
            "<AVERAGE>" => whole(100.0 * self.ratios(user)[1]),
            "<NUM-JOBS-DISPLAY>" => whole(count as f64),
            _ => return None,
        })
    }

    fn weight(&self, user: &Person) -> i64 {
        user.jobs.iter().map(|job| unused_seconds(job)).sum()
    }

    /// The most wasteful ones.
    fn shown<'a>(&self, jobs: &[&'a Run]) -> Vec<&'a Run> {
        let mut jobs = jobs.to_vec();
        jobs.sort_by_key(|job| Reverse(unused_seconds(job)));
        jobs.truncate(self.listed_jobs);
        jobs.sort_by_key(|job| &job.id);
        jobs
    }
}
