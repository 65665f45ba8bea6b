//! `gresky report`.

use std::num::NonZero;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser};
use gresky::Error;
use gresky::report::{KINDS, Kind, Needs, Study};

use crate::accounting::{Accounting, Format};
use crate::files::Pending;
use crate::output::{self, Outcome, Result};
use crate::render::{self, Document};
use crate::signals::Drafts;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gresky report accounts --month 2026-11\n  \
    gresky report all --period monthly --output-dir reports\n  gresky report all --demo --output gpus.html")]
pub struct Report {
    #[arg(value_parser = names())]
    name: String,
    /// Write each report as a |-delimited file in this folder
    #[arg(long, value_name = "DIR", conflicts_with_all = ["format", "output"])]
    output_dir: Option<PathBuf>,
    /// Give each of those files a header
    #[arg(long, requires = "output_dir")]
    header: bool,
    /// How many people top-users lists [default: all, or 100 in --output-dir]
    #[arg(long, value_name = "N")]
    top: Option<NonZero<usize>>,
    #[command(flatten)]
    accounting: Accounting,
}

fn names() -> PossibleValuesParser {
    let each = KINDS.iter().map(|kind| PossibleValue::new(kind.name).help(kind.title));
    PossibleValuesParser::new(each.chain([PossibleValue::new("all").help("All of them, from one query")]))
}

impl Report {
    pub fn run(self) -> Result {
        let kinds: Vec<_> = KINDS.iter().copied().filter(|kind| self.name == "all" || kind.name == self.name).collect();
        if kinds.len() > 1 && self.accounting.format() == Format::Csv {
            return Err(
                Error::Parse("a CSV file holds one report; for all of them use --output-dir, or xlsx".into()).into()
            );
        }
        if let Some(folder) = &self.output_dir {
            std::fs::create_dir_all(folder).map_err(|source| Error::Write { path: folder.clone(), source })?;
        }
        let study =
            self.accounting.study(Needs { kinds: &kinds, top: self.top.map(NonZero::get), ..Needs::default() })?;
        let reports = || kinds.iter().map(|kind| kind.report(&study)).collect();
        match &self.output_dir {
            Some(folder) => self.write_files(folder, &kinds, &study)?,
            None => self.accounting.write(&Document { study: &study, reports: reports(), cost: None })?,
        }
        Ok(Outcome::Done)
    }

    /// None takes its place until all are written, and Ctrl-C then waits until all have.
    fn write_files(&self, folder: &Path, kinds: &[&Kind], study: &Study) -> Result<()> {
        let label = self.accounting.file_label(study);
        let paths: Vec<_> = kinds.iter().map(|kind| folder.join(format!("{}_{label}.csv", kind.file))).collect();
        let write = |kind: &Kind, path: &Path| {
            Pending::write(path, |out| {
                render::delimited::piped(&(kind.file_table)(study), self.header || kind.file_has_header, out)
            })
        };
        let files = std::thread::scope(|scope| {
            let writers: Vec<_> =
                kinds.iter().zip(&paths).map(|(kind, path)| scope.spawn(|| write(kind, path))).collect();
            let written = writers
                .into_iter()
                .map(|writer| writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            written.collect::<gresky::Result<Vec<_>>>()
        })?;
        let drafts = Drafts::hold();
        files.into_iter().try_for_each(Pending::publish)?;
        drop(drafts);
        let scope = Document { study, reports: Vec::new(), cost: None }.scope();
        output::print(&paths.iter().fold(scope + "\n", |text, path| format!("{text}{}\n", path.display())))
    }
}
