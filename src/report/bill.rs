//! `bill`: use at its price.

use std::collections::{BTreeMap, BTreeSet};

use rust_decimal::{Decimal, RoundingStrategy};

use super::charges::{By, Charge, Grouping, Measured};
use super::{Billing, Report, Study, around_used, used};
use crate::slurm::accounting::Held;
use crate::table::{self, Cell, Table, rounded};
use crate::{Error, Result};

const UNLABELLED: &str = "(no project)";
/// Cents are worked out as seconds times an hour's price, over this.
const SECONDS_PER_CENT: i64 = 36;

/// A row's period and its labels. Each label comes after whether it is empty, so that use with no project is last.
type Key<'a> = (&'a String, Vec<(bool, &'a String)>);

const WASTE: [(&str, &str); 4] = [
    ("measured_seconds", "Measured"),
    ("efficiency", "Efficiency"),
    ("idle_seconds", "Idle"),
    ("idle_cost", "Idle cost"),
];

#[derive(Clone, Copy, Default)]
struct Waste {
    measured: Measured,
    cost: Decimal,
}

impl Waste {
    fn add(&mut self, measured: Measured, rate: Decimal) {
        self.measured += measured;
        self.cost += Decimal::new(measured.idle_ms, 3) * rate;
    }

    fn cells(self, cost: Decimal) -> [Cell<'static>; 4] {
        let Measured { seconds, idle_ms } = self.measured;
        let Some(idle) = Decimal::new(idle_ms, 1).checked_div(seconds.into()) else {
            return [Cell::Used(0), Cell::None, Cell::None, Cell::None];
        };
        let efficiency = Cell::Figure(rounded(Decimal::ONE_HUNDRED - idle, 1), "%");
        [
            Cell::Used(seconds),
            efficiency,
            Cell::Used(idle_ms.saturating_add(500) / 1000),
            Cell::Number(rounded(cost, 2)),
        ]
    }
}

/// With its total.
pub fn bill<'a>(study: &'a Study, grouping: &Grouping, billing: &Billing) -> Result<(Report<'a>, Decimal)> {
    let (mut rows, mut unpriced) = (BTreeMap::<_, (Held, Decimal, Waste)>::new(), BTreeSet::new());
    let (mut prices, mut all_waste) = (BTreeMap::<_, Held>::new(), Waste::default());
    for Charge { period, labels, model, partition, qos, seconds, measured } in
        study.ledger.charges.all.values().filter(|charge| charge.seconds.is_any())
    {
        let Some(rate) = billing.rate(model, partition, qos) else {
            unpriced.insert(if model == "gpu" { "gpu (GPUs whose type Slurm does not account)" } else { model });
            continue;
        };
        let key = (period, labels.iter().map(|label| (label.is_empty(), label)).collect::<Vec<_>>());
        let (sum, cost, waste) = rows.entry(key).or_default();
        waste.add(*measured, rate);
        all_waste.add(*measured, rate);
        *sum += *seconds;
        *cost += Decimal::from(seconds.0.iter().sum::<i64>()) * rate;
        *prices.entry((model, rate)).or_default() += *seconds;
    }
    if !unpriced.is_empty() {
        return Err(billing.lacks_rates(&Vec::from_iter(unpriced).join(", ")));
    }
    let (costs, mut total) = (to_cents(rows.values().map(|(_, cost, _)| *cost).collect())?, Held::default());
    let idle_costs = to_cents(rows.values().map(|(.., waste)| waste.cost).collect())?;
    // A site that measures nothing is spared these columns.
    let waste_columns = if all_waste.measured.seconds > 0 { &WASTE[..] } else { &[] };
    let wasted = |waste: Waste, cost| waste.cells(cost)[..waste_columns.len()].to_vec();
    let row =
        |(((period, labels), (seconds, _, waste)), (cost, idle_cost)): ((Key, (Held, _, _)), (&Decimal, &Decimal))| {
            total += seconds;
            let label = |((is_empty, label), by): ((bool, &String), &By)| {
                if is_empty && *by == By::Project { UNLABELLED.into() } else { label.clone().into() }
            };
            let labels = grouping
                .per
                .map(|_| period.clone().into())
                .into_iter()
                .chain(labels.into_iter().zip(&grouping.by).map(label));
            [used(labels, seconds), vec![Cell::Number(*cost)], wasted(waste, *idle_cost)].concat()
        };
    let (rows, sum) =
        (rows.into_iter().zip(costs.iter().zip(&idle_costs)).map(row).collect(), rounded(costs.iter().sum(), 2));
    let keys: Vec<_> = grouping
        .per
        .map(|per| (per.name(), "Period"))
        .into_iter()
        .chain(grouping.by.iter().map(|by| column(*by)))
        .collect();
    let mut columns = around_used(&keys, &[("cost", "Cost")]);
    if let Some((cost, currency)) = columns.last_mut().zip(billing.currency.as_ref()) {
        cost.title = format!("Cost, {currency}").into();
    }
    columns.extend(table::columns(waste_columns));
    let total = [
        used(["Total".into()].into_iter().chain(vec![Cell::None; keys.len() - 1]), total),
        vec![Cell::Number(sum)],
        wasted(all_waste, idle_costs.iter().sum()),
    ]
    .concat();
    let price = |((model, rate), seconds): ((&String, Decimal), Held)| {
        vec![
            model.clone().into(),
            Cell::Used(seconds.0.iter().sum()),
            Cell::Number(rounded(rate, rate.normalize().scale().max(2))),
        ]
    };
    let prices = Table::new(
        table::columns(&[("type", "Type"), ("seconds", "Hours"), ("rate", "Price per hour")]),
        prices.into_iter().map(price).collect(),
    );
    let by: Vec<_> = grouping
        .by
        .iter()
        .map(|by| column(*by).1.to_lowercase())
        .chain(grouping.per.map(|per| per.name().to_owned()))
        .collect();
    let mut basis = format!("{}; reserved GPUs that stood idle are not billed", study.basis());
    if !waste_columns.is_empty() {
        basis += "; Idle is the part of the Measured GPU-hours in which the jobs' GPUs did no work";
    }
    let report = Report::new(basis, Table::new(columns, rows).with_total(total));
    Ok((
        Report {
            name: "bill",
            title: format!("GPU bill by {}", by.join(" and ")),
            details: Some(("rates", prices)),
            ..report
        },
        sum,
    ))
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
fn to_cents(exact: Vec<Decimal>) -> Result<Vec<Decimal>> {
    let cent = Decimal::from(SECONDS_PER_CENT);
    let total = exact.iter().try_fold(Decimal::ZERO, |sum, cost| sum.checked_add(*cost));
    let total = total.ok_or_else(|| Error::Limit("the bill is too large to add up".into()))? / cent;
    let mut cents: Vec<_> = exact.iter().map(|cost| (cost - cost % cent) / cent).collect();
    let mut odd =
        total.round_dp_with_strategy(0, RoundingStrategy::MidpointAwayFromZero) - cents.iter().sum::<Decimal>();
    let mut order: Vec<_> = (0..exact.len()).collect();
    order.sort_by_cached_key(|row| std::cmp::Reverse(exact[*row] % cent));
    for row in order {
        let extra = odd.min(Decimal::ONE);
        (cents[row], odd) = (cents[row] + extra, odd - extra);
    }
    Ok(cents.into_iter().map(|cents| rounded(cents / Decimal::ONE_HUNDRED, 2)).collect())
}
