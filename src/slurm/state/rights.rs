//! A user's accounts, QOS and limits. slurmdbd has the limits as they are inherited, and the controller their use.

use foldhash::HashMap;

use crate::syntax::record::{Record, megabytes, records, without_id};
use crate::syntax::{amount, time};

/// What a limit holds against its cap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    Job,
    Node,
    /// One job's amount times its minutes.
    JobMinutes,
    /// All running jobs together.
    Running,
    RunningMinutes,
    /// All that was ever used.
    Budget,
}

/// sacctmgr's field, the scope, the resource unless the field lists TRES, and where the controller shows the use.
type Class = (&'static str, Scope, &'static str, &'static str);

const OF_GROUPS: [Class; 5] = [
    ("GrpTRES", Scope::Running, "", "GrpTRES"),
    ("GrpJobs", Scope::Running, "jobs", "GrpJobs"),
    ("GrpSubmitJobs", Scope::Running, "submitted", "GrpSubmitJobs"),
    ("GrpTRESRunMins", Scope::RunningMinutes, "", "GrpTRESRunMins"),
    ("GrpTRESMins", Scope::Budget, "", "GrpTRESMins"),
];
const OF_JOBS: [Class; 4] = [
    ("MaxTRESPerJob", Scope::Job, "", ""),
    ("MaxTRESPerNode", Scope::Node, "", ""),
    ("MaxTRESMinsPerJob", Scope::JobMinutes, "", ""),
    ("MaxWall", Scope::Job, "minutes", ""),
];
const OF_ASSOCIATIONS: [Class; 2] =
    [("MaxJobs", Scope::Running, "jobs", "GrpJobs"), ("MaxSubmitJobs", Scope::Running, "submitted", "GrpSubmitJobs")];
const OF_USERS: [Class; 3] = [
    ("MaxTRESPerUser", Scope::Running, "", "MaxTRESPU"),
    ("MaxJobsPerUser", Scope::Running, "jobs", "MaxJobsPU"),
    ("MaxSubmitJobsPerUser", Scope::Running, "submitted", "MaxSubmitJobsPU"),
];
const OF_ACCOUNTS: [Class; 3] = [
    ("MaxTRESPerAccount", Scope::Running, "", "MaxTRESPA"),
    ("MaxJobsPerAccount", Scope::Running, "jobs", "MaxJobsPA"),
    ("MaxSubmitJobsPerAccount", Scope::Running, "submitted", "MaxSubmitJobsPA"),
];

#[derive(Clone, Debug)]
pub struct Limit {
    /// Such as `QOS short` or `account physics`.
    pub owner: String,
    pub class: &'static str,
    pub scope: Scope,
    /// A TRES, or `jobs`, `submitted` or `minutes`. Memory is in MB.
    pub resource: String,
    pub cap: u64,
    pub used: u64,
    /// For a QOS's limit on each account.
    pub account: Option<String>,
}

#[derive(Clone, Default)]
pub struct Association {
    /// Its own, and then those above it.
    pub accounts: Vec<String>,
    pub partition: Option<String>,
    pub is_default: bool,
    /// The default comes first. Empty if they are not known.
    pub qos: Vec<String>,
    /// Places in [`Rights::limits`].
    pub limits: Vec<usize>,
}

#[derive(Clone, Default)]
pub struct Qos {
    pub flags: String,
    pub limits: Vec<usize>,
}

#[derive(Clone, Default)]
pub struct Rights {
    pub user: String,
    /// Of those that partitions and reservations name.
    pub groups: Vec<String>,
    pub host: Option<String>,
    /// The default comes first.
    pub associations: Vec<Association>,
    pub qos: HashMap<String, Qos>,
    pub limits: Vec<Limit>,
}

const ASSOCIATION_HEAD: [&str; 4] = ["Account", "Partition", "DefaultQOS", "QOS"];
const QOS_HEAD: [&str; 2] = ["Name", "Flags"];

fn association_classes() -> Vec<Class> {
    [&OF_JOBS[..], &OF_ASSOCIATIONS].concat()
}

fn qos_classes() -> Vec<Class> {
    [&OF_GROUPS[..], &OF_JOBS, &OF_USERS, &OF_ACCOUNTS].concat()
}

/// sacctmgr's `format=` for associations, and that for QOS.
pub(super) fn formats() -> [String; 2] {
    [(&ASSOCIATION_HEAD[..], association_classes()), (&QOS_HEAD, qos_classes())].map(|(head, classes)| {
        format!(
            "format={}",
            head.iter().copied().chain(classes.iter().map(|class| class.0)).collect::<Vec<_>>().join(",")
        )
    })
}

/// Each resource with its text, from `cpu=8,mem=4G` or from a lone value.
fn entries<'a>(text: &'a str, resource: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    text.split(',').map(move |entry| entry.split_once('=').unwrap_or((resource, entry)))
}

fn quantity(resource: &str, text: &str) -> Option<u64> {
    match resource {
        "mem" => megabytes(text),
        "minutes" => time::duration(text.as_bytes()).map(|seconds| seconds as u64 / 60),
        _ => amount::count(text.as_bytes()),
    }
}

impl Rights {
    /// From `scontrol -o show assoc_mgr`, and sacctmgr's rows in the [`formats`].
    pub(super) fn read(user: &str, manager: &str, associations: &str, qos: &str) -> Self {
        let mut rights = Self { user: user.to_owned(), ..Self::default() };
        let all: Vec<_> = records(manager, "ClusterName").collect();
        let accounts: HashMap<_, _> = all
            .iter()
            .filter(|record| record.get("UserName").is_none())
            .map(|record| (record.get("Account"), record))
            .collect();
        let mut of_account = HashMap::<&str, Vec<usize>>::default();
        for record in all.iter().filter(|record| record.get("UserName").map(without_id) == Some(user)) {
            let (account, partition) = (record.get("Account").unwrap_or_default(), record.get("Partition"));
            let mut own = Association {
                partition: partition.map(str::to_owned),
                is_default: record.is_yes("DefAssoc"),
                ..Association::default()
            };
            let owner = format!("{user} in account {account}");
            own.limits = rights.add_group_limits(&owner, record);
            let parent = |name: &&str| accounts.get(&Some(*name))?.get("ParentAccount").map(without_id);
            for name in std::iter::successors(Some(account), parent).take(100) {
                let add = || {
                    accounts
                        .get(&Some(name))
                        .map_or(Vec::new(), |record| rights.add_group_limits(&format!("account {name}"), record))
                };
                own.limits.extend(&*of_account.entry(name).or_insert_with(add));
                own.accounts.push(name.to_owned());
            }
            let rows = associations.lines().map(|line| line.split('|').collect::<Vec<_>>());
            for row in rows.filter(|row| row.len() > 4 && row[..2] == [account, partition.unwrap_or_default()]) {
                own.qos = row[3].split(',').filter(|name| !name.is_empty()).map(str::to_owned).collect();
                own.qos.sort_by_key(|name| (name != row[2], name != "normal"));
                for (class, caps) in association_classes().into_iter().zip(&row[4..]) {
                    own.limits.extend(rights.add(&owner, class, caps, Some(record), None));
                }
            }
            rights.associations.push(own);
        }
        rights.associations.sort_by_key(|association| !association.is_default);
        let uses: HashMap<_, _> =
            records(manager, "QOS").map(|record| (record.get("QOS").map(without_id), record)).collect();
        let uid = all
            .iter()
            .filter_map(|record| record.get("UserName")?.strip_prefix(user)?.strip_prefix('(')?.strip_suffix(')'))
            .next();
        for row in qos.lines().map(|line| line.split('|').collect::<Vec<_>>()).filter(|row| row.len() > 2) {
            rights.add_qos(&row, uses.get(&Some(row[0])), uid.unwrap_or_default());
        }
        rights
    }

    fn add_qos(&mut self, row: &[&str], uses: Option<&Record>, uid: &str) {
        let (owner, mut limits) = (format!("QOS {}", row[0]), Vec::new());
        let (of_accounts, of_users) =
            uses.map_or(("", ""), |uses| uses.text.split_once("User Limits").unwrap_or((uses.text, "")));
        let part = |text, key: &str| Some(Record::new(str::split_once(text, key)?.1.split('}').next()?, 0));
        let own = part(of_users, &format!(" {uid}={{")).or_else(|| part(of_users, &format!("({uid})={{")));
        let accounts: std::collections::BTreeSet<_> =
            self.associations.iter().map(|own| own.accounts[0].clone()).collect();
        for (class, caps) in qos_classes().into_iter().zip(&row[2..]).filter(|(_, caps)| !caps.is_empty()) {
            if OF_ACCOUNTS.contains(&class) {
                for account in &accounts {
                    limits.extend(self.add(
                        &owner,
                        class,
                        caps,
                        part(of_accounts, &format!(" {account}={{")).as_ref(),
                        Some(account),
                    ));
                }
            } else {
                limits.extend(self.add(
                    &owner,
                    class,
                    caps,
                    if OF_USERS.contains(&class) { own.as_ref() } else { uses },
                    None,
                ));
            }
        }
        self.qos.insert(row[0].to_owned(), Qos { flags: row[1].to_owned(), limits });
    }

    fn add_group_limits(&mut self, owner: &str, record: &Record) -> Vec<usize> {
        OF_GROUPS
            .iter()
            .flat_map(|class| self.add(owner, *class, record.get(class.3).unwrap_or_default(), Some(record), None))
            .collect()
    }

    /// The controller writes `CAP(USED)`, with `N` for no cap.
    fn add(
        &mut self,
        owner: &str,
        class: Class,
        caps: &str,
        uses: Option<&Record>,
        account: Option<&String>,
    ) -> std::ops::Range<usize> {
        let (first, (class, scope, lone, key)) = (self.limits.len(), class);
        for (resource, text) in entries(caps, lone) {
            let mut uses = entries(uses.and_then(|uses| uses.get(key)).unwrap_or_default(), lone);
            let used = uses
                .find(|(own, _)| *own == resource)
                .and_then(|(_, text)| text.split(['(', ')']).nth(1)?.parse().ok());
            self.limits.extend(quantity(resource, without_id(text)).map(|cap| Limit {
                owner: owner.to_owned(),
                class,
                scope,
                resource: resource.to_owned(),
                cap,
                used: used.unwrap_or(0),
                account: account.cloned(),
            }));
        }
        first..self.limits.len()
    }
}
