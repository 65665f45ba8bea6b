//! Jobs that take the cores that a node's other GPUs need.

use super::prelude::*;

pub const KIND: Kind = Kind {
    name: "too-many-cores-per-gpu",
    about: "Jobs with too many CPU cores for each GPU",
    title: "Too Many CPU-Cores Per GPU",
    subject: "Consider Using Fewer CPU-Cores per GPU",
    folder: "too_many_cores_per_gpu",
    report: PerJob("JobID|User|Partition|Hours|CPU-Eff|Cores|GPUs|Cores-per-GPU|Cores-per-GPU-Target|Emails?"),
    mail: PerJob("JobID|Hours|CPU-Eff|Cores|GPUs|Cores-per-GPU|Cores-per-GPU-Target"),
    log: PerJob("JobID|Partition|Cores|GPUs|Cores-per-GPU|Hours"),
    settings: &[
        ("TARGET", "cores_per_gpu_target", None),
        ("CORES", "cores_per_node", None),
        ("GPUS", "gpus_per_node", None),
        ("NAME", "cluster_name", Some("")),
    ],
    read,
    ..Kind::USUAL
};

struct CoresPerGpu {
    cores: Limit,
    efficiency: Limit,
    hours: Limit,
    target: Option<f64>,
}

fn read(keys: &mut Keys) -> Box<dyn Rule> {
    Box::new(CoresPerGpu {
        cores: keys.needed_limit("cores_per_gpu_limit"),
        efficiency: keys.limit("cpu_eff_threshold", 100.0),
        hours: keys.limit("gpu_hours_threshold", 0.0),
        target: keys.number("cores_per_gpu_target"),
    })
}

impl Rule for CoresPerGpu {
    fn test_job(&self, job: &Run, tests: &mut Tests) -> Option<()> {
        tests.compare("cores per GPU", job.per_gpu(job.cores), Over, self.cores);
        tests.compare("CPU efficiency", job.figures()?.cpu_percent?, AtMost, self.efficiency);
        Some(())
    }

    fn test_user(&self, user: &Person, tests: &mut Tests) {
        tests.compare("the sum of GPU-hours", user.gpu_hours(), Over, self.hours);
    }

    fn cell(&self, title: &str, _: &Person, _: &Run, _: In) -> Option<Cell<'static>> {
        self.target.filter(|_| title == "Cores-per-GPU-Target").map(|target| tenths(target, ""))
    }
}
