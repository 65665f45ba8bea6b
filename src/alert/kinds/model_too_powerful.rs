//! Jobs that a smaller GPU or a MIG slice would have served.

use super::prelude::*;

pub const KIND: Kind = Kind {
    name: "gpu-model-too-powerful",
    about: "Jobs that would have fitted a smaller GPU",
    title: "GPU Model Too Powerful",
    subject: "Jobs with GPU Model Too Powerful",
    folder: "gpu_model_too_powerful",
    report: PerUser("User|GPU-Hours|Jobs|JobID|Emails?"),
    mail: PerJob("JobID|Cores|GPUs|GPU-Util|GPU-Mem-Used-Max|CPU-Mem-Used/GPU |Hours"),
    log: PerJob("JobID|Partition|GPU-Util|GPU-Mem-Used-Max|CPU-Mem-Used/GPU |Hours"),
    settings: &[
        ("TARGET", "gpu_util_target", Some("50")),
        ("GPU-UTIL", "gpu_util_threshold", None),
        ("NUM-GPUS", "num_gpus", None),
        ("CORES-PER-GPU", "num_cores_per_gpu", None),
        ("GPU-MEM", "gpu_mem_usage_max", None),
        ("CPU-MEM", "cpu_mem_usage_per_gpu", None),
    ],
    renamed_keys: &[
        ("num_cores_threshold", "num_cores_per_gpu"),
        ("gpu_mem_threshold", "gpu_mem_usage_max"),
        ("cpu_mem_threshold", "cpu_mem_usage_per_gpu"),
    ],
    columns: &[&[Column::State]],
    read,
    ..Kind::USUAL
};

struct TooPowerful {
    utilization: Limit,
    cpu: Limit,
    gpus: Limit,
    cores: Limit,
    gpu_memory: Limit,
    memory: Limit,
    hours: Limit,
    listed_ids: usize,
}

fn read(keys: &mut Keys) -> Box<dyn Rule> {
    Box::new(TooPowerful {
        utilization: keys.needed_limit("gpu_util_threshold"),
        cpu: keys.limit("cpu_util_threshold", 100.0),
        gpus: keys.limit("num_gpus", None),
        cores: keys.limit("num_cores_per_gpu", None),
        gpu_memory: keys.limit("gpu_mem_usage_max", None),
        memory: keys.limit("cpu_mem_usage_per_gpu", None),
        hours: keys.limit("gpu_hours_threshold", 0.0),
        listed_ids: keys.number("max_num_jobid_admin").unwrap_or(3.0) as usize,
    })
}

impl Rule for TooPowerful {
    fn test_job(&self, job: &Run, tests: &mut Tests) -> Option<()> {
        let figures = job.figures()?;
        let (utilization, cpu) = (figures.load?.mean_percent, figures.cpu_percent?);
        tests.require("not have run out of memory", job.state().0 != "OUT_OF_MEMORY");
        tests.require("have used both its GPUs and its CPUs", utilization > 0.0 && cpu > 0.0);
        tests.compare("the number of GPUs", job.gpus.into(), AtMost, self.gpus);
        tests.compare("cores per GPU", job.per_gpu(job.cores), AtMost, self.cores);
        tests.compare("GPU utilization", utilization, AtMost, self.utilization);
        tests.compare("CPU efficiency", cpu, AtMost, self.cpu);
        tests.compare("GB of GPU memory", figures.gpu_memory?.largest_gb, AtMost, self.gpu_memory);
        tests.compare("GB of memory per GPU", job.per_gpu(figures.memory?.used), AtMost, self.memory);
        Some(())
    }

    fn test_user(&self, user: &Person, tests: &mut Tests) {
        tests.compare("the sum of GPU-hours", user.gpu_hours(), Over, self.hours);
    }

    fn cell(&self, title: &str, user: &Person, job: &Run, shown_in: In) -> Option<Cell<'static>> {
        let figures = job.figures()?;
        Some(match title {
            "JobID" if shown_in == In::Report => ids(&user.jobs, self.listed_ids).into(),
            "GPU-Hours" => fine_under(5.0, user.gpu_hours(), ""),
            "GPU-Util" => fine_under(0.5f64.next_up(), figures.load?.mean_percent, "%"),
            "GPU-Mem-Used-Max" => figure(figures.gpu_memory?.largest_gb, 0, " GB"),
            "CPU-Mem-Used/GPU " => figure(job.per_gpu(figures.memory?.used), 0, " GB"),
            _ => return None,
        })
    }
}
