//! A job's CPU time and memory, from the cgroup that Slurm makes for it.

use crate::Root;
use crate::usage::Claim;
use crate::usage::record::{MIB, Record, safe_name};

const MOUNT: &str = "/sys/fs/cgroup";
const USUAL_SLICE: &str = "system.slice";
const SCOPE: &str = "slurmstepd.scope/";
const SLUID_LENGTH: usize = 14;

#[derive(Default)]
pub struct Cgroup {
    /// The CPU counter as it was last read. `None` before the first time.
    last_ms: Option<u64>,
}

impl Cgroup {
    pub fn add_to(&mut self, record: &mut Record, claim: &Claim, root: &Root) {
        let Some((cpu_ms, bytes)) = version_2(claim, root).or_else(|| version_1(claim, root)) else {
            self.last_ms = self.last_ms.map(|_| 0);
            return;
        };
        let sum = record.cpu_ms.get_or_insert(0);
        // Between two steps a node may have no cgroup for the job, and the next one counts from 0.
        *sum = self.last_ms.map_or(cpu_ms.max(*sum), |last| *sum + cpu_ms.checked_sub(last).unwrap_or(cpu_ms));
        self.last_ms = Some(cpu_ms);
        record.peak_mib = record.peak_mib.max(bytes.map(|bytes| bytes / MIB));
    }
}

/// The sum of these lines of a file of keys and numbers. The first must be there.
fn stat(root: &Root, path: String, keys: &[&str]) -> Option<u64> {
    let text = root.value(path)?;
    let value =
        |key: &&str| text.lines().find_map(|line| line.strip_prefix(*key)?.strip_prefix(' ')?.parse::<u64>().ok());
    Some(keys[1..].iter().filter_map(value).fold(value(&keys[0])?, u64::saturating_add))
}

// The kernel's own peak counts the page cache, which grows to the limit in any job that reads much.

/// What the job's cgroup may be called.
pub fn names(claim: &Claim) -> Vec<String> {
    [format!("job_{}", claim.job_id)].into_iter().chain(claim.sluid.as_deref().map(safe_name)).collect()
}

fn version_2(claim: &Claim, root: &Root) -> Option<(u64, Option<u64>)> {
    let in_slice = |slice: &str| {
        let scopes = [String::new(), format!("{}_", claim.node)].map(|node| format!("{MOUNT}/{slice}/{node}{SCOPE}"));
        let mut jobs =
            scopes.iter().flat_map(|scope| names(claim).into_iter().map(move |name| format!("{scope}{name}")));
        jobs.find_map(|job| {
            let microseconds = stat(root, format!("{job}/cpu.stat"), &["usage_usec"])?;
            Some((microseconds / 1000, stat(root, format!("{job}/memory.stat"), &["anon", "shmem"])))
        })
    };
    // CgroupSlice in cgroup.conf may name another.
    let others =
        || root.list(MOUNT).into_iter().flatten().filter(|name| name.ends_with(".slice") && name != USUAL_SLICE);
    in_slice(USUAL_SLICE).or_else(|| others().find_map(|slice| in_slice(&slice)))
}

fn version_1(claim: &Claim, root: &Root) -> Option<(u64, Option<u64>)> {
    [String::new(), format!("_{}", claim.node)].iter().find_map(|node| {
        let job = format!("slurm{node}/uid_{}/job_{}", claim.uid?, claim.job_id);
        let nanoseconds: u64 = root.value(format!("{MOUNT}/cpuacct/{job}/cpuacct.usage"))?.parse().ok()?;
        let memory = stat(root, format!("{MOUNT}/memory/{job}/memory.stat"), &["total_rss", "total_shmem"]);
        Some((nanoseconds / 1_000_000, memory))
    })
}

/// The name of the cgroup of the job that a process is in.
pub fn job_of(pid: u32, root: &Root) -> Option<String> {
    let paths = root.value(format!("/proc/{pid}/cgroup"))?;
    let of_slurm = paths.lines().filter_map(|path| path.split_once(SCOPE).or(path.split_once(":/slurm")));
    let is_job = |part: &&str| part.starts_with("job_") || (part.starts_with('s') && part.len() == SLUID_LENGTH);
    of_slurm.flat_map(|(_, below)| below.split('/')).find(is_job).map(str::to_owned)
}
