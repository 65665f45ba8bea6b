//! Jobs that take the memory that a node's other GPUs need.

use super::prelude::*;

pub const KIND: Kind = Kind {
    name: "too-much-cpu-mem-per-gpu",
    about: "Jobs with too much CPU memory for each GPU",
    title: "Too Much CPU Memory Per GPU",
    subject: "Consider Allocating Less CPU Memory per GPU",
    folder: "too_much_cpu_mem_per_gpu",
    report: SortedJobs("JobID|User|Hours|Mem-Eff|CPU-Mem|Partition|GPUs|CPU-Mem-per-GPU|CPU-Mem-per-GPU-Limit|Emails?"),
    mail: PerJob("JobID|Hours|Mem-Eff|CPU-Mem|GPUs|CPU-Mem-per-GPU|CPU-Mem-per-GPU-Limit"),
    log: PerJob("JobID|Partition|GPUs|CPU-Mem-per-GPU|Hours"),
    settings: &[
        ("TARGET", "cpu_mem_per_gpu_target", None),
        ("CORES", "cores_per_node", None),
        ("GPUS", "gpus_per_node", None),
        ("MEMORY", "cpu_mem_per_node", None),
        ("NAME", "cluster_name", Some("")),
    ],
    tags: &["MEM-PER-GPU"],
    columns: &[&[Column::State]],
    read,
    ..Kind::USUAL
};

struct MemoryPerGpu {
    allocated: Limit,
    efficiency: Limit,
    hours: Limit,
    target: Option<f64>,
}

fn read(keys: &mut Keys) -> Box<dyn Rule> {
    Box::new(MemoryPerGpu {
        allocated: keys.needed_limit("cpu_mem_per_gpu_limit"),
        efficiency: keys.limit("mem_eff_thres", 1.0),
        hours: keys.limit("gpu_hours_threshold", 0.0),
        target: keys.number("cpu_mem_per_gpu_target"),
    })
}

impl Rule for MemoryPerGpu {
    fn test_job(&self, job: &Run, tests: &mut Tests) -> Option<()> {
        let Memory { used, allocated } = job.figures()?.memory?;
        tests.require("not have run out of memory", job.state().0 != "OUT_OF_MEMORY");
        tests.compare("GB of memory per GPU", job.per_gpu(allocated), Over, self.allocated);
        tests.compare("the share of it that is used", used / allocated, Under, self.efficiency);
        Some(())
    }

    fn test_user(&self, user: &Person, tests: &mut Tests) {
        tests.compare("the sum of GPU-hours", user.gpu_hours(), Over, self.hours);
    }

    fn cell(&self, title: &str, _: &Person, job: &Run, _: In) -> Option<Cell<'static>> {
        let Memory { used, allocated } = job.figures()?.memory?;
        let percent = round(100.0 * (used / allocated), 0);
        Some(match title {
            "Mem-Eff" => figure(percent, 0, "%"),
            "CPU-Mem" => figure(allocated, 0, " GB"),
            "CPU-Mem-per-GPU" => tenths(job.per_gpu(allocated), " GB"),
            "CPU-Mem-per-GPU-Limit" => tenths(self.target?, " GB"),
            // A fifth more than it used.
            "<MEM-PER-GPU>" => whole(job.per_gpu(1.2 * (percent / 100.0) * allocated).max(8.0)),
            _ => return None,
        })
    }
}
