//! Which lines of the files are for which node.

use std::collections::HashMap;

use indexmap::IndexMap;
use once_cell::unsync::OnceCell;

use super::finding::VersionSource;
use crate::slurm::conf::{Config, Declared, GresLine, NodeLine};
use crate::syntax::Version;
use crate::syntax::conf::Pair;
use crate::syntax::hostlist::{self, Hostlist, MAX_HOSTS};
use crate::{Error, Result};

/// Node names on all lines together, a name counting once per line.
const MAX_MENTIONS: u64 = 8 * MAX_HOSTS;

pub(super) struct Cluster<'a> {
    pub config: &'a Config<'a>,
    pub version: Version,
    pub version_source: VersionSource,
    /// Every name in either file.
    pub members: IndexMap<Box<str>, Member>,
    /// The gres.conf lines that have no `NodeName=`.
    pub shared_lines: Vec<u32>,
    pub name_faults: Vec<(Pair<'a>, NameFault)>,
    by_loose_name: OnceCell<HashMap<String, usize>>,
    gpu_nodes: OnceCell<String>,
}

/// A node's lines, as indexes into the configuration's.
#[derive(Clone, Default)]
pub(super) struct Member {
    pub definition: Option<u32>,
    pub lines: Vec<u32>,
    /// gres.conf lines that miss it only by padding, case or domain, or that say `DEFAULT`.
    pub near_lines: Vec<u32>,
}

pub(super) enum NameFault {
    Unreadable(Error),
    /// With the names spelled out.
    Suffix(String),
    /// With the names that this line alone has.
    Repeated {
        name: String,
        first_line: u32,
        others: String,
    },
}

impl<'a> Cluster<'a> {
    pub fn new(config: &'a Config<'a>, version: Version, version_source: VersionSource) -> Result<Self> {
        let mut cluster = Self {
            config,
            version,
            version_source,
            members: IndexMap::new(),
            shared_lines: Vec::new(),
            name_faults: Vec::new(),
            by_loose_name: OnceCell::new(),
            gpu_nodes: OnceCell::new(),
        };
        let mut mentions = 0;
        for (line, index) in config.nodes.iter().zip(0..) {
            if let Some(names) = cluster.names(line.names.value, || Some(line.names), &mut mentions)? {
                cluster.define(&names, line, index);
            }
        }
        let mut last: (&str, Vec<usize>) = ("", Vec::new());
        for (line, index) in config.gres.lines.iter().zip(0..) {
            let Some(nodes) = line.nodes else {
                cluster.shared_lines.push(index);
                continue;
            };
            // A node's lines mostly follow one another.
            if nodes != last.0 || last.1.len() != 1 {
                last = (nodes, Vec::new());
                if let Some(names) = cluster.names(nodes, || line.pairs().nodes, &mut mentions)? {
                    names.for_each(|name| last.1.push(cluster.member_index(name)));
                }
            }
            for member in &last.1 {
                let lines = &mut cluster.members[*member].lines;
                if lines.last() != Some(&index) {
                    lines.push(index);
                }
            }
        }
        cluster.find_near_lines();
        Ok(cluster)
    }

    fn names(
        &mut self,
        text: &'a str,
        pair: impl Fn() -> Option<Pair<'a>>,
        mentions: &mut u64,
    ) -> Result<Option<Hostlist<'a>>> {
        let (names, fault) = match Hostlist::parse(text) {
            Ok(names) if names.has_suffix() && self.version < Version::V23_11 => {
                let spelled_out = if names.len() <= 1024 { names.expand().join(",") } else { String::new() };
                (Some(names), Some(NameFault::Suffix(spelled_out)))
            }
            Ok(names) => (Some(names), None),
            Err(error) => (None, Some(NameFault::Unreadable(error))),
        };
        if let Some(fault) = fault {
            self.name_faults.extend(pair().map(|pair| (pair, fault)));
        }
        let count = names.as_ref().map_or(0, Hostlist::len);
        *mentions += count * (1 + text.len().min(4096) as u64 / 256);
        if *mentions > MAX_MENTIONS || self.members.len() as u64 > MAX_HOSTS {
            let place = pair().map(|pair| format!("{}:{}", pair.line.file, pair.line.number)).unwrap_or_default();
            return Err(
                Error::Limit(format!("more than {MAX_HOSTS} nodes, or {MAX_MENTIONS} mentions of one")).at(place)
            );
        }
        Ok(names)
    }

    fn member_index(&mut self, name: &str) -> usize {
        self.members.get_index_of(name).unwrap_or_else(|| self.members.insert_full(name.into(), Member::default()).0)
    }

    fn define(&mut self, names: &Hostlist, line: &NodeLine<'a>, index: u32) {
        let (first_new, mut repeated) = (self.members.len(), None);
        names.for_each(|name| match self.members.entry(name.into()).or_default() {
            Member { definition: Some(first), .. } => _ = repeated.get_or_insert((name.to_owned(), *first)),
            member => member.definition = Some(index),
        });
        if let Some((name, first)) = repeated {
            let first_line = self.config.nodes[first as usize].names.line.number;
            let others = hostlist::fold(&self.members[first_new..].keys().collect::<Vec<_>>());
            self.name_faults.push((line.names, NameFault::Repeated { name, first_line, others }));
        }
    }

    fn find_near_lines(&mut self) {
        let mut near = Vec::new();
        for (name, stray) in self.members.iter().filter(|(_, member)| member.definition.is_none()) {
            if name.eq_ignore_ascii_case("DEFAULT") || name.eq_ignore_ascii_case("ALL") {
                let lines = &stray.lines[..stray.lines.len().min(64)];
                near.extend(
                    (0..self.members.len())
                        .filter(|member| self.members[*member].lines.is_empty())
                        .map(|member| (member, lines.to_vec())),
                );
            } else if let Some(member) = self.meant_by(name) {
                near.push((member, stray.lines.clone()));
            }
        }
        near.into_iter().for_each(|(member, lines)| self.members[member].near_lines = lines);
    }

    fn meant_by(&self, name: &str) -> Option<usize> {
        let by_loose_name = self.by_loose_name.get_or_init(|| {
            let defined = self.members.iter().enumerate().filter(|(_, (_, member))| member.definition.is_some());
            defined.map(|(index, (name, _))| (loose(name), index)).collect()
        });
        by_loose_name.get(&loose(name)).copied()
    }

    /// A gres.conf line's names as slurm.conf spells them. Empty for `DEFAULT`.
    pub fn respelled(&self, nodes: &str) -> String {
        let mut names = Hostlist::parse(nodes).map(|names| names.expand()).unwrap_or_default();
        names.retain(|name| !name.eq_ignore_ascii_case("DEFAULT") && !name.eq_ignore_ascii_case("ALL"));
        for name in names
            .iter_mut()
            .filter(|name| self.members.get(name.as_str()).is_none_or(|member| member.definition.is_none()))
        {
            if let Some((meant, _)) = self.meant_by(name).and_then(|index| self.members.get_index(index)) {
                *name = meant.to_string();
            }
        }
        hostlist::fold(&names)
    }

    pub fn definition(&self, member: &Member) -> Option<&'a NodeLine<'a>> {
        member.definition.map(|index| &self.config.nodes[index as usize])
    }

    pub fn gres_line(&self, index: u32) -> &'a GresLine<'a> {
        &self.config.gres.lines[index as usize]
    }

    /// Whether gres.conf has other lines for some node that shares this one's line in slurm.conf.
    pub fn lists_nodes_apart(&self, member: &Member) -> bool {
        self.members.values().any(|other| other.definition == member.definition && other.lines != member.lines)
    }

    /// The nodes that slurm.conf gives GPUs, as a hostlist.
    pub fn gpu_nodes(&self) -> &str {
        self.gpu_nodes.get_or_init(|| {
            let has_gpus = |line: &NodeLine| {
                line.gres.is_some_and(|gres| Declared::list(gres).iter().any(|entry| entry.is("gpu")))
            };
            let lines: Vec<_> = self.config.nodes.iter().map(has_gpus).collect();
            let members =
                self.members.iter().filter(|(_, member)| member.definition.is_some_and(|line| lines[line as usize]));
            hostlist::fold(&members.map(|(name, _)| name).collect::<Vec<_>>())
        })
    }

    /// `SelectType` without `select/`, or this release's default.
    pub fn select_type(&self) -> &'a str {
        let default = if self.version < Version::V23_11 { "linear" } else { "cons_tres" };
        self.config
            .slurm
            .get("SelectType")
            .map_or(default, |pair| pair.value.strip_prefix("select/").unwrap_or(pair.value))
    }

    /// `mps`, and from 22.05 `shard`: shares of a GPU.
    pub fn is_shared(&self, name: &str) -> bool {
        name.eq_ignore_ascii_case("mps") || (name.eq_ignore_ascii_case("shard") && self.version >= Version::V22_05)
    }

    /// Whether slurm.conf is there and lists the nodes. If not, gres.conf is checked on its own.
    pub fn defines_nodes(&self) -> bool {
        !self.config.nodes.is_empty()
    }

    /// The node that slurmd takes itself for on a host with these names, the first of which counts most.
    pub fn node_on_host(&self, host_names: &[&str]) -> Option<String> {
        let mut hosts: HashMap<String, String> = HashMap::new();
        for line in &self.config.nodes {
            if let Some((Ok(nodes), Ok(names))) =
                line.hostnames.map(|hosts| (Hostlist::parse(line.names.value), Hostlist::parse(hosts.value)))
            {
                for (host, node) in names.expand().into_iter().zip(nodes.expand()) {
                    hosts.entry(host).or_insert(node);
                }
            }
        }
        let is_node = |name: &str| {
            self.members.get(name).is_some_and(|member| member.definition.is_some() || !self.defines_nodes())
        };
        let exact = |name: &&str| hosts.get(*name).cloned().or_else(|| is_node(name).then(|| (*name).to_owned()));
        // In place of the DNS look-up with which slurmd learns its long name.
        let in_any_domain = |name: &&str| {
            let names = hosts
                .iter()
                .map(|(host, node)| (&**host, &**node))
                .chain(self.members.keys().map(|name| (&**name, &**name)));
            let matching = names.filter(|(host, node)| host.split('.').next() == Some(name) && is_node(node));
            matching.map(|(_, node)| node).min().map(str::to_owned)
        };
        host_names
            .iter()
            .find_map(exact)
            .or_else(|| host_names.iter().find_map(in_any_domain))
            .or_else(|| exact(&"localhost"))
    }
}

/// A name without its domain, case and zero padding.
fn loose(name: &str) -> String {
    let mut loose = String::new();
    for c in name.chars().take_while(|c| *c != '.') {
        if c != '0' || loose.ends_with(|last: char| last.is_ascii_digit()) {
            loose.push(c.to_ascii_lowercase());
        }
    }
    loose
}
