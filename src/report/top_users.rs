//! `top-users`: people, each once, over all their accounts.

use std::collections::{BTreeMap, BTreeSet};

use super::accounts::{basis, by_association};
use super::{Kind, Report, Study, around_used, file_columns, used, whole_hours};
use crate::slurm::accounting::{Column, Held};
use crate::table::{Cell, Table};

pub(super) const KIND: Kind = Kind {
    name: "top-users",
    title: "GPU use by person",
    file: "top_users",
    file_has_header: false,
    columns: &[Column::User],
    is_hourly: false,
    report,
    file_table,
};

const IN_FILE: usize = 100;

/// Each login with its accounts, the heaviest user first.
fn ranked(study: &Study) -> Vec<(&str, String, Held)> {
    let mut people = BTreeMap::<_, (BTreeSet<_>, Held)>::new();
    for ((account, user, _), seconds) in
        by_association(study).into_iter().filter(|((_, user, _), seconds)| !user.is_empty() && seconds.is_any())
    {
        let (accounts, sum) = people.entry(user).or_default();
        accounts.insert(account);
        *sum += seconds;
    }
    let mut ranked: Vec<_> =
        people.into_iter().map(|(user, (accounts, sum))| (user, Vec::from_iter(accounts).join(","), sum)).collect();
    ranked.sort_by_key(|(_, _, seconds)| std::cmp::Reverse(seconds.gpus()));
    ranked
}

fn report(study: &Study) -> Report<'_> {
    let (ranked, mut total) = (ranked(study), Held::default());
    ranked.iter().for_each(|(_, _, seconds)| total += *seconds);
    let share = |seconds: Held| Cell::ratio(seconds.gpus(), total.gpus(), 100, 1);
    let rows =
        ranked.into_iter().take(study.top.unwrap_or(usize::MAX)).zip(1..).map(|((user, accounts, seconds), rank)| {
            [used([Cell::Count(rank), user.into(), accounts.into()], seconds), vec![share(seconds)]].concat()
        });
    let columns = around_used(&[("rank", "Rank"), ("login", "Login"), ("accounts", "Accounts?")], &[("percent", "%")]);
    let total = [used([Cell::None, "Total".into(), Cell::None], total), vec![share(total)]].concat();
    let cut = study.top.map_or(String::new(), |top| format!("; the first {top}, and the total of everyone"));
    Report::new(basis(study) + &cut, Table::new(columns, rows.collect()).with_total(total))
}

fn file_table(study: &Study) -> Table<'_> {
    let rows = ranked(study)
        .into_iter()
        .take(study.top.unwrap_or(IN_FILE))
        .map(|(user, accounts, seconds)| vec![accounts.into(), user.into(), whole_hours(seconds.gpus())]);
    Table::new(file_columns("Account|Login|Used"), rows.collect())
}
