//! `accounts`: sreport's AccountUtilizationByUser, with no GPU-second listed twice.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{Kind, Report, Study, around_used, file_columns, used, whole_hours};
use crate::slurm::accounting::{Association, Column, Held, proper_name};
use crate::table::{Cell, Table};

pub(super) const KIND: Kind = Kind {
    name: "accounts",
    title: "GPU use by account and user",
    file: "account_utilization",
    file_has_header: false,
    columns: &[Column::Account, Column::User],
    is_hourly: false,
    report,
    file_table,
};

/// Far deeper than any site's tree, and an end to a loop in a saved one.
const MAX_DEPTH: usize = 100;

/// An account, a user, and the partition if the association is for one.
pub(super) type Place<'a> = (&'a str, &'a str, &'a str);

/// Each association's jobs, and its share of reservations' idle time.
pub(super) fn by_association(study: &Study) -> BTreeMap<Place<'_>, Held> {
    fn place(known: &Association) -> Place<'_> {
        (&known.account, &known.user, &known.partition)
    }
    let listings = &study.source.listings;
    let by_id: HashMap<_, _> = listings.associations.iter().flatten().map(|known| (known.id, known)).collect();
    let places: BTreeSet<_> = by_id.values().map(|known| place(known)).collect();
    let mut sums = BTreeMap::<_, Held>::new();
    for owner in study.owners() {
        let by_name = (&*owner.account, &*owner.user, &*owner.partition);
        let found = owner
            .association
            .and_then(|id| by_id.get(&id))
            .filter(|known| known.user == owner.user || owner.user.is_empty());
        let place = found.map(|known| place(known)).or(places.get(&by_name).copied());
        *sums.entry(place.unwrap_or((by_name.0, by_name.1, ""))).or_default() += owner.sums.seconds;
    }
    let reserving = listings.reservations.iter().flatten().filter(|reservation| study.touches(&reservation.span));
    let ids: BTreeSet<_> = reserving.flat_map(|reservation| &reservation.associations).collect();
    for known in ids.into_iter().filter_map(|id| by_id.get(id)).filter(|known| study.filter.wants_idle_time_of(known)) {
        let idle = study.rollup.as_ref().and_then(|rollup| rollup.idle_in_reservations.get(&known.id));
        let [gpus, mig, shards] = idle.copied().unwrap_or_default();
        *sums.entry(place(known)).or_default() += Held([gpus - mig.min(gpus), mig.min(gpus), shards, 0]);
    }
    sums
}

pub(super) fn basis(study: &Study) -> String {
    let has_reservations = study.source.listings.reservations.is_some() && study.filter.partitions.is_empty();
    study.basis().to_owned() + if has_reservations { ", and reserved GPUs that stood idle, as in sreport" } else { "" }
}

struct Row<'a> {
    depth: usize,
    /// `None` on an account's own row, which is the sum of all below it.
    user: Option<(&'a str, &'a str)>,
    seconds: Held,
}

/// Depth first, an account's users before the accounts below it.
fn tree(study: &Study) -> Vec<(&str, Row<'_>)> {
    let accounts = study
        .source
        .listings
        .associations
        .iter()
        .flatten()
        .filter(|known| known.user.is_empty() && !known.parent.is_empty());
    let parents: HashMap<_, _> = accounts.map(|known| (&*known.account, &*known.parent)).collect();
    // An account that the list lacks is still part of the whole.
    let parent = |account: &&str| {
        parents.get(account).copied().or((!parents.is_empty() && *account != "root").then_some("root"))
    };
    let mut rows = BTreeMap::<_, Held>::new();
    for ((account, user, partition), seconds) in by_association(study) {
        let mut path = vec![account];
        while let Some(above) =
            path.last().and_then(parent).filter(|above| !path.contains(above) && path.len() < MAX_DEPTH)
        {
            path.push(above);
        }
        path.reverse();
        (1..=path.len()).for_each(|depth| *rows.entry((path[..depth].to_vec(), None)).or_default() += seconds);
        if !user.is_empty() {
            rows.insert((path, Some((user, partition))), seconds);
        }
    }
    rows.into_iter()
        .map(|((path, user), seconds)| (path[path.len() - 1], Row { depth: path.len() - 1, user, seconds }))
        .collect()
}

fn report(study: &Study) -> Report<'_> {
    let (tree, mut total) = (tree(study), Held::default());
    tree.iter().filter(|(_, row)| row.depth == 0 && row.user.is_none()).for_each(|(_, row)| total += row.seconds);
    let cells = |(account, Row { depth, user, seconds }): (_, Row<'_>)| {
        let partition = user.map(|(_, partition)| partition.to_owned()).filter(|partition| !partition.is_empty());
        let account = Cell::Nested(depth + usize::from(user.is_some()), String::from(account).into());
        used([account, user.map(|(login, _)| login.to_owned()).into(), partition.into()], seconds)
    };
    let columns = around_used(&[("account", "Account"), ("login", "Login"), ("partition", "Partition?")], &[]);
    let table = Table::new(columns, tree.into_iter().map(cells).collect());
    Report::new(basis(study), table.with_total(used(["Total".into(), Cell::None, Cell::None], total)))
}

fn file_table(study: &Study) -> Table<'_> {
    let cells = |(account, row): (&str, Row)| {
        let login = row.user.map(|(login, _)| login.to_owned());
        let name = login.as_deref().and_then(proper_name);
        vec![account.to_owned().into(), login.into(), name.into(), whole_hours(row.seconds.gpus())]
    };
    Table::new(file_columns("Account|Login|Proper Name|Used"), tree(study).into_iter().map(cells).collect())
}
