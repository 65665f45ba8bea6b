//! One entry of config.yaml: the keys that every alert has, and the filter that they make.

use std::collections::BTreeSet;

use foldhash::HashSet;
use lettre::message::Mailbox;

use super::Kind;
use super::config::Site;
use super::keys::{Keys, Work};
use super::rule::Rule;
use super::run::Labels;
use super::template::Template;
use crate::Hostlist;

pub(super) const ALL_PARTITIONS: &str = "ALL-PARTITIONS";

pub struct Entry {
    pub name: String,
    pub kind: &'static Kind,
    pub cluster: String,
    /// `*` is all.
    pub partitions: Vec<String>,
    pub title: String,
    pub subject: String,
    pub admins: Vec<Mailbox>,
    pub(super) is_enabled: bool,
    pub(super) excluded_users: HashSet<String>,
    pub(super) excluded_qos: Vec<String>,
    excluded_partitions: Vec<String>,
    pub(super) nodes: Option<HashSet<String>>,
    pub(super) least_seconds: f64,
    pub(super) least_coverage: f64,
    pub(super) with_running: bool,
    pub(super) rule: Box<dyn Rule>,
    pub(super) template: Template,
    /// The placeholders that repeat a key.
    pub(super) settings: Vec<(&'static str, String)>,
    /// The partition lists of this alert's entries for the cluster, as the logs have them.
    pub(super) sibling_lists: Vec<String>,
}

impl Entry {
    pub(super) fn read(kind: &'static Kind, keys: &mut Keys, site: &Site) -> Self {
        keys.require("cluster", Work::Judging, "names the cluster as slurmdbd does");
        keys.require("partitions", Work::Judging, "lists the partitions, or is \"*\" for all");
        let setting = |(tag, key, default): &(&'static str, &'static str, Option<&str>)| {
            Some((*tag, keys.text(key).or(*default)?.trim_end_matches('%').to_owned()))
        };
        let mut entry = Self {
            settings: kind.settings.iter().filter_map(setting).collect(),
            name: keys.owner.0.to_owned(),
            kind,
            cluster: keys.text("cluster").unwrap_or_default().to_owned(),
            partitions: keys.list("partitions"),
            title: keys.text("report_title").unwrap_or(kind.title).to_owned(),
            subject: keys.text("email_subject").unwrap_or(kind.subject).to_owned(),
            admins: Vec::new(),
            is_enabled: keys.flag("enabled").unwrap_or(true),
            excluded_users: keys
                .list("excluded_users")
                .iter()
                .flat_map(|item| item.split_whitespace())
                .map(str::to_owned)
                .collect(),
            excluded_qos: keys.list("excluded_qos"),
            excluded_partitions: keys.list("excluded_partitions"),
            nodes: read_nodes(keys),
            least_seconds: 60.0 * keys.number("min_run_time").unwrap_or(0.0),
            least_coverage: keys.number("min_coverage").unwrap_or(kind.least_coverage),
            with_running: keys.flag("include_running_jobs").unwrap_or(false),
            rule: (kind.read)(keys),
            template: Template::default(),
            sibling_lists: Vec::new(),
        };
        // Any entry may have it, though only some alerts heed it.
        keys.flag("show_all_users");
        if entry.least_coverage > 1.0 {
            keys.fault("min_coverage", "is a share from 0 to 1, such as 0.25");
        }
        keys.stops = Work::Letters;
        entry.admins = keys.mailboxes("admin_emails");
        entry.template = entry.read_template(keys, site).unwrap_or_default();
        entry
    }

    fn read_template(&self, keys: &mut Keys, site: &Site) -> Option<Template> {
        keys.require("email_file", Work::Letters, "names the mail's template");
        let name = std::path::Path::new(keys.text("email_file")?);
        if site.templates.is_none() && name.is_relative() && !name.exists() {
            keys.fault("email_file", "needs email-files-path, the folder of the templates");
            return None;
        }
        let path = site.templates.map_or(name.to_owned(), |folder| folder.join(name));
        let text = (site.files)(&path).map_err(|error| {
            let beside = crate::Root::default().list(path.parent().unwrap_or(&path)).unwrap_or_default();
            let hint = crate::syntax::text::suggestion(&name.to_string_lossy(), beside.iter().map(|name| &**name));
            keys.fault("email_file", format_args!("is of no use: {error}{hint}"));
        });
        let known: Vec<_> = self.kind.placeholders().collect();
        let (template, faults) = Template::parse(&text.ok()?, &known);
        for fault in faults {
            keys.fault("email_file", format_args!("{}: {fault}", path.display()));
        }
        for (tag, key, default) in self.kind.settings {
            if default.is_none() && template.has(tag) {
                keys.require(key, Work::Letters, &format!("{} needs for <{tag}>", path.display()));
            }
        }
        Some(template)
    }

    pub(super) fn is_on(&self, cluster: &str) -> bool {
        cluster.is_empty() || self.cluster.eq_ignore_ascii_case(cluster)
    }

    /// The key that keeps such jobs out of every figure, if one does.
    pub(super) fn bars(&self, labels: &Labels) -> Option<&'static str> {
        let has = |names: &[String], name: &str| names.iter().any(|own| own == name);
        let bars = [
            ("cluster", !self.is_on(&labels.cluster)),
            ("partitions", !has(&self.partitions, &labels.partition) && !has(&self.partitions, "*")),
            ("excluded_partitions", has(&self.excluded_partitions, &labels.partition)),
            ("excluded_qos", self.excluded_qos.iter().any(|qos| qos.eq_ignore_ascii_case(&labels.qos))),
        ];
        bars.into_iter().find_map(|(key, bars)| bars.then_some(key))
    }

    pub fn logged_partitions(&self) -> String {
        match self.partitions.iter().map(String::as_str).collect::<BTreeSet<_>>() {
            names if names.contains("*") => ALL_PARTITIONS.to_owned(),
            names => Vec::from_iter(names).join(","),
        }
    }
}

fn read_nodes(keys: &mut Keys) -> Option<HashSet<String>> {
    keys.node("nodelist")?;
    let text = keys.items("nodelist").join(",");
    let list = Hostlist::parse(&text)
        .map_err(|error| keys.fault("nodelist", format_args!("is not a list of nodes: {error}")))
        .ok()?;
    Some(list.expand().into_iter().collect())
}
