//! `bill`: use at its price.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use rust_decimal::{Decimal, RoundingStrategy};

use super::charges::{By, Charge, Grouping, Measured, RowKey};
use super::{Billing, Report, Study, around_used, used};
use crate::slurm::accounting::Held;
use crate::table::{self, Cell, Table, rounded};
use crate::{Error, Result};

const UNLABELLED: &str = "(no project)";
/// Cents are worked out as seconds times an hour's price, over this.
const SECONDS_PER_CENT: i64 = 36;

const WASTE: [(&str, &str); 4] = [
    ("measured_seconds", "Measured"),
    ("efficiency", "Efficiency"),
    ("idle_seconds", "Idle"),
    ("idle_cost", "Idle cost"),
];

/// What a row comes to. Its costs are seconds times an hour's price, until they are rounded.
#[derive(Clone, Copy, Default)]
struct Sums {
    seconds: Held,
    cost: Decimal,
    measured: Measured,
    idle_cost: Decimal,
}

impl std::ops::AddAssign for Sums {
    fn add_assign(&mut self, other: Self) {
        self.seconds += other.seconds;
        self.cost += other.cost;
        self.measured += other.measured;
        self.idle_cost += other.idle_cost;
    }
}

impl Sums {
    fn cells<'a>(&self, labels: impl IntoIterator<Item = Cell<'a>>, with_waste: bool) -> Vec<Cell<'a>> {
        let (mut cells, Measured { seconds, idle_ms }) = (used(labels, self.seconds), self.measured);
        cells.push(Cell::Number(rounded(self.cost, 2)));
        if with_waste {
            let idle = Decimal::new(idle_ms, 1).checked_div(seconds.into());
            cells.extend([
                Cell::Used(seconds),
                idle.map(|idle| Cell::Figure(rounded(Decimal::ONE_HUNDRED - idle, 1), "%")).into(),
                idle.map(|_| Cell::Used(idle_ms.saturating_add(500) / 1000)).into(),
                idle.map(|_| Cell::Number(rounded(self.idle_cost, 2))).into(),
            ]);
        }
        cells
    }
}

/// The seconds of each type at each price.
type Prices<'a> = BTreeMap<(Cow<'a, str>, Decimal), i64>;

/// The rows in order, with their costs in whole cents.
fn priced<'a>(study: &'a Study, billing: &Billing) -> Result<(Vec<(RowKey<'a>, Sums)>, Prices<'a>)> {
    let (mut rows, mut prices, mut unpriced, mut total) = (Vec::new(), Prices::new(), BTreeSet::new(), Decimal::ZERO);
    for Charge { row, model, partition, qos, seconds, measured } in study.ledger.charges.each() {
        let Some(rate) = billing.rate(&model, &partition, &qos) else {
            unpriced.insert(if model == "gpu" { "gpu (GPUs whose type Slurm does not account)".into() } else { model });
            continue;
        };
        let (all, idle_cost) = (seconds.0.iter().sum::<i64>(), Decimal::new(measured.idle_ms, 3) * rate);
        let cost = Decimal::from(all) * rate;
        total = total.checked_add(cost).ok_or_else(|| Error::Limit("the bill is too large to add up".into()))?;
        rows.push((row, Sums { seconds, cost, measured, idle_cost }));
        *prices.entry((model, rate)).or_default() += all;
    }
    if !unpriced.is_empty() {
        return Err(billing.lacks_rates(&Vec::from_iter(unpriced).join(", ")));
    }
    rows.sort_unstable_by_key(|(key, _)| *key);
    rows.dedup_by(|(key, more), (first, sums)| (key == first).then(|| *sums += *more).is_some());
    round_to_cents(rows.iter_mut().map(|(_, sums)| &mut sums.cost).collect());
    round_to_cents(rows.iter_mut().map(|(_, sums)| &mut sums.idle_cost).collect());
    Ok((rows, prices))
}

/// With its total.
pub fn bill<'a>(study: &'a Study, grouping: &'a Grouping, billing: &Billing) -> Result<(Report<'a>, Decimal)> {
    let ((rows, prices), mut total) = (priced(study, billing)?, Sums::default());
    rows.iter().for_each(|(_, sums)| total += *sums);
    let (period, by) = (grouping.per.map(|per| (per.name(), "Period")), grouping.by.iter().map(|by| column(*by)));
    let keys: Vec<_> = period.into_iter().chain(by.clone()).collect();
    let mut columns = around_used(&keys, &[("cost", "Cost")]);
    if let Some((cost, currency)) = columns.last_mut().zip(billing.currency.as_ref()) {
        cost.title = format!("Cost, {currency}").into();
    }
    // A site that measures nothing is spared these columns.
    let with_waste = total.measured.seconds > 0;
    let mut basis = format!("{}; reserved GPUs that stood idle are not billed", study.basis());
    if with_waste {
        columns.extend(table::columns(&WASTE));
        basis += "; Idle is the part of the Measured GPU-hours in which the jobs' GPUs did no work";
    }
    let table = Table::streamed(columns, move |visit| {
        rows.iter().try_for_each(|(key, sums)| visit(&sums.cells(labels(*key, grouping), with_waste)))
    });
    let last_row = total.cells(["Total".into()].into_iter().chain(vec![Cell::None; keys.len() - 1]), with_waste);
    let words: Vec<_> = by.map(|(_, title)| title.to_lowercase()).chain(period.map(|(name, _)| name.into())).collect();
    let report = Report {
        name: "bill",
        title: format!("GPU bill by {}", words.join(" and ")),
        basis,
        table: table.with_total(last_row),
        details: Some(("rates", price_list(prices))),
    };
    Ok((report, rounded(total.cost, 2)))
}

fn labels<'a>(key: RowKey<'a>, grouping: &'a Grouping) -> impl Iterator<Item = Cell<'a>> {
    let mut parts = key.parts();
    let period = parts.next().filter(|_| grouping.per.is_some());
    let label = |(label, by): (&'a [u8], &By)| {
        if label.is_empty() && *by == By::Project { UNLABELLED.into() } else { label.into() }
    };
    period.map(Cell::from).into_iter().chain(parts.zip(&grouping.by).map(label))
}

fn price_list(prices: Prices<'_>) -> Table<'_> {
    let price = |((model, rate), seconds): ((_, Decimal), _)| {
        vec![Cell::Text(model), Cell::Used(seconds), Cell::Number(rounded(rate, rate.normalize().scale().max(2)))]
    };
    Table::new(
        table::columns(&[("type", "Type"), ("seconds", "Hours"), ("rate", "Price per hour")]),
        prices.into_iter().map(price).collect(),
    )
}

fn column(by: By) -> (&'static str, &'static str) {
    match by {
        By::Account => ("account", "Account"),
        By::User => ("login", "User"),
        By::Project => ("project", "Project"),
        By::Partition => ("partition", "Partition"),
        By::Qos => ("qos", "QOS"),
        By::Type => ("type", "Type"),
    }
}

/// Rounds the total once, and gives its odd cents to the rows that lose most by rounding down. The rows then add up,
/// and the total is the same however they are grouped.
fn round_to_cents(mut costs: Vec<&mut Decimal>) {
    let cent = Decimal::from(SECONDS_PER_CENT);
    let lost: Decimal = costs.iter().map(|cost| **cost % cent).sum();
    let odd = (lost / cent).round_dp_with_strategy(0, RoundingStrategy::MidpointAwayFromZero);
    costs.sort_by_cached_key(|cost| std::cmp::Reverse(**cost % cent));
    for (place, cost) in costs.into_iter().enumerate() {
        let extra = if Decimal::from(place) < odd { Decimal::ONE } else { Decimal::ZERO };
        *cost = ((*cost - *cost % cent) / cent + extra) / Decimal::ONE_HUNDRED;
    }
}
