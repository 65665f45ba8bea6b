//! `gresky explain`.

use gresky::Error;
use gresky::check::{Rule, manual, rule, rules};
use gresky::syntax::text::suggestion;
use gresky::table::{Table, columns};

use crate::output::{self, Outcome, Result};
use crate::render::text;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  gresky explain cores-boundary")]
pub struct Explain {
    /// A code from the output of `gresky check`
    code: Option<String>,
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    /// With no code, the whole manual
    Markdown,
}

impl Explain {
    pub fn run(self) -> Result {
        match (self.code.as_deref().map(find).transpose()?, self.format) {
            (Some(rule), Format::Json) => output::print_json(rule),
            (Some(rule), _) => output::print(&rule.to_string()),
            (None, Format::Json) => output::print_json(&serde_json::json!({"rules": rules().collect::<Vec<_>>()})),
            (None, Format::Markdown) => output::print(&manual()),
            (None, Format::Text) => {
                let rows = rules().map(|rule| vec![rule.code.into(), rule.summary.into()]).collect();
                output::print(&text::to_string(&Table::new(columns(&[("code", "Code"), ("summary", "Fault")]), rows))?)
            }
        }?;
        Ok(Outcome::Done)
    }
}

fn find(code: &str) -> gresky::Result<&'static Rule> {
    rule(code).ok_or_else(|| {
        let hint = suggestion(code, rules().map(|rule| rule.code));
        Error::NotFound(format!("no rule {code:?} is among those that `gresky explain` lists{hint}"))
    })
}
