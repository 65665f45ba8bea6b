//! `gresky fold`.

use std::path::PathBuf;

use gresky::Error;
use gresky::syntax::hostlist;
use gresky::syntax::text::{printable, shortened};
use indexmap::IndexMap;

use crate::output::{self, Outcome, Result};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  pdsh -w 'gpu[01-64]' gresky check --format line | gresky fold")]
pub struct Fold {
    /// Lines of the form NODE: TEXT
    #[arg(default_value = "-")]
    file: PathBuf,
}

impl Fold {
    pub fn run(self) -> Result {
        let input = gresky::read_saved(&self.file)?;
        let (mut said, mut outcome) = (Vec::new(), Outcome::Done);
        for (line, number) in input.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty()) {
            match line.split_once(':').filter(|(node, _)| !node.is_empty() && !node.contains([' ', '\t', ',', '['])) {
                Some((node, text)) => said.push((node, text.trim())),
                None => {
                    let error = Error::Parse(format!("{:?} is not NODE: TEXT", shortened(line, 200)));
                    output::complain(error.at(format_args!("line {number}")));
                    outcome = Outcome::Fault;
                }
            }
        }
        said.sort_by_cached_key(|(node, _)| hostlist::natural_order(node));
        let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
        said.into_iter().for_each(|(node, text)| groups.entry(text).or_default().push(node));
        let line = |(text, nodes)| format!("{}: {text}\n", hostlist::fold_sorted(nodes));
        output::print(&printable(&groups.into_iter().map(line).collect::<String>()))?;
        Ok(outcome)
    }
}
