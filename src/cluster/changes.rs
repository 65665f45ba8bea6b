//! Looks for the smallest change to a waiting job with which it would start now.

use std::collections::BTreeSet;

use super::Verdict;
use super::fit::Scene;
use crate::slurm::state::{Demand, Gpus, Memory, Per, Request};
use crate::syntax::Version;
use crate::syntax::time::Elapsed;

/// For the user to type the command, and for the scheduler to come round.
const MARGIN_MINUTES: u64 = 2;

#[derive(Clone, serde::Serialize)]
pub struct Change {
    pub words: String,
    pub command: String,
}

/// A changed job. `loss` is how much the user gives up, where 1 is all of one resource.
#[derive(Clone)]
struct Draft {
    demand: Demand,
    loss: f64,
    words: Vec<String>,
    /// For `scontrol update`, or for sbatch if they start with `--`.
    settings: Vec<String>,
}

/// A number of a job that can be lowered.
#[derive(Clone, Copy, PartialEq)]
enum Size {
    Minutes,
    Memory,
    Cpus,
    Gpus,
}

struct Search<'a, 'b, 'c> {
    scene: &'c Scene<'a, 'b>,
    request: &'c Request,
}

impl Draft {
    fn with(&self, loss: f64, words: String, setting: String, edit: impl FnOnce(&mut Demand)) -> Self {
        let mut draft = self.clone();
        edit(&mut draft.demand);
        draft.loss += loss;
        draft.words.push(words);
        // A later change of the same setting includes the earlier one.
        draft.settings.retain(|own| own.split('=').next() != setting.split('=').next());
        draft.settings.push(setting);
        draft
    }
}

impl Scene<'_, '_> {
    /// The best few, the smallest first. `first` are those that the job needs in any case.
    pub(super) fn changes(&self, request: &Request, demand: &Demand, first: &[Change]) -> Vec<Change> {
        let (search, base) = (
            Search { scene: self, request },
            Draft { demand: demand.clone(), loss: 0.0, words: Vec::new(), settings: Vec::new() },
        );
        let mut found = if search.starts(demand) { vec![base.clone()] } else { search.steps(&base) };
        if found.is_empty() {
            let shorter = base
                .demand
                .seconds
                .is_none_or(|seconds| seconds > 600)
                .then(|| search.lowered(&base, Size::Minutes, 10));
            let of_switch = search.switches(&base).into_iter().flat_map(|draft| search.steps(&draft));
            // Another change may only work once the time limit has been cut too.
            let of_time = shorter.iter().flat_map(|draft| search.steps(draft)).filter(|draft| draft.settings.len() > 1);
            found = of_switch.chain(of_time).collect();
        }
        let is_anew = |draft: &Draft| draft.settings.iter().any(|setting| setting.starts_with("--"));
        found.retain(|draft| !is_anew(draft) || draft.settings.len() == 1);
        found.sort_by(|one, other| one.loss.total_cmp(&other.loss));
        let mut seen = BTreeSet::new();
        found.retain(|draft| {
            seen.insert(
                draft
                    .settings
                    .iter()
                    .map(|setting| setting.split('=').next().map(str::to_owned))
                    .collect::<BTreeSet<_>>(),
            )
        });
        let change = |draft: Draft| {
            if is_anew(&draft) {
                let words = format!("cancel it, and {} in a new job", draft.words[0]);
                return Some(Change { words, command: format!("sbatch {} ...", draft.settings[0]) });
            }
            let update = (!draft.settings.is_empty())
                .then(|| format!("scontrol update JobId={} {}", request.id, draft.settings.join(" ")));
            let words: Vec<_> =
                draft.words.into_iter().chain(first.iter().map(|change| change.words.clone())).collect();
            let commands: Vec<_> =
                update.into_iter().chain(first.iter().map(|change| change.command.clone())).collect();
            (!commands.is_empty()).then(|| Change { words: words.join(", and "), command: commands.join(" && ") })
        };
        found.into_iter().take(3).filter_map(change).collect()
    }
}

impl Search<'_, '_, '_> {
    fn starts(&self, demand: &Demand) -> bool {
        let partitions =
            self.scene.atlas.state.partitions.iter().filter(|partition| demand.partitions.contains(&partition.name));
        partitions.into_iter().any(|partition| self.scene.standing(demand, partition).verdict == Verdict::Unexplained)
    }

    /// Each one more change that starts it.
    fn steps(&self, draft: &Draft) -> Vec<Draft> {
        let switched = self.switches(draft).into_iter().filter(|draft| self.starts(&draft.demand));
        switched
            .chain(
                [Size::Minutes, Size::Memory, Size::Cpus, Size::Gpus]
                    .into_iter()
                    .filter_map(|size| self.largest(draft, size)),
            )
            .collect()
    }

    fn switches(&self, draft: &Draft) -> Vec<Draft> {
        let (atlas, demand, mut drafts) = (self.scene.atlas, &draft.demand, Vec::new());
        let is_open = |partition: &&&crate::slurm::state::Partition| {
            partition.closed.is_none() && !demand.partitions.contains(&partition.name)
        };
        let is_moved = draft.settings.iter().any(|setting| setting.starts_with("Partition="));
        for name in atlas.partitions.iter().filter(|_| !is_moved).filter(is_open).map(|partition| &partition.name) {
            drafts.push(draft.with(
                0.2,
                format!("move it to partition {name}"),
                format!("Partition={name}"),
                |demand| demand.partitions = vec![name.clone()],
            ));
        }
        let associations = atlas.state.rights.iter().flat_map(|rights| &rights.associations);
        for own in associations {
            let (account, is_current) = (&own.accounts[0], demand.account.as_ref() == Some(&own.accounts[0]));
            if !is_current && demand.qos.as_ref().is_none_or(|qos| own.qos.contains(qos)) {
                drafts.push(draft.with(
                    0.3,
                    format!("charge it to account {account}"),
                    format!("Account={account}"),
                    |demand| demand.account = Some(account.clone()),
                ));
            }
            for qos in own.qos.iter().filter(|qos| is_current && demand.qos.as_ref() != Some(qos)) {
                drafts.push(draft.with(0.25, format!("give it QOS {qos}"), format!("QOS={qos}"), |demand| {
                    demand.qos = Some(qos.clone())
                }));
            }
        }
        let own = atlas.state.partitions.iter().filter(|partition| demand.partitions.contains(&partition.name));
        let ways: Vec<_> = own.filter_map(|partition| atlas.ways(partition, demand).ok()).flatten().collect();
        for own in
            atlas.state.reservations.iter().filter(|own| own.is_active && ways.iter().any(|way| atlas.admits(own, way)))
        {
            let name = &own.name;
            drafts.push(draft.with(
                0.15,
                format!("use reservation {name}"),
                format!("ReservationName={name}"),
                |demand| demand.reservation = Some(name.clone()),
            ));
        }
        type Clear = fn(&mut Demand);
        let removable: [(bool, f64, &str, &str, Clear); 4] = [
            (!demand.required_nodes.is_empty(), 0.1, "let it run on any node", "ReqNodeList=", |demand| {
                demand.required_nodes = Default::default()
            }),
            (!demand.excluded_nodes.is_empty(), 0.3, "exclude no node", "ExcNodeList=", |demand| {
                demand.excluded_nodes = Default::default()
            }),
            (demand.reservation.is_some(), 0.3, "leave its reservation", "ReservationName=", |demand| {
                demand.reservation = None
            }),
            (!demand.features.is_empty(), 0.45, "drop its --constraint", "Features=", |demand| demand.features.clear()),
        ];
        let removed = removable.into_iter().filter(|(is_set, ..)| *is_set);
        drafts.extend(
            removed.map(|(_, loss, words, setting, clear)| draft.with(loss, words.into(), setting.into(), clear)),
        );
        if let [gpus @ Gpus { model: Some(own), .. }] = &demand.gpus[..] {
            let is_like = |stock: &&crate::slurm::state::Stock| {
                stock.model != *own
                    && stock.model != "gpu"
                    && (!stock.is_mig() || crate::syntax::tres::is_mig_type(own))
            };
            let models: BTreeSet<_> = atlas
                .state
                .nodes
                .iter()
                .flat_map(|node| &node.gpus)
                .filter(is_like)
                .map(|stock| &stock.model)
                .collect();
            let retyped = |model: &String| {
                self.with_gpus(
                    draft,
                    0.45,
                    format!("ask for {model} GPUs"),
                    Gpus { model: Some(model.clone()), ..gpus.clone() },
                )
            };
            drafts.extend(models.into_iter().filter_map(retyped));
        }
        drafts
    }

    fn with_gpus(&self, draft: &Draft, loss: f64, words: String, gpus: Gpus) -> Option<Draft> {
        let (prefix, model) =
            (self.request.gres_prefix, gpus.model.as_ref().map_or(String::new(), |model| format!("{model}:")));
        let release = self.scene.atlas.state.config.value("SLURM_VERSION").parse::<Version>();
        // 22.05 adds a new type to the old one, which ruins the job, and refuses to change the GPUs of a task.
        let is_plain = gpus.model == draft.demand.gpus[0].model && matches!(gpus.per, Per::Node | Per::Job);
        let (loss, setting) = if is_plain || release.is_ok_and(|release| release >= Version::V24_11) {
            let key = ["TresPerNode", "TresPerJob", "TresPerTask", "TresPerSocket"][gpus.per as usize];
            (loss, format!("{key}={prefix}gpu:{model}{}", gpus.count))
        } else {
            let option = ["--gres=gpu:", "--gpus=", "--gpus-per-task=", "--gpus-per-socket="][gpus.per as usize];
            (loss + 1.0, format!("{option}{model}{}", gpus.count))
        };
        // The setting would replace its other GRES.
        draft.demand.other_gres.is_empty().then(|| draft.with(loss, words, setting, |demand| demand.gpus = vec![gpus]))
    }

    /// `None` if it cannot be lowered with one setting.
    fn current(&self, demand: &Demand, size: Size) -> Option<u64> {
        match (size, demand.memory, &demand.gpus[..]) {
            (Size::Minutes, ..) => Some(demand.seconds.map_or(365 * 1440, |seconds| seconds as u64 / 60)),
            (Size::Memory, Memory::PerNode(0), _) => self.scene.atlas.state.nodes.iter().map(|node| node.memory).max(),
            (Size::Memory, Memory::PerNode(each) | Memory::PerCpu(each), _) => Some(each),
            (Size::Cpus, ..) if demand.tasks == 1 && demand.cpus == demand.cpus_per_node => Some(demand.cpus),
            (Size::Gpus, _, [gpus]) if demand.other_gres.is_empty() => Some(gpus.count),
            _ => None,
        }
    }

    fn lowered(&self, draft: &Draft, size: Size, value: u64) -> Draft {
        let share = 1.0 - value as f64 / self.current(&draft.demand, size).unwrap_or(value).max(1) as f64;
        match (size, draft.demand.memory) {
            (Size::Minutes, _) => {
                let limit = Elapsed(value as i64 * 60);
                // A time limit is most often a guess, and far too high.
                draft.with(
                    share * if value >= 30 { 0.15 } else { 0.6 },
                    format!("cut its time limit to {limit}"),
                    format!("TimeLimit={limit}"),
                    |demand| demand.seconds = Some(limit.0),
                )
            }
            (Size::Memory, Memory::PerCpu(_)) => draft.with(
                0.1 + share,
                format!("ask for {value} MB for each CPU"),
                format!("MinMemoryCPU={value}"),
                |demand| demand.memory = Memory::PerCpu(value),
            ),
            (Size::Memory, _) => {
                draft.with(0.1 + share, format!("ask for {value} MB"), format!("MinMemoryNode={value}"), |demand| {
                    demand.memory = Memory::PerNode(value)
                })
            }
            (Size::Cpus, _) => {
                let setting = format!("NumCPUs={value}-{value} CPUsPerTask={value} MinCPUsNode={value}");
                draft.with(
                    0.1 + share,
                    format!("ask for {}", crate::syntax::text::plural(value, "CPU")),
                    setting,
                    |demand| (demand.cpus, demand.cpus_per_node) = (value, value),
                )
            }
            (Size::Gpus, _) => {
                let gpus = Gpus { count: value, ..draft.demand.gpus[0].clone() };
                let words = format!(
                    "ask for {}{}",
                    crate::syntax::text::plural(value, "GPU"),
                    ["", " in all", " a task", " a socket"][gpus.per as usize]
                );
                self.with_gpus(draft, 0.2 + share, words, gpus).unwrap_or_else(|| draft.clone())
            }
        }
    }

    /// With the largest value of that size that starts it.
    fn largest(&self, draft: &Draft, size: Size) -> Option<Draft> {
        let starts = |value| self.starts(&self.lowered(draft, size, value).demand);
        let (mut low, mut high) = (if size == Size::Memory { 100 } else { 1 }, self.current(&draft.demand, size)?);
        if low >= high || !starts(low) {
            return None;
        }
        while high - low > 1 {
            let middle = low.midpoint(high);
            (low, high) = if starts(middle) { (middle, high) } else { (low, middle) };
        }
        // A bound that comes nearer as time passes needs a margin, and a fixed one does not.
        let longer = self.lowered(draft, size, high).demand;
        let partitions =
            self.scene.atlas.state.partitions.iter().filter(|partition| longer.partitions.contains(&partition.name));
        let is_moving = size == Size::Minutes
            && partitions.into_iter().any(|partition| self.scene.standing(&longer, partition).verdict > Verdict::Limit);
        let value = low.checked_sub(if is_moving { MARGIN_MINUTES } else { 0 }).filter(|value| *value > 0)?;
        Some(self.lowered(draft, size, value))
    }
}
