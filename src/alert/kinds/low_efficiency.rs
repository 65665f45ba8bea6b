//! Heavy users whose GPUs are mostly idle.

use super::prelude::*;

pub const KIND: Kind = Kind {
    name: "low-gpu-efficiency",
    about: "Heavy users whose mean GPU utilization is low",
    title: "Low GPU Efficiencies",
    subject: "Jobs with Low GPU Efficiency",
    folder: "low_gpu_efficiency",
    report: PerUser("Rank|User|GPU-Hours|Proportion(%)|Eff(%)|Jobs|Interactive|Cores|Coverage|Emails?"),
    mail: PerUser("User|Partition(s)|Jobs|GPU-Hours|GPU-Rank|Efficiency"),
    log: PerUser("Partition(s)|GPU-Hours|GPU-Rank|Efficiency|Jobs"),
    settings: &[("TARGET", "eff_target_pct", None), ("GPU-MEM-PCT", "gpu_mem_eff_pct", None)],
    tags: &["RANK", "EFFICIENCY"],
    // The mail speaks of all of the user's hours.
    least_coverage: 0.25,
    read,
    ..Kind::USUAL
};

struct LowEfficiency {
    efficiency: Limit,
    hours: Limit,
    proportion: Limit,
    top: Limit,
    gpu_memory: Limit,
    target: Option<f64>,
    gate: Gate,
}

fn read(keys: &mut Keys) -> Box<dyn Rule> {
    Box::new(LowEfficiency {
        efficiency: keys.needed_limit("eff_thres_pct"),
        hours: keys.needed_limit("absolute_thres_hours"),
        proportion: keys.limit("proportion_thres_pct", 0.0),
        top: keys.limit("num_top_users", 15.0),
        gpu_memory: keys.limit("gpu_mem_eff_pct", None),
        target: keys.number("eff_target_pct"),
        gate: keys.threshold_gate(),
    })
}

fn busy_seconds(job: &Run) -> f64 {
    job.load().map_or(0.0, |load| load.busy_seconds)
}

fn efficiency(user: &Person) -> f64 {
    round(100.0 * sum(user.jobs.iter().map(|job| busy_seconds(job))) / user.gpu_seconds as f64, 0)
}

fn most(rank: u32) -> String {
    match (rank, rank % 100, rank % 10) {
        (1, ..) => "the most".to_owned(),
        (_, 11..=13, _) | (_, _, 0 | 4..) => format!("the {rank}th most"),
        (_, _, last) => format!("the {rank}{} most", ["st", "nd", "rd"][last as usize - 1]),
    }
}

impl Rule for LowEfficiency {
    fn test_job(&self, job: &Run, tests: &mut Tests) -> Option<()> {
        if self.gpu_memory.1.is_some() {
            tests.compare(
                "GPU memory used, in percent,",
                job.figures()?.gpu_memory?.mean_percent,
                AtMost,
                self.gpu_memory,
            );
        }
        job.load().map(drop)
    }

    fn test_user(&self, user: &Person, tests: &mut Tests) {
        tests.compare("the rank", user.place.into(), AtMost, self.top);
        tests.gate = self.gate;
        tests.compare("the efficiency", efficiency(user), AtMost, self.efficiency);
        tests.compare("the proportion", round(user.proportion, 0), AtLeast, self.proportion);
        tests.compare("the sum of GPU-hours", user.gpu_hours(), Over, self.hours);
    }

    fn cell(&self, title: &str, user: &Person, _: &Run, _: In) -> Option<Cell<'static>> {
        let jobs = user.jobs.iter();
        Some(match title {
            "Proportion(%)" => whole(user.proportion),
            "Eff(%)" => whole(efficiency(user)),
            "Efficiency" | "<EFFICIENCY>" => figure(efficiency(user), 0, "%"),
            "Interactive" => whole(jobs.map(|job| job.is_interactive.map(u32::from)).sum::<Option<u32>>()?),
            "Cores" => figure(sum(jobs.map(|job| job.cores.into())) / user.jobs.len() as f64, 1, ""),
            "Coverage" => figure(user.gpu_seconds as f64 / user.all_gpu_seconds as f64, 2, ""),
            "GPU-Rank" => format!("{}/{}", user.rank_among_all, user.peers).into(),
            "<RANK>" => most(user.rank_among_all).into(),
            "<TARGET>" => format!("{}%", self.target?).into(),
            _ => return None,
        })
    }

    fn gpu_seconds(&self, job: &Run) -> i64 {
        job.load().map_or(0, |load| job.seconds * i64::from(load.gpus))
    }

    /// The one with the most idle time.
    fn shown<'a>(&self, jobs: &[&'a Run]) -> Vec<&'a Run> {
        let idle = |job: &Run| self.gpu_seconds(job) as f64 - busy_seconds(job);
        Vec::from_iter(jobs.iter().copied().min_by(|one, other| idle(other).total_cmp(&idle(one))))
    }
}
