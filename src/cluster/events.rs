//! What has happened to a user's jobs between two polls.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::slurm::state::{Job, overlaps};
use crate::syntax::time::Stamp;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    Started,
    Finished,
    NearLimit,
}

/// Its JSON is a stored format, which docs/dashboard.md describes.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Event {
    gresky_event: u32,
    /// The same for every watcher that sees it.
    pub key: String,
    pub kind: EventKind,
    /// When it happened, in seconds since 1970, and in local time.
    pub time: i64,
    pub timestamp: String,
    pub job_id: String,
    pub name: String,
    pub user: String,
    pub partition: String,
    pub gpu_label: String,
    pub cpus: u64,
    pub mem_mb: Option<u64>,
    /// Slurm's final state, or `REQUEUED` or `UNKNOWN`.
    pub outcome: Option<String>,
    pub exit_code: Option<String>,
    /// When its time limit is up.
    pub end: Option<i64>,
    pub stdout: Option<String>,
}

impl Event {
    pub fn is_in(&self, partitions: &[String]) -> bool {
        overlaps(&self.partition, partitions)
    }
}

fn has_started(job: &Job) -> bool {
    !job.is_pending() && job.state != "CONFIGURING" && job.start.is_some() && (!job.is_over() || !job.nodes.is_empty())
}

/// The jobs that were not over, and that the controller no longer lists.
pub fn vanished<'a>(before: &'a [Job], after: &[Job]) -> Vec<&'a Job> {
    let listed: foldhash::HashSet<_> = after.iter().map(|job| job.raw_id).collect();
    before.iter().filter(|job| !job.is_over() && !listed.contains(&job.raw_id)).collect()
}

/// `before` is `None` at the first poll. `recalled` is what slurmdbd has on the [`vanished`] jobs. A time limit is near
/// within `warning` seconds, or within half of it.
pub fn events(
    cluster: &str,
    before: Option<&[Job]>,
    after: &[Job],
    recalled: &[Job],
    now: i64,
    warning: i64,
) -> Vec<Event> {
    let event = |job: &Job, kind, time: Option<i64>, outcome: Option<&str>| {
        let (more, time) = (job.more(), time.unwrap_or(now).min(now));
        let (start, end) = (job.start.filter(|_| has_started(job)), job.end.filter(|_| kind != EventKind::Finished));
        let limit = end.filter(|_| kind == EventKind::NearLimit).map_or(String::new(), |end| format!("/{end}"));
        Event {
            gresky_event: 1,
            key: format!("{cluster}/{}/{}/{kind:?}{limit}", job.raw_id, start.unwrap_or(0)),
            kind,
            time,
            timestamp: Stamp(time).to_string(),
            job_id: job.id.clone(),
            name: more.name.clone(),
            user: job.user.clone(),
            partition: job.partition.clone(),
            gpu_label: job.gpu_label(),
            cpus: job.cpus,
            mem_mb: job.memory,
            outcome: outcome.map(str::to_owned),
            exit_code: Some(more.exit.clone()).filter(|_| job.is_over()),
            end,
            stdout: more.stdout.clone(),
        }
    };
    let gone = vanished(before.unwrap_or_default(), after).into_iter().map(|job| {
        match recalled.iter().rfind(|own| own.raw_id == job.raw_id) {
            Some(last) => {
                let more = job.more.clone().map(|mut more| {
                    more.exit.clone_from(&last.more().exit);
                    more
                });
                Job {
                    state: last.state.clone(),
                    start: last.start,
                    end: last.end,
                    nodes: last.nodes.clone(),
                    more,
                    ..job.clone()
                }
            }
            None => {
                Job { state: "UNKNOWN".into(), start: job.start.filter(|_| has_started(job)), end: None, ..job.clone() }
            }
        }
    });
    let (gone, mut events): (Vec<_>, _) = (gone.collect(), Vec::new());
    let earlier: Option<HashMap<_, _>> = before.map(|jobs| jobs.iter().map(|job| (job.raw_id, job)).collect());
    for (job, is_gone) in after.iter().map(|job| (job, false)).chain(gone.iter().map(|job| (job, true))) {
        if let Some(earlier) = &earlier {
            let was = earlier.get(&job.raw_id);
            let run = was.filter(|was| has_started(was));
            let is_same_run = run.is_some_and(|run| run.start == job.start && has_started(job));
            events.extend(
                run.filter(|run| !is_same_run && !run.is_over())
                    .map(|run| event(run, EventKind::Finished, None, Some("REQUEUED"))),
            );
            events.extend((has_started(job) && !is_same_run).then(|| event(job, EventKind::Started, job.start, None)));
            let was_over = was.is_some_and(|was| was.is_over() && was.start == job.start);
            // slurmdbd may lag, and still show a job that the controller has dropped as running.
            let outcome = if job.is_over() { &job.state } else { "UNKNOWN" };
            events.extend(
                ((job.is_over() || is_gone) && !was_over)
                    .then(|| event(job, EventKind::Finished, job.end, Some(outcome))),
            );
        }
        let is_near = job.end.zip(job.more().limit).is_some_and(|(end, limit)| end - now <= warning.min(limit / 2));
        events.extend(
            (job.state == "RUNNING" && is_near && !is_gone && warning > 0)
                .then(|| event(job, EventKind::NearLimit, None, None)),
        );
    }
    events.sort_by_key(|event| event.time);
    events
}
