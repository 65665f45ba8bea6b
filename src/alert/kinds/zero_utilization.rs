//! GPUs that a job held and never used.

use super::prelude::*;

pub const KIND: Kind = Kind {
    name: "zero-util-gpu-hours",
    about: "Users with many GPU-hours at 0% utilization",
    title: "GPU-hours at 0% Utilization",
    subject: "GPU-hours at 0% Utilization",
    folder: "zero_util_gpu_hours",
    report: PerUser("Rank|User|GPU-Hours-At-0%|Jobs|JobID|Emails?"),
    mail: PerJob("JobID|GPUs|GPUs-Unused|GPU-Unused-Util|GPU-Hours-At-0%"),
    log: PerJob("JobID|Partition|GPUs|GPUs-Unused|GPU-Hours-At-0%"),
    tags: &["GPU-HOURS"],
    read,
    ..Kind::USUAL
};

struct ZeroUtilization {
    for_mail: Limit,
    for_report: Limit,
    listed_ids: usize,
}

fn read(keys: &mut Keys) -> Box<dyn Rule> {
    Box::new(ZeroUtilization {
        for_mail: keys.needed_limit("gpu_hours_threshold_user"),
        for_report: keys.needed_limit("gpu_hours_threshold_admin"),
        listed_ids: keys.number("max_num_jobid_admin").unwrap_or(4.0) as usize,
    })
}

impl Rule for ZeroUtilization {
    fn test_job(&self, job: &Run, tests: &mut Tests) -> Option<()> {
        job.load().map(|load| tests.require("have a GPU at 0%", load.idle_gpus > 0))
    }

    fn test_user(&self, user: &Person, tests: &mut Tests) {
        for (gate, limit) in [(Gate::Mail, self.for_mail), (Gate::Report, self.for_report)] {
            tests.gate = gate;
            tests.compare("the sum of GPU-hours at 0%", user.gpu_hours(), AtLeast, limit);
        }
    }

    fn cell(&self, title: &str, user: &Person, job: &Run, shown_in: In) -> Option<Cell<'static>> {
        let idle_hours = round(f64::from(job.load()?.idle_gpus) * job.hours(), 1);
        Some(match (title, shown_in) {
            ("JobID", In::Report) => ids(&user.jobs, self.listed_ids).into(),
            ("GPU-Hours-At-0%", In::Report) => whole(user.gpu_hours()),
            ("GPU-Hours-At-0%", In::Mail) => figure(idle_hours, 1, ""),
            ("GPU-Hours-At-0%", In::Log) => fine_under(5.0, idle_hours, ""),
            ("GPUs-Unused", _) => whole(job.load()?.idle_gpus),
            ("GPU-Unused-Util", _) => figure(0.0, 0, "%"),
            _ => return None,
        })
    }

    fn gpu_seconds(&self, job: &Run) -> i64 {
        job.load().map_or(0, |load| job.seconds * i64::from(load.idle_gpus))
    }
}
