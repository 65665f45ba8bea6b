//! Why a job waits.

use std::collections::{BTreeMap, BTreeSet};

use super::fit::{Cause, Lens, Scene, Standing};
use super::limits::Cost;
use super::{Atlas, Change};
use crate::slurm::state::{Condition, Demand, Job, Partition, Per, Request, Scope};
use crate::syntax::hostlist::fold_sorted;
use crate::syntax::text::plural;
use crate::syntax::time::{Elapsed, Stamp};
use crate::{Error, Result};

/// From the furthest from starting to the nearest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Never,
    #[serde(rename = "needs_person")]
    Person,
    BeginTime,
    #[serde(rename = "own_jobs")]
    Limit,
    Reservation,
    Hardware,
    Turn,
    /// Nothing that can be seen stops it.
    Unexplained,
    NotWaiting,
}

#[derive(serde::Serialize)]
pub struct Answer {
    pub verdict: Verdict,
    pub headline: &'static str,
    pub details: Vec<String>,
    /// Each cause, with how many nodes it rules out and their hostlist. Those that fit come last.
    #[serde(skip)]
    pub funnel: Vec<(String, usize, String)>,
    pub changes: Vec<Change>,
    pub notes: Vec<String>,
}

impl Verdict {
    fn headline(self) -> &'static str {
        match self {
            Self::Never => "It can never start as it was submitted.",
            Self::Person => "It needs a person to act.",
            Self::BeginTime => "It waits for the start time that it was given.",
            Self::Limit => "It waits for your own or your group's jobs.",
            Self::Reservation => "It waits for a reservation.",
            Self::Hardware => "It waits for hardware that other jobs hold.",
            Self::Turn => "It waits its turn.",
            Self::Unexplained => "It fits on paper, and nothing that can be seen stops it.",
            Self::NotWaiting => "It is not waiting.",
        }
    }
}

struct Case<'a, 'b> {
    scene: Scene<'a, 'b>,
    request: &'b Request,
    demand: Demand,
    partitions: Vec<&'a Partition>,
    jobs: &'b [Job],
    /// The waiting jobs that come first, and want the same nodes.
    ahead: Vec<&'b Job>,
    answer: Answer,
}

impl Atlas<'_> {
    /// `jobs` are all that run or wait, as far as they are known.
    pub fn why(&self, request: &Request, jobs: &[Job], script: Option<&str>) -> Result<Answer> {
        let notes = script.and_then(overwritten_devices).into_iter().collect();
        let mut answer = Answer {
            verdict: Verdict::NotWaiting,
            headline: "",
            details: Vec::new(),
            funnel: Vec::new(),
            changes: Vec::new(),
            notes,
        };
        if request.state == "PENDING" {
            answer = Case::new(self, request, jobs, answer)?.solve();
        } else {
            let since = request.start.map_or(String::new(), |start| format!(", and it started at {}", Stamp(start)));
            answer.details.push(format!("Its state is {}{since}.", request.state));
        }
        Ok(Answer { headline: answer.verdict.headline(), ..answer })
    }
}

impl<'a, 'b> Case<'a, 'b> {
    fn new(atlas: &'b Atlas<'a>, request: &'b Request, jobs: &'b [Job], answer: Answer) -> Result<Self> {
        let mut demand = request.demand.clone();
        let partitions: Vec<_> =
            atlas.state.partitions.iter().filter(|partition| demand.partitions.contains(&partition.name)).collect();
        let places: BTreeSet<_> = partitions.iter().flat_map(|partition| atlas.members(partition)).collect();
        if places.is_empty() {
            return Err(Error::NotFound(format!(
                "no node is shown to be in the job's partition, {}",
                demand.partitions.join(",")
            )));
        }
        let overlapping = atlas
            .state
            .partitions
            .iter()
            .filter(|partition| atlas.members(partition).iter().any(|place| places.contains(place)));
        let overlapping: BTreeSet<_> = overlapping.map(|partition| &*partition.name).collect();
        let is_ahead = |job: &&Job| {
            let (more, rank) = (job.more(), |priority, id| (priority, std::cmp::Reverse(id)));
            let is_ready = !more.planned_nodes.is_empty() || matches!(&*more.reason, "Resources" | "Priority");
            job.is_pending()
                && is_ready
                && rank(more.priority, job.raw_id) > rank(request.priority, request.raw_id)
                && job.partition.split(',').any(|name| overlapping.contains(name))
        };
        let (ahead, mut scene): (Vec<_>, _) = (jobs.iter().filter(is_ahead).collect(), Scene::new(atlas));
        scene.is_queued = true;
        for (job, start) in ahead.iter().filter_map(|job| Some((job, job.start?))) {
            for place in atlas.places_of(&job.more().planned_nodes) {
                scene.plans.entry(place).and_modify(|earliest| *earliest = start.min(*earliest)).or_insert(start);
            }
        }
        // Newer releases show their guess of the number of nodes as if the user had asked for it.
        let may_spread = demand.tasks > demand.max_nodes || demand.gpus.iter().any(|gpus| gpus.per == Per::Job);
        if may_spread
            && request.reason != "BadConstraints"
            && !partitions.iter().any(|partition| scene.fits(&demand, partition, Lens::NONE))
        {
            demand.max_nodes = demand.tasks.max(demand.gpu_count());
        }
        Ok(Self { scene, request, demand, partitions, jobs, ahead, answer })
    }

    fn say(&mut self, detail: String) {
        self.answer.details.push(detail);
    }

    fn solve(mut self) -> Answer {
        let standings: Vec<_> =
            self.partitions.iter().map(|partition| self.scene.standing(&self.demand, partition)).collect();
        let Some(best) = standings.iter().min_by_key(|standing| std::cmp::Reverse(standing.verdict)) else {
            return self.answer;
        };
        let (blocks, reason) = (self.blocks(), &self.request.reason);
        let is_limit = ["QOS", "Assoc", "Max"].iter().any(|start| reason.starts_with(start));
        let by_slurm = match best.verdict {
            Verdict::Unexplained | Verdict::Turn | Verdict::Hardware
                if is_limit && best.way.as_ref().is_none_or(|way| way.limits.is_empty()) =>
            {
                Verdict::Limit
            }
            Verdict::Unexplained if reason == "Priority" && !self.ahead.is_empty() => Verdict::Turn,
            Verdict::Hardware if reason == "Priority" && !self.ahead.is_empty() => Verdict::Turn,
            verdict => verdict,
        };
        self.answer.verdict = blocks.iter().map(|(verdict, ..)| *verdict).fold(by_slurm, Verdict::min);
        self.answer.details.extend(blocks.iter().map(|(_, detail, _)| detail.clone()));
        let rules: BTreeSet<_> = standings.iter().filter_map(|standing| standing.rule.as_deref()).collect();
        self.answer.details.extend(rules.into_iter().map(sentence));
        let causes = self.funnel();
        let first: Vec<_> = blocks.into_iter().map(|(.., change)| change).collect();
        self.answer.changes = self.scene.changes(self.request, &self.demand, &first);
        self.describe(best, by_slurm, &causes);
        // A new job loses this one's place in the queue.
        self.answer.changes.sort_by_key(|change| change.command.starts_with("sbatch"));
        if self.answer.changes.is_empty() && !first.is_empty() {
            self.answer
                .notes
                .extend(first.iter().map(|change| format!("To let it queue, {}: {}", change.words, change.command)));
        }
        self.answer
    }

    /// What keeps the scheduler from even looking at it, each with its cure.
    fn blocks(&self) -> Vec<(Verdict, String, Change)> {
        let (Request { id, reason, .. }, now) = (self.request, self.scene.atlas.state.now);
        let update = |words: &str, setting: &str| Change {
            words: words.into(),
            command: format!("scontrol update JobId={id} {setting}"),
        };
        let mut blocks = Vec::new();
        if let Some(dependency) = &self.request.dependency {
            let (verdict, words) = if reason == "DependencyNeverSatisfied" {
                (Verdict::Never, "can never be met")
            } else {
                (Verdict::Limit, "is not met yet")
            };
            blocks.push((
                verdict,
                format!("Its dependency {dependency} {words}."),
                update("drop its dependency", "Dependency="),
            ));
        }
        if let Some(throttle) = self.request.throttle.filter(|_| reason == "JobArrayTaskLimit") {
            let detail = format!("Its array may run {} at a time.", plural(throttle, "task"));
            blocks.push((
                Verdict::Limit,
                detail,
                update("let one more task run", &format!("ArrayTaskThrottle={}", throttle + 1)),
            ));
        }
        if let Some(begin) = self.request.eligible.filter(|begin| reason == "BeginTime" && *begin > now) {
            blocks.push((
                Verdict::BeginTime,
                format!("It may not begin before {}.", Stamp(begin)),
                update("let it begin now", "StartTime=now"),
            ));
        }
        if self.request.priority == 0 {
            let (who, words) = match &**reason {
                "JobHeldUser" => ("Its owner", "release it"),
                "JobHeldAdmin" => ("An admin", "ask an admin to release it"),
                _ => ("Slurm", "release it"),
            };
            blocks.push((
                Verdict::Person,
                format!("{who} has put it on hold."),
                Change { words: words.into(), command: format!("scontrol release {id}") },
            ));
        }
        blocks
    }

    /// The nodes that each cause rules out, and under `None` those that fit.
    fn funnel(&mut self) -> BTreeMap<Option<Cause>, Vec<usize>> {
        let (atlas, mut of_node) = (self.scene.atlas, BTreeMap::new());
        for partition in &self.partitions {
            for place in atlas.members(partition) {
                let cause = self.scene.check(*place, &self.demand, partition, Lens::ALL).err();
                of_node
                    .entry(*place)
                    .and_modify(|known: &mut Option<Cause>| {
                        *known = known.take().zip(cause.clone()).map(|(one, other)| one.max(other))
                    })
                    .or_insert(cause);
            }
        }
        let mut causes = BTreeMap::<_, Vec<_>>::new();
        of_node.into_iter().for_each(|(place, cause)| causes.entry(cause).or_default().push(place));
        let row = |(cause, places): (&Option<Cause>, &Vec<usize>)| {
            (cause.as_ref().map_or("fits on paper".to_owned(), Cause::words), places.len(), self.names(places))
        };
        let mut rows: Vec<_> = causes.iter().map(row).collect();
        rows.rotate_left(usize::from(causes.contains_key(&None)));
        self.answer.funnel = rows;
        causes
    }

    fn names(&self, places: &[usize]) -> String {
        fold_sorted(places.iter().map(|place| &*self.scene.atlas.state.nodes[*place].name).collect())
    }

    fn describe(&mut self, best: &Standing, verdict: Verdict, causes: &BTreeMap<Option<Cause>, Vec<usize>>) {
        let (atlas, reason) = (self.scene.atlas, &self.request.reason);
        if let Some((_, named)) = reason.split_once("UnavailableNodes:").filter(|(_, named)| {
            !named.is_empty() && self.demand.required_nodes.is_empty() && verdict > Verdict::Person
        }) {
            self.say(format!("{named} is incidental: the job does not ask for it. Slurm's reason lists whichever nodes of the partition are unavailable."));
        }
        let offline = causes
            .iter()
            .filter(|(cause, _)| matches!(cause, Some(Cause::Offline(_))))
            .flat_map(|(_, places)| places)
            .map(|place| &atlas.state.nodes[*place]);
        match verdict {
            Verdict::Never if best.rule.is_none() => {
                self.say("Its partition has too few nodes that could run it, even when they are empty.".into())
            }
            Verdict::Person if best.rule.is_some() => {
                self.offer(
                    "ask an admin to open the partition",
                    format!("scontrol update PartitionName={} State=UP", best.partition.name),
                );
            }
            Verdict::Person => {
                let nodes: Vec<_> = offline.collect();
                self.say("It cannot run without nodes that are out of service.".into());
                for node in nodes.iter().take(5) {
                    let Condition::Offline(words) = node.condition else { continue };
                    self.say(format!(
                        "{} is {words}{}.",
                        node.name,
                        node.reason.as_ref().map_or(String::new(), |reason| format!(": {reason:?}"))
                    ));
                }
                let names = fold_sorted(nodes.iter().map(|node| &*node.name).collect());
                self.offer(
                    "ask an admin to bring the nodes back",
                    format!("scontrol update NodeName={names} State=RESUME"),
                );
            }
            Verdict::Limit => self.describe_limit(best),
            Verdict::Reservation => self.say(format!(
                "A reservation keeps it from nodes that could run it. Its time limit is {}.",
                self.demand.seconds.map_or("UNLIMITED".to_owned(), |seconds| Elapsed(seconds).to_string())
            )),
            Verdict::Hardware | Verdict::Turn => self.describe_queue(best),
            Verdict::Unexplained if self.answer.verdict == verdict => {
                self.describe_doubt(causes.get(&None).map_or(&[], |places| places))
            }
            _ => {}
        }
    }

    fn offer(&mut self, words: &str, command: String) {
        self.answer.changes.push(Change { words: words.into(), command });
    }

    fn describe_limit(&mut self, best: &Standing) {
        let Some(limit) = best.limit else {
            return self
                .say(format!("Slurm names the limit {}, whose size cannot be seen from here.", self.request.reason));
        };
        let (cost, user) = (Cost::of(&self.demand).under(limit, best.partition), &self.request.user);
        let counts = |job: &&Job| match limit.owner.split(' ').collect::<Vec<_>>()[..] {
            ["QOS", name] => {
                let is_under = job.qos == name
                    || best.partition.own_qos.as_deref() == Some(name) && job.partition == best.partition.name;
                is_under
                    && (!limit.class.ends_with("User") || job.user == *user)
                    && limit.account.as_ref().is_none_or(|account| job.account == *account)
            }
            ["account", name] => {
                name == "root" || job.account == name || Some(&job.account) == self.demand.account.as_ref()
            }
            _ => job.user == *user && Some(&job.account) == self.demand.account.as_ref(),
        };
        let holds = |job: &Job| match &*limit.resource {
            "cpu" => job.cpus,
            "mem" => job.memory.unwrap_or(0),
            "node" => job.node_count,
            "jobs" => 1,
            tres => job
                .gpus
                .iter()
                .filter(|(model, _)| tres == "gres/gpu" || tres.strip_prefix("gres/gpu:") == Some(model))
                .map(|(_, count)| count)
                .sum(),
        };
        let mut running: Vec<_> = self
            .jobs
            .iter()
            .filter(|job| job.is_running() && limit.scope == Scope::Running && holds(job) > 0)
            .filter(counts)
            .collect();
        running.sort_by_key(|job| job.end);
        let mut used = limit.used;
        let enough = running.iter().position(|job| {
            used = used.saturating_sub(holds(job));
            used + cost <= limit.cap
        });
        if let Some((last, end)) = enough.and_then(|last| Some((last, running[last].end?))) {
            self.say(format!(
                "Enough is free once {}'s job {} has ended, by {} at the latest.",
                running[last].user,
                running[last].id,
                Stamp(end)
            ));
            if running[..=last].iter().all(|job| job.user == *user)
                && self.scene.fits(&self.demand, best.partition, Lens::ALL)
            {
                let ids: Vec<_> = running[..=last].iter().map(|job| &*job.id).collect();
                self.offer("give up the running work", format!("scancel {}", ids.join(" ")));
            }
        }
    }

    fn describe_queue(&mut self, best: &Standing) {
        if !self.ahead.is_empty() {
            let ids: Vec<_> = self.ahead.iter().take(5).map(|job| &*job.id).collect();
            self.say(format!(
                "Ahead of it in the queue for these nodes: {} ({}{}).",
                plural(self.ahead.len(), "job"),
                ids.join(", "),
                if self.ahead.len() > 5 { ", ..." } else { "" }
            ));
        }
        let (atlas, lens) = (self.scene.atlas, Lens { plans: false, ..Lens::ALL });
        let running = self.jobs.iter().filter(|job| job.is_running());
        let mut running: Vec<_> =
            running.filter_map(|job| Some((job.end?, job, atlas.places_of(&job.nodes)))).collect();
        running.sort_by_key(|(end, ..)| *end);
        let is_too_few = |count: &usize| {
            let mut scene = Scene::new(atlas);
            for (_, job, places) in &running[..*count] {
                places.iter().for_each(|place| scene.ended.entry(*place).or_default().push(job));
            }
            !scene.fits(&self.demand, best.partition, lens)
        };
        let needed = Vec::from_iter(0..=running.len()).partition_point(is_too_few);
        if let Some((end, job, _)) = needed.checked_sub(1).and_then(|last| running.get(last)) {
            self.say(format!(
                "By the time limits, enough hardware is free by {}, when job {} ends.",
                Stamp(*end),
                job.id
            ));
        }
        if let Some(start) = self.request.start.filter(|start| *start > atlas.state.now) {
            self.say(format!("Slurm expects it to start at {}.", Stamp(start)));
        }
    }

    fn describe_doubt(&mut self, fitting: &[usize]) {
        let (names, nodes) = (self.names(fitting), &self.scene.atlas.state.nodes);
        let listed = if fitting.len() <= 3 {
            fitting.iter().map(|place| &*nodes[*place].name).collect::<Vec<_>>().join(" and ")
        } else {
            names.clone()
        };
        self.say(format!(
            "{listed} {} on paper. If the job is new, the scheduler may not have come round to it yet.",
            if fitting.len() == 1 { "fits" } else { "fit" }
        ));
        if !self.request.unseen.is_empty() {
            self.say(format!(
                "It was submitted with {}, which can rule a node out unseen. Try it without.",
                self.request.unseen.join(" and ")
            ));
        }
        if !self.demand.other_gres.is_empty() {
            self.say(format!("It also asks for {}, which may be in use.", self.demand.other_gres.join(" and ")));
        }
        if self.demand.seconds.is_none() {
            self.say(
                "It has no time limit, so it overlaps any reservation to come, even one that is not shown.".into(),
            );
        }
        self.say("Otherwise suspect the nodes' configuration, such as Cores= in gres.conf.".into());
        self.offer(&format!("have an admin check the configuration on {names}"), "gresky check".into());
    }
}

fn sentence(words: &str) -> String {
    let mut letters = words.chars();
    // A login keeps its case.
    let first =
        letters.next().map(|first| if words.contains(" in account ") { first } else { first.to_ascii_uppercase() });
    first.into_iter().chain(letters).chain(['.']).collect()
}

/// A note on a script that sets `CUDA_VISIBLE_DEVICES` from anything but itself.
fn overwritten_devices(script: &str) -> Option<String> {
    let sets = |line: &&str| {
        let code = line.split('#').next().unwrap_or_default();
        let after = code.split_once("CUDA_VISIBLE_DEVICES=").filter(|(before, _)| {
            !before.ends_with(|c: char| c.is_alphanumeric() || c == '_') && !before.contains("echo")
        });
        after.is_some_and(|(_, value)| !value.contains("CUDA_VISIBLE_DEVICES"))
            || code.contains("unset CUDA_VISIBLE_DEVICES")
    };
    let line = crate::syntax::text::shortened(script.lines().find(sets)?.trim(), 80);
    Some(format!(
        "Its script overwrites CUDA_VISIBLE_DEVICES ({line}). Slurm sets that to the job's own GPUs, so the job may use those of others, or find none. Remove the line."
    ))
}
