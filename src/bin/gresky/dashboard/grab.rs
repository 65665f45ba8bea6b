//! `gresky grab`.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::Command;

use gresky::cluster::{Atlas, Bucket, Demand, Gpus, Memory, Offer};
use gresky::syntax::time::Elapsed;
use gresky::table::{Table, columns};
use gresky::{Error, command};

use super::shape::Wish;
use super::sheet::{Page, Sheet, count, plain};
use super::view::View;
use crate::output::{self, Outcome, Result};

#[derive(clap::Args)]
#[command(after_help = "It asks for 8 CPUs and 32G for 6 hours, unless told otherwise.\n\n\
    Examples:\n  gresky grab --gpu h200 --time 2h\n  gresky grab --free\n  gresky grab --demo --dry-run")]
pub struct Grab {
    /// Consider all partitions, also where some have "devel" in their name
    #[arg(long, short)]
    all_partitions: bool,
    /// Choose from a menu of what can start now
    #[arg(long, short)]
    free: bool,
    /// List the partitions and types that could run the job, and stop
    #[arg(long, short)]
    list: bool,
    /// Show the salloc command, and stop
    #[arg(long)]
    dry_run: bool,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    view: View,
    #[command(flatten)]
    wish: Wish,
}

impl Grab {
    pub fn run(mut self) -> Result {
        let shape = &mut self.wish.shape;
        (shape.cpus, shape.mem, shape.time) =
            (shape.cpus.or(Some(8)), shape.mem.or(Some(32 << 10)), shape.time.or(Some(6 * 3600)));
        let state = self.view.source().state()?;
        let atlas = self.view.atlas(&state)?;
        let mut demand = self.wish.demand(&atlas)?;
        let mut offers = atlas.offers(&demand)?;
        if self.list || self.free {
            let Some((chosen, offer)) = self.choose(&atlas, &demand)? else { return Ok(Outcome::fault_if(!self.list)) };
            (demand, offers) = (chosen, vec![offer]);
        }
        let is_devel = |offer: &Offer| offer.partition.name.contains("devel");
        if !self.all_partitions && self.view.partition.is_empty() && offers.iter().any(is_devel) {
            offers.retain(is_devel);
        }
        let arguments = arguments(&demand, &offers);
        let outlook =
            if offers[0].starts_now { "It should start at once." } else { "It cannot start now, so salloc will wait." };
        Page::default().line(plain(format!("salloc {}", arguments.join(" ")))).print()?;
        output::complain(outlook);
        if self.dry_run || self.view.demo {
            return Ok(Outcome::Done);
        }
        if !self.yes && !matches!(&*ask("Go ahead? [y/N] ")?, "y" | "yes") {
            output::complain("nothing was allocated");
            return Ok(Outcome::Fault);
        }
        let program = command::find("salloc").ok_or_else(|| Error::NotFound("salloc is not in PATH".into()))?;
        Err(Error::Failed(format!("salloc: {}", Command::new(program).args(arguments).exec())).into())
    }

    /// Shows a row for each type and partition, and with `--free` asks for one.
    fn choose<'a>(&self, atlas: &Atlas<'a>, demand: &Demand) -> Result<Option<(Demand, Offer<'a>)>> {
        let (mut choices, mut rows) = (Vec::new(), Vec::new());
        for row in atlas.pool(&Demand::default(), &[])?.types.iter().filter(|row| demand.gpus[0].suits(row.model)) {
            let model = Some(row.model.to_owned()).filter(|model| model != "gpu");
            let typed = Demand { gpus: vec![Gpus { model, ..demand.gpus[0].clone() }], ..demand.clone() };
            for offer in
                atlas.offers(&typed).unwrap_or_default().into_iter().filter(|offer| offer.starts_now || !self.free)
            {
                let pool = atlas.partition_pool(offer.partition, &Demand::default());
                let free = pool
                    .types
                    .iter()
                    .filter(|own| own.model == row.model)
                    .map(|own| own.tally.count(Bucket::Free))
                    .sum();
                let outlook = if offer.starts_now { "starts now" } else { "would wait" };
                rows.push(vec![
                    count(rows.len() as u64 + 1),
                    row.model.to_owned().into(),
                    offer.partition.name.clone().into(),
                    count(free),
                    outlook.into(),
                ]);
                choices.push((typed.clone(), offer));
            }
        }
        if choices.is_empty() {
            output::complain("such a job cannot start now; gresky free shows what can");
            return Ok(None);
        }
        let titles = columns(&[
            ("number", "#"),
            ("type", "Type"),
            ("partition", "Partition"),
            ("free", "Free"),
            ("outlook", "This job"),
        ]);
        Page::default().sheet(&Sheet { table: Table::new(titles, rows), spare: &[] })?.print()?;
        if self.list {
            return Ok(None);
        }
        let number = ask("Which one? ")?.parse::<usize>().ok().filter(|number| (1..=choices.len()).contains(number));
        Ok(Some(choices.swap_remove(
            number.ok_or_else(|| Error::Parse("that is none of them; nothing was allocated".into()))? - 1,
        )))
    }
}

/// With each partition that is as good as the first.
fn arguments(demand: &Demand, offers: &[Offer]) -> Vec<String> {
    let (best, Gpus { model, count, .. }) = (&offers[0], &demand.gpus[0]);
    let alike = offers
        .iter()
        .filter(|offer| offer.options == best.options && !best.starts_now && offer.partition.closed.is_none());
    let mut partitions: Vec<_> = [best].into_iter().chain(alike).map(|offer| &*offer.partition.name).collect();
    partitions.dedup();
    let memory = match demand.memory {
        Memory::PerNode(size) if size % 1024 > 0 => format!("{size}M"),
        Memory::PerNode(size @ 1..) => format!("{}G", size / 1024),
        _ => "0".into(),
    };
    let account = demand
        .account
        .as_ref()
        .map(|account| format!("--account={account}"))
        .filter(|option| !best.options.contains(option));
    let own = [
        format!("--partition={}", partitions.join(",")),
        format!("--gres=gpu{}:{count}", model.as_ref().map_or(String::new(), |model| format!(":{model}"))),
        "--nodes=1".into(),
        "--ntasks=1".into(),
        format!("--cpus-per-task={}", demand.cpus),
        format!("--mem={memory}"),
        format!("--time={}", Elapsed(demand.seconds.unwrap_or(0))),
    ];
    own.into_iter().chain(account).chain(best.options.iter().cloned()).collect()
}

fn ask(question: &str) -> io::Result<String> {
    let mut answer = String::new();
    io::stderr().write_all(question.as_bytes())?;
    io::stdin().read_line(&mut answer).map(|_| answer.trim().to_lowercase())
}
