//! sacctmgr's lists of associations, events and reservations.

use std::collections::BTreeSet;
use std::ops::Range;

use super::columns::Column;
use super::dump::{Cells, Dump};
use super::job::Held;
use crate::syntax::Version;
use crate::{Hostlist, Result};

const STATE_BASE: u64 = 0xf;
const STATE_FUTURE: u64 = 6;
const STATE_CLOUD: u64 = 0x80;
const STATE_POWERED_DOWN: u64 = 0x1000;
const STATE_MAINT: u64 = 0x8000;

/// `None` is a list that is not at hand.
#[derive(Default)]
pub struct Listings {
    pub associations: Option<Vec<Association>>,
    pub events: Option<Vec<Event>>,
    pub reservations: Option<Vec<Reservation>>,
}

impl Listings {
    /// Those that the lists name.
    pub fn clusters(&self) -> BTreeSet<&str> {
        let associations = self.associations.iter().flatten().map(|each| &*each.cluster);
        let events = self.events.iter().flatten().map(|each| &*each.cluster);
        let reservations = self.reservations.iter().flatten().map(|each| &*each.cluster);
        associations.chain(events).chain(reservations).filter(|name| !name.is_empty()).collect()
    }

    pub fn keep(&mut self, cluster: &str) {
        let is_kept = |name: &str| name.is_empty() || name.eq_ignore_ascii_case(cluster);
        self.associations.iter_mut().for_each(|list| list.retain(|each| is_kept(&each.cluster)));
        self.events.iter_mut().for_each(|list| list.retain(|each| is_kept(&each.cluster)));
        self.reservations.iter_mut().for_each(|list| list.retain(|each| is_kept(&each.cluster)));
    }
}

/// In all three, `cluster` is empty if the list does not name it.
pub struct Association {
    pub id: u64,
    pub cluster: String,
    pub account: String,
    /// Empty on an account's own association.
    pub user: String,
    pub partition: String,
    pub parent: String,
}

/// A time in which a node was out of service. With no node: a time in which the cluster had a certain size or, with a
/// state, in which its controller was down.
pub struct Event {
    pub cluster: String,
    pub node: String,
    pub span: Range<i64>,
    pub state: u64,
    pub held: Held,
}

pub struct Reservation {
    pub id: u64,
    pub cluster: String,
    pub span: Range<i64>,
    /// Slurm records GPUs only for a reservation that was made with `TRES=gres/gpu=N`.
    pub held: Held,
    pub is_maintenance: bool,
    pub ignores_jobs: bool,
    pub associations: Vec<u64>,
    /// Each once.
    pub nodes: Vec<String>,
}

impl Cells<'_> {
    fn required(&self, column: Column) -> Result<u64> {
        self.number(column)?.ok_or_else(|| self.invalid(column, "a number"))
    }

    fn span(&self) -> Result<Range<i64>> {
        let read = |column| match self.time(column)? {
            Some(time) if time.first != time.last => {
                Err(self.invalid(column, "one time: the clocks went back; save the list with SLURM_TIME_FORMAT=%s"))
            }
            time => Ok(time.map(|time| time.first)),
        };
        Ok(read(Column::Start)?.unwrap_or(0)..read(Column::End)?.unwrap_or(i64::MAX))
    }
}

fn list<T>(dump: &Dump, columns: &[Column], read: impl Fn(Cells) -> Result<T>) -> Result<Vec<T>> {
    columns.iter().try_for_each(|column| dump.require(&[*column], "this list needs"))?;
    let mut items = Vec::new();
    dump.for_each(|cells, _| {
        if !columns.iter().all(|column| cells.word(*column).is_empty()) && !cells.is_header()? {
            items.push(read(cells)?);
        }
        Ok(())
    })?;
    Ok(items)
}

impl Association {
    pub(super) const FORMAT: &str = "ID,Cluster,Account,User,Partition,ParentName";

    pub fn list(dump: &Dump) -> Result<Vec<Self>> {
        list(dump, &[Column::Id, Column::Account, Column::User, Column::ParentName], |cells| {
            let [cluster, account, user, partition, parent] =
                [Column::Cluster, Column::Account, Column::User, Column::Partition, Column::ParentName]
                    .map(|column| cells.string(column));
            Ok(Self { id: cells.required(Column::Id)?, cluster, account, user, partition, parent })
        })
    }
}

impl Event {
    pub(super) const FORMAT: &str = "Cluster,NodeName,Start,End,StateRaw,TRES";

    pub fn list(dump: &Dump) -> Result<Vec<Self>> {
        let mut events =
            list(dump, &[Column::NodeName, Column::Start, Column::End, Column::StateRaw, Column::Tres], |cells| {
                Ok(Self {
                    cluster: cells.string(Column::Cluster),
                    node: cells.string(Column::NodeName),
                    span: cells.span()?,
                    state: cells.required(Column::StateRaw)?,
                    held: Held::parse(cells.word(Column::Tres))?,
                })
            })?;
        // Slurm accounts these through their reservation.
        events.retain(|event| event.state & STATE_MAINT == 0);
        events.sort_by(|a, b| (&a.node, a.span.start).cmp(&(&b.node, b.span.start)));
        Ok(events)
    }

    /// Whether a node is down by plan, as this release of slurmdbd sees it.
    pub fn is_planned(&self, version: Version) -> bool {
        let is_off =
            self.state & STATE_POWERED_DOWN != 0 && (version >= Version::V23_11 || self.state & STATE_CLOUD != 0);
        is_off || self.state & STATE_BASE == STATE_FUTURE
    }
}

impl Reservation {
    pub(super) const FORMAT: &str = "ID,Cluster,Start,End,TRES,Flags,Assoc,NodeName";

    pub fn list(dump: &Dump) -> Result<Vec<Self>> {
        let mut reservations = list(
            dump,
            &[Column::Id, Column::Start, Column::End, Column::Tres, Column::Flags, Column::Assocs],
            |cells| {
                let (flags, ids) = (cells.string(Column::Flags).to_ascii_uppercase(), cells.string(Column::Assocs));
                // A minus marks an association that is kept out.
                let ids = ids
                    .split(',')
                    .filter(|id| !id.is_empty())
                    .map(|id| if id.starts_with('-') { Some(0) } else { id.parse().ok() });
                let mut nodes = Hostlist::parse(&cells.string(Column::NodeName))?.expand();
                nodes.sort_unstable();
                nodes.dedup();
                Ok(Self {
                    id: cells.required(Column::Id)?,
                    cluster: cells.string(Column::Cluster),
                    span: cells.span()?,
                    held: Held::parse(cells.word(Column::Tres))?,
                    is_maintenance: flags.split(',').any(|flag| flag == "MAINT"),
                    ignores_jobs: flags.split(',').any(|flag| flag == "IGNORE_JOBS"),
                    associations: ids
                        .collect::<Option<_>>()
                        .ok_or_else(|| cells.invalid(Column::Assocs, "a list of ids"))?,
                    nodes,
                })
            },
        )?;
        reservations.sort_by_key(|reservation| reservation.span.start);
        Ok(reservations)
    }
}
